package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

var separators = []struct {
	char   rune
	format string
}{
	{',', "CSV"},
	{';', "CSV with semicolons"},
	{'\t', "TSV"},
	{'|', "CSV with vertical bars"},
}

// openDelimited reads text by whichever separator gives its head the best header.
func openDelimited(in *text, head []byte, opts Options) (*Table, error) {
	oldMac := endsLinesInCR(head)
	rowsOf := func(r io.Reader, separator rune, comments bool) rowSource {
		return newRecords(in, &window{source: r, oldMac: oldMac}, separator, comments).next
	}
	t := &Table{Name: in.name}
	var best header
	var separator rune
	for _, candidate := range separators {
		// A wrong separator makes errors of its own; the true ones show again below.
		found, _ := findHeader(rowsOf(bytes.NewReader(head), candidate.char, false), opts)
		if found.beats(best) {
			best, separator, t.Format = found, candidate.char, candidate.format
		}
	}
	if best.rating == 0 && opts.Bare != nil {
		if separator, ok := bareSeparator(head, len(opts.Bare)); ok {
			t.Format = BareFormat
			return t, t.start(rowsOf(in, separator, true), header{cells: opts.Bare})
		}
	}
	if best.cells == nil {
		if _, err := findHeader(rowsOf(in, ',', false), opts); err != nil {
			return nil, err
		}
		return nil, &Error{File: in.name, Cause: "the file is empty"}
	}
	return t, t.start(rowsOf(in, separator, false), best)
}

// bareSeparator finds what splits the first line of data into width cells.
func bareSeparator(head []byte, width int) (rune, bool) {
	for line := range strings.FieldsFuncSeq(string(head), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		for _, separator := range "\t,;| " {
			if filled(strings.Split(line, string(separator))) == width {
				return separator, true
			}
		}
		break
	}
	return 0, false
}

// records reads delimited text strictly enough that a lost quote cannot
// swallow rows unnoticed.
type records struct {
	in     *text
	window *window
	lines  *bufio.Reader // what csv reads from
	csv    *csv.Reader
	// What has been taken from lines without csv's knowledge.
	bytesTaken int64
	linesTaken int
}

func newRecords(in *text, w *window, separator rune, comments bool) *records {
	lines := bufio.NewReader(w)
	r := &records{in: in, window: w, lines: lines, csv: newCSV(lines, separator)}
	if comments {
		r.csv.Comment = '#'
	}
	return r
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (r *records) next() (Row, error) {
	cells, err := r.csv.Read()
	line := r.window.line + 1
	raw := r.window.take(r.csv.InputOffset() + r.bytesTaken)
	if errors.Is(err, errLongRow) {
		return Row{}, r.tooLong(line)
	}
	if bad := r.in.check(raw, line); bad != nil {
		return Row{}, bad
	}
	if err == nil {
		line, _ = r.csv.FieldPos(0)
		cells[0] = strings.TrimPrefix(cells[0], byteOrderMark) // files that were joined have one each
		return Row{line + r.linesTaken, cells}, nil
	}
	var syntax *csv.ParseError
	if !errors.As(err, &syntax) {
		return Row{}, err
	}
	for ; line < syntax.StartLine+r.linesTaken; line++ { // empty lines and comments
		_, raw, _ = bytes.Cut(raw, []byte{'\n'})
	}
	return r.reread(bytes.Clone(bytes.TrimPrefix(raw, []byte(byteOrderMark))), line)
}

// reread finishes a record that csv gave up on at the end of a line. A quote
// inside an unquoted cell, as in 12" vinyl, is only text.
func (r *records) reread(record []byte, line int) (Row, error) {
	quotes := quoting{separator: []byte{byte(r.csv.Comma)}}
	quotes.follow(record)
	for quotes.open {
		more, err := r.lines.ReadBytes('\n')
		if errors.Is(err, errLongRow) || len(record) > MaxRowBytes {
			return Row{}, r.tooLong(line)
		} else if err != nil && !errors.Is(err, io.EOF) {
			return Row{}, err
		} else if len(more) == 0 {
			break
		}
		r.bytesTaken, r.linesTaken = r.bytesTaken+int64(len(more)), r.linesTaken+1
		r.window.take(r.csv.InputOffset() + r.bytesTaken)
		record = append(record, more...)
		quotes.follow(more)
	}
	if bad := r.in.check(record, line); bad != nil {
		return Row{}, bad
	}
	if !quotes.open && !quotes.broken {
		lenient := newCSV(bytes.NewReader(record), r.csv.Comma)
		lenient.LazyQuotes = true
		cells, err := lenient.Read()
		return Row{line, cells}, err
	}
	return Row{}, &Error{
		File: r.in.name, Line: line, RowOnly: bytes.IndexByte(record[:len(record)-1], '\n') < 0,
		Cause: "a cell that opens with a double quote must close with one, and a quote inside it must be doubled",
	}
}

func (r *records) tooLong(line int) error {
	return &Error{File: r.in.name, Line: line, Cause: errLongRow.Error() + "; is a closing double quote missing?"}
}

// check refuses bytes that are not text. They start on the given line.
func (in *text) check(raw []byte, line int) error {
	if utf8.Valid(raw) && bytes.IndexByte(raw, 0) < 0 && (!in.converted || !bytes.ContainsRune(raw, utf8.RuneError)) {
		return nil
	}
	at := bytes.IndexFunc(raw, func(r rune) bool { return r == 0 || r == utf8.RuneError })
	cause := "the text is not UTF-8; name its encoding, as in --encoding windows-1252"
	switch {
	case raw[at] == 0:
		cause = "a NUL byte is not text; if the file is UTF-16 without a byte-order mark, give --encoding utf-16le"
	case in.converted:
		cause = "the text does not fit the encoding named by --encoding"
	}
	return &Error{File: in.name, Line: line + bytes.Count(raw[:at], []byte{'\n'}), Cause: cause}
}

var errLongRow = fmt.Errorf("a row may be at most %d MiB long", MaxRowBytes>>20)

// window keeps the bytes of the record being parsed, to bound its size and to
// allow a second look at it.
type window struct {
	source  io.Reader
	oldMac  bool // a carriage return alone ends a line too
	afterCR bool

	kept   []byte
	start  int   // of the next record in kept
	offset int64 // of the next record in the text
	line   int   // how many lines come before it
}

func (w *window) Read(p []byte) (int, error) {
	if len(w.kept)-w.start > MaxRowBytes {
		return 0, errLongRow
	}
	n, err := w.source.Read(p)
	if w.oldMac {
		n = len(w.withLineFeeds(p[:n]))
	}
	if w.start > 0 {
		w.kept, w.start = append(w.kept[:0], w.kept[w.start:]...), 0
	}
	w.kept = append(w.kept, p[:n]...)
	return n, err
}

// withLineFeeds turns each CR and CRLF into LF, in place.
func (w *window) withLineFeeds(text []byte) []byte {
	kept := text[:0]
	for _, c := range text {
		switch {
		case c == '\r':
			kept = append(kept, '\n')
		case c != '\n' || !w.afterCR:
			kept = append(kept, c)
		}
		w.afterCR = c == '\r'
	}
	return kept
}

// take gives up the bytes before offset. They are valid until the next Read.
func (w *window) take(offset int64) []byte {
	raw := w.kept[w.start:][:offset-w.offset]
	w.start += len(raw)
	w.offset = offset
	w.line += bytes.Count(raw, []byte{'\n'})
	return raw
}
