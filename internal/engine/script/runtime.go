// Package script runs Lua as Redis does, on gopher-lua.
//
// gopher-lua parses, compiles and executes. Where it departs from Lua 5.1, the
// syntax tree is rewritten before it is compiled (rewrite_*.go), and the standard
// library is replaced by one that is binary-safe, read-only and interruptible (lib_*.go).
package script

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/vennkit/venn/internal/engine/resp"
)

// The cache holds this many bytes of source, each script counting for at least minScriptCost.
const (
	cacheSize     = 32 << 20
	minScriptCost = 2 << 10
)

// Host is the server as a running script sees it.
type Host interface {
	// Call runs a command and writes one reply, which may be an error. args must
	// not be changed or kept.
	Call(args [][]byte, w resp.Writer)
	// SetRepl says whether the script's next writes are to be logged. They are at first.
	SetRepl(logged bool)
}

// Options configures New. The zero value is usable.
type Options struct {
	// TimeLimit is how long a script may run. The default is 10 seconds.
	TimeLimit time.Duration
	// MemoryLimit is how far the heap may grow during a script. The default is 512 MiB.
	MemoryLimit int64
	// Logger receives redis.log. The default discards.
	Logger *slog.Logger
}

// Script is a compiled script.
type Script struct {
	// SHA is the SHA-1 of the source, in lower-case hex.
	SHA string
	// Shebang is whether it starts with "#!lua", and the others are that line's flags.
	Shebang, NoWrites, AllowOOM bool

	proto *lua.FunctionProto
	cost  int
	named atomic.Bool // has been asked for by its SHA
}

// Runtime caches and runs scripts. It is safe for concurrent use.
type Runtime struct {
	opts     Options
	machines sync.Pool
	running  atomic.Int64
	kills    atomic.Int64

	mu     sync.RWMutex
	cache  map[string]*Script
	cached int
}

// New returns a Runtime with an empty cache.
func New(opts Options) *Runtime {
	opts.TimeLimit = cmp.Or(opts.TimeLimit, 10*time.Second)
	opts.MemoryLimit = cmp.Or(opts.MemoryLimit, 512<<20)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	rt := &Runtime{opts: opts, cache: map[string]*Script{}}
	rt.machines.New = func() any { return newMachine(rt) }
	return rt
}

// Load compiles and caches source, or finds it cached. An error's text is the reply.
func (rt *Runtime) Load(source []byte) (*Script, error) {
	var sha [2 * sha1.Size]byte
	sum := sha1.Sum(source)
	hex.Encode(sha[:], sum[:])
	if s := rt.find(sha[:]); s != nil {
		return s, nil
	}
	s := &Script{SHA: string(sha[:]), cost: max(len(source), minScriptCost)}
	body, err := s.readShebang(string(source))
	if err != nil {
		return nil, err
	}
	if s.proto, err = compile(body, scriptName, true); err != nil {
		return nil, fmt.Errorf("ERR Error compiling script (new function): %w", err)
	}
	rt.store(s)
	return s, nil
}

// Lookup returns the cached script with a SHA-1 in either case, or nil.
func (rt *Runtime) Lookup(sha []byte) *Script {
	s := rt.find(sha)
	if s == nil {
		s = rt.find(bytes.ToLower(sha))
	}
	if s != nil && !s.named.Load() {
		s.named.Store(true)
	}
	return s
}

// Flush empties the cache.
func (rt *Runtime) Flush() {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.cache, rt.cached = map[string]*Script{}, 0
}

// Kill stops the running scripts as if they were runaways, and reports whether there were any.
func (rt *Runtime) Kill() bool {
	rt.kills.Add(1)
	return rt.running.Load() > 0
}

// Run runs s and writes its reply, or its Lua error, to w.
//
// A non-nil error means that the script was stopped: it ran out of time, memory or
// stack, or was killed. Nothing was written to w. The host should undo the script's
// writes and reply with the error's text.
func (rt *Runtime) Run(s *Script, host Host, keys, args [][]byte, w resp.Writer) (err error) {
	m := rt.machines.Get().(*machine)
	m.budget = budget{rt: rt, fuel: fuelPerCheck, kills: rt.kills.Load()}
	rt.running.Add(1)
	defer func() {
		rt.running.Add(-1)
		cause := recover()
		m.endCoroutines()
		if cause == nil {
			m.reset()
			rt.machines.Put(m)
			return
		}
		err = rt.stopError(s, cause)
	}()
	m.run(s, host, keys, args, w)
	return nil
}

func (rt *Runtime) find(sha []byte) *Script {
	rt.mu.RLock()
	defer rt.mu.RUnlock()
	return rt.cache[string(sha)]
}

// store makes room, if it must, first at the cost of scripts nobody calls by SHA:
// a client that builds a new source for each EVAL cannot push out the others.
func (rt *Runtime) store(s *Script) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.cache[s.SHA] != nil {
		return
	}
	if rt.cached+s.cost > cacheSize {
		for _, named := range []bool{false, true} {
			for sha, old := range rt.cache {
				if old.named.Load() == named && rt.cached > cacheSize*3/4 {
					delete(rt.cache, sha)
					rt.cached -= old.cost
				}
			}
		}
	}
	rt.cache[s.SHA] = s
	rt.cached += s.cost
}

// readShebang takes the flags from a first line such as "#!lua flags=no-writes",
// and returns the rest with its line numbers intact.
func (s *Script) readShebang(source string) (body string, err error) {
	if s.Shebang = strings.HasPrefix(source, "#!"); !s.Shebang {
		return source, nil
	}
	line, _, found := strings.Cut(source, "\n")
	if !found {
		return "", errors.New("ERR Invalid script shebang")
	}
	words := strings.Fields(line)
	if words[0] != "#!lua" {
		return "", errors.New("ERR Unexpected engine in script shebang: " + words[0])
	}
	for _, word := range words[1:] {
		flags, ok := strings.CutPrefix(word, "flags=")
		if !ok {
			return "", errors.New("ERR Unknown lua shebang option: " + word)
		}
		for flag := range strings.SplitSeq(flags, ",") {
			switch flag {
			case "no-writes":
				s.NoWrites = true
			case "allow-oom":
				s.AllowOOM = true
			case "", "allow-stale", "no-cluster", "allow-cross-slot-keys":
			default:
				return "", errors.New("ERR Unexpected flag in script shebang: " + flag)
			}
		}
	}
	return source[len(line):], nil
}
