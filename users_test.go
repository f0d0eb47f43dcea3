package venn_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

func TestDeleteUser(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "k@example.com", Name: "Kim"}))
		must(app.Tags.Update(ctx, "k", []string{"tea", "unsubscribed"}, nil))
		must(app.Tags.Update(ctx, "other", []string{"tea"}, nil))
		equal(t, app.DeleteUser(ctx, "k"), nil)

		equal(t, must(app.Tags.Users(ctx, venn.Page{})).Items, []string{"other"})
		equal(t, must(app.Tags.UsersOf(ctx, "tea", venn.Page{})).Items, []string{"other"})
		equal(t, must(app.Tags.UnsubscribedAddresses(ctx)), map[string]bool{"k@example.com": true})
		equal(t, errors.Is(app.DeleteUser(ctx, "k"), venn.ErrNotFound), true)

		must(app.Tags.Update(ctx, "k", nil, nil))
		equal(t, must(app.Tags.Profile(ctx, "k")), tagging.Profile{ID: "k"})
	})
}

func TestMergeUser(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "k@example.com", Name: "K"}))
		must(app.Tags.Update(ctx, "k@example.com", []string{"tea", "unsubscribed"}, nil))
		must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "42", Name: "Kim"}))
		must(app.Tags.Update(ctx, "42", []string{"gold", "tea"}, nil))
		equal(t, app.MergeUser(ctx, "K@example.com", "42"), nil)

		equal(t, must(app.Tags.Users(ctx, venn.Page{})).Items, []string{"42"})
		equal(t, must(app.Tags.TagsOf(ctx, "42", venn.Page{})).Items, []string{"gold", "tea", "unsubscribed"})
		equal(t, must(app.Tags.Profile(ctx, "42")), tagging.Profile{ID: "42", Email: "k@example.com", Name: "Kim"})
		equal(t, must(app.Tags.UsersByAddress(ctx, []string{"k@example.com"})), []string{"42"})
	})
}

func TestOppositeMergesLeaveOneUser(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		var merges sync.WaitGroup
		must(app.Tags.Update(ctx, "a", []string{"one"}, nil))
		must(app.Tags.Update(ctx, "b", []string{"two"}, nil))
		merges.Go(func() { _ = app.MergeUser(ctx, "a", "b") })
		merges.Go(func() { _ = app.MergeUser(ctx, "b", "a") })
		merges.Wait()

		users := must(app.Tags.Users(ctx, venn.Page{})).Items
		if len(users) != 1 {
			t.Fatalf("got users %q", users)
		}
		equal(t, must(app.Tags.TagsOf(ctx, users[0], venn.Page{})).Items, []string{"one", "two"})
	})
}
