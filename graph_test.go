package venn_test

import (
	"errors"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging/recommend"
)

func addGraph(t *testing.T, app *venn.App) {
	ctx := t.Context()
	for _, pair := range []string{"as", "bs", "cs", "sa", "sd", "se"} {
		must(app.Social.Follow(ctx, pair[:1], pair[1:]))
	}
	must(app.Tags.UpdateUsers(ctx, "gold", []string{"a", "b", "d"}, nil))
	must(app.Recommend.LikeAll(ctx, []recommend.Like{{User: "a", Item: "pot"}, {User: "d", Item: "pot"}, {User: "e", Item: "cup"}}))
}

func TestFollowsAndLikesInQueries(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		addGraph(t, app)
		for text, want := range map[string][]string{
			"followers(s)":                             {"a", "b", "c"},
			"gold AND followers(s)":                    {"a", "b"},
			"gold AND following(s)":                    {"a", "d"},
			"NOT following(s)":                         {"b", "c", "s"},
			"followers(s) AND following(s)":            {"a"},
			"liked(pot) AND NOT followers(s)":          {"d"},
			"following(d) OR liked(cup)":               {"e"},
			"atleast(3, gold, following(s), all())":    {"a", "d"},
			"NOT (followers(s) OR liked(pot) OR gold)": {"e", "s"},
		} {
			equal(t, must(app.Segments.Users(t.Context(), text, venn.Page{})).Items, want)
			equal(t, must(app.Segments.Count(t.Context(), text)), len(want))
		}
		for _, text := range []string{"NOT followers(nobody)", "NOT following(nobody)", "NOT liked(nothing)"} {
			if _, err := app.Segments.Count(t.Context(), text); !errors.Is(err, venn.ErrInvalid) && !errors.Is(err, venn.ErrNotFound) {
				t.Errorf("%s: got %v, want a refusal", text, err)
			}
		}
		items := must(app.ItemsForQuery(t.Context(), "following(s) AND NOT gold", "", venn.Page{})).Items
		equal(t, []string{items[0].ID, items[0].Because[0], items[1].ID}, []string{"cup", "e", "pot"})
	})
}

func TestBlocksSurviveAMergeAndNotADeletion(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		addGraph(t, app)
		if err := errors.Join(app.Social.Block(ctx, "d", "s"), app.MergeUser(ctx, "d", "a")); err != nil {
			t.Fatal(err)
		}
		equal(t, must(app.Social.Relation(ctx, "a", "s")), social.Relation{Blocking: true})
		equal(t, must(app.Recommend.Item(ctx, "pot")).Likes, 1)

		if err := app.DeleteUser(ctx, "a"); err != nil {
			t.Fatal(err)
		}
		equal(t, must(app.Recommend.Item(ctx, "pot")).Likes, 0)
		equal(t, must(app.Social.Follow(ctx, "s", "a")), true)
	})
}
