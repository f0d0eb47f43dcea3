package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vennkit/venn"
)

// exportFlags are embedded in every command that writes an audience to a file.
type exportFlags struct {
	Format       string `help:"csv, jsonl, ids, xlsx or listmonk (default: by the ending of --output, else csv)."`
	Mailing      bool   `help:"List each e-mail address once, and none that unsubscribed."`
	Recommend    int    `help:"Add this many recommended items for each user." placeholder:"N"`
	RecommendTag string `help:"Recommend only items that have this tag." placeholder:"TAG"`
	Output       string `short:"o" help:"Write this file, whole or not at all, instead of standard output." placeholder:"FILE"`
}

var formatOfEnding = map[string]string{".xlsx": "xlsx", ".jsonl": "jsonl", ".ndjson": "jsonl"}

// write sends an export where the flags say, and tells who was left out of a mailing.
func (f exportFlags) write(export func(io.Writer, venn.ExportOptions) (venn.ExportSummary, error)) error {
	format := cmp.Or(f.Format, formatOfEnding[strings.ToLower(filepath.Ext(f.Output))])
	opts := venn.ExportOptions{Format: format, Mailing: f.Mailing, Recommend: f.Recommend, RecommendTag: f.RecommendTag}
	var summary venn.ExportSummary
	err := writeWhole(cmp.Or(f.Output, "-"), func(w io.Writer) (err error) {
		summary, err = export(w, opts)
		return err
	})
	if err == nil && (f.Output != "" || summary != venn.ExportSummary{Users: summary.Users}) {
		fmt.Fprintln(os.Stderr, summary)
	}
	return err
}

type exportCmd struct {
	queryArg
	exportFlags
}

func (c *exportCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return c.write(func(w io.Writer, opts venn.ExportOptions) (venn.ExportSummary, error) {
			return app.Export(ctx, w, c.Query, opts)
		})
	})
}
