package venn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/engine/resp"
	"github.com/vennkit/venn/internal/fault"
)

const (
	sandboxMemory     = 16 << 20
	sandboxReplyBytes = 1 << 20
	sandboxLineBytes  = 32 << 10
	sandboxScriptTime = time.Second
	sandboxLinesShown = 200
	sandboxKeysShown  = 50
)

// notInSandbox are the commands that would change a connection or lift a limit.
var notInSandbox = []string{"auth", "client", "config", "discard", "exec", "hello", "multi", "quit", "reset", "select", "unwatch", "wait", "watch"}

// A Sandbox runs Redis commands on a small memory-only engine of its own, which shares
// nothing with any store. It is safe for concurrent use, and the zero value is ready.
type Sandbox struct {
	mu     sync.Mutex
	engine *engine.Engine
	client *redis.Client
}

// SandboxReply is a command's reply, written as redis-cli would.
type SandboxReply struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
}

// SandboxKey describes a key in a Sandbox.
type SandboxKey struct {
	Name, Type, Encoding string
	// Members is 0 unless the key is a set.
	Members int
}

// Run runs one command, quoted as for redis-cli. A command that the engine refuses is a reply, not an error.
func (s *Sandbox) Run(ctx context.Context, line string) (SandboxReply, error) {
	if len(line) > sandboxLineBytes {
		return SandboxReply{}, fault.TooLarge("a console command can have at most 32 KiB")
	}
	// The leading space keeps a star from being read as the protocol's own framing.
	words, err := resp.NewReader(strings.NewReader(" " + strings.ReplaceAll(line, "\n", " ") + "\n")).Read()
	if err != nil {
		return SandboxReply{"(error) type a command, with its quotes closed", true}, nil
	}
	if name := strings.ToLower(string(words[0])); slices.Contains(notInSandbox, name) {
		return SandboxReply{"(error) " + strings.ToUpper(name) + " is not available in the console", true}, nil
	}
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = string(word)
	}
	client, err := s.open()
	if err != nil {
		return SandboxReply{}, err
	}
	value, err := client.Do(ctx, args...).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return SandboxReply{"(error) " + err.Error(), true}, ctx.Err()
	}
	lines := replyLines(value)
	if len(lines) > sandboxLinesShown {
		lines = append(lines[:sandboxLinesShown], fmt.Sprintf("… and %d more lines", len(lines)-sandboxLinesShown))
	}
	return SandboxReply{Text: strings.Join(lines, "\n")}, nil
}

func replyLines(value any) []string {
	switch value := value.(type) {
	case nil:
		return []string{"(nil)"}
	case int64:
		return []string{"(integer) " + strconv.FormatInt(value, 10)}
	case []any:
		if len(value) == 0 {
			return []string{"(empty array)"}
		}
		var lines []string
		for i, element := range value {
			label := strconv.Itoa(i+1) + ") "
			for _, line := range replyLines(element) {
				lines, label = append(lines, label+line), strings.Repeat(" ", len(label))
			}
		}
		return lines
	}
	return []string{fmt.Sprint(value)}
}

// Keys describes the first few keys by name.
func (s *Sandbox) Keys(ctx context.Context) ([]SandboxKey, error) {
	client, err := s.open()
	if err != nil {
		return nil, err
	}
	names, _, err := client.Scan(ctx, 0, "", 10*sandboxKeysShown).Result()
	slices.Sort(names)
	var keys []SandboxKey
	for _, name := range names[:min(len(names), sandboxKeysShown)] {
		// A key that has just expired, or is no set, gives zero values.
		keys = append(keys, SandboxKey{name, client.Type(ctx, name).Val(), client.ObjectEncoding(ctx, name).Val(), int(client.SCard(ctx, name).Val())})
	}
	return keys, err
}

func (s *Sandbox) open() (*redis.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	opened, err := engine.Open(engine.Options{
		MaxMemory: sandboxMemory, MaxOutput: sandboxReplyBytes, ScriptTimeLimit: sandboxScriptTime,
		ScriptMemoryLimit: 4 * sandboxMemory, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	s.engine, s.client = opened, redis.NewClient(&redis.Options{Dialer: opened.Dial, Protocol: 2, MaxRetries: -1, PoolSize: 1})
	return s.client, nil
}

// Close discards everything in the sandbox. Using it again starts an empty one.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil {
		return nil
	}
	err := errors.Join(s.client.Close(), s.engine.Close())
	s.engine, s.client = nil, nil
	return err
}
