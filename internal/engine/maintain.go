package engine

import (
	"errors"
	"net"
	"time"

	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/keyspace"
)

const (
	maintenanceInterval = 100 * time.Millisecond
	snapshotRetryDelay  = 30 * time.Second
	// A sweep that is not urgent waits for sweepRest, and for restPerSweep times as long as the last one took.
	sweepRest    = 10 * time.Second
	restPerSweep = 100
)

// maintain expires keys, reclaims member ids and takes snapshots, each in
// steps short enough not to hold clients up. Doing one at a time also keeps
// any id from changing hands during a snapshot.
func (e *Engine) maintain() {
	defer e.storage.stopSaving()
	ticker := time.NewTicker(maintenanceInterval)
	defer ticker.Stop()
	var restedAt, retrySnapshotAt time.Time
	for {
		select {
		case <-e.stop:
			return
		case <-ticker.C:
		case <-e.storage.wake:
		}
		if err := e.storage.Err(); err != nil {
			e.options.Logger.Error("the log cannot be written; writes are refused until the engine is restarted", "error", err)
			return
		}
		e.inSteps((*keyspace.DB).ExpireSome)

		var sweep bool
		var replayWork int64
		e.server.Exclusively(func(db *keyspace.DB) {
			if sweep = db.SweepDue(time.Now().After(restedAt)); sweep {
				db.BeginSweep()
			}
			replayWork = db.ReplayWork()
		})
		if sweep {
			began := time.Now()
			e.inSteps((*keyspace.DB).SweepSome)
			restedAt = time.Now().Add(max(sweepRest, restPerSweep*time.Since(began)))
		}

		status := e.storage.Status()
		outgrown := status.LogSize+replayWork > max(e.options.SnapshotAfter, status.SnapshotSize)
		if e.closing() || !status.Saving && (!outgrown || time.Now().Before(retrySnapshotAt)) {
			continue
		}
		if err := e.storage.saveWith(e.snapshot); err != nil && !errors.Is(err, net.ErrClosed) {
			e.options.Logger.Error("a snapshot failed; the log still holds every write", "error", err)
			retrySnapshotAt = time.Now().Add(snapshotRetryDelay)
		}
	}
}

// inSteps calls step, between commands, until it returns false or the engine closes.
func (e *Engine) inSteps(step func(*keyspace.DB) bool) {
	for more := true; more && !e.closing(); {
		e.between(func(db *keyspace.DB) bool {
			more = step(db)
			return more
		})
	}
}

// between takes the lock and calls step at least once. If it had to wait long
// it goes on for a while, so that busy clients cannot starve maintenance.
func (e *Engine) between(step func(*keyspace.DB) bool) {
	const share, longest = 4, 20 * time.Millisecond
	asked := time.Now()
	e.server.Exclusively(func(db *keyspace.DB) {
		until := time.Now().Add(min(time.Since(asked)/share, longest))
		for more := step(db); more && time.Now().Before(until); {
			more = step(db)
		}
	})
}

func (e *Engine) snapshot() error {
	log := e.storage.journal
	var walk *keyspace.Snapshot
	var file *journal.Snapshot
	e.server.Exclusively(func(db *keyspace.DB) {
		walk, file = db.BeginSnapshot(), log.BeginSnapshot()
	})
	defer file.Abort()

	var err error
	for more := true; more && err == nil; {
		e.between(func(*keyspace.DB) bool {
			more = walk.Advance()
			return more
		})
		if block := walk.Take(); len(block) > 0 {
			err = file.Write(block)
		}
		if err == nil && e.closing() {
			err = net.ErrClosed
		}
	}
	var position uint64
	e.server.Exclusively(func(*keyspace.DB) { position = walk.End() })
	// The snapshot holds parts of later writes, which only their records complete.
	if err == nil {
		err = log.Wait(position)
	}
	if err != nil {
		return err
	}
	return file.Commit()
}
