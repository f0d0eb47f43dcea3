package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/recommend"
)

type recommendCmd struct {
	Items        recommendItemsCmd `cmd:"" help:"Rank items for a user."`
	Audience     audienceItemsCmd  `cmd:"" help:"Rank items for all the users that a query matches."`
	Tags         recommendTagsCmd  `cmd:"" help:"Rank tags that a user may want."`
	Follows      whoToFollowCmd    `cmd:"" help:"Rank accounts that a user may want to follow."`
	SimilarUsers similarUsersCmd   `cmd:"" help:"Rank users with similar tags."`
	SimilarItems similarItemsCmd   `cmd:"" help:"Rank items like an item."`
}

type rankingFlags struct {
	Limit int  `help:"How many results to print, up to 1,000." default:"10"`
	JSON  bool `help:"Print JSON, as the API does, instead of tab-separated lines."`
}

func (f rankingFlags) page() venn.Page { return venn.Page{Limit: f.Limit} }

func (f rankingFlags) print(list venn.List[recommend.Ranked], err error) error {
	if f.JSON || err != nil {
		return printJSON(list, err)
	}
	for _, entry := range list.Items {
		fmt.Println(rankedLine(entry))
	}
	return nil
}

func (f rankingFlags) printItems(list venn.List[recommend.RankedItem], err error) error {
	if f.JSON || err != nil {
		return printJSON(list, err)
	}
	for _, item := range list.Items {
		fmt.Println(rankedLine(item.Ranked) + "\t" + item.Title)
	}
	return nil
}

func rankedLine(entry recommend.Ranked) string {
	return fmt.Sprintf("%s\t%.4g\t%s\t%s", entry.ID, entry.Score, entry.Reason, strings.Join(entry.Because, ", "))
}

type userRankingArgs struct {
	userArg
	rankingFlags
}

type recommendItemsCmd struct {
	userRankingArgs
	itemTagFlag
}

func (c *recommendItemsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return c.printItems(app.Recommend.RecommendedItems(ctx, c.User, c.Tag, c.page()))
	})
}

type audienceItemsCmd struct {
	queryArg
	rankingFlags
	itemTagFlag
}

func (c *audienceItemsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return c.printItems(app.ItemsForQuery(ctx, c.Query, c.Tag, c.page())) })
}

type recommendTagsCmd struct{ userRankingArgs }

func (c *recommendTagsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return c.print(app.Recommend.RecommendedTags(ctx, c.User, c.page())) })
}

type whoToFollowCmd struct{ userRankingArgs }

func (c *whoToFollowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return c.print(app.Social.WhoToFollow(ctx, c.User, c.page())) })
}

type similarUsersCmd struct{ userRankingArgs }

func (c *similarUsersCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return c.print(app.Recommend.SimilarUsers(ctx, c.User, c.page())) })
}

type similarItemsCmd struct {
	itemArg
	rankingFlags
	itemTagFlag
}

func (c *similarItemsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return c.printItems(app.Recommend.SimilarItems(ctx, c.Item, c.Tag, c.page()))
	})
}
