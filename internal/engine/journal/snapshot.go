package journal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A snapshot is synced in steps, because one huge sync would hold up the log's.
const snapshotSyncStep = 4 << 20

// Snapshot is a snapshot being written, by one goroutine. Its failure does not stop the log.
type Snapshot struct {
	journal  *Journal
	position Position
	covered  []byte // records from before the cut that are not yet written

	number      uint64 // of the first segment after the cut; 0 until that exists
	coveredSize int64

	out   *frameWriter
	frame []byte
	err   error
}

// BeginSnapshot starts a snapshot that will replace every record appended so far.
// It does no I/O, so call it under the lock that orders Append, then Write the
// state as of that moment in the background. Commit or Abort it before beginning another.
func (j *Journal) BeginSnapshot() *Snapshot {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := &Snapshot{journal: j, position: j.appended, covered: j.pending, frame: emptyFrame()}
	if j.cut != nil { // an aborted snapshot's
		s.covered = append(j.cut.covered, j.pending[frameHeaderSize:]...)
	}
	j.cut, j.pending = s, emptyFrame()
	return s
}

// Write adds a block, which Open will hand back whole. 64 KiB to 1 MiB is a good size.
func (s *Snapshot) Write(block []byte) error {
	if s.start() != nil {
		return s.err
	}
	s.frame = append(s.frame[:frameHeaderSize], block...)
	s.err = s.out.write(dataFrame, s.frame)
	if s.err == nil && s.out.end.Load()-s.out.synced.Load() >= snapshotSyncStep {
		s.err = s.out.sync()
	}
	return s.err
}

// Commit makes the snapshot durable and removes the files it replaces. After a
// failed Write it aborts and returns that error.
func (s *Snapshot) Commit() error {
	defer s.Abort()
	if s.start() != nil {
		return s.err
	}
	if err := s.out.write(endFrame, emptyFrame()); err != nil {
		return err
	}
	j := s.journal
	if err := s.out.publish(j.opts.FS, snapshotFile.name(s.number)); err != nil {
		return err
	}
	j.logSize.Add(-s.coveredSize)
	j.snapshotSize.Store(s.out.size)
	s.out = nil
	return removeFiles(j.opts.FS, func(name string) bool { return isBefore(name, s.number) })
}

// Abort discards the snapshot. It does nothing after Commit.
func (s *Snapshot) Abort() {
	if s.out != nil {
		_ = s.out.file.Close()
		_ = s.journal.opts.FS.Remove(snapshotFile.name(s.number) + tempSuffix) // or the next Open does
	}
	s.out, s.err = nil, errors.New("the snapshot has ended")
}

func (s *Snapshot) start() error {
	if s.out != nil || s.err != nil {
		return s.err
	}
	if s.err = s.journal.commitUntil(func() bool { return s.number != 0 }); s.err == nil {
		s.out, s.err = createTemp(s.journal.opts.FS, snapshotFile, snapshotFile.name(s.number), s.number)
	}
	return s.err
}

// isBefore reports whether name is a segment or snapshot older than number.
func isBefore(name string, number uint64) bool {
	return slices.ContainsFunc([]fileKind{segmentFile, snapshotFile}, func(kind fileKind) bool {
		n, ours := kind.number(name)
		return ours && n < number
	})
}

func isTemp(name string) bool {
	base, temp := strings.CutSuffix(name, tempSuffix)
	return temp && isBefore(base, 1<<63)
}

func removeFiles(fs FS, unwanted func(name string) bool) error {
	names, err := fs.List()
	for _, name := range names {
		if unwanted(name) {
			err = errors.Join(err, fs.Remove(name))
		}
	}
	if err != nil {
		return fmt.Errorf("removing replaced files: %w", err)
	}
	return nil
}
