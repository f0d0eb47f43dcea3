// Package backup copies a whole store to one file and back, between any two
// backends and partition counts. It goes by the placement that a key's name
// gives, and knows nothing of the features that wrote the keys.
//
// A file is the line "venn-backup VERSION" and then frames: a 4-byte length, a
// gob-encoded block compressed with DEFLATE, and the CRC-32C of all
// the file so far but its checksums.
package backup

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/fault"
)

const (
	// Magic starts every backup.
	Magic   = "venn-backup "
	version = 1

	// blockBytes is the text that fills a block; maxBlockBytes refuses one that no writer makes.
	blockBytes    = 2 << 20
	maxBlockBytes = 1 << 30
)

// A kind says what a record holds and what its Name is. The numbers are stored.
type kind int

const (
	edgesKind     kind = iota + 1 // a relation; Members are subjects
	rosterKind                    // a roster, as the backup began
	survivorsKind                 // a roster, as it ended
	catalogKind                   // a relation; Members are its known tags
	splitKind                     // a split key's name
	globalKind                    // all that follows the key prefix
	discardKind                   // a global key whose records so far are void
)

// The types of key, as Redis names them.
const (
	setType    = "set"
	hashType   = "hash"
	zsetType   = "zset"
	stringType = "string"
	noType     = "none"
)

// A record is part or all of a key. Its field names are stored.
type record struct {
	Kind kind
	Name string
	Type string
	// Members are members or fields; Values has each one's value or score, or a string's one value.
	Members, Values []string
	Targets         [][]string
	// LifeMillis is the time the key had left, or 0 if it does not expire.
	LifeMillis int64
}

func (r record) size() int {
	size := len(r.Name)
	for _, list := range append([][]string{r.Members, r.Values}, r.Targets...) {
		for _, text := range list {
			size += len(text) + 1
		}
	}
	return size
}

type block struct {
	Records []record
	Last    bool
}

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

type fileWriter struct {
	out        io.Writer
	sum        hash.Hash32
	compressor *flate.Writer
	pending    block
	size       int
}

func newFileWriter(out io.Writer) (*fileWriter, error) {
	compressor, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	w := &fileWriter{out: out, sum: newChecksum(), compressor: compressor}
	_, err = fmt.Fprintf(io.MultiWriter(out, w.sum), "%s%d\n", Magic, version)
	return w, err
}

func (w *fileWriter) add(r record) error {
	w.pending.Records = append(w.pending.Records, r)
	if w.size += r.size(); w.size < blockBytes {
		return nil
	}
	return w.flush()
}

func (w *fileWriter) finish() error {
	w.pending.Last = true
	return w.flush()
}

func (w *fileWriter) flush() error {
	frame := bytes.NewBuffer(make([]byte, 4))
	w.compressor.Reset(frame)
	if err := errors.Join(gob.NewEncoder(w.compressor).Encode(w.pending), w.compressor.Close()); err != nil {
		return err
	}
	w.pending, w.size = block{}, 0
	binary.BigEndian.PutUint32(frame.Bytes(), uint32(frame.Len()-4))
	w.sum.Write(frame.Bytes())
	_, err := w.out.Write(w.sum.Sum(frame.Bytes()))
	return err
}

// File is a backup being read.
type File struct {
	in  io.Reader
	sum hash.Hash32
}

func damaged(why string) error { return fault.Invalid("the backup is damaged: %s", why) }

// Open reads a backup's header. If in can seek, it first checks the whole
// file, so that a damaged one is refused before anything is written.
func Open(in io.Reader) (*File, error) {
	if seeker, ok := in.(io.Seeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			if err := verify(in); err != nil {
				return nil, err
			}
			if _, err := seeker.Seek(start, io.SeekStart); err != nil {
				return nil, err
			}
		}
	}
	return readHeader(in)
}

func verify(in io.Reader) error {
	file, err := readHeader(in)
	if err != nil {
		return err
	}
	return file.eachBlock(func(block) error { return nil })
}

func readHeader(in io.Reader) (*File, error) {
	buffered, sum := bufio.NewReader(in), newChecksum()
	line, err := buffered.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	number, ours := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), Magic)
	found, err := strconv.Atoi(number)
	if !ours || err != nil || found < 1 {
		return nil, fault.Invalid("this is not a Venn backup")
	}
	if found > version {
		return nil, fault.Invalid("the backup has format version %d and this build reads version %d; use a newer venn", found, version)
	}
	sum.Write(line)
	return &File{buffered, sum}, nil
}

// eachBlock calls fn with each block once its checksum has passed.
func (f *File) eachBlock(fn func(block) error) error {
	for {
		frame, err := f.readFrame()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return damaged("it is cut short")
		} else if err != nil {
			return err
		}
		var b block
		if err := gob.NewDecoder(io.LimitReader(flate.NewReader(frame), maxBlockBytes)).Decode(&b); err != nil {
			return damaged(err.Error())
		}
		if err := fn(b); err != nil {
			return err
		}
		if b.Last {
			if n, err := io.CopyN(io.Discard, f.in, 1); n > 0 {
				return damaged("something follows its end")
			} else if !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		}
	}
}

func (f *File) readFrame() (*bytes.Buffer, error) {
	var length, stored uint32
	summed := io.TeeReader(f.in, f.sum)
	if err := binary.Read(summed, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > maxBlockBytes {
		return nil, damaged("a block has an impossible length")
	}
	var frame bytes.Buffer
	if _, err := io.CopyN(&frame, summed, int64(length)); err != nil {
		return nil, err
	}
	if err := binary.Read(f.in, binary.BigEndian, &stored); err != nil {
		return nil, err
	}
	if stored != f.sum.Sum32() {
		return nil, damaged("a checksum does not match")
	}
	return &frame, nil
}
