package importer

import (
	"fmt"

	"github.com/vennkit/venn/internal/table"
)

// A spelling works out which of two readings a table's dates, or its numbers,
// call for. Until all rows are seen, cells are kept under both.
type spelling struct {
	readings [2]table.Reading
	// given is the caller's choice, and usual what to take when nothing says. Each may be Either.
	given, usual table.Reading
	// doubt completes the sentence "the cell could be ...".
	doubt string

	shown     [2]*witness // the first cell that fits only that reading
	unsettled *witness    // the first cell whose value depends on the reading
	chosen    int
}

type witness struct {
	file string
	line int
	cell string
}

func dateSpelling(opts Options) *spelling {
	return &spelling{
		readings: [2]table.Reading{table.DayFirst, table.MonthFirst}, given: dateOrders[opts.DateOrder],
		doubt: "day-first or month-first; give --date-order dmy or --date-order mdy",
	}
}

func numberSpelling(t *table.Table, opts Options) *spelling {
	s := &spelling{
		readings: [2]table.Reading{table.DecimalPoint, table.DecimalComma}, given: decimalMarks[opts.DecimalMark],
		doubt: `thousands or a fraction; give --decimal-mark "." or --decimal-mark ","`,
	}
	if t.Typed {
		s.usual = table.DecimalPoint
	}
	return s
}

// readBoth returns a cell's value under each reading, and notes what the cell shows.
func readBoth[T any](s *spelling, at witness, read func(table.Reading) (T, table.Reading, error)) (values [2]T, err error) {
	var shows table.Reading
	if values[0], shows, err = read(s.readings[0]); err != nil {
		return values, err
	}
	values[1] = values[0]
	var first **witness
	switch shows {
	case table.Either:
		return values, nil
	case table.Unsettled:
		first = &s.unsettled
		values[1], _, err = read(s.readings[1])
	case s.readings[0]:
		first = &s.shown[0]
	default:
		first = &s.shown[1]
	}
	if shows != table.Unsettled && s.given != table.Either && shows != s.given {
		return values, fmt.Errorf("%q does not fit the --date-order or --decimal-mark given", at.cell)
	}
	if *first == nil {
		*first = new(at)
	}
	return values, err
}

// settle chooses each table's reading: by its own cells, or else by those of the other tables.
func settle(spellings []*spelling) error {
	var shownByAny [2]*witness
	for _, s := range spellings {
		for i, w := range s.shown {
			if shownByAny[i] == nil {
				shownByAny[i] = w
			}
		}
	}
	for _, s := range spellings {
		shown := s.shown
		if shown == [2]*witness{} && s.usual == table.Either {
			shown = shownByAny
		}
		cause := "could be " + s.doubt
		switch {
		case s.given == s.readings[1], s.given == table.Either && shown[0] == nil && shown[1] != nil:
			s.chosen = 1
			continue
		case s.unsettled == nil, s.given == s.readings[0], shown[1] == nil && (shown[0] != nil || s.usual == s.readings[0]):
			continue
		case shown[0] != nil:
			cause = fmt.Sprintf("cannot be settled, since %q (%s, line %d) and %q (%s, line %d) are spelt in opposite ways",
				shown[0].cell, shown[0].file, shown[0].line, shown[1].cell, shown[1].file, shown[1].line)
		}
		return &table.Error{File: s.unsettled.file, Line: s.unsettled.line, Cause: fmt.Sprintf("%q %s", s.unsettled.cell, cause)}
	}
	return nil
}
