// Package engine is a durable set server that speaks the Redis protocol, over
// a network or inside the process.
package engine

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vennkit/venn/internal/engine/command"
	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/script"
)

// Fsync says when the log is forced to disk.
type Fsync int

const (
	// FsyncAlways acknowledges a write only once it is on disk.
	FsyncAlways Fsync = iota
	// FsyncEverySec acknowledges a write once the operating system has it. A
	// power cut can lose the last second or so.
	FsyncEverySec
)

// Options configures Open. Every zero value is a default.
type Options struct {
	// Dir is the data directory. If it is empty, data is kept in memory only.
	Dir   string
	Fsync Fsync
	// MaxMemory is the size of data, in bytes, past which writes are refused.
	MaxMemory int64
	Logger    *slog.Logger

	// MaxClients bounds network connections. The default is 10,000.
	MaxClients int
	// MaxOutput bounds a reply, and the replies that a client has yet to read.
	// The default is 1 GiB.
	MaxOutput int
	// ScriptTimeLimit and ScriptMemoryLimit say when a script is stopped and its
	// writes taken back.
	ScriptTimeLimit   time.Duration
	ScriptMemoryLimit int64
	// SnapshotAfter is the least size of log, in bytes, that is worth compacting.
	// The default is 16 MiB.
	SnapshotAfter int64
	// FS stands in for the file system under Dir, in tests.
	FS journal.FS
}

// Access says what the clients of one listener may do.
type Access struct {
	// Password, if set, must be given with AUTH or HELLO.
	Password string
	// NoFlush refuses FLUSHALL and FLUSHDB.
	NoFlush bool
}

// ErrLocked is wrapped by Open's error when another process owns the directory.
var ErrLocked = errors.New("the data directory is in use by another process")

// Engine is an open set server. Its methods are safe for concurrent use.
type Engine struct {
	options Options
	server  *command.Server
	storage *storage

	mu      sync.Mutex
	open    map[io.Closer]bool // listeners and connections; nil after Close
	clients atomic.Int64
	stop    chan struct{}
	workers sync.WaitGroup

	closeOnce sync.Once
	closeErr  error
}

// Open loads the data in options.Dir, creating the directory if need be.
func Open(options Options) (*Engine, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	options.MaxClients = cmp.Or(options.MaxClients, 10_000)
	options.MaxOutput = cmp.Or(options.MaxOutput, 1<<30)
	options.SnapshotAfter = cmp.Or(options.SnapshotAfter, 16<<20)

	db := keyspace.New()
	storage, err := openStorage(options, db)
	if err != nil {
		db.Close()
		return nil, err
	}
	e := &Engine{options: options, storage: storage, open: map[io.Closer]bool{}, stop: make(chan struct{})}
	e.server = command.NewServer(command.Config{
		DB: db, Storage: storage,
		Scripts: script.New(script.Options{
			TimeLimit: options.ScriptTimeLimit, MemoryLimit: options.ScriptMemoryLimit, Logger: options.Logger,
		}),
		MaxMemory: options.MaxMemory, MaxClients: options.MaxClients, MaxReply: options.MaxOutput,
	})
	e.workers.Go(e.maintain)
	return e, nil
}

// Close stops serving, drops every connection and releases the directory.
// Every acknowledged write is on disk when it returns nil.
func (e *Engine) Close() error {
	e.closeOnce.Do(func() {
		e.mu.Lock()
		open := e.open
		e.open = nil
		e.mu.Unlock()

		close(e.stop)
		e.server.Stop()
		for c := range open {
			_ = c.Close()
		}
		e.workers.Wait()
		e.server.Exclusively((*keyspace.DB).Close)
		e.closeErr = e.storage.close()
	})
	return e.closeErr
}

// track has Close close c, and run serve in the background until then, if it is not nil.
func (e *Engine) track(c io.Closer, serve func()) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.open == nil {
		return net.ErrClosed
	}
	e.open[c] = true
	if serve != nil {
		e.workers.Go(serve)
	}
	return nil
}

func (e *Engine) forget(c io.Closer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.open, c)
}

// pause sleeps, and reports false if the engine is closing.
func (e *Engine) pause(d time.Duration) bool {
	select {
	case <-e.stop:
		return false
	case <-time.After(d):
		return true
	}
}

func (e *Engine) closing() bool {
	select {
	case <-e.stop:
		return true
	default:
		return false
	}
}
