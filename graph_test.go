package venn_test

import (
	"errors"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging/recommend"
)

func addGraph(t *testing.T, app *venn.App) {
	ctx := t.Context()
	for _, pair := range []string{"as", "bs", "cs", "sa", "sd", "se"} {
		expect.Must(app.Social.Follow(ctx, pair[:1], pair[1:]))
	}
	expect.Must(app.Tags.UpdateUsers(ctx, "gold", []string{"a", "b", "d"}, nil))
	expect.Must(app.Recommend.LikeAll(ctx, []recommend.Like{{User: "a", Item: "pot"}, {User: "d", Item: "pot"}, {User: "e", Item: "cup"}}))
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
			expect.Equal(t, expect.Must(app.Segments.Users(t.Context(), text, venn.Page{})).Items, want)
			expect.Equal(t, expect.Must(app.Segments.Count(t.Context(), text)), len(want))
		}
		for _, text := range []string{"NOT followers(nobody)", "NOT following(nobody)", "NOT liked(nothing)"} {
			if _, err := app.Segments.Count(t.Context(), text); !errors.Is(err, venn.ErrInvalid) && !errors.Is(err, venn.ErrNotFound) {
				t.Errorf("%s: got %v, want a refusal", text, err)
			}
		}
		items := expect.Must(app.ItemsForQuery(t.Context(), "following(s) AND NOT gold", "", venn.Page{})).Items
		expect.Equal(t, []string{items[0].ID, items[0].Because[0], items[1].ID}, []string{"cup", "e", "pot"})
	})
}

func TestBlocksSurviveAMergeAndNotADeletion(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		addGraph(t, app)
		if err := errors.Join(app.Social.Block(ctx, "d", "s"), app.MergeUser(ctx, "d", "a")); err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, expect.Must(app.Social.Relation(ctx, "a", "s")), social.Relation{Blocking: true})
		expect.Equal(t, expect.Must(app.Recommend.Item(ctx, "pot")).Likes, 1)

		if err := app.DeleteUser(ctx, "a"); err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, expect.Must(app.Recommend.Item(ctx, "pot")).Likes, 0)
		expect.Equal(t, expect.Must(app.Social.Follow(ctx, "s", "a")), true)
	})
}
