package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/segment"
)

type queryArg struct {
	storeFlags
	Query string `arg:"" help:"A query, such as 'gold AND NOT unsubscribed'."`
}

type countCmd struct{ queryArg }

func (c *countCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Segments.Count(ctx, c.Query)) })
}

type queryCmd struct {
	Explain queryExplainCmd `cmd:"" help:"Print the count at each part of a query."`
	Sample  querySampleCmd  `cmd:"" help:"Print a few random users that a query matches."`
	Tags    queryTagsCmd    `cmd:"" help:"List the tags over-represented among a query's users: tag, users, share and lift."`
	Overlap queryOverlapCmd `cmd:"" help:"Count each region of the diagram of up to three queries."`
}

type queryExplainCmd struct{ queryArg }

func (c *queryExplainCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		root, err := app.Segments.Explain(ctx, c.Query)
		if err == nil {
			printExplanation(root, 0)
		}
		return err
	})
}

func printExplanation(node *segment.Explanation, depth int) {
	printCounted(node.Count, strings.Repeat("  ", depth)+node.Query)
	for _, operand := range node.Operands {
		printExplanation(operand, depth+1)
	}
}

func printCounted(count int, query string) { fmt.Printf("%9d  %s\n", count, query) }

type querySampleCmd struct {
	queryArg
	Limit int `help:"How many users." default:"10"`
}

func (c *querySampleCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printNames(func(venn.Page) (venn.List[string], error) { return app.Segments.Preview(ctx, c.Query, c.Limit) })
	})
}

type queryTagsCmd struct {
	queryArg
	Limit int `help:"How many tags." default:"20"`
}

func (c *queryTagsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		traits, err := app.Segments.Traits(ctx, c.Query, venn.Page{Limit: c.Limit})
		for _, t := range traits.Items {
			fmt.Printf("%s\t%d\t%.1f%%\t%.2f\n", t.Tag, t.Users, 100*t.Share, t.Lift)
		}
		return err
	})
}

type queryOverlapCmd struct {
	storeFlags
	Queries []string `arg:"" sep:"none" help:"One to three queries."`
}

func (c *queryOverlapCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		overlap, err := app.Segments.Overlap(ctx, c.Queries...)
		for _, region := range overlap.Regions {
			printCounted(region.Count, region.Query)
		}
		return err
	})
}
