package importer

import (
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/table"
)

const sampleRows = 8

// Layout says how one table's columns are read.
type Layout struct {
	Name   string   `json:"name"`
	Format string   `json:"format"`
	Header []string `json:"header"`
	// Uses says what each column of the header is read as; "" is not read.
	Uses []string `json:"uses"`
	// Columns gives the header of each field that has a column.
	Columns map[string]string `json:"columns"`
	Unused  []string          `json:"unused"`
	// Sample and Problem are given by Inspect only. Problem is why the columns will not do.
	Sample  [][]string `json:"sample,omitempty"`
	Problem string     `json:"problem,omitempty"`
}

func (s *sheet) layout() Layout {
	layout := Layout{Name: s.Name, Format: s.Format, Header: s.Header, Uses: s.uses, Columns: map[string]string{}, Unused: []string{}}
	for field, at := range s.fields {
		layout.Columns[field] = s.Header[at]
	}
	for at, use := range s.uses {
		if use == "" && strings.TrimSpace(s.Header[at]) != "" {
			layout.Unused = append(layout.Unused, s.Header[at])
		}
	}
	return layout
}

// Preview is how files would be read, and the fields that a column can be given to.
type Preview struct {
	Fields []Field  `json:"fields"`
	Files  []Layout `json:"files"`
}

// Inspect looks at the top of each table only, and needs no store.
func Inspect(kindName string, files []table.File, opts Options) (Preview, error) {
	kind, err := kindNamed(kindName, opts)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Fields: kind.fields, Files: []Layout{}}
	r := newRun(kindName, opts)
	load := kind.loader(r)
	for _, file := range files {
		err := table.Read(file, kind.reading(opts), func(t *table.Table) error {
			sheet, err := kind.bind(t, opts)
			if err == nil {
				_, err = load.open(sheet)
			}
			layout := sheet.layout()
			for _, row := range t.Peek(sampleRows) {
				layout.Sample = append(layout.Sample, row.Cells)
			}
			if fault.IsRefusal(err) {
				layout.Problem, err = err.Error(), nil
			}
			preview.Files = append(preview.Files, layout)
			return err
		})
		if err != nil {
			return Preview{}, asFault(err)
		}
	}
	if err := r.checkTagFrom(); err != nil && preview.Files[0].Problem == "" {
		preview.Files[0].Problem = err.Error()
	}
	return preview, nil
}
