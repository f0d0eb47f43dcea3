package main

import (
	"context"
	"errors"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

type userCmd struct {
	Show   userShowCmd   `cmd:"" help:"Print a user's profile."`
	Set    userSetCmd    `cmd:"" help:"Create a user, or change the address or name."`
	Tags   userTagsCmd   `cmd:"" help:"List a user's tags."`
	Common userCommonCmd `cmd:"" help:"List the tags that two users share."`
	Merge  userMergeCmd  `cmd:"" help:"Merge a user into another."`
	Delete userDeleteCmd `cmd:"" help:"Delete a user with all tags, likes, follows and open entries."`
}

type userArg struct {
	storeFlags
	User string `arg:"" help:"The user's id."`
}

type userShowCmd struct{ userArg }

func (c *userShowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Tags.Profile(ctx, c.User)) })
}

type userSetCmd struct {
	userArg
	Email *string `help:"The e-mail address; empty clears it."`
	Name  *string `help:"The name; empty clears it."`
}

func (c *userSetCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error {
		profile, err := app.Tags.Profile(ctx, c.User)
		if errors.Is(err, venn.ErrNotFound) {
			profile = tagging.Profile{ID: c.User}
		} else if err != nil {
			return err
		}
		if c.Email != nil {
			profile.Email = *c.Email
		}
		if c.Name != nil {
			profile.Name = *c.Name
		}
		return printJSON(app.Tags.SetProfile(ctx, profile))
	})
}

type userTagsCmd struct{ userArg }

func (c *userTagsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Tags.TagsOf) })
}

type userCommonCmd struct{ pairArgs }

func (c *userCommonCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printNames(func(page venn.Page) (venn.List[string], error) { return app.Tags.Common(ctx, c.User, c.Other, page) })
	})
}

type userMergeCmd struct {
	userArg
	Into string `arg:"" help:"The user who remains."`
}

func (c *userMergeCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.MergeUser(ctx, c.User, c.Into) })
}

type userDeleteCmd struct{ userArg }

func (c *userDeleteCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.DeleteUser(ctx, c.User) })
}
