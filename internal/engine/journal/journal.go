// Package journal keeps the engine's data on disk: a checksummed log of opaque
// records with group commit, and snapshots that replace the log's beginning.
//
// It does not lock its directory, and ignores files that are not its own.
package journal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// keepBuffer is the largest commit buffer worth reusing.
const keepBuffer = 4 << 20

// ErrClosed is the error of a Journal after Close.
var ErrClosed = errors.New("the log is closed")

// Options configures Open.
type Options struct {
	// Dir is an existing directory.
	Dir string
	// FS stands in for Dir if it is not nil.
	FS FS
	// EverySecond counts a record as durable once the operating system has it, and
	// syncs each second. Killing the process then loses nothing, but a power cut may.
	EverySecond bool
	// SegmentSize is the size at which the log moves to a new file. The default is 64 MiB.
	SegmentSize int64
}

// Position is a point in the log. It grows with each record, from 0 at Open.
type Position = uint64

// Journal is an open log. Its methods are safe for concurrent use.
type Journal struct {
	opts Options

	durable      atomic.Uint64
	failure      atomic.Pointer[error]
	logSize      atomic.Int64
	snapshotSize atomic.Int64

	mu       sync.Mutex
	idle     sync.Cond // signalled when a commit ends
	appended Position
	pending  []byte // the next frame
	spare    []byte
	cut      *Snapshot // begun, and waiting for the log to move to a new segment
	// committing makes one goroutine the owner of segment. That is whichever waiter
	// came first, so a lone writer pays for no handover.
	committing bool
	shared     bool // the last commit had company, in it or waiting behind it

	segment  *frameWriter
	swapping sync.Mutex // keeps the periodic sync off a segment that is being closed

	stop       chan struct{}
	background sync.WaitGroup
	closeOnce  sync.Once
}

// Open passes each block of the newest snapshot to load and then each later
// record to replay, in order, and returns the log ready for appending. The slices
// are valid only during the call.
//
// A commit that a crash cut short is dropped. Any other damage, or an error from
// load or replay, gives a *DamageError and leaves every file as it was.
func Open(opts Options, load, replay func([]byte) error) (*Journal, error) {
	if opts.FS == nil {
		opts.FS = osDir(opts.Dir)
	}
	opts.SegmentSize = cmp.Or(opts.SegmentSize, 64<<20)
	j := &Journal{opts: opts, pending: emptyFrame(), spare: emptyFrame(), stop: make(chan struct{})}
	j.idle.L = &j.mu
	if err := j.restore(load, replay); err != nil {
		return nil, err
	}
	j.background.Go(j.flushEachSecond)
	return j, nil
}

// Append copies record into memory and returns the position to Wait for. It does
// no I/O. A record survives a crash whole or not at all, and only with all before it.
func (j *Journal) Append(record []byte) Position {
	j.mu.Lock()
	if j.Err() == nil {
		j.pending = append(binary.AppendUvarint(j.pending, uint64(len(record))), record...)
	}
	j.appended++
	position := j.appended
	j.mu.Unlock()
	return position
}

// Durable returns the position up to which records may be acknowledged.
func (j *Journal) Durable() Position { return j.durable.Load() }

