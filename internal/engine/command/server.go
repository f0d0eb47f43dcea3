// Package command runs Redis commands against a keyspace.
//
// One lock guards the keyspace. A session takes it for a run of pipelined
// commands, logs their changes as one record, and holds back their replies
// until everything they wrote or read is durable.
package command

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/script"
)

// Storage is what commands need of the data's home on disk.
type Storage interface {
	// Wait blocks until the log is durable up to a position from keyspace.DB.Commit.
	Wait(position uint64) error
	// Err returns the failure that stopped the log, if any.
	Err() error
	// Save asks for a snapshot, and yields its outcome.
	Save() <-chan error
	Status() StorageStatus
}

// StorageStatus is what INFO and CONFIG tell of storage.
type StorageStatus struct {
	Fsync                 string // "always" or "everysec", or empty when nothing is stored
	Saving, SaveFailed    bool
	LastSave              time.Time
	LogSize, SnapshotSize int64
}

// Config is what a Server is made from.
type Config struct {
	DB         *keyspace.DB
	Storage    Storage
	Scripts    *script.Runtime
	MaxMemory  int64 // 0 means no limit
	MaxClients int   // only reported
	MaxReply   int   // bytes
}

// Server is the state that sessions share.
type Server struct {
	mu       sync.Mutex // guards DB, MaxMemory and executed
	executed int64
	config   Config
	started  time.Time
	runID    string

	stopped    atomic.Bool
	lastID     atomic.Int64
	sessionsMu sync.Mutex // guards sessions and their labels
	sessions   map[*Session]bool
}

// NewServer returns a server that takes over config.DB.
func NewServer(config Config) *Server {
	return &Server{config: config, started: time.Now(), runID: rand.Text(), sessions: map[*Session]bool{}}
}

// Exclusively runs do between commands and commits what it changed.
func (s *Server) Exclusively(do func(*keyspace.DB)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do(s.config.DB)
	s.config.DB.Commit()
}

// Stop has later commands refused. A script that is running is taken back.
func (s *Server) Stop() {
	s.stopped.Store(true)
	for !s.mu.TryLock() {
		s.config.Scripts.Kill()
		time.Sleep(time.Millisecond)
	}
	s.mu.Unlock()
}

const errOutOfMemory replyError = "OOM command not allowed when used memory > 'maxmemory'."

// admit refuses a command that would write to a failed log or add to a full memory.
func (s *Server) admit(f flags) error {
	if f&write == 0 {
		return nil
	}
	if err := s.config.Storage.Err(); err != nil {
		return notDurable(err)
	}
	if f&grows != 0 && s.config.MaxMemory > 0 && s.config.DB.Memory() > s.config.MaxMemory {
		return errOutOfMemory
	}
	return nil
}

func notDurable(err error) error {
	return errorf("MISCONF Errors writing to the log: %v. Writes are refused until the fault is fixed and the engine restarted.", err)
}
