package main

import (
	"context"
	"fmt"
	"os"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/demo"
)

// serveDemo serves a generated shop from a directory that it makes and removes.
func (c *serveCmd) serveDemo(ctx context.Context) error {
	c.storeFlags = storeFlags{} // whatever flags or variables name, the user's store is never opened
	dir, err := os.MkdirTemp("", "venn-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return withApp(ctx, venn.Options{Dir: dir, Exclusive: true, MaxMemory: int64(c.MaxMemory)}, func(app *venn.App) error {
		if err := demo.Fill(ctx, app, demo.Customers); err != nil {
			return err
		}
		fmt.Printf("Demo:           a generated shop in %s, removed when this stops\n", dir)
		return c.serve(ctx, app, dir)
	})
}
