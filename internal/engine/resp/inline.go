package resp

import (
	"bytes"
	"encoding/hex"
)

const errQuotes = ProtocolError("unbalanced quotes in request")

// inline reads a command typed as one line. Unquoting only shortens, so it is done in place.
func (r *Reader) inline() ([][]byte, error) {
	in := r.buf[r.start:r.end]
	line, _, whole := bytes.Cut(in, []byte{'\n'})
	if len(line) > maxLine {
		return nil, ProtocolError("too big inline request")
	}
	if !whole {
		return nil, nil
	}
	r.start += len(line) + 1
	line = bytes.TrimSuffix(line, []byte{'\r'})
	first := len(r.args)
	for {
		line = bytes.TrimLeft(line, " \t\r\v\f")
		if len(line) == 0 {
			return r.args[first:len(r.args):len(r.args)], nil
		}
		arg, rest, err := word(line)
		if err != nil {
			return nil, err
		}
		r.args, line = append(r.args, arg[:len(arg):len(arg)]), rest
	}
}

// word takes one argument off line. A quote may open in the middle of a word, but must end it.
func word(line []byte) (arg, rest []byte, err error) {
	i := bytes.IndexAny(line, " \t\r\"'")
	if i < 0 {
		return line, nil, nil
	}
	arg, quote, rest := line[:i], line[i], line[i+1:]
	if quote != '"' && quote != '\'' {
		return arg, rest, nil
	}
	for len(rest) > 0 && rest[0] != quote {
		c, size := unescape(rest, quote)
		arg, rest = append(arg, c), rest[size:]
	}
	if len(rest) == 0 || len(rest) > 1 && bytes.IndexByte([]byte(" \t\r\v\f"), rest[1]) < 0 {
		return nil, nil, errQuotes
	}
	return arg, rest[1:], nil
}

// unescape returns the first character of quoted text and how many bytes spell it.
func unescape(s []byte, quote byte) (c byte, size int) {
	if s[0] != '\\' || len(s) < 2 || quote == '\'' && s[1] != '\'' {
		return s[0], 1
	}
	if s[1] == 'x' && len(s) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], s[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := bytes.IndexByte([]byte("nrtba"), s[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return s[1], 2
}
