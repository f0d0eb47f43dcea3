package engine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/vennkit/venn/internal/engine/command"
	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/keyspace"
)

// storage is the data's home on disk. It implements command.Storage.
type storage struct {
	lock    *flock.Flock
	journal *journal.Journal // nil when data is kept in memory only

	mu       sync.Mutex
	status   command.StorageStatus
	requests []chan error // for the next snapshot
	stopped  bool
	wake     chan struct{}
}

func openStorage(options Options, db *keyspace.DB) (*storage, error) {
	s := &storage{wake: make(chan struct{}, 1), status: command.StorageStatus{LastSave: time.Now()}}
	if options.Dir == "" && options.FS == nil {
		return s, nil
	}
	var err error
	if options.Dir != "" {
		if s.lock, err = lockDir(options.Dir); err != nil {
			return nil, err
		}
	}
	s.status.Fsync = map[Fsync]string{FsyncAlways: "always", FsyncEverySec: "everysec"}[options.Fsync]
	s.journal, err = journal.Open(
		journal.Options{Dir: options.Dir, FS: options.FS, EverySecond: options.Fsync == FsyncEverySec},
		db.Replay, db.Replay)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("loading %s: %w", options.Dir, err), s.close())
	}
	db.LogTo(s.journal)
	return s, nil
}

func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the data directory: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "engine.lock"), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the data directory: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%s: %w", dir, ErrLocked)
	}
	return lock, nil
}

func (s *storage) close() (err error) {
	if s.journal != nil {
		err = s.journal.Close()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock())
	}
	return err
}

func (s *storage) Wait(position uint64) error { return s.journal.Wait(position) }

func (s *storage) Err() error {
	if s.journal == nil {
		return nil
	}
	return s.journal.Err()
}

func (s *storage) Status() command.StorageStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	status.Saving = status.Saving || len(s.requests) > 0
	if s.journal != nil {
		status.LogSize, status.SnapshotSize = s.journal.Sizes()
	}
	return status
}

func (s *storage) Save() <-chan error {
	s.mu.Lock()
	defer s.mu.Unlock()
	outcome := make(chan error, 1)
	if s.stopped {
		outcome <- net.ErrClosed
		return outcome
	}
	s.requests = append(s.requests, outcome)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return outcome
}

// saveWith runs save, and gives its outcome to those who asked for one before it began.
func (s *storage) saveWith(save func() error) error {
	s.mu.Lock()
	requests := s.requests
	s.requests, s.status.Saving = nil, true
	s.mu.Unlock()

	err := save()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Saving, s.status.SaveFailed = false, err != nil
	if err == nil {
		s.status.LastSave = time.Now()
	}
	for _, outcome := range requests {
		outcome <- err
	}
	return err
}

// stopSaving fails every request for a snapshot, now and later.
func (s *storage) stopSaving() {
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	_ = s.saveWith(func() error { return net.ErrClosed })
}
