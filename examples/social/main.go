// Command social builds a small follow graph and asks whom to follow.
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
	for _, follow := range [][2]string{{"ann", "bob"}, {"bob", "ann"}, {"bob", "cy"}} {
		if _, err := app.Social.Follow(ctx, follow[0], follow[1]); err != nil {
			return err
		}
	}
	friends, err := app.Social.Friends(ctx, "ann", venn.Page{})
	if err != nil {
		return err
	}
	fmt.Println("ann's friends:", friends.Items)
	suggested, err := app.Social.WhoToFollow(ctx, "ann", venn.Page{Limit: 3})
	if err != nil {
		return err
	}
	for _, account := range suggested.Items {
		fmt.Println("ann might follow", account.ID, "because of", account.Because)
	}
	return nil
}
