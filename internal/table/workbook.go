package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// maxWorkbookBytes is how much a workbook may unpack to.
	maxWorkbookBytes = 2 << 30

	// Parts of a workbook above this size are unpacked to disk, where shared
	// strings are much slower to look up.
	workbookMemoryBytes = 128 << 20
)

// readWorkbook reads one sheet. Cells are read as stored and not as shown,
// since a display format can round an id or leave a date's order in doubt.
func readWorkbook(name string, open opener, opts Options, visit func(*Table) error) error {
	raw, err := open()
	if err != nil {
		return err
	}
	defer raw.Close()
	book, err := excelize.OpenReader(io.LimitReader(raw, maxWorkbookBytes),
		excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: workbookMemoryBytes})
	if err != nil {
		return unreadable(name, err)
	}
	defer book.Close()

	sheets := slices.DeleteFunc(book.GetSheetList(), func(sheet string) bool {
		if opts.Sheet != "" {
			return !strings.EqualFold(sheet, opts.Sheet)
		}
		visible, _ := book.GetSheetVisible(sheet)
		return !visible
	})
	if len(sheets) == 0 {
		return &Error{File: name, Cause: fmt.Sprintf("no sheet is named %q; the sheets are %q", opts.Sheet, book.GetSheetList())}
	}
	var best header
	var chosen string
	var usable []string
	for _, sheet := range sheets {
		rows, err := book.Rows(sheet)
		if err != nil {
			continue // a chart has no rows
		}
		found, err := findHeader(sheetRows(name, rows), opts)
		rows.Close()
		if err != nil {
			return err
		}
		if found.rating > 0 {
			usable = append(usable, sheet)
		}
		if found.beats(best) {
			best, chosen = found, sheet
		} else if found.rating > 0 && slices.Equal(found.cells, best.cells) {
			return &Error{File: name, Cause: fmt.Sprintf("sheets %q and %q have the same columns; import one at a time with --sheet", chosen, sheet)}
		}
	}
	if best.cells == nil {
		return &Error{File: name, Cause: "the workbook is empty"}
	}

	t := &Table{Name: name, Format: fmt.Sprintf("xlsx, sheet %q", chosen), Typed: true}
	for _, sheet := range usable {
		if sheet != chosen {
			t.Notes = append(t.Notes, fmt.Sprintf("sheet %q was not read; --sheet picks it", sheet))
		}
	}
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil {
		t.Epoch1904 = *props.Date1904
	}
	rows, err := book.Rows(chosen)
	if err != nil {
		return unreadable(name, err)
	}
	defer rows.Close()
	if err := t.start(sheetRows(name, rows), best); err != nil {
		return err
	}
	return visit(t)
}

func sheetRows(name string, rows *excelize.Rows) rowSource {
	line := 0
	return func() (Row, error) {
		if !rows.Next() {
			if err := rows.Error(); err != nil {
				return Row{}, unreadable(name, err)
			}
			return Row{}, io.EOF
		}
		line++
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return Row{}, unreadable(name, err)
		}
		return Row{line, cells}, nil
	}
}

func unreadable(name string, cause error) error {
	return &Error{File: name, Cause: "the workbook cannot be read: " + cause.Error()}
}
