package exporter

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/vennkit/venn/internal/table"
)

const csvType = "text/csv; charset=utf-8"

type format struct {
	contentType, extension string
	open                   func(io.Writer, Options) (encoder, error)
}

var formats = map[string]format{
	"csv":      {csvType, ".csv", openCSV},
	"jsonl":    {"application/x-ndjson", ".jsonl", openJSONLines},
	"ids":      {"text/plain; charset=utf-8", ".txt", openIDs},
	"xlsx":     {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx", openWorkbook},
	"listmonk": {csvType, ".csv", openListmonk},
}

// An encoder buffers its output, so that an early failure leaves none.
type encoder interface {
	encode(*person) error
	Finish() error
	Close() error
}

// lines writes a line of text for each person.
type lines struct {
	*bufio.Writer
	line func(*person) error
}

func (l lines) encode(p *person) error { return l.line(p) }
func (l lines) Finish() error          { return l.Flush() }
func (lines) Close() error             { return nil }

func openIDs(w io.Writer, _ Options) (encoder, error) {
	out := bufio.NewWriterSize(w, 64<<10)
	return lines{out, func(p *person) error {
		_, _ = out.WriteString(p.ID) // the writer keeps its first error
		return out.WriteByte('\n')
	}}, nil
}

func openJSONLines(w io.Writer, _ Options) (encoder, error) {
	out := bufio.NewWriterSize(w, 64<<10)
	objects := json.NewEncoder(out)
	objects.SetEscapeHTML(false)
	return lines{out, func(p *person) error { return objects.Encode(p) }}, nil
}

// sheet writes the columns that an import reads back, and three for each recommendation.
type sheet struct {
	table.Writer
	cells []string
}

func openCSV(w io.Writer, opts Options) (encoder, error) { return openSheet(table.NewCSV(w), opts) }

func openWorkbook(w io.Writer, opts Options) (encoder, error) {
	book, err := table.NewWorkbook(w)
	if err != nil {
		return nil, err
	}
	return openSheet(book, opts)
}

func openSheet(w table.Writer, opts Options) (encoder, error) {
	header := []string{"id", "email", "name", "tags"}
	for n := range opts.Recommend {
		column := fmt.Sprint("recommendation_", n+1)
		header = append(header, column, column+"_title", column+"_url")
	}
	return sheet{w, header}, w.Write(header)
}

func (s sheet) encode(p *person) error {
	clear(s.cells)
	row := append(s.cells[:0], s.ID(p.ID), s.Text(p.Email), s.Text(p.Name), s.Text(table.JoinList(p.Tags)))
	for _, item := range p.Recommendations {
		row = append(row, s.ID(item.ID), s.Text(item.Title), s.Text(item.URL))
	}
	return s.Write(row[:len(s.cells)])
}

// listmonk writes the three columns that listmonk's subscriber import reads.
type listmonk struct{ table.Writer }

func openListmonk(w io.Writer, _ Options) (encoder, error) {
	out := listmonk{table.NewCSV(w)}
	return out, out.Write([]string{"email", "name", "attributes"})
}

func (l listmonk) encode(p *person) error {
	attributes, err := json.Marshal(person{ID: p.ID, Tags: p.Tags, Recommendations: p.Recommendations})
	if err != nil {
		return err
	}
	// listmonk would mail a guarded address as written, so only one that could call a function or a program is guarded.
	address := p.Email
	if strings.ContainsAny(address, "(|!") {
		address = l.Text(address)
	}
	// A spreadsheet could start a cell, and so a formula, after a semicolon.
	return l.Write([]string{address, l.Text(p.Name), strings.ReplaceAll(string(attributes), ";", `\u003b`)})
}
