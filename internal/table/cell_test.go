package table_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vennkit/venn/internal/table"
)

func TestID(t *testing.T) {
	sheet := new(table.Table)
	for cell, want := range map[string]string{
		"17850.0": "17850", "'7300000000001": "7300000000001", " 007 ": "007", "7.300000000001E+12": "7300000000001",
		"1.5": "1.5", "1.000": "1.000", "123e4567": "123e4567", "1e5": "1e5", "'t Hooft": "'t Hooft", "#1001": "#1001",
		"17,850": "17850", "7,300,000.00": "7300000", "17\u00a0850,00": "17850", "１７８５０": "17850",
		"'17,850": "17,850", "'１７": "１７", "17,85": "17,85", "017,850": "017,850", "902.142": "902.142", "555 123": "555 123",
	} {
		if got, err := sheet.ID(cell); got != want || err != nil {
			t.Errorf("ID(%q) = %q, %v; want %q", cell, got, err, want)
		}
	}
	if got, err := sheet.Code("1,500"); got != "1,500" || err != nil {
		t.Errorf("Code = %q, %v", got, err)
	}
	for cell, want := range map[string]string{"7.3E+12": "rounded", "7,3E+12": "rounded", "7E+12": "rounded", "#REF!": "error value"} {
		if _, err := sheet.ID(cell); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ID(%q): got %v, want %q", cell, err, want)
		}
	}
}

func TestAppendList(t *testing.T) {
	for cell, want := range map[string][]string{
		`gold, tea club,,`:  {"gold", "tea club"},
		`"gold","tea club"`: {"gold", "tea club"},
		`"a, b"`:            {"a, b"},
		`Drama|Film-Noir`:   {"Drama", "Film-Noir"},
		`a;b, c`:            {"a;b", "c"},
		`"big" cups, 12"`:   {`"big" cups`, `12"`},
		`["a,b", 7, ""]`:    {"a,b", "7"},
		`[old] stock`:       {"[old] stock"},
	} {
		if got, err := table.AppendList(nil, cell, ""); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: got %q, %v; want %q", cell, got, err, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for _, c := range []struct {
		cell  string
		want  float64
		shows table.Reading
	}{
		{"6", 6, table.Either}, {"-8", -8, table.Either}, {"2.55", 2.55, table.DecimalPoint}, {"2,55 €", 2.55, table.DecimalComma},
		{"$1,234.50", 1234.5, table.DecimalPoint}, {"1.234,5", 1234.5, table.DecimalComma}, {"1 234,5 EUR", 1234.5, table.DecimalComma},
		{"(3.10)", -3.1, table.DecimalPoint}, {"3-", -3, table.Either}, {"−3", -3, table.Either}, {"0.001", 0.001, table.DecimalPoint},
		{"１２．５", 12.5, table.DecimalPoint}, {"1E-3", 0.001, table.Either}, {".5", 0.5, table.DecimalPoint}, {"1,234", 1.234, table.Unsettled}, {"1.234", 1234, table.Unsettled},
	} {
		if got, shows, err := table.Number(c.cell, table.DecimalComma); got != c.want || shows != c.shows || err != nil {
			t.Errorf("Number(%q) = %v, %v, %v; want %v, %v", c.cell, got, shows, err, c.want, c.shows)
		}
	}
	for _, cell := range []string{"", "free", "NaN", "Inf", "1.2.3", "5%", "5k", "1e300", "2-3", "0x1e"} {
		if got, _, err := table.Number(cell, table.Either); err == nil {
			t.Errorf("Number(%q) = %v, want an error", cell, got)
		}
	}
}

