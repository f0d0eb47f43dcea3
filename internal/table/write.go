package table

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

// ErrSheetFull is returned for a row or a cell that a workbook cannot hold.
var ErrSheetFull = fmt.Errorf("an xlsx sheet holds at most %d rows, and a cell %d characters", excelize.TotalRows, excelize.TotalCellChars)

// A Writer writes rows to a file. The file is whole only after Finish. Close
// frees what the writer holds, finished or not.
type Writer interface {
	// Text and ID prepare a cell so that a spreadsheet shows it as text and
	// the Table methods of the same names read it back unchanged.
	Text(value string) string
	ID(value string) string

	Write(cells []string) error
	Finish() error
	Close() error
}

func changedOnReading(id string) bool {
	read, err := cleanID(id)
	return err != nil || read != id || isRule(id)
}

type csvWriter struct{ *csv.Writer }

// NewCSV returns a Writer of comma-separated UTF-8.
func NewCSV(w io.Writer) Writer { return csvWriter{csv.NewWriter(bufio.NewWriterSize(w, 64<<10))} }

func (csvWriter) Text(value string) string {
	return guardInside(guard(value, opensFormula(value) || guarded(value)))
}

func (csvWriter) ID(id string) string {
	return guardInside(guard(id, opensFormula(id) || changedOnReading(id)))
}

func (csvWriter) Close() error { return nil }

func (w csvWriter) Finish() error {
	w.Flush()
	return w.Error()
}

type workbookWriter struct {
	out   io.Writer
	book  *excelize.File
	sheet *excelize.StreamWriter
	style int
	rows  int
}

// NewWorkbook returns a Writer of an xlsx workbook whose cells are all text.
// Nothing reaches w before Finish.
func NewWorkbook(w io.Writer) (Writer, error) {
	const textFormat = 49 // keeps a cell text even when someone edits it
	book := excelize.NewFile()
	style, err := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return nil, err
	}
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return nil, err
	}
	return &workbookWriter{out: w, book: book, sheet: sheet, style: style}, sheet.SetColWidth(1, 8, 28)
}

func (*workbookWriter) Text(value string) string { return keepInside(guard(value, guarded(value))) }
func (*workbookWriter) ID(id string) string      { return keepInside(guard(id, changedOnReading(id))) }
func (w *workbookWriter) Close() error           { return w.book.Close() }

// keepInside guards a cell only if reading would otherwise take an apostrophe out of it.
func keepInside(cell string) string {
	if unguardInside(cell) == cell {
		return cell
	}
	return guardInside(cell)
}

func (w *workbookWriter) Write(cells []string) error {
	if w.rows++; w.rows > excelize.TotalRows {
		return ErrSheetFull
	}
	values := make([]any, len(cells))
	for i, cell := range cells {
		if len(cell) > excelize.TotalCellChars { // excelize would cut it short
			return ErrSheetFull
		}
		if cell != "" {
			values[i] = excelize.Cell{StyleID: w.style, Value: cell}
		}
	}
	return w.sheet.SetRow(fmt.Sprint("A", w.rows), values)
}

func (w *workbookWriter) Finish() error {
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.book.Write(w.out)
}
