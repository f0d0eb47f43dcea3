package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/recommend"
)

type itemCmd struct {
	List      itemListCmd   `cmd:"" help:"List items' ids and titles."`
	Show      itemShowCmd   `cmd:"" help:"Print an item."`
	Set       itemSetCmd    `cmd:"" help:"Create an item, or change the fields that are given."`
	Delete    itemDeleteCmd `cmd:"" help:"Delete an item with its likes."`
	Like      likeCmd       `cmd:"" help:"Record that a user likes an item."`
	Unlike    unlikeCmd     `cmd:"" help:"Remove a like."`
	Likes     likesCmd      `cmd:"" help:"List the items that a user likes."`
	Likers    likersCmd     `cmd:"" help:"List the users who like an item."`
	Dismiss   dismissCmd    `cmd:"" help:"Keep an item out of a user's recommendations."`
	Undismiss undismissCmd  `cmd:"" help:"Undo a dismissal."`
	Dismissed dismissedCmd  `cmd:"" help:"List the items that a user has dismissed."`
}

type itemArg struct {
	storeFlags
	Item string `arg:"" help:"The item's id."`
}

type userItemArgs struct {
	userArg
	Item string `arg:"" help:"The item's id."`
}

type itemTagFlag struct {
	Tag string `help:"Keep only items with this tag."`
}

type itemListCmd struct {
	storeFlags
	itemTagFlag
	Search string `help:"Words that the id or title must hold."`
}

func (c *itemListCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		ids, err := app.Recommend.ItemIDs(ctx, recommend.Filter{Search: c.Search, Tag: c.Tag})
		if err != nil {
			return err
		}
		for some := range slices.Chunk(ids, store.MaxLimit) {
			items, err := app.Recommend.Describe(ctx, some)
			if err := printAll(items, err, func(item recommend.Item) string { return item.ID + "\t" + item.Title }); err != nil {
				return err
			}
		}
		return nil
	})
}

type itemShowCmd struct{ itemArg }

func (c *itemShowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Recommend.Item(ctx, c.Item)) })
}

type itemSetCmd struct {
	itemArg
	Title   *string   `help:"The title."`
	URL     *string   `help:"The link."`
	Tags    *[]string `help:"All its tags, separated by commas."`
	Hidden  *bool     `help:"Never recommend it." negatable:""`
	Expires *expiry   `help:"When it stops being recommended: a time such as 2030-01-31T18:00:00+01:00, a date (at 00:00 UTC), or never." placeholder:"TIME"`
}

func (c *itemSetCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printJSON(app.Recommend.EditItem(ctx, c.Item, c.edit)) })
}

func (c *itemSetCmd) edit(item *recommend.Item) {
	item.Title, item.URL = *cmp.Or(c.Title, &item.Title), *cmp.Or(c.URL, &item.URL)
	item.Tags, item.Hidden = *cmp.Or(c.Tags, &item.Tags), *cmp.Or(c.Hidden, &item.Hidden)
	if c.Expires != nil {
		item.Expires = c.Expires.at
	}
}

// expiry is a time, or nil for never.
type expiry struct{ at *time.Time }

func (e *expiry) UnmarshalText(text []byte) error {
	if string(text) == "never" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, string(text)); err == nil {
			e.at = &at
			return nil
		}
	}
	return fmt.Errorf("%q is not a time such as 2030-01-31T18:00:00+01:00, a date such as 2030-01-31, or never", text)
}

type itemDeleteCmd struct{ itemArg }

func (c *itemDeleteCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Recommend.DeleteItem(ctx, c.Item) })
}

type likeCmd struct{ userItemArgs }

func (c *likeCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printChanged(app.Recommend.Like(ctx, c.User, c.Item)) })
}

type unlikeCmd struct{ userItemArgs }

func (c *unlikeCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printChanged(app.Recommend.Unlike(ctx, c.User, c.Item)) })
}

type likesCmd struct{ userArg }

func (c *likesCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Recommend.Likes) })
}

type likersCmd struct{ itemArg }

func (c *likersCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.Item, app.Recommend.Likers) })
}

type dismissCmd struct{ userItemArgs }

func (c *dismissCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printChanged(app.Recommend.Dismiss(ctx, c.User, c.Item)) })
}

type undismissCmd struct{ userItemArgs }

func (c *undismissCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printChanged(app.Recommend.Undismiss(ctx, c.User, c.Item)) })
}

type dismissedCmd struct{ userArg }

func (c *dismissedCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Recommend.Dismissed) })
}
