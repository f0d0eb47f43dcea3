// Package resp reads commands and writes replies in the Redis protocol, RESP2 and RESP3.
package resp

import (
	"bytes"
	"io"
)

const (
	maxLine = 64 << 10 // an inline command or a length header

	startBuffer = 16 << 10
	// A buffer larger than keepBuffer is let go once a command no longer needs it.
	keepBuffer = 1 << 20
	keepArgs   = 32 << 10
)

// ProtocolError is input that is not the Redis protocol or is past a limit. Reply
// with "ERR " and its text, then close the connection.
type ProtocolError string

func (e ProtocolError) Error() string { return "Protocol error: " + string(e) }

// Limits bounds one command.
type Limits struct {
	Args  int // arguments, the name included
	Bulk  int // bytes in one argument
	Frame int // bytes in the whole command
	// Unauthenticated words a refusal as Redis does before AUTH.
	Unauthenticated bool
}

var (
	// DefaultLimits is what a new Reader has.
	DefaultLimits = Limits{Args: 16 << 20, Bulk: 512 << 20, Frame: 1 << 30}
	// BeforeAuth leaves room for AUTH and HELLO and little else.
	BeforeAuth = Limits{Args: 10, Bulk: 16 << 10, Frame: 256 << 10, Unauthenticated: true}
)

// Reader splits a stream into commands. Call Next until it returns nil, which
// yields a pipeline as one batch, then Fill to wait for more.
//
// Commands are slices of the Reader's buffers. All of them stay valid until the
// next Fill; copy what must live longer.
type Reader struct {
	// Limits may be changed between commands.
	Limits Limits

	src        io.Reader
	buf        []byte
	start, end int      // buf[start:end] is not yet consumed
	args       [][]byte // backs the commands returned since the last Fill

	// Progress through a command that is still arriving, so that none is parsed twice.
	scanned int // bytes after start
	missing int // arguments to come; 0 before the header is read
	spans   []span
}

// span locates an argument relative to the start of its command.
type span struct{ from, to uint32 }

// NewReader returns a Reader of src with DefaultLimits.
func NewReader(src io.Reader) *Reader {
	return &Reader{Limits: DefaultLimits, src: src, buf: make([]byte, startBuffer)}
}

// Read returns the next command, calling Fill if none is buffered.
func (r *Reader) Read() ([][]byte, error) {
	for {
		args, err := r.Next()
		if args != nil || err != nil {
			return args, err
		}
		if err := r.Fill(); err != nil {
			return nil, err
		}
	}
}

// Next returns the next command if all of it is buffered, and otherwise nil. It
// never blocks. A command has at least one argument. An error is a ProtocolError.
func (r *Reader) Next() (args [][]byte, err error) {
	for r.start < r.end {
		before := r.start
		if r.buf[r.start] == '*' {
			args, err = r.array()
		} else {
			args, err = r.inline()
		}
		if len(args) > 0 {
			return args, nil
		}
		if err != nil || r.start == before {
			break
		}
	}
	return nil, err
}

// Fill blocks until more bytes arrive, and invalidates the commands returned so
// far. Its error is the source's, such as io.EOF.
func (r *Reader) Fill() error {
	r.makeRoom()
	n, err := r.src.Read(r.buf[r.end:])
	r.end += n
	if n > 0 {
		return nil
	}
	return err
}

// makeRoom sizes the buffer by the bytes that came, never by a declared length.
func (r *Reader) makeRoom() {
	pending := r.buf[r.start:r.end]
	size := len(r.buf)
	switch {
	case len(pending) == size, r.end == size && size < keepBuffer:
		size *= 2
	case len(pending) == 0 && size > keepBuffer:
		size = keepBuffer
	}
	if size != len(r.buf) {
		r.buf = make([]byte, size)
		r.args = nil // it points into the old buffer
		copy(r.buf, pending)
	} else if r.start > 0 {
		copy(r.buf, pending)
	}
	r.start, r.end = 0, len(pending)
	r.args = r.args[:0]
	if len(pending) == 0 && cap(r.args) > keepArgs {
		r.args, r.spans = nil, nil
	}
}

func (r *Reader) array() ([][]byte, error) {
	in := r.buf[r.start:r.end]
	if r.missing == 0 {
		count, next, valid := header(in, 0)
		switch {
		case next == 0 && len(in) > maxLine:
			return nil, ProtocolError("too big mbulk count string")
		case next == 0:
			return nil, nil
		case !valid || count > int64(r.Limits.Args):
			return nil, r.badLength("multibulk", valid && count <= int64(DefaultLimits.Args))
		case count <= 0:
			r.start += next
			return nil, nil
		}
		r.missing, r.scanned, r.spans = int(count), next, r.spans[:0]
	}
	if err := r.scanBulks(in); err != nil || r.missing > 0 {
		return nil, err
	}
	first := len(r.args)
	for _, s := range r.spans {
		r.args = append(r.args, in[s.from:s.to:s.to])
	}
	r.start += r.scanned
	return r.args[first:len(r.args):len(r.args)], nil
}

func (r *Reader) scanBulks(in []byte) error {
	for r.missing > 0 && r.scanned < len(in) {
		size, from, valid := header(in, r.scanned)
		switch {
		case from == 0 && len(in)-r.scanned > maxLine:
			return ProtocolError("too big bulk count string")
		case from == 0:
			return nil
		case in[r.scanned] != '$':
			return ProtocolError("expected '$', got '" + string(in[r.scanned:r.scanned+1]) + "'")
		case !valid || size < 0 || size > int64(r.Limits.Bulk):
			return r.badLength("bulk", valid && size >= 0 && size <= int64(DefaultLimits.Bulk))
		}
		to := from + int(size)
		if to > r.Limits.Frame {
			return ProtocolError("too big request")
		}
		if to+2 > len(in) {
			return nil
		}
		r.spans = append(r.spans, span{uint32(from), uint32(to)})
		r.scanned = to + 2
		r.missing--
	}
	return nil
}

func (r *Reader) badLength(kind string, fineAfterAuth bool) error {
	if r.Limits.Unauthenticated && fineAfterAuth {
		return ProtocolError("unauthenticated " + kind + " length")
	}
	return ProtocolError("invalid " + kind + " length")
}

// header reads a line such as "$12\r\n" at in[at]. next is the offset after it, or 0 if it is unfinished.
func header(in []byte, at int) (n int64, next int, valid bool) {
	if h := in[at:]; len(h) >= 5 { // nearly every length has one or two digits
		a, b := h[1]-'0', h[2]-'0'
		if a <= 9 && h[2] == '\r' {
			return int64(a), at + 4, true
		}
		if a-1 <= 8 && b <= 9 && h[3] == '\r' {
			return int64(a*10 + b), at + 5, true
		}
	}
	cr := bytes.IndexByte(in[at:], '\r')
	if cr < 0 || at+cr+2 > len(in) {
		return 0, 0, false
	}
	n, valid = ParseInt(in[at+min(1, cr) : at+cr])
	return n, at + cr + 2, valid
}
