package journal

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// The layout is described in docs/formats.md.
const (
	formatVersion   = 1
	fileHeaderSize  = 28
	frameHeaderSize = 24
	tempSuffix      = ".tmp"
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

type fileKind struct{ magic, suffix string }

var (
	segmentFile  = fileKind{"VENN-LOG", ".log"}
	snapshotFile = fileKind{"VENN-SNP", ".snapshot"}
)

func (k fileKind) name(number uint64) string {
	return fmt.Sprintf("engine-%010d%s", number, k.suffix)
}

// number reverses name. It is false for anyone else's file.
func (k fileKind) number(name string) (uint64, bool) {
	digits := strings.TrimSuffix(strings.TrimPrefix(name, "engine-"), k.suffix)
	n, err := strconv.ParseUint(digits, 10, 63)
	return n, err == nil && n > 0 && k.name(n) == name
}

// newHeader returns a file header and its salt. Frame checksums depend on the
// salt, so that no stored value can pass for a frame.
func (k fileKind) newHeader(number uint64) (header []byte, salt uint32) {
	var random [4]byte
	rand.Read(random[:])
	header = le.AppendUint32([]byte(k.magic), formatVersion)
	header = append(le.AppendUint64(header, number), random[:]...)
	return le.AppendUint32(header, crc32.Checksum(header, castagnoli)), le.Uint32(random[:])
}

// checkHeader returns the salt, or what is wrong.
func (k fileKind) checkHeader(header []byte, number uint64) (salt uint32, problem string) {
	switch version := le.Uint32(header[8:]); {
	case string(header[:8]) != k.magic:
		return 0, "not a Venn engine file"
	case version > formatVersion:
		return 0, fmt.Sprintf("format version %d is newer than this Venn reads (%d); upgrade Venn", version, formatVersion)
	case le.Uint32(header[24:]) != crc32.Checksum(header[:24], castagnoli):
		return 0, "the file header is damaged"
	case le.Uint64(header[12:]) != number:
		return 0, "the file was written as " + k.name(le.Uint64(header[12:]))
	}
	return le.Uint32(header[20:]), ""
}

type frameKind byte

const (
	dataFrame frameKind = 'D' // the records of one commit, or one snapshot block
	markFrame frameKind = 'M' // vouches for the frames before it
	endFrame  frameKind = 'E' // ends a snapshot, or a segment whose successor exists
)

type frameHeader struct {
	kind   frameKind
	length int64
	// synced is how much of the file was durable when the frame was written. It
	// tells damage to old frames from a write that a crash cut short.
	synced   int64
	checksum uint32
}

// sealFrame fills in the header of frame, whose payload follows frameHeaderSize spare bytes.
func sealFrame(frame []byte, kind frameKind, salt uint32, offset, synced int64) {
	payload := frame[frameHeaderSize:]
	le.PutUint64(frame, uint64(len(payload))<<8|uint64(kind))
	le.PutUint64(frame[8:], uint64(synced))
	le.PutUint32(frame[16:], crc32.Checksum(payload, castagnoli))
	le.PutUint32(frame[20:], crc32.Update(salt^uint32(offset), castagnoli, frame[:20]))
}

func parseFrameHeader(b []byte, salt uint32, offset int64) (frameHeader, bool) {
	kind := frameKind(b[0])
	if kind != dataFrame && kind != markFrame && kind != endFrame ||
		le.Uint32(b[20:]) != crc32.Update(salt^uint32(offset), castagnoli, b[:20]) {
		return frameHeader{}, false
	}
	return frameHeader{kind, int64(le.Uint64(b) >> 8), int64(le.Uint64(b[8:])), le.Uint32(b[16:])}, true
}

// emptyFrame returns room for a header, to which a payload can be appended.
func emptyFrame() []byte { return make([]byte, frameHeaderSize) }
