package venn

import (
	"context"
	"io"
	"iter"

	"github.com/vennkit/venn/internal/exporter"
)

type (
	// ExportOptions say what an export holds. The zero value is CSV of the whole audience.
	ExportOptions = exporter.Options
	// ExportSummary counts the users written, and those that a mailing left out.
	ExportSummary = exporter.Summary
)

// Export writes the users that a query matches at this moment, each once.
// After an error, what was written is not a whole file.
func (a *App) Export(ctx context.Context, w io.Writer, query string, opts ExportOptions) (ExportSummary, error) {
	if err := opts.Check(); err != nil {
		return ExportSummary{}, err
	}
	audience, err := a.Segments.Freeze(ctx, query)
	if err != nil {
		return ExportSummary{}, err
	}
	defer audience.Close()
	return a.export(ctx, w, audience.Batches(ctx), opts)
}

// export is Export for any stream of ids, which must give each id once.
func (a *App) export(ctx context.Context, w io.Writer, users iter.Seq2[[]string, error], opts ExportOptions) (ExportSummary, error) {
	return (&exporter.Exporter{Store: a.store, Tags: a.Tags, Items: a.Recommend}).Write(ctx, w, users, opts)
}
