package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

type tagCmd struct {
	Add    tagAddCmd    `cmd:"" help:"Give a tag to some users, or to everyone a query matches."`
	Remove tagRemoveCmd `cmd:"" help:"Take a tag from some users, or from everyone a query matches."`
	List   tagListCmd   `cmd:"" help:"List tags with their numbers of users."`
	Users  tagUsersCmd  `cmd:"" help:"List a tag's users."`
	Create tagCreateCmd `cmd:"" help:"Make a tag known before anyone holds it."`
	Rename tagRenameCmd `cmd:"" aliases:"merge" help:"Rename a tag, or merge it into another, and rewrite saved queries."`
	Delete tagDeleteCmd `cmd:"" help:"Delete a tag that no segment or job uses."`
}

type tagArg struct {
	storeFlags
	Tag string `arg:"" help:"The tag."`
}

type tagTargets struct {
	tagArg
	Users []string `arg:"" optional:"" sep:"none" help:"The users' ids."`
	Query string   `help:"Everyone this query matches, in place of ids."`
}

// Validate is called by the command-line parser.
func (c *tagTargets) Validate() error {
	if (len(c.Users) == 0) == (c.Query == "") {
		return errors.New("give either users' ids or --query")
	}
	return nil
}

type tagAddCmd struct{ tagTargets }

func (c *tagAddCmd) Run(ctx context.Context) error {
	if c.Query != "" {
		return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Segments.Retag(ctx, c.Query, []string{c.Tag}, nil)) })
	}
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printJSON(app.Tags.UpdateUsers(ctx, c.Tag, c.Users, nil)) })
}

type tagRemoveCmd struct{ tagTargets }

func (c *tagRemoveCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		if c.Query != "" {
			return printJSON(app.Segments.Retag(ctx, c.Query, nil, []string{c.Tag}))
		}
		return printJSON(app.Tags.UpdateUsers(ctx, c.Tag, nil, c.Users))
	})
}

type tagListCmd struct {
	storeFlags
	Prefix string `arg:"" optional:"" help:"Only the tags that start with this."`
	Sort   string `help:"By name, or the most held first." enum:"name,users" default:"name"`
}

func (c *tagListCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		all := app.Tags.All
		if c.Sort == "users" {
			all = app.Tags.AllByUsers
		}
		tags, err := all(ctx, c.Prefix)
		return printAll(tags, err, func(t tagging.TagCount) string { return fmt.Sprintf("%s\t%d", t.Tag, t.Users) })
	})
}

type tagUsersCmd struct{ tagArg }

func (c *tagUsersCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.Tag, app.Tags.UsersOf) })
}

type tagCreateCmd struct{ tagArg }

func (c *tagCreateCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printJSON(app.Tags.Create(ctx, c.Tag)) })
}

type tagRenameCmd struct {
	tagArg
	To string `arg:"" help:"The new name."`
}

func (c *tagRenameCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Segments.RenameTag(ctx, c.Tag, c.To)) })
}

type tagDeleteCmd struct{ tagArg }

func (c *tagDeleteCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Segments.DeleteTag(ctx, c.Tag) })
}
