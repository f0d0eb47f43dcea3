package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vennkit/venn"
)

type checkCmd struct {
	storeFlags
	Repair bool `help:"Mend what is found."`
}

func (c *checkCmd) Run(ctx context.Context) error {
	opts := c.options()
	opts.MustExist, opts.AcceptLoss = true, c.Repair
	return withApp(ctx, opts, func(app *venn.App) error {
		report, err := app.Check(ctx, c.Repair)
		if err != nil {
			return err
		}
		for _, relation := range slices.Sorted(maps.Keys(report.Edges)) {
			fmt.Printf("%s: %d checked\n", relation, report.Edges[relation])
		}
		for _, p := range report.Problems {
			fmt.Printf("%s: %q → %q is %s\n", p.Relation, p.Subject, p.Target, p.Detail)
		}
		switch {
		case len(report.Problems) == 0:
			fmt.Println("ok")
		case c.Repair:
			fmt.Printf("repaired: %d\n", len(report.Problems))
		default:
			return fmt.Errorf("problems found: %d; run `venn check --repair` to mend them", len(report.Problems))
		}
		return nil
	})
}
