package table_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vennkit/venn/internal/table"
)

func TestWhatStandsAroundANumber(t *testing.T) {
	for cell, want := range map[string]string{
		"CHF 12.-": "12 CHF", "Fr. 12.-": "12 Fr", "12,– €": "12 €", "12.--": "12 ", "1.234,- €": "1234 €", "Rs. 500/-": "500 Rs", "99:-": "99 ",
		"CHF -12.-": "-12 CHF", "12.50-": "-12.5 ", "–3": "-3 ", "-$5": "-5 $", "$-.50": "-0.5 $",
		"5 (EUR)": "5 EUR", "($) 5": "5 $", "(5 EUR)": "-5 EUR", "$(5)": "-5 $", "(5) (EUR)": "-5 EUR",
		"USD .50": "0.5 USD", "Rs.50": "50 Rs", "$5 USD": "5 USD", "US$5": "5 US$", "C$ 5": "5 C$", "R$ 5": "5 R$", "5 zł": "5 zł", "5 руб.": "5 руб", "500円": "500 円",
		"1'234.50": "1234.5 ", "1\u2009234": "1234 ", "3 pcs": "3 ", "$5 ea": "5 $",
	} {
		if got, _, err := table.Number(cell, table.Either); fmt.Sprint(got, " ", table.Unit(cell)) != want || err != nil {
			t.Errorf("%q is %v %s, %v; want %s", cell, got, table.Unit(cell), err, want)
		}
	}
	for _, cell := range []string{
		"2 mio", "2 MRD", "$2 bn", "2 M€", "5万", "50 ct", "50¢", "5 CR", "2 doz", "12 50", "5'10", "(5", "5)", "Fr. -.50", "5 - EUR", "1.234.-", "5 EUR USD",
	} {
		if got, _, err := table.Number(cell, table.Either); err == nil {
			t.Errorf("Number(%q) = %v, want an error", cell, got)
		}
	}
}

func TestDatesThatLookLikeOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2025, time.June, 1, 0, 0, 0, 0, time.UTC)))
		for cell, want := range map[string]string{
			"202401311405": "2024-01-31 14:05", "2024013114": "2024-01-31 14:00", "20240131140500": "2024-01-31 14:05", "2.0240131E7": "2024-01-31 00:00",
			"1706709900": "2024-01-31 14:05", "1706709900000": "2024-01-31 14:05", "946684800000": "2000-01-01 00:00",
			"1/31/24, 2:05\u202fPM": "2024-01-31 14:05", "2024年1月31日(水)": "2024-01-31 00:00", "31.01.2024 г.": "2024-01-31 00:00",
		} {
			if got, _, err := table.Date(cell, table.Either, false); got.Format("2006-01-02 15:04") != want || err != nil {
				t.Errorf("Date(%q) = %v, %v; want %s", cell, got, err, want)
			}
		}
		for _, cell := range []string{"2401311405", "240131140500", "310120241405", "202402301405", "24/01/31", "24年1月15日", "令和6年1月15日", "2024/1/31 下午 2:05"} {
			if got, _, err := table.Date(cell, table.Either, false); err == nil {
				t.Errorf("Date(%q) = %v, want an error", cell, got)
			}
		}
	})
}

func TestIDsThatProgramsWroteAsNumbers(t *testing.T) {
	text, workbook := new(table.Table), &table.Table{Typed: true}
	const refused = ""
	for _, c := range []struct {
		from       *table.Table
		cell, want string
	}{
		{workbook, "1.234567E7", "12345670"}, {workbook, "1.0E7", "10000000"}, {workbook, "1e5", "1e5"},
		{workbook, "7.3E+12", refused}, {workbook, "1.2E18", refused}, {text, "1.234567E7", refused}, {text, "1.2345678901234568e+16", refused},
		{text, "17850.0000", "17850"}, {text, "17850.000", "17850"}, {text, "17'850", "17850"}, {text, `="007"`, "007"}, {text, `'="007"`, `="007"`},
	} {
		if got, err := c.from.ID(c.cell); got != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("ID(%q) = %q, %v; want %q", c.cell, got, err, c.want)
		}
	}
	expectLines(t, `{"user":1.234567E7,"tags":"1.5E7"}`+"\n"+`{"user":7.3e+12}`, "user/tags", "12345670/1.5E7", "7300000000000/")
}