// Err returns the write or sync failure that stopped the log, or ErrClosed, or nil.
// A failure is final: after one, nothing says what the disk holds.
func (j *Journal) Err() error {
	if err := j.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Wait blocks until p, which Append returned, is durable, or returns Err if it
// never will be. Concurrent waiters share one write and one sync.
func (j *Journal) Wait(p Position) error {
	if p <= j.Durable() {
		return nil
	}
	return j.commitUntil(func() bool { return p <= j.Durable() })
}

// Sizes returns the bytes of log that a restart would replay and the bytes of the
// newest snapshot.
func (j *Journal) Sizes() (log, snapshot int64) { return j.logSize.Load(), j.snapshotSize.Load() }

// Close makes every record durable and closes the log. Commit or abort a snapshot first.
func (j *Journal) Close() (err error) {
	j.closeOnce.Do(func() {
		close(j.stop)
		j.background.Wait()
		err = j.flush()
		j.mu.Lock()
		defer j.mu.Unlock()
		for j.committing {
			j.idle.Wait()
		}
		if err = cmp.Or(err, j.Err()); err == nil {
			// A run that only read has lost nothing if a full disk has no room for the mark.
			if err = j.segment.finish(markFrame); j.appended == 0 {
				err = nil
			}
		}
		j.failure.CompareAndSwap(nil, &ErrClosed)
		err = errors.Join(err, j.segment.file.Close())
	})
	return err
}

func (j *Journal) flush() error {
	j.mu.Lock()
	p := j.appended
	j.mu.Unlock()
	return j.Wait(p)
}

func (j *Journal) flushEachSecond() {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-j.stop:
			return
		case <-tick.C:
		}
		if j.flush() != nil || j.Err() != nil {
			return
		}
		if j.opts.EverySecond {
			j.swapping.Lock()
			j.fail(j.segment.sync())
			j.swapping.Unlock()
		}
	}
}

func (j *Journal) fail(err error) {
	if err != nil {
		failure := fmt.Errorf("writing the log: %w", err)
		j.failure.CompareAndSwap(nil, &failure)
	}
}

// commitUntil commits, or waits for another's commit, until done, which runs under mu.
func (j *Journal) commitUntil(done func() bool) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for !done() {
		switch {
		case j.committing:
			j.idle.Wait()
		case j.Err() != nil:
			return j.Err()
		default:
			j.committing = true
			j.commit()
			j.committing = false
			j.idle.Broadcast()
		}
	}
	return nil
}

// commit writes what is pending, or only what precedes a snapshot's cut. It is
// called with mu held and releases it for the I/O.
func (j *Journal) commit() {
	if j.shared {
		j.mu.Unlock()
		runtime.Gosched() // writers that are ready to run join this commit
		j.mu.Lock()
	}

	frame, upTo, cut := j.pending, j.appended, j.cut
	if cut != nil {
		frame, upTo, cut.covered, j.cut = cut.covered, cut.position, nil, nil
	} else {
		j.pending = j.spare[:frameHeaderSize]
	}
	j.mu.Unlock()
	before := j.Durable()
	err := j.writeFrame(frame)
	if err == nil {
		j.durable.Store(upTo)
		if cut != nil || j.segment.end.Load() >= j.opts.SegmentSize {
			err = j.rotate()
		}
	}
	j.fail(err)
	j.mu.Lock()

	j.shared = j.appended-before > 1
	if cut != nil && err == nil {
		cut.number, cut.coveredSize = j.segment.number, j.logSize.Load()
	}
	if j.spare = frame; cap(frame) > keepBuffer {
		j.spare = emptyFrame()
	}
}

func (j *Journal) writeFrame(frame []byte) error {
	if len(frame) == frameHeaderSize {
		return nil
	}
	w := j.segment
	before := w.end.Load()
	if !j.opts.EverySecond {
		w.reserve(len(frame))
	}
	err := w.write(dataFrame, frame)
	if err == nil && !j.opts.EverySecond {
		err = w.sync()
	}
	if err != nil {
		// The frame may linger in the page cache, where a restart would take it for durable.
		_ = w.file.Truncate(before)
		return err
	}
	j.logSize.Add(int64(len(frame)))
	return nil
}

// rotate ends the old segment only once the new one exists, so that recovery can
// tell when the newest segment is missing.
func (j *Journal) rotate() error {
	j.swapping.Lock()
	defer j.swapping.Unlock()
	old := j.segment
	next, err := createSegment(j.opts.FS, old.number+1)
	if err != nil {
		return err
	}
	j.segment = next
	return errors.Join(old.finish(endFrame), old.file.Close())
}
