package store

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Script is a Lua script. Every key it touches is in KEYS and has the same
// hash tag, and it must be safe to run twice: the client repeats a call whose
// reply was lost.
type Script struct{ script *redis.Script }

// NewScript wraps the source of an embedded .lua file.
func NewScript(source string) Script { return Script{redis.NewScript(source)} }

// Run runs a script by its hash, and sends the source if the server has forgotten it.
func (s *Store) Run(ctx context.Context, script Script, keys []string, args ...any) *redis.Cmd {
	return script.script.Run(ctx, s.Client, keys, args...)
}
