package main

import (
	"context"
	"io"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging/segment"
)

// A feature is one piece of work, spelled for each interface. In route and
// command, USER and OTHER stand for two users, and QUERY for the query.
type feature struct {
	name, query string
	route       string
	body        any
	command     string
	call        func(context.Context, *venn.App, subjects) error
}

// subjects are what one call of a feature is about.
type subjects struct{ user, other, query string }

const (
	fiveTags  = "(tag1 OR tag7) AND tag3 AND tag0 AND NOT tag12"
	onePerMil = "tag40 AND tag41"
	benchJob  = "nightly"
)

var (
	firstTen       = venn.Page{Limit: cutoff}
	benchJobConfig = segment.JobSettings{Query: fiveTags}
)

func failure[T any](_ T, err error) error { return err }

func counting(name, query string) feature {
	return feature{name: "Count, " + name, query: query, route: "GET /query/count?q=QUERY", command: "count QUERY",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Segments.Count(ctx, s.query))
		}}
}

var features = []feature{
	{name: "Tag a user", route: "POST /users/USER/tags", body: map[string]any{"add": []string{"new"}}, command: "tag add new USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Tags.Update(ctx, s.user, []string{"new"}, nil))
		}},
	{name: "A user's tags", route: "GET /users/USER/tags", command: "user tags USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Tags.TagsOf(ctx, s.user, venn.Page{}))
		}},
	{name: "Common interests", route: "GET /users/USER/common/OTHER", command: "user common USER OTHER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Tags.Common(ctx, s.user, s.other, venn.Page{}))
		}},
	{name: "Tags by holders", route: "GET /tags?sort=users&limit=1000", command: "tag list --sort users",
		call: func(ctx context.Context, app *venn.App, _ subjects) error {
			return failure(app.Tags.ListByUsers(ctx, "", venn.Page{Limit: 1000}))
		}},
	counting("five tags", fiveTags),
	counting("a prefix of 111 tags", "tag2* AND NOT tag0"),
	counting("three of six tags", "atleast(3, tag0, tag2, tag5, tag9, tag20, tag50)"),
	counting("with a 10% sample", "tag4 AND NOT sample(10%, holdout)"),
	counting("untagged", "untagged()"),
	{name: "Explain", query: fiveTags, route: "GET /query/explain?q=QUERY", command: "query explain QUERY",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Segments.Explain(ctx, s.query))
		}},
	{name: "Preview ten members", query: fiveTags, route: "GET /query/sample?limit=10&q=QUERY", command: "query sample QUERY",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Segments.Preview(ctx, s.query, cutoff))
		}},
	{name: "Over-represented tags", query: fiveTags, route: "GET /query/tags?limit=10&q=QUERY", command: "query tags --limit 10 QUERY",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Segments.Traits(ctx, s.query, firstTen))
		}},
	{name: "Export as CSV", query: fiveTags, route: "GET /query/export?q=QUERY", command: "export QUERY",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Export(ctx, io.Discard, s.query, venn.ExportOptions{}))
		}},
	{name: "Run a job", route: "POST /jobs/" + benchJob + "/runs", command: "job run " + benchJob,
		call: func(ctx context.Context, app *venn.App, _ subjects) error {
			return failure(app.Jobs.Run(ctx, benchJob))
		}},
	{name: "Quick draw", query: onePerMil, route: "POST /quick-draws", body: map[string]any{"query": onePerMil, "count": 3}, command: "lottery quick --count 3 QUERY",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.QuickDraw(ctx, lottery.QuickDraw{Query: s.query, Count: 3}))
		}},
	{name: "Follow", route: "PUT /users/USER/following/OTHER", command: "graph follow USER OTHER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Social.Follow(ctx, s.user, s.other))
		}},
	{name: "Friends", route: "GET /users/USER/friends", command: "graph friends USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Social.Friends(ctx, s.user, venn.Page{}))
		}},
	{name: "Similar users", route: "GET /users/USER/similar?limit=10", command: "recommend similar-users USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Recommend.SimilarUsers(ctx, s.user, firstTen))
		}},
	{name: "Recommended items", route: "GET /users/USER/recommended-items?limit=10", command: "recommend items USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Recommend.RecommendedItems(ctx, s.user, "", firstTen))
		}},
	{name: "Who to follow", route: "GET /users/USER/who-to-follow?limit=10", command: "recommend follows USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error {
			return failure(app.Social.WhoToFollow(ctx, s.user, firstTen))
		}},
	{name: "Delete a user", route: "DELETE /users/USER", command: "user delete USER",
		call: func(ctx context.Context, app *venn.App, s subjects) error { return app.DeleteUser(ctx, s.user) }},
}
