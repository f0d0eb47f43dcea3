package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
)

// sectorSize is the least a disk writes whole.
const sectorSize = 512

// DamageError says where the files cannot be trusted.
type DamageError struct {
	File   string
	Offset int64
	Err    error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s, offset %d: %v (no file was changed)", e.File, e.Offset, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

var (
	errCutShort = errors.New("the file ends too soon")
	errHeader   = errors.New("a frame header is damaged")
	errChecksum = errors.New("a frame does not match its checksum")
)

// frameReader reads the frames of a segment or a snapshot.
type frameReader struct {
	file    File
	path    string
	salt    uint32
	size    int64
	in      *bufio.Reader
	offset  int64 // of the first frame not yet accepted
	payload []byte
}

func (j *Journal) openReader(kind fileKind, number uint64) (*frameReader, error) {
	file, err := j.opts.FS.Open(kind.name(number))
	if err != nil {
		return nil, err
	}
	r := &frameReader{file: file, path: filepath.Join(j.opts.Dir, kind.name(number))}
	if err := r.readHeader(kind, number); err != nil {
		_ = file.Close()
		return nil, err
	}
	return r, nil
}

func (r *frameReader) readHeader(kind fileKind, number uint64) (err error) {
	if r.size, err = r.file.Size(); err != nil {
		return err
	}
	if r.size < fileHeaderSize {
		return r.damage(errCutShort)
	}
	r.in = bufio.NewReaderSize(io.NewSectionReader(r.file, 0, r.size), int(min(r.size, 256<<10)))
	header := make([]byte, fileHeaderSize)
	if _, err := io.ReadFull(r.in, header); err != nil {
		return r.damage(err)
	}
	var problem string
	if r.salt, problem = kind.checkHeader(header, number); problem != "" {
		return r.damage(errors.New(problem))
	}
	r.offset = fileHeaderSize
	return nil
}

func (r *frameReader) damage(err error) error { return &DamageError{r.path, r.offset, err} }

// each passes every data payload to use. It returns nil only on reaching an end frame.
func (r *frameReader) each(use func([]byte) error) error {
	head := emptyFrame()
	for {
		if r.size-r.offset < frameHeaderSize {
			return r.damage(errCutShort)
		}
		if _, err := io.ReadFull(r.in, head); err != nil {
			return r.damage(err)
		}
		header, ok := parseFrameHeader(head, r.salt, r.offset)
		if !ok {
			return r.damage(errHeader)
		}
		if header.length > r.size-r.offset-frameHeaderSize {
			return r.damage(errCutShort)
		}
		r.payload = slices.Grow(r.payload[:0], int(header.length))[:header.length]
		if _, err := io.ReadFull(r.in, r.payload); err != nil {
			return r.damage(err)
		}
		if crc32.Checksum(r.payload, castagnoli) != header.checksum {
			return r.damage(errChecksum)
		}
		if header.kind == dataFrame {
			if err := use(r.payload); err != nil {
				return r.damage(err)
			}
		}
		r.offset += frameHeaderSize + header.length
		if header.kind == endFrame {
			return nil
		}
	}
}

// isTorn reports whether err, from each, is what a crash leaves of writes that
// were never synced: any of their sectors may be missing, and later ones present.
func (r *frameReader) isTorn(err error) bool {
	switch {
	case errors.Is(err, errChecksum):
		if !hasUnwrittenSector(r.payload, r.offset+frameHeaderSize) {
			return false
		}
	case !errors.Is(err, errHeader) && !errors.Is(err, errCutShort):
		return false
	}
	tail := make([]byte, r.size-r.offset)
	if n, _ := r.file.ReadAt(tail, r.offset); n < len(tail) {
		return false
	}
	for i := 0; i+frameHeaderSize <= len(tail); i++ {
		if later, ok := parseFrameHeader(tail[i:], r.salt, r.offset+int64(i)); ok && later.synced > r.offset {
			return false
		}
	}
	return true
}

// hasUnwrittenSector reports whether data, which lies at offset, runs out into zeros in some sector.
func hasUnwrittenSector(data []byte, offset int64) bool {
	if bytes.HasSuffix(data, zeros[:4]) {
		return true
	}
	for n := sectorSize - int(offset%sectorSize); len(data) > 0; n = sectorSize {
		n = min(n, len(data))
		if bytes.Equal(data[:n], zeros[:n]) {
			return true
		}
		data = data[n:]
	}
	return false
}
