package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/segment"
)

type jobCmd struct {
	Save   jobSaveCmd   `cmd:"" aliases:"set,put" help:"Create or change a job."`
	Run    jobRunCmd    `cmd:"" help:"Run a job now."`
	Runs   jobRunsCmd   `cmd:"" help:"List a job's runs: number, start, and size, joined and left or the error."`
	Export jobExportCmd `cmd:"" help:"Write a run's audience, or who joined or left, as a file."`
	List   jobListCmd   `cmd:"" help:"List jobs: name, schedule, time zone and last run."`
	Show   jobShowCmd   `cmd:"" help:"Print a job with its next and last run."`
	Delete jobDeleteCmd `cmd:"" help:"Delete a job and its runs."`
}

type jobSaveCmd struct {
	savedArg
	Query    string `arg:"" help:"The query."`
	Schedule string `help:"When 'venn serve' runs it, as in '30 2 * * *' or '@daily'." placeholder:"CRON"`
	Timezone string `help:"The schedule's time zone, as in Europe/London." default:"UTC"`
	Tag      string `help:"A tag to keep equal to the audience."`
	Keep     int    `help:"How many runs to keep (default: 7)." placeholder:"N"`
}

func (c *jobSaveCmd) Run(ctx context.Context) error {
	settings := segment.JobSettings{Query: c.Query, Schedule: c.Schedule, Timezone: c.Timezone, Tag: c.Tag, Keep: c.Keep}
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Jobs.Save(ctx, c.Name, settings)) })
}

type jobRunCmd struct{ savedArg }

func (c *jobRunCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Jobs.Run(ctx, c.Name)) })
}

type jobExportCmd struct {
	savedArg
	Number string       `name:"run" help:"The run's number, or latest for the last that succeeded." default:"latest"`
	Part   segment.Part `help:"Whom to list: audience, joined or left." enum:"audience,joined,left" default:"audience"`
	exportFlags
}

func (c *jobExportCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return c.write(func(w io.Writer, opts venn.ExportOptions) (venn.ExportSummary, error) {
			return app.ExportRun(ctx, w, c.Name, c.Number, c.Part, opts)
		})
	})
}

type jobRunsCmd struct{ savedArg }

func (c *jobRunsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printList(func(page venn.Page) (venn.List[segment.Run], error) { return app.Jobs.Runs(ctx, c.Name, page) }, runLine)
	})
}

func runLine(run segment.Run) string {
	line := fmt.Sprintf("%d\t%s\t%s", run.ID, run.Started.Format(time.RFC3339), run.Status)
	if run.Status == segment.Succeeded {
		return fmt.Sprintf("%s\t%d\t+%d\t-%d", line, run.Size, run.Joined, run.Left)
	}
	return line + "\t" + run.Error
}

type jobListCmd struct{ storeFlags }

func (c *jobListCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printList(func(page venn.Page) (venn.List[segment.Job], error) { return app.Jobs.List(ctx, page) }, jobLine)
	})
}

func jobLine(job segment.Job) string {
	last := "never run"
	if job.LastRun != nil {
		last = runLine(*job.LastRun)
	}
	return job.Name + "\t" + cmp.Or(job.Schedule, "no schedule") + "\t" + job.Timezone + "\t" + last
}

type jobShowCmd struct{ savedArg }

func (c *jobShowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Jobs.Get(ctx, c.Name)) })
}

type jobDeleteCmd struct{ savedArg }

func (c *jobDeleteCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Jobs.Delete(ctx, c.Name) })
}