func TestDate(t *testing.T) {
	for _, c := range []struct {
		cell, want string
		shows      table.Reading
	}{
		{"2010-12-01 08:26:00", "2010-12-01 08:26", table.Either}, {"2010/12/1", "2010-12-01 00:00", table.Either},
		{"2010-12-01T08:26:00.5Z", "2010-12-01 08:26", table.Either}, {"2010-12-01 08:26:00 -0400", "2010-12-01 12:26", table.Either},
		{"Wed, 1 Dec 2010 8:26 PM", "2010-12-01 20:26", table.Either}, {"December 1st, 2010", "2010-12-01 00:00", table.Either},
		{"01-Dec-10", "2010-12-01 00:00", table.Either}, {"20101201", "2010-12-01 00:00", table.Either},
		{"40513.35138888889", "2010-12-01 08:26", table.Either}, {"1291191960", "2010-12-01 08:26", table.Either},
		{"13.12.2010", "2010-12-13 00:00", table.DayFirst}, {"12/13/10 12:05 am", "2010-12-13 00:05", table.MonthFirst},
		{"12/12/2010", "2010-12-12 00:00", table.Either}, {"12/1/2010 8:26", "2010-12-01 08:26", table.Unsettled},
	} {
		got, shows, err := table.Date(c.cell, table.MonthFirst, false)
		if got.Format("2006-01-02 15:04") != c.want || shows != c.shows || err != nil {
			t.Errorf("Date(%q) = %v, %v, %v; want %v, %v", c.cell, got, shows, err, c.want, c.shows)
		}
	}
	for _, cell := range []string{"", "soon", "2010-02-30", "13/13/2010", "24-01-15", "2010-12-01 25:00", "2010", "Dec 2010", "0000-00-00"} {
		if got, _, err := table.Date(cell, table.Either, false); err == nil {
			t.Errorf("Date(%q) = %v, want an error", cell, got)
		}
	}
	if got, _, _ := table.Date("39051", table.Either, true); got.Format(time.DateOnly) != "2010-12-01" {
		t.Errorf("day 39051 from 1904 is %v", got)
	}
}

func TestWrittenCellsAreTextAndReadBack(t *testing.T) {
	value := rapid.OneOf(
		rapid.StringMatching(`[-=+@'"#\[\],;|.0-9Ea]{1,6}`),
		rapid.SampledFrom([]string{"=2*21", "-20pct", "17850.0", "7.3E+12", "#N/A", "'7", "null", "```", "[1]", "_x0041_",
			"x;=1", "x;'=1", `x;"''-1`, `="007"`, "1.5E7", "17'850", "17850.000"}))
	for format, create := range map[string]func(io.Writer) (table.Writer, error){
		"csv":  func(w io.Writer) (table.Writer, error) { return table.NewCSV(w), nil },
		"xlsx": table.NewWorkbook,
	} {
		var file bytes.Buffer
		w, err := create(&file)
		must(t, err)
		must(t, w.Write([]string{"user", "name", "tags"}))
		var rows [][]string
		for seed := range 2000 {
			row := rapid.SliceOfN(value, 3, 5).Example(seed)
			rows = append(rows, append(row, "end"))
			cells := []string{w.ID(row[0]), w.Text(row[1]), w.Text(table.JoinList(rows[seed][2:]))}
			if format == "csv" && slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsAny(cell[:1], "=+-@") }) {
				t.Fatalf("a spreadsheet would run %q", cells)
			}
			must(t, w.Write(cells))
		}
		must(t, w.Finish())
		must(t, w.Close())

		written := table.File{Name: format, Size: int64(file.Len()), ReaderAt: bytes.NewReader(file.Bytes())}
		must(t, table.Read(written, table.Options{Rate: rateUsers}, func(sheet *table.Table) error {
			for _, want := range rows {
				row, err := sheet.Next()
				must(t, err)
				id, err := sheet.ID(row.Cells[0])
				must(t, err)
				got, err := table.AppendList([]string{id, sheet.Text(row.Cells[1])}, sheet.Text(row.Cells[2]), "")
				if err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s: wrote %q, read %q, %v", format, want, got, err)
				}
			}
			return nil
		}))
	}
}

func FuzzCells(f *testing.F) {
	for _, seed := range []string{"1,234.5", "12/1/2010 8:26 pm +01:00", `"a""b", c`, "7.3E+12", "[1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if n, _, err := table.Number(cell, table.Either); err == nil && !(math.Abs(n) < 1e12) {
			t.Errorf("Number(%q) = %v", cell, n)
		}
		if moment, _, err := table.Date(cell, table.Either, false); err == nil && moment.Year() < 1950 {
			t.Errorf("Date(%q) = %v", cell, moment)
		}
		entries, _ := table.AppendList(nil, cell, "")
		if again, err := table.AppendList(nil, table.JoinList(entries), ""); err != nil || !slices.Equal(entries, again) {
			t.Errorf("%q came back as %q, %v", entries, again, err)
		}
	})
}
