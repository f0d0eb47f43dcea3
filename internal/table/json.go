package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// isJSON reports whether text starts as JSON Lines or as an array of objects.
func isJSON(head []byte) bool {
	head = bytes.TrimSpace(bytes.TrimPrefix(afterRemarks(head), []byte("[")))
	rest, found := bytes.CutPrefix(head, []byte("{"))
	rest = bytes.TrimSpace(rest)
	return found && len(rest) > 0 && (rest[0] == '"' || rest[0] == '}')
}

// isRemark reports whether a line is a comment or the fence around pasted text, which no JSON value can be.
func isRemark(line []byte) bool {
	line = bytes.TrimSpace(line)
	return bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("```"))
}

// afterRemarks returns text without the remarks and space at its start.
func afterRemarks(text []byte) []byte {
	for isRemark(text) {
		_, text, _ = bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	}
	return bytes.TrimSpace(text)
}

// openJSON reads objects as rows. Any line may bring a new key, so the text is
// read once for the header and again for the rows. A string's cell is its
// value, null is an empty cell, and anything else is left as JSON.
func openJSON(in *text, open opener, opts Options) (*Table, error) {
	first, err := openText(in.name, open, opts)
	if err != nil {
		return nil, err
	}
	defer first.Close()
	objects := &objects{columns: map[string]int{}}
	for rows := objects.rowsOf(first, false); ; {
		if _, err := rows(); errors.Is(err, io.EOF) {
			break
		} else if isFinal(err) {
			return nil, err
		}
	}
	t := &Table{Name: in.name, Format: "JSON", Exact: true, Typed: true}
	if err := t.start(objects.rowsOf(in, true), header{cells: objects.keys}); err != nil || len(objects.keys) > 0 {
		return t, err
	}
	if _, err := t.Next(); !errors.Is(err, io.EOF) {
		return nil, err
	}
	return nil, &Error{File: in.name, Cause: "the file is empty"}
}

// objects turns JSON objects into cells, with a column for each key met.
type objects struct {
	keys    []string
	columns map[string]int
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	scratch []byte
}

func (o *objects) rowsOf(in *text, wantCells bool) rowSource {
	values := jsonLines(in)
	if head, _ := in.Peek(headBytes); bytes.HasPrefix(afterRemarks(head), []byte("[")) {
		values = jsonArray(in, head[:len(bytes.TrimRightFunc(head, unicode.IsSpace))-len(afterRemarks(head))])
	}
	return func() (Row, error) {
		value, line, err := values()
		if err != nil {
			return Row{}, err
		}
		if err := in.check(value, line); err != nil {
			return Row{}, err
		}
		cells, err := o.cells(value, wantCells)
		if len(o.keys) > MaxColumns {
			return Row{}, &Error{File: in.name, Line: line, Cause: fmt.Sprintf("a table may have at most %d columns", MaxColumns)}
		}
		if err != nil {
			return Row{}, &Error{File: in.name, Line: line, Cause: "not one whole JSON object: " + err.Error(), RowOnly: true}
		}
		return Row{line, cells}, nil
	}
}

func (o *objects) cells(object []byte, wantCells bool) (cells []string, err error) {
	if len(bytes.TrimSpace(object)) == 0 || isRemark(object) {
		return nil, nil
	}
	o.buffer.Reset()
	o.buffer.Write(object)
	o.decoder.Reset(&o.buffer)
	if open, err := o.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, errors.New("it must start with {")
	}
	if wantCells {
		cells = make([]string, len(o.keys))
	}
	for o.decoder.PeekKind() != '}' && len(o.keys) <= MaxColumns {
		key, err := o.decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		column, known := o.columns[string(o.unquote(key))]
		if !known {
			column = len(o.keys)
			o.keys = append(o.keys, string(o.scratch))
			o.columns[o.keys[column]] = column
		}
		value, err := o.decoder.ReadValue()
		switch {
		case err != nil:
			return nil, err
		case column >= len(cells) || value.Kind() == 'n':
		case value.Kind() == '"':
			cells[column] = string(o.unquote(value))
		case value.Kind() == '0':
			cells[column] = withoutZeroFraction(withoutExponent(string(value)))
		default:
			cells[column] = string(value)
		}
	}
	if _, err := o.decoder.ReadToken(); err != nil {
		return nil, err
	}
	if _, err := o.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the closing }")
	}
	return cells, nil
}

// unquote takes a string that the decoder has already found valid.
func (o *objects) unquote(quoted jsontext.Value) []byte {
	o.scratch, _ = jsontext.AppendUnquote(o.scratch[:0], quoted)
	return o.scratch
}

// valueSource gives JSON values with the line that each starts on.
type valueSource func() (value []byte, line int, err error)

func jsonLines(in *text) valueSource {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxRowBytes)
	line := 0
	return func() ([]byte, int, error) {
		line++
		switch {
		case lines.Scan():
			return lines.Bytes(), line, nil
		case errors.Is(lines.Err(), bufio.ErrTooLong):
			return nil, 0, &Error{File: in.name, Line: line, Cause: errLongRow.Error()}
		case lines.Err() != nil:
			return nil, 0, lines.Err()
		}
		return nil, 0, io.EOF
	}
}

// jsonArray reads the values of an array that follows some remarks, which are at hand in the buffer.
func jsonArray(in *text, remarks []byte) valueSource {
	w := &window{source: limitReads{in}, line: bytes.Count(remarks, []byte{'\n'})}
	_, _ = in.Discard(len(remarks))
	decoder := jsontext.NewDecoder(w, jsontext.AllowInvalidUTF8(true))
	return func() (value []byte, line int, err error) {
		for err == nil && (decoder.StackDepth() == 0 || decoder.PeekKind() == ']') {
			if decoder.StackDepth() == 0 && endsInRemarks(decoder.UnreadBuffer(), in) {
				return nil, 0, io.EOF
			}
			var bracket jsontext.Token
			if bracket, err = decoder.ReadToken(); err == nil && bracket.Kind() != '[' && bracket.Kind() != ']' {
				return nil, 0, &Error{File: in.name, Line: w.line + 1, Cause: "more follows the JSON array"}
			}
		}
		if err == nil {
			value, err = decoder.ReadValue()
		}
		w.take(decoder.InputOffset())
		var syntax *jsontext.SyntacticError
		if errors.As(err, &syntax) || errors.Is(err, errLongRow) {
			err = &Error{File: in.name, Line: w.line + 1, Cause: "not a JSON array of objects: " + err.Error()}
		}
		return value, w.line + 1 - bytes.Count(value, []byte{'\n'}), err
	}
}

// endsInRemarks reports whether nothing else is left, of what has been read ahead and of the text.
func endsInRemarks(ahead []byte, in *text) bool {
	rest, err := in.Peek(headBytes)
	return errors.Is(err, io.EOF) && len(afterRemarks(slices.Concat(ahead, rest))) == 0
}

// limitReads keeps a reader's read-ahead far below the size of the longest row.
type limitReads struct{ io.Reader }

func (l limitReads) Read(p []byte) (int, error) { return l.Reader.Read(p[:min(len(p), 16<<10)]) }
