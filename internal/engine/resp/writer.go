package resp

import "strconv"

// Writer is what a command replies through, whether to a connection or to a
// script. Commands write RESP3's types; a RESP2 Writer gives the nearest older
// one. No method keeps the bytes passed to it.
type Writer interface {
	// RESP3 reports the protocol, for the few replies whose shape depends on it.
	RESP3() bool
	// Simple writes a status such as "OK".
	Simple(s string)
	// Error writes an error. msg starts with its code, as in "ERR syntax error".
	Error(msg string)
	Int(n int64)
	Bulk(b []byte)
	BulkString(s string)
	Null()
	NullArray()
	// Double is a bulk string in RESP2.
	Double(f float64)
	// Bool is 1 or 0 in RESP2.
	Bool(b bool)
	// BigNumber is a bulk string in RESP2.
	BigNumber(digits string)
	// Verbatim is a bulk string in RESP2. format has three letters, such as "txt".
	Verbatim(format, text string)
	// Array announces n elements, which the caller then writes.
	Array(n int)
	// Set announces n members. It is an array in RESP2.
	Set(n int)
	// Map announces n pairs. It is an array of 2n elements in RESP2.
	Map(n int)
}

// Encoder is a Writer that appends to Buf. The zero value speaks RESP2. The
// caller sends, truncates and reuses Buf as it likes.
type Encoder struct {
	Buf []byte
	V3  bool
}

// RESP3 implements Writer.
func (e *Encoder) RESP3() bool { return e.V3 }

// Simple implements Writer.
func (e *Encoder) Simple(s string) { e.line('+', s) }

// Error implements Writer.
func (e *Encoder) Error(msg string) { e.line('-', msg) }

// Int implements Writer.
func (e *Encoder) Int(n int64) { e.Buf = appendHeader(e.Buf, ':', n) }

// Bulk implements Writer.
func (e *Encoder) Bulk(b []byte) { e.Buf = appendBulk(e.Buf, b) }

// BulkString implements Writer.
func (e *Encoder) BulkString(s string) { e.Buf = appendBulk(e.Buf, s) }

// Null implements Writer.
func (e *Encoder) Null() { e.either("$-1\r\n", "_\r\n") }

// NullArray implements Writer.
func (e *Encoder) NullArray() { e.either("*-1\r\n", "_\r\n") }

// Double implements Writer.
func (e *Encoder) Double(f float64) {
	if e.V3 {
		e.Buf = append(AppendDouble(append(e.Buf, ','), f), '\r', '\n')
		return
	}
	var text [32]byte
	e.Bulk(AppendDouble(text[:0], f))
}

// Bool implements Writer.
func (e *Encoder) Bool(b bool) {
	if b {
		e.either(":1\r\n", "#t\r\n")
	} else {
		e.either(":0\r\n", "#f\r\n")
	}
}

// BigNumber implements Writer.
func (e *Encoder) BigNumber(digits string) {
	if e.V3 {
		e.line('(', digits)
	} else {
		e.BulkString(digits)
	}
}

// Verbatim implements Writer.
func (e *Encoder) Verbatim(format, text string) {
	if !e.V3 {
		e.BulkString(text)
		return
	}
	at := len(e.Buf)
	e.BulkString((format + "   ")[:3] + ":" + text)
	e.Buf[at] = '='
}

// Array implements Writer.
func (e *Encoder) Array(n int) { e.Buf = appendHeader(e.Buf, '*', int64(n)) }

// Set implements Writer.
func (e *Encoder) Set(n int) {
	if e.V3 {
		e.Buf = appendHeader(e.Buf, '~', int64(n))
	} else {
		e.Array(n)
	}
}

// Map implements Writer.
func (e *Encoder) Map(n int) {
	if e.V3 {
		e.Buf = appendHeader(e.Buf, '%', int64(n))
	} else {
		e.Array(2 * n)
	}
}

func (e *Encoder) either(v2, v3 string) {
	if e.V3 {
		v2 = v3
	}
	e.Buf = append(e.Buf, v2...)
}

// line turns line breaks into spaces, so that echoed input cannot forge a reply.
func (e *Encoder) line(kind byte, s string) {
	buf := append(e.Buf, kind)
	for _, c := range []byte(s) {
		if c == '\r' || c == '\n' {
			c = ' '
		}
		buf = append(buf, c)
	}
	e.Buf = append(buf, '\r', '\n')
}

func appendBulk[T string | []byte](buf []byte, s T) []byte {
	return append(append(appendHeader(buf, '$', int64(len(s))), s...), '\r', '\n')
}

func appendHeader(buf []byte, kind byte, n int64) []byte {
	switch {
	case uint64(n) < 10:
		return append(buf, kind, '0'+byte(n), '\r', '\n')
	case uint64(n) < 100:
		return append(buf, kind, '0'+byte(n/10), '0'+byte(n%10), '\r', '\n')
	}
	return append(strconv.AppendInt(append(buf, kind), n, 10), '\r', '\n')
}