func expectLines(t *testing.T, content string, want ...string) {
	t.Helper()
	if got, err := lines(content, table.Options{}); err != nil || !slices.Equal(got, want) {
		t.Errorf("%.80q: got %.80q, %v; want %.80q", content, got, err, want)
	}
}

func TestMixedLineEnds(t *testing.T) {
	for _, content := range []string{
		"user,tags\ra,tea\rb,gold\r\n",
		"user,tags\ra,tea\nb,gold\n",
		"user,tags\r\r\na,\"tea\"\r\r\nb,gold\r\r\n",
		"Title,\r,\ruser,tags\ra,tea\rb,gold\n",
		"Title\nuser,tags\ra,tea\rb,gold\r",
		"user,tags\na,tea\n\ufeffuser,tags\nb,gold\n",
		"user,tags\na,tea\n\ufeff\"user\",\"tags\"\nb,gold\n",
	} {
		expectLines(t, content, "user/tags", "a/tea", "b/gold")
	}
	expectLines(t, "user,tags\ra,\"one\ntwo\"\rb,gold\r", "user/tags", "a/one\ntwo", "b/gold")
	expectLines(t, "user,tags\ra,tea\r\nb,x,y\r\n", "user/tags", "a/tea", "bad line 3")
	expectLines(t, "user,tags\na,\"1\r2\r3\r4\r5\"\n", "user/tags", "a/1\r2\r3\r4\r5")
	// A script has added a column to lines that ended in CRLF.
	expectLines(t, "user\r,tags\na\r,tea\n", "user\r/tags", "a\r/tea")
	expectLines(t, "user\r,tags\n\"a\"\r,\"tea\"\n", "user\r/tags", "bad line 2")
}

func TestAStrayQuoteBesideACellOfSeveralLines(t *testing.T) {
	const head = "user,size,note,tags\n"
	expectLines(t, head+"\na,12\" vinyl,\"one\n\"\"two\"\"\n\",tea\nb,1,2,3,4\nc,7\",\"x\"y,\"z\"\nd,\"x\ny\",7\",\"z\nz\"",
		"user/size/note/tags", "a/12\" vinyl/one\n\"two\"\n/tea", "bad line 6", "bad line 7", "d/x\ny/7\"/z\nz")
	for _, rest := range []string{
		"a,\"x\"y,\"one\ntwo\",tea\n", "a,12\",\"lost\nb,1,\"x\",tea\n", "a,12\",\"lost\nb,1,x,tea\n", "a,12\",\"" + strings.Repeat("x\n", table.MaxRowBytes),
	} {
		if got, err := lines(head+rest, table.Options{}); err == nil || !strings.Contains(err.Error(), "line 2: ") || !strings.Contains(err.Error(), "double quote") {
			t.Errorf("%.40q: got %.40q, %v", rest, got, err)
		}
	}
}

func TestNoFormulaAppearsWhenCSVIsSplitOnAnotherSeparator(t *testing.T) {
	var file bytes.Buffer
	w := table.NewCSV(&file)
	for _, value := range []string{"x;=1+1", "x\t@a", `x;"=1+1`, "x\n-1", "x;+1;-1"} {
		must(t, w.Write([]string{w.ID(value), w.Text(value)}))
	}
	must(t, w.Finish())
	for cell := range strings.FieldsFuncSeq(file.String(), func(r rune) bool { return strings.ContainsRune(";\t\n", r) }) {
		if strings.IndexAny(strings.TrimLeft(cell, `"`), "=+-@") == 0 {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
}
