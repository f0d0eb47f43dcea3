// Package table turns files into rows and rows into files.
//
// It reads delimited text, xlsx, JSON Lines and ZIP archives of those, as
// people and spreadsheets save them, and it knows how cells spell ids, lists,
// numbers and dates. It knows nothing of what the rows mean.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// MaxRowBytes is the size of the longest row that is read.
	MaxRowBytes = 1 << 20
	// MaxColumns is the width of the widest table that is read.
	MaxColumns = 16384

	// BareFormat is the format of a table that has no header of its own.
	BareFormat = "list without a header"

	// headerRows is how far down a file its header is looked for.
	headerRows = 50
)

// A File is input that can be read in any order, as archives need.
type File struct {
	Name string
	Size int64
	io.ReaderAt
}

// Options say how files are read. The zero value reads UTF-8 and takes the
// first row that is not empty as the header.
type Options struct {
	// Encoding names the character set of text that has no byte-order mark.
	Encoding string
	// Sheet picks a workbook's sheet by name. By default it is the visible
	// sheet with the best header.
	Sheet string
	// Rate says how well a row would do as the header; 0 is not at all.
	Rate func(cells []string) int
	// Bare, if set, is the header of a text file that has none. Such a file may
	// also separate its cells with spaces and hold comments that start with #.
	Bare []string
	// Progress, if set, is told each time some bytes of a file have been read.
	Progress func(bytes int64)
}

func (o Options) rate(cells []string) int {
	if o.Rate == nil {
		return 0
	}
	return o.Rate(cells)
}

// An Error is a fault in a file's content.
type Error struct {
	File  string
	Line  int // 0 when the fault is not in one line
	Cause string
	// RowOnly says that the rows after this one can still be read.
	RowOnly bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Cause)
	}
	return fmt.Sprintf("%s, line %d: %s", e.File, e.Line, e.Cause)
}

// A Row is one record of a table. It has a cell for each column of the header.
type Row struct {
	Line  int
	Cells []string
}

// rowSource gives a format's rows as they stand, then io.EOF.
type rowSource func() (Row, error)

// result is a row or the error met in its place.
type result struct {
	row Row
	err error
}

// A Table is a header and a stream of rows.
type Table struct {
	// Name is the file's name, followed by the member's for a file in an archive.
	Name   string
	Format string
	Header []string
	// Exact says that cells hold values as they are, untouched by the
	// conventions of spreadsheets that ID and Text undo.
	Exact bool
	// Typed says that the format stores numbers as numbers, which cells give with a decimal point.
	Typed bool
	// Epoch1904 says that day numbers count from 1904 and not from 1900.
	Epoch1904 bool
	// Notes say what of the file was left unread.
	Notes []string

	source rowSource
	ahead  []result // read from source and not yet returned
}

// Next returns the next row, or io.EOF after the last. It passes over empty
// rows, rules, repeats of the header and a closing row of totals. After an
// *Error with RowOnly set, it can be called again.
func (t *Table) Next() (Row, error) {
	var next result
	if len(t.ahead) > 0 {
		next, t.ahead = t.ahead[0], t.ahead[1:]
	} else {
		next = t.read()
	}
	if next.err == nil && t.isTotals(next.row.Cells) {
		if t.readAhead(1); errors.Is(t.ahead[0].err, io.EOF) {
			t.Notes = append(t.Notes, fmt.Sprintf("line %d holds totals and was left out", next.row.Line))
			return Row{}, io.EOF
		}
	}
	return next.row, next.err
}

// Peek returns the readable rows among the next n without consuming them.
func (t *Table) Peek(n int) []Row {
	t.readAhead(n)
	var rows []Row
	for _, next := range t.ahead[:min(n, len(t.ahead))] {
		if next.err == nil && !t.isTotals(next.row.Cells) {
			rows = append(rows, next.row)
		}
	}
	return rows
}

func (t *Table) readAhead(n int) {
	for len(t.ahead) < n && (len(t.ahead) == 0 || !isFinal(t.ahead[len(t.ahead)-1].err)) {
		t.ahead = append(t.ahead, t.read())
	}
}

