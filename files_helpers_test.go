package venn_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

// shop imports and exports text, for tests about files.
type shop struct {
	*venn.App
	t *testing.T
}

func eachShop(t *testing.T, test func(*testing.T, shop)) {
	eachApp(t, func(t *testing.T, app *venn.App) { test(t, shop{app, t}) })
}

// newShop is for tests to which the backend makes no difference.
func newShop(t *testing.T) shop { return shop{openApp(t, storetest.On(t, "miniredis", 2)), t} }

// try imports contents as the files 1.csv, 2.csv and so on.
func (s shop) try(kind string, opts venn.ImportOptions, contents ...string) (venn.ImportReport, error) {
	var files venn.ImportFiles
	defer files.Close()
	for i, content := range contents {
		if err := files.Add(fmt.Sprint(i+1, ".csv"), strings.NewReader(content)); err != nil {
			return venn.ImportReport{}, err
		}
	}
	return s.Import(s.t.Context(), kind, &files, opts)
}

// load is try that must succeed, and whose dry run must foresee its counts and change nothing.
func (s shop) load(kind string, opts venn.ImportOptions, contents ...string) venn.ImportReport {
	s.t.Helper()
	before, dry := s.everyone(), opts
	dry.DryRun = true
	foreseen, err := s.try(kind, dry, contents...)
	if err != nil {
		s.t.Fatal(err)
	}
	expect.Equal(s.t, s.everyone(), before)
	report := expect.Must(s.try(kind, opts, contents...))
	counts := func(r venn.ImportReport) []any {
		return []any{r.Rows, r.Users, r.NewUsers, r.Items, r.NewItems, r.Merged, r.Assignments, r.Removed, r.Orders}
	}
	expect.Equal(s.t, counts(foreseen), counts(report))
	return report
}

func (s shop) users(contents ...string) venn.ImportReport {
	s.t.Helper()
	return s.load("users", venn.ImportOptions{}, contents...)
}

// refuses checks that an import fails with a message and writes nothing.
func (s shop) refuses(kind string, opts venn.ImportOptions, want string, contents ...string) {
	s.t.Helper()
	before := s.everyone()
	if _, err := s.try(kind, opts, contents...); !errors.Is(err, venn.ErrInvalid) || !strings.Contains(err.Error(), want) {
		s.t.Errorf("importing %.80q: got %v, want a refusal with %q", contents, err, want)
	}
	expect.Equal(s.t, s.everyone(), before)
}

func (s shop) export(query string, opts venn.ExportOptions) string {
	var file strings.Builder
	expect.Must(s.Export(s.t.Context(), &file, query, opts))
	return file.String()
}

// rows returns a CSV export's rows, sorted and without the header.
func (s shop) rows(query string, opts venn.ExportOptions) []string {
	rows := strings.Split(strings.TrimSuffix(s.export(query, opts), "\n"), "\n")[1:]
	slices.Sort(rows)
	return rows
}

// everyone returns a line of id, address, name and tags for each user.
func (s shop) everyone() []string { return s.rows("all()", venn.ExportOptions{}) }

func (s shop) has(want ...string) {
	s.t.Helper()
	expect.Equal(s.t, s.everyone(), append([]string{}, want...))
}

func (s shop) matches(query string, want ...string) {
	s.t.Helper()
	got := strings.Fields(s.export(query, venn.ExportOptions{Format: "ids"}))
	slices.Sort(got)
	expect.Equal(s.t, got, append([]string{}, want...))
}

// mails checks the addresses of both kinds of mailing export.
func (s shop) mails(want ...string) {
	s.t.Helper()
	for column, opts := range []venn.ExportOptions{{Format: "listmonk"}, {Mailing: true}} {
		var got []string
		for _, row := range s.rows("all()", opts) {
			got = append(got, strings.Split(row, ",")[column])
		}
		slices.Sort(got)
		expect.Equal(s.t, got, want)
	}
}

func zipOf(namesAndContents ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for pair := range slices.Chunk(namesAndContents, 2) {
		expect.Must(io.WriteString(expect.Must(w.Create(pair[0])), pair[1]))
	}
	expect.Must(0, w.Close())
	return archive.String()
}
