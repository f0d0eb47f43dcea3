package table_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/vennkit/venn/internal/table"
)

func rateUsers(cells []string) (rating int) {
	for _, cell := range cells {
		if key := table.Key(cell); key == "user" || key == "tags" {
			rating++
		}
	}
	return rating
}

// lines reads content into one string per header, row and bad row.
func lines(content string, opts table.Options) (got []string, err error) {
	opts.Rate = rateUsers
	file := table.File{Name: "f", Size: int64(len(content)), ReaderAt: strings.NewReader(content)}
	err = table.Read(file, opts, func(t *table.Table) error {
		got = append(got, strings.Join(t.Header, "/"))
		t.Peek(2)
		for {
			row, err := t.Next()
			var bad *table.Error
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case errors.As(err, &bad) && bad.RowOnly:
				got = append(got, fmt.Sprint("bad line ", bad.Line))
			case err != nil:
				return err
			case len(row.Cells) != len(t.Header):
				return fmt.Errorf("row %q does not fit header %q", row.Cells, t.Header)
			default:
				got = append(got, strings.Join(row.Cells, "/"))
			}
		}
	})
	return got, err
}

func zipOf(t *testing.T, namesAndContents ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for pair := range slices.Chunk(namesAndContents, 2) {
		member, err := w.Create(pair[0])
		must(t, err)
		_, err = io.WriteString(member, pair[1])
		must(t, err)
	}
	must(t, w.Close())
	return archive.String()
}

func workbookOf(t *testing.T, sheets ...[][]any) string {
	book := excelize.NewFile()
	for i, rows := range sheets {
		sheet := fmt.Sprint("Sheet", i+1)
		_, err := book.NewSheet(sheet)
		must(t, err)
		for n, row := range rows {
			must(t, book.SetSheetRow(sheet, fmt.Sprint("A", n+1), &row))
		}
	}
	content, err := book.WriteToBuffer()
	must(t, err)
	return content.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameRows(t *testing.T) {
	const clean = "user,tags\n7300000000001,\"gold, tea\"\nk,crème\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	sheet := [][]any{{"Customers"}, {}, {"user", "tags"}, {7300000000001, "gold, tea"}, {"k", "crème"}}
	for name, content := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR alone":        strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"semicolons":      "sep=;\nuser;tags\n7300000000001;gold, tea\nk;crème",
		"quoted, tabs":    "\"user\"\t\"tags\"\n7300000000001\tgold, tea\nk\tcrème\n",
		"title and notes": "Customers, all of them, May\nuser,Ann\n\n" + clean,
		"filler":          "user,tags\n-----,-----\n7300000000001, \"gold, tea\",\n,\n  \nuser,tags\nk,crème\nTotal,2\n\n",
		"JSON Lines":      `{"user":7300000000001.0,"tags":"gold, tea"}` + "\n\n" + `{"tags":"cr\u00e8me","user":"k"}`,
		"fenced JSON":     "```jsonl\n# May\n" + `{"user":7300000000001,"tags":"gold, tea"}` + "\n// more\n" + `{"user":"k","tags":"crème"}` + "\n```\n",
		"JSON array":      "[\n {\"user\":7300000000001,\n\"tags\":\"gold, tea\"},\n{\"user\":\"k\",\"tags\":\"crème\"}\n]\n",
		"fenced array":    "```json\n// May\n" + `[{"user":7300000000001,"tags":"gold, tea"},{"user":"k","tags":"crème"}]` + "\n```\n",
		"ZIP":             zipOf(t, "__MACOSX/._a.csv", "\x00", "a.CSV", clean, "logo.png", "\x00"),
		"workbook":        workbookOf(t, [][]any{{"Read", "me", "first"}}, sheet),
		"zipped workbook": zipOf(t, "a.xlsx", workbookOf(t, sheet)),
	} {
		got, err := lines(content, table.Options{})
		if diff := cmp.Diff([]string{"user/tags", "7300000000001/gold, tea", "k/crème"}, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestRows(t *testing.T) {
	bare := table.Options{Bare: []string{"from", "to"}}
	for _, c := range []struct {
		content string
		opts    table.Options
		want    []string
	}{
		{"user,tags\na,12\" vinyl\nb\nc,x,y\nd,\"x\"y\nTotal,3\ne,f", table.Options{}, []string{"user/tags", `a/12" vinyl`, "b/", "bad line 4", "bad line 5", "Total/3", "e/f"}},
		{"user,tags\nk,cr\xe8me", table.Options{Encoding: "latin1"}, []string{"user/tags", "k/crème"}},
		{`{"user":"a"}` + "\n{oops\n[1]\n" + `{"user":"b","tags":["x"],"n":null}`, table.Options{}, []string{"user/tags/n", "a//", "bad line 2", "bad line 3", `b/["x"]/`}},
		{"# a graph, directed\n0 1\n# more\n2   3\n", bare, []string{"from/to", "0/1", "2/3"}},
		{"a b\tc\n", bare, []string{"from/to", "a b/c"}},
	} {
		got, err := lines(c.content, c.opts)
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", c.content, err, diff)
		}
	}
}

func TestUnreadableFilesAreRefusedWithTheCause(t *testing.T) {
	sheet := [][]any{{"user"}, {"a"}}
	for _, c := range [][2]string{
		{"", "f: the file is empty"},
		{"user,tags\na,b\nk,cr\xe8me\n", "f, line 3: the text is not UTF-8; name its encoding"},
		{"u\x00s\x00e\x00r\x00", "--encoding utf-16le"},
		{"user,tags\na,\"gold\nb,tea\nc,tea\n", "f, line 2: a cell that opens with a double quote"},
		{"user,tags\na,\"" + strings.Repeat("x\n", table.MaxRowBytes), "f, line 2: a row may be at most 1 MiB"},
		{`[{"user":"a"},` + "\n" + `{"user":`, "not a JSON array"},
		{zipOf(t, "a.csv", "user\na\n")[:40], "damaged or cut short"},
		{"# May\n" + `[{"user":"a"}] and more`, "f, line 2: not a JSON array of objects"},
		{zipOf(t, "a.png", ""), "holds no file that ends in .csv"},
		{workbookOf(t, sheet, sheet), "--sheet"},
		{"\xd0\xcf\x11\xe0 and so on", ".xls"},
	} {
		_, err := lines(c[0], table.Options{})
		if bad := new(table.Error); !errors.As(err, &bad) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"user,tags\na,\"b\"\"c\"\n", "a\"b;c\r1;2", "a,b\n1\",\"2\n3\"\r\n", `{"user":1}`, `[{"a":[1]},{}]`, "# c\n1 2\n"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, content string, bare bool) {
		var opts table.Options
		if bare {
			opts.Bare = []string{"from", "to"}
		}
		if _, err := lines(content, opts); err != nil && !errors.As(err, new(*table.Error)) {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}
