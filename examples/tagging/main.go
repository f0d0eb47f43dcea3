// Command tagging tags three users, counts an audience and finds a common interest.
// It keeps its store in ./venn-data.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/vennkit/venn"
)

func main() {
	ctx := context.Background()
	app, err := venn.Open(ctx, venn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(ctx, app), app.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, app *venn.App) error {
	for user, tags := range map[string][]string{"ann": {"gold", "tea"}, "bob": {"tea"}, "cy": {"gold"}} {
		if _, err := app.Tags.Update(ctx, user, tags, nil); err != nil {
			return err
		}
	}
	count, err := app.Segments.Count(ctx, "gold AND NOT tea")
	if err != nil {
		return err
	}
	common, err := app.Tags.Common(ctx, "ann", "bob", venn.Page{})
	if err != nil {
		return err
	}
	fmt.Println("gold without tea:", count)
	fmt.Println("ann and bob share:", common.Items)
	return nil
}
