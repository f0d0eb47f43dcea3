package journal

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
)

var (
	errMissing = errors.New("this part of the log is missing, or the snapshot that replaced it is")
	errRecord  = errors.New("a record's length is wrong")
	errSurplus = errors.New("bytes follow the last frame")
)

// restore reads everything before it changes anything.
func (j *Journal) restore(load, replay func([]byte) error) error {
	names, err := j.opts.FS.List()
	if err != nil {
		return err
	}
	var snapshot, last uint64
	for _, name := range names {
		if n, ok := snapshotFile.number(name); ok {
			snapshot = max(snapshot, n)
		} else if n, ok := segmentFile.number(name); ok {
			last = max(last, n)
		}
	}
	if snapshot == 0 && last == 0 {
		j.segment, err = createSegment(j.opts.FS, 1)
		return err
	}
	if snapshot > 0 {
		if err := j.loadSnapshot(snapshot, load); err != nil {
			return err
		}
	}
	for n := max(snapshot, 1); j.segment == nil; n++ {
		if name := segmentFile.name(n); !slices.Contains(names, name) {
			return &DamageError{File: filepath.Join(j.opts.Dir, name), Err: errMissing}
		}
		if err := j.replaySegment(n, last, replay); err != nil {
			return err
		}
	}
	if err := j.tidy(snapshot); err != nil {
		return errors.Join(err, j.segment.file.Close())
	}
	return nil
}

func (j *Journal) loadSnapshot(number uint64, load func([]byte) error) error {
	r, err := j.openReader(snapshotFile, number)
	if err != nil {
		return err
	}
	defer r.file.Close()
	if err := r.each(load); err != nil {
		return err
	}
	if r.offset < r.size {
		return r.damage(errSurplus)
	}
	j.snapshotSize.Store(r.size)
	return nil
}

// replaySegment sets j.segment if the log ends in this segment.
func (j *Journal) replaySegment(number, last uint64, replay func([]byte) error) error {
	r, err := j.openReader(segmentFile, number)
	if err != nil {
		return err
	}
	err = r.each(func(payload []byte) error { return eachRecord(payload, replay) })
	j.logSize.Add(r.offset - fileHeaderSize)
	// A crash during rotation leaves an unended segment followed by an empty one.
	if err == nil || !r.isTorn(err) || number < last && (number+1 < last || !j.isEmptySegment(last)) {
		_ = r.file.Close()
		return err
	}
	j.segment = &frameWriter{file: r.file, number: number, salt: r.salt, size: r.offset}
	j.segment.end.Store(r.offset)
	return nil
}

func (j *Journal) isEmptySegment(number uint64) bool {
	r, err := j.openReader(segmentFile, number)
	if err != nil {
		return false
	}
	defer r.file.Close()
	return r.size == fileHeaderSize
}

func eachRecord(payload []byte, replay func([]byte) error) error {
	for len(payload) > 0 {
		size, n := binary.Uvarint(payload)
		if n <= 0 || size > uint64(len(payload)-n) {
			return errRecord
		}
		end := n + int(size)
		if err := replay(payload[n:end:end]); err != nil {
			return err
		}
		payload = payload[end:]
	}
	return nil
}

// tidy drops the torn tail and leftover files. It syncs first, since what a killed
// process left in the page cache is about to be served as fact.
func (j *Journal) tidy(snapshot uint64) error {
	fs, w := j.opts.FS, j.segment
	if err := w.file.Truncate(w.size); err != nil {
		return err
	}
	if err := errors.Join(w.sync(), fs.Sync()); err != nil {
		return err
	}
	return removeFiles(fs, func(name string) bool {
		return isTemp(name) || isBefore(name, snapshot) || name == segmentFile.name(w.number+1)
	})
}
