package journal

import (
	"errors"
	"sync/atomic"
)

// Zeros are written ahead of small commits. Overwriting them changes no file
// metadata, so the sync is one trip to the disk instead of several.
const (
	zeroAhead   = 1 << 20
	smallCommit = 128 << 10
)

var zeros [zeroAhead]byte

// frameWriter appends frames to a segment or a snapshot.
type frameWriter struct {
	file   File
	number uint64
	salt   uint32
	size   int64 // of the file, zeros included
	end    atomic.Int64
	synced atomic.Int64
}

// createTemp starts a file under a name that recovery ignores.
func createTemp(fs FS, kind fileKind, name string, number uint64) (*frameWriter, error) {
	file, err := fs.Create(name + tempSuffix)
	if err != nil {
		return nil, err
	}
	header, salt := kind.newHeader(number)
	if _, err := file.WriteAt(header, 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w := &frameWriter{file: file, number: number, salt: salt, size: fileHeaderSize}
	w.end.Store(fileHeaderSize)
	return w, nil
}

// publish closes a temporary file and gives it its real name, durably.
func (w *frameWriter) publish(fs FS, name string) error {
	if err := errors.Join(w.sync(), w.file.Close()); err != nil {
		return err
	}
	if err := fs.Rename(name+tempSuffix, name); err != nil {
		return err
	}
	return fs.Sync()
}

func createSegment(fs FS, number uint64) (*frameWriter, error) {
	name := segmentFile.name(number)
	w, err := createTemp(fs, segmentFile, name, number)
	if err != nil {
		return nil, err
	}
	if err := w.publish(fs, name); err != nil {
		return nil, err
	}
	w.file, err = fs.Open(name) // Windows cannot rename an open file
	return w, err
}

func (w *frameWriter) write(kind frameKind, frame []byte) error {
	at := w.end.Load()
	sealFrame(frame, kind, w.salt, at, w.synced.Load())
	if _, err := w.file.WriteAt(frame, at); err != nil {
		return err
	}
	w.size = max(w.size, w.end.Add(int64(len(frame))))
	return nil
}

// reserve writes zeros ahead if a small frame would grow the file.
func (w *frameWriter) reserve(frameSize int) {
	if frameSize <= smallCommit && w.end.Load()+int64(frameSize) > w.size {
		// A nearly full disk may still have room for the frame itself.
		n, _ := w.file.WriteAt(zeros[:], w.size)
		w.size += int64(n)
	}
}

func (w *frameWriter) sync() error {
	end := w.end.Load()
	if end == w.synced.Load() {
		return nil
	}
	if err := w.file.Sync(); err != nil {
		return err
	}
	w.synced.Store(end)
	return nil
}

// finish drops the zeros and writes a last frame that vouches for all before it.
func (w *frameWriter) finish(kind frameKind) error {
	if err := w.sync(); err != nil {
		return err
	}
	if err := w.file.Truncate(w.end.Load()); err != nil {
		return err
	}
	if err := w.write(kind, emptyFrame()); err != nil {
		return err
	}
	return w.sync()
}
