package venn

import (
	"context"
	"io"

	"github.com/vennkit/venn/tagging/segment"
)

// ExportRun writes the users in one part of a job's run, which is given by its number or as
// segment.Latest. The list is the run's; addresses, tags and who has unsubscribed are today's.
func (a *App) ExportRun(ctx context.Context, w io.Writer, job, run string, part segment.Part, opts ExportOptions) (ExportSummary, error) {
	users, err := a.Jobs.Recorded(ctx, job, run, part)
	if err != nil {
		return ExportSummary{}, err
	}
	defer users.Close()
	return a.export(ctx, w, users.Batches(ctx), opts)
}
