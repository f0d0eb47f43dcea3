package store

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Script is a Lua script. Every key it touches is in KEYS and has the same
// hash tag, and it must be safe to run twice: the client repeats a call whose
// reply was lost.
type Script struct {
	script *redis.Script
	source string
}

// NewScript wraps the source of an embedded .lua file.
func NewScript(source string) Script { return Script{redis.NewScript(source), source} }

// Run runs a script by its hash, and sends the source if the server has forgotten it.
func (s *Store) Run(ctx context.Context, script Script, keys []string, args ...any) *redis.Cmd {
	return script.script.Run(ctx, s.Client, keys, args...)
}

// firstKey is where the keys start in an EVAL command, after its name, the script and their number.
const firstKey = 3

// runInPlace is Run for a large call, whose arguments go-redis would copy twice. The
// caller gives the whole command but for its first two words, with each key as a *string.
func (s *Store) runInPlace(ctx context.Context, script Script, words []any) *redis.Cmd {
	words[0], words[1] = "evalsha", script.script.Hash()
	words[firstKey] = *words[firstKey].(*string) // a cluster client routes by it, and reads no pointers
	cmd := s.Client.Do(ctx, words...)
	if redis.HasErrorPrefix(cmd.Err(), "NOSCRIPT") {
		words[0], words[1] = "eval", script.source
		return s.Client.Do(ctx, words...)
	}
	return cmd
}