// read returns the source's next row of data, fitted to the header.
func (t *Table) read() result {
	for {
		row, err := t.source()
		if err != nil {
			return result{err: err}
		}
		if t.Exact && filled(row.Cells) == 0 || !t.Exact && (isFiller(row.Cells) || slices.Equal(row.Cells, t.Header)) {
			continue
		}
		width := len(t.Header)
		if len(row.Cells) > width && !isFiller(row.Cells[width:]) {
			cause := fmt.Sprintf("the row has %d cells and the header has %d; a cell that holds the separator needs double quotes around it", len(row.Cells), width)
			return result{err: &Error{File: t.Name, Line: row.Line, Cause: cause, RowOnly: true}}
		}
		for len(row.Cells) < width {
			row.Cells = append(row.Cells, "")
		}
		row.Cells = row.Cells[:width]
		return result{row: row}
	}
}

// isFinal reports whether nothing can be read after err.
func isFinal(err error) bool {
	var bad *Error
	return err != nil && (!errors.As(err, &bad) || !bad.RowOnly)
}

// isFiller reports whether cells are all empty or rules.
func isFiller(cells []string) bool {
	for _, cell := range cells {
		if cell = strings.TrimSpace(cell); cell != "" && !isRule(cell) {
			return false
		}
	}
	return true
}

// isRule reports whether a cell is dashes, equals signs or the fence around pasted text.
func isRule(cell string) bool {
	return cell != "" && (cell[0] == '-' || cell[0] == '=') && strings.Trim(cell, "-=") == "" || strings.HasPrefix(cell, "```")
}

// isTotals reports whether a row is the word "Total" and otherwise numbers.
func (t *Table) isTotals(cells []string) bool {
	if t.Exact {
		return false
	}
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		switch strings.TrimRight(cell, ": ") {
		case "Total", "TOTAL", "Totals", "TOTALS", "Grand Total", "Grand total", "GRAND TOTAL":
			return !slices.ContainsFunc(cells[i+1:], func(rest string) bool {
				return strings.Trim(rest, "0123456789.,-$€£ ") != ""
			})
		}
		break
	}
	return false
}

// header is the row chosen to name a table's columns.
type header struct {
	cells  []string
	rating int
	skip   int // how many reads of the source reach the first row of data
	alike  int // how many of the first rows are as wide, if that is more than one cell
}

// findHeader picks the best rated of a source's first rows, or else the first
// of the widest. It finds no cells in an empty source.
func findHeader(source rowSource, opts Options) (header, error) {
	var best header
	var firstErr error
	widths := map[int]int{}
	for reads := 1; reads <= headerRows; reads++ {
		row, err := source()
		if firstErr == nil && err != nil && !errors.Is(err, io.EOF) {
			firstErr = err
		}
		if isFinal(err) {
			break
		}
		if err != nil || isFiller(row.Cells) {
			continue
		}
		widths[len(row.Cells)]++
		if next := (header{cells: row.Cells, rating: opts.rate(row.Cells), skip: reads}); next.beats(best) {
			best = next
		}
	}
	if best.cells == nil {
		return best, firstErr
	}
	if len(best.cells) > 1 {
		best.alike = widths[len(best.cells)]
	}
	return best, nil
}

func (h header) beats(other header) bool {
	if h.rating > 0 || other.rating > 0 {
		return h.rating > other.rating
	}
	return cmp.Or(h.alike-other.alike, filled(h.cells)-filled(other.cells)) > 0
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// start sets the table to read the rows that follow head in a fresh source.
func (t *Table) start(source rowSource, head header) error {
	if len(head.cells) > MaxColumns {
		return &Error{File: t.Name, Cause: fmt.Sprintf("a table may have at most %d columns", MaxColumns)}
	}
	for range head.skip {
		if _, err := source(); isFinal(err) {
			return err
		}
	}
	t.Header, t.source = head.cells, source
	return nil
}
