package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
)

const (
	// noColumn is the place of a field that a table lacks.
	noColumn = -1
	// none, in place of a header, says that there is no such column.
	none = "-"
	// surveyRows is how many rows are looked at to learn a column's habits.
	surveyRows = 1000
)

// A sheet is a table whose columns have been matched to fields.
type sheet struct {
	*table.Table
	fields map[string]int
	uses   []string // what each column is read as; "" if it is not read
}

// reading returns how to read this kind's files.
func (k *kind) reading(opts Options) table.Options {
	return table.Options{Encoding: opts.Encoding, Sheet: opts.Sheet, Bare: k.bare, Rate: func(cells []string) int {
		if slices.ContainsFunc(cells, isValue) || k.bare != nil && strings.HasPrefix(cells[0], "#") {
			return 0
		}
		fields := k.match(cells, opts)
		rating := len(fields)
		if k.lacking(fields) == nil {
			rating += 100
		}
		// Of two rows that name as many fields, the wider is the header and the other a caption.
		if rating > 0 {
			rating = rating*table.MaxColumns + len(slices.DeleteFunc(slices.Clone(cells), table.Missing))
		}
		return rating
	}}
}

// isValue reports whether a cell is a number or an address, as no header is.
func isValue(cell string) bool {
	return isNumber(cell) || store.IsAddress(strings.TrimSpace(cell))
}

func isNumber(cell string) bool {
	cell = strings.TrimSpace(cell)
	return cell != "" && strings.Trim(cell, "0123456789.'") == ""
}

// match gives each field at most one column: the one asked for, or else a free one with a usual name.
func (k *kind) match(header []string, opts Options) map[string]int {
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = table.Key(name)
	}
	fields, chosen := map[string]int{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(opts.Columns)) {
		field := k.field(name).Name
		chosen[field] = true
		if at := columnNamed(header, opts.Columns[name]); at != noColumn {
			fields[field], keys[at] = at, ""
		}
	}
	for _, field := range k.fields {
		for _, usual := range field.headers {
			if at := slices.Index(keys, usual); at >= 0 && !chosen[field.Name] {
				fields[field.Name], keys[at], chosen[field.Name] = at, "", true
			}
		}
	}
	return fields
}

func columnNamed(header []string, name string) int {
	if at := slices.Index(header, name); at >= 0 || table.Key(name) == "" {
		return at
	}
	return slices.IndexFunc(header, func(h string) bool { return table.Key(h) == table.Key(name) })
}

// lacking returns the first group of needed fields of which none has a column.
func (k *kind) lacking(fields map[string]int) []string {
	for _, group := range k.needs {
		if !slices.ContainsFunc(group, func(name string) bool { _, found := fields[name]; return found }) {
			return group
		}
	}
	return nil
}

// bind matches a table's columns to fields. With an error, the sheet says how far that got.
func (k *kind) bind(t *table.Table, opts Options) (*sheet, error) {
	s := &sheet{Table: t, fields: k.match(t.Header, opts), uses: make([]string, len(t.Header))}
	for name, at := range s.fields {
		s.uses[at] = name
	}
	for _, name := range slices.Sorted(maps.Keys(opts.Columns)) {
		if header := opts.Columns[name]; header != none {
			if _, err := s.find(header); err != nil {
				return s, err
			}
		}
	}
	if group := k.lacking(s.fields); group != nil {
		var labels []string
		for _, name := range group {
			labels = append(labels, strings.ToLower(k.field(name).Label))
		}
		return s, s.refuse("found no column for the %s; name it with --%s-column", strings.Join(labels, " or "), group[0])
	}
	return s, nil
}

// refuse returns an error about the table's columns, and lists them.
func (s *sheet) refuse(format string, args ...any) error {
	const mostListed = 40
	return fault.Invalid("%s: %s. The columns are %.60q", s.Name, fmt.Sprintf(format, args...), s.Header[:min(len(s.Header), mostListed)])
}

// find returns the place of a column that the caller named.
func (s *sheet) find(header string) (int, error) {
	at := columnNamed(s.Header, header)
	if at == noColumn {
		return at, s.refuse("there is no column %q", header)
	}
	return at, nil
}

// has reports whether a column goes by a header.
func (s *sheet) has(header string) bool { return columnNamed(s.Header, header) != noColumn }

// isShopifyOrders reports whether the table is Shopify's export of orders.
func (s *sheet) isShopifyOrders() bool { return s.has("Lineitem quantity") && s.has("Lineitem price") }

// column returns the place of a field's column.
func (s *sheet) column(field string) int {
	if at, found := s.fields[field]; found {
		return at
	}
	return noColumn
}

// use records what a column is read as, unless it has a use already.
func (s *sheet) use(at int, as string) {
	if at != noColumn && s.uses[at] == "" {
		s.uses[at] = as
	}
}

// drop stops a field's column from being read.
func (s *sheet) drop(field string) {
	if at := s.column(field); at != noColumn {
		s.uses[at] = ""
		delete(s.fields, field)
	}
}

// survey returns the first cells of a column that are not empty.
func (s *sheet) survey(at int) []string {
	var cells []string
	for _, row := range s.Peek(surveyRows) {
		if !table.Missing(row.Cells[at]) {
			cells = append(cells, row.Cells[at])
		}
	}
	return cells
}

// text returns a row's cell in a column; "" if the column or the value is missing.
func (s *sheet) text(row table.Row, at int) string {
	if at == noColumn || !s.Exact && table.Missing(row.Cells[at]) {
		return ""
	}
	return s.Text(row.Cells[at])
}

var errEmpty = errors.New("the cell is empty or marks a missing value")

// id returns the clean id in a column; "" if the cell is empty.
func (s *sheet) id(row table.Row, at int) (string, error) {
	if at == noColumn {
		return "", nil
	}
	id, err := s.ID(row.Cells[at])
	if err == nil && id != "" {
		id, err = store.CleanID(id)
	}
	return id, s.blame(at, err)
}

// requiredID is id for a cell that must not be empty.
func (s *sheet) requiredID(row table.Row, at int) (string, error) {
	id, err := s.id(row, at)
	if err == nil && id == "" {
		err = s.blame(at, errEmpty)
	}
	return id, err
}

// number reads a cell that must hold a number.
func (s *sheet) number(row table.Row, at int, mark table.Reading) (float64, table.Reading, error) {
	cell := s.text(row, at)
	if cell == "" {
		return 0, table.Either, errEmpty
	}
	return table.Number(cell, mark)
}

// blame marks an error, if there is one, as that of a column's cell.
func (s *sheet) blame(at int, err error) error {
	if err == nil {
		return nil
	}
	return cellError{s.Header[at], err}
}
