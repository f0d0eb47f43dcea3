package main

import (
	"context"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/segment"
)

type segmentCmd struct {
	Save   segmentSaveCmd   `cmd:"" aliases:"set,put" help:"Save a query under a name, for use as segment(name)."`
	List   segmentListCmd   `cmd:"" help:"List segments with their queries."`
	Show   segmentShowCmd   `cmd:"" help:"Print a segment."`
	Delete segmentDeleteCmd `cmd:"" help:"Delete a segment that no other segment or job uses."`
}

// savedArg names a segment or job.
type savedArg struct {
	storeFlags
	Name string `arg:"" help:"Its name."`
}

type segmentSaveCmd struct {
	savedArg
	Query string `arg:"" help:"The query."`
}

func (c *segmentSaveCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Segments.Save(ctx, c.Name, c.Query)) })
}

type segmentListCmd struct{ storeFlags }

// lineBreaks keeps a query that was typed over several lines to one field of one line.
var lineBreaks = strings.NewReplacer("\n", " ", "\r", "", "\t", " ")

func (c *segmentListCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printList(
			func(page venn.Page) (venn.List[segment.Segment], error) { return app.Segments.List(ctx, page) },
			func(s segment.Segment) string { return s.Name + "\t" + lineBreaks.Replace(s.Query) })
	})
}

type segmentShowCmd struct{ savedArg }

func (c *segmentShowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Segments.Get(ctx, c.Name)) })
}

type segmentDeleteCmd struct{ savedArg }

func (c *segmentDeleteCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Segments.Delete(ctx, c.Name) })
}
