package keyspace

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/vennkit/venn/internal/engine/idset"
)

// Log records and snapshot blocks are alike: a version byte, then operations.
// An operation is an opcode, a name, and the fields listed below.
//
// A snapshot is taken while writes go on, so the log that follows it may repeat
// changes that it already holds. Every operation therefore sets a state rather
// than deriving one, except the two marked exact, which are never logged while
// a snapshot is being taken.
const recordVersion = 1

type opcode byte

const (
	opDefine      opcode = iota + 1 // the name is a member; its id
	opFlush                         // the name is empty
	opDelete                        //
	opDeadline                      // Unix milliseconds, or 0
	opString                        // bytes
	opWrite                         // offset, bytes
	opAdd                           // not an intset?, ids
	opRemove                        // ids
	opBitmap                        // not an intset?, a portable roaring bitmap
	opField                         // field, value
	opDeleteField                   // field
	opScores                        // count, then that many ids each with a score
	opDeleteScore                   // id
	opRename                        // exact: the new name
	opStore                         // exact: not an intset?, idset.Op, count, that many names
)

// An encoder appends operations.
type encoder struct {
	buf     []byte
	scratch []uint32
}

func (e *encoder) op(code opcode, name []byte) *encoder {
	if len(e.buf) == 0 {
		e.buf = append(e.buf, recordVersion)
	}
	e.buf = append(e.buf, byte(code))
	return e.bytes(name)
}

func (e *encoder) number(n uint64) *encoder {
	e.buf = binary.AppendUvarint(e.buf, n)
	return e
}

func (e *encoder) flag(on bool) *encoder {
	if on {
		return e.number(1)
	}
	return e.number(0)
}

func (e *encoder) bytes(b []byte) *encoder {
	e.buf = append(binary.AppendUvarint(e.buf, uint64(len(b))), b...)
	return e
}

// ids writes a count and then each id's distance from the last, modulo 2^32.
func (e *encoder) ids(ids []uint32) {
	buf := binary.AppendUvarint(e.buf, uint64(len(ids)))
	var last uint32
	for _, id := range ids {
		buf = binary.AppendUvarint(buf, uint64(id-last))
		last = id
	}
	e.buf = buf
}

func (e *encoder) entry(id uint32, score float64) {
	e.buf = binary.LittleEndian.AppendUint64(e.number(uint64(id)).buf, math.Float64bits(score))
}

// reset empties the buffer, and lets go of one that a rare large record grew.
func (e *encoder) reset() {
	if e.buf = e.buf[:0]; cap(e.buf) > 4<<20 {
		e.buf = nil
	}
}

var errMalformed = errors.New("malformed operation")

// A decoder reads operations. After an error it yields zeros.
type decoder struct {
	rest  []byte
	limit uint64
	err   error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.rest, d.err = nil, err
	}
}

func (d *decoder) number(limit uint64) uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n > limit {
		d.fail(errMalformed)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// count reads the number of elements to come, each of at least a byte.
func (d *decoder) count() int { return int(d.number(uint64(len(d.rest)))) }

func (d *decoder) flag() bool { return d.number(1) == 1 }

func (d *decoder) id() uint32 { return uint32(d.number(math.MaxUint32)) }

func (d *decoder) take(n int) []byte {
	if n > len(d.rest) {
		d.fail(errMalformed)
		return make([]byte, n)
	}
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}

func (d *decoder) bytes() []byte { return d.take(d.count()) }

func (d *decoder) ids(dst []uint32) []uint32 {
	var id uint32
	for range d.count() {
		id += d.id()
		dst = append(dst, id)
	}
	return dst
}

func (d *decoder) score() float64 {
	score := math.Float64frombits(binary.LittleEndian.Uint64(d.take(8)))
	if math.IsNaN(score) {
		d.fail(errMalformed)
	}
	return score
}

func (d *decoder) bitmap() idset.Set {
	s, size, err := idset.Decode(d.rest)
	if err != nil {
		d.fail(err)
	}
	d.take(size)
	return s
}
