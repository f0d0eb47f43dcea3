package main

import (
	"context"

	"github.com/vennkit/venn"
)

type graphCmd struct {
	Follow    followCmd    `cmd:"" help:"Make a user follow another."`
	Unfollow  unfollowCmd  `cmd:"" help:"End a follow."`
	Following followingCmd `cmd:"" help:"List whom a user follows."`
	Followers followersCmd `cmd:"" help:"List who follows a user."`
	Friends   friendsCmd   `cmd:"" help:"List those who follow a user and are followed back."`
	Mutual    mutualCmd    `cmd:"" help:"List whom two users both follow."`
	Relation  relationCmd  `cmd:"" help:"Say how one user stands to another."`
	Block     blockCmd     `cmd:"" help:"Block a user, which ends and prevents follows both ways."`
	Unblock   unblockCmd   `cmd:"" help:"Lift a block."`
	Blocks    blocksCmd    `cmd:"" help:"List whom a user blocks."`
}

type pairArgs struct {
	userArg
	Other string `arg:"" help:"The other user's id."`
}

type followCmd struct{ pairArgs }

func (c *followCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printChanged(app.Social.Follow(ctx, c.User, c.Other)) })
}

type unfollowCmd struct{ pairArgs }

func (c *unfollowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printChanged(app.Social.Unfollow(ctx, c.User, c.Other)) })
}

type followingCmd struct{ userArg }

func (c *followingCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Social.Following) })
}

type followersCmd struct{ userArg }

func (c *followersCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Social.Followers) })
}

type friendsCmd struct{ userArg }

func (c *friendsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Social.Friends) })
}

type mutualCmd struct{ pairArgs }

func (c *mutualCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printNames(func(page venn.Page) (venn.List[string], error) { return app.Social.Mutual(ctx, c.User, c.Other, page) })
	})
}

type relationCmd struct{ pairArgs }

func (c *relationCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Social.Relation(ctx, c.User, c.Other)) })
}

type blockCmd struct{ pairArgs }

func (c *blockCmd) Run(ctx context.Context) error {
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return app.Social.Block(ctx, c.User, c.Other) })
}

type unblockCmd struct{ pairArgs }

func (c *unblockCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Social.Unblock(ctx, c.User, c.Other) })
}

type blocksCmd struct{ userArg }

func (c *blocksCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printListOf(ctx, c.User, app.Social.Blocks) })
}
