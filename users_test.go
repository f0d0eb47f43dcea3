package venn_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging"
)

func TestDeleteUser(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		expect.Must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "k@example.com", Name: "Kim"}))
		expect.Must(app.Tags.Update(ctx, "k", []string{"tea", "unsubscribed"}, nil))
		expect.Must(app.Tags.Update(ctx, "other", []string{"tea"}, nil))
		expect.Equal(t, app.DeleteUser(ctx, "k"), nil)

		expect.Equal(t, expect.Must(app.Tags.Users(ctx, venn.Page{})).Items, []string{"other"})
		expect.Equal(t, expect.Must(app.Tags.UsersOf(ctx, "tea", venn.Page{})).Items, []string{"other"})
		expect.Equal(t, expect.Must(app.Tags.UnsubscribedAddresses(ctx)), map[string]bool{"k@example.com": true})
		expect.Equal(t, errors.Is(app.DeleteUser(ctx, "k"), venn.ErrNotFound), true)

		expect.Must(app.Tags.Update(ctx, "k", nil, nil))
		expect.Equal(t, expect.Must(app.Tags.Profile(ctx, "k")), tagging.Profile{ID: "k"})
	})
}

func TestCheckFindsTheFormerAddressOfADeletedUser(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		ctx, app, s := t.Context(), openApp(t, target), target.Open(t)
		expect.Must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "k@example.com"}))
		// The first is what 0.1.0 left behind. The second is a change of address under way.
		addresses := []string{"old@example.com", "next@example.com", "k@example.com"}
		expect.OK(s.Scatter(ctx, "HSET", s.SplitKey("addresses"), addresses[:2], []string{"gone", "k"}))

		want := []store.Problem{{Relation: "addresses", Subject: "gone", Target: "old@example.com", Detail: "left over from a deleted user"}}
		expect.Equal(t, expect.Must(app.Check(ctx, false)).Problems, want)
		expect.Equal(t, expect.Must(app.Check(ctx, true)).Problems, want)
		expect.Equal(t, len(expect.Must(app.Check(ctx, false)).Problems), 0)
		expect.Equal(t, expect.Must(s.Fields(ctx, s.SplitKey("addresses"), addresses)), []string{"", "k", "k"})
	})
}

func TestMergeUser(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		expect.Must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "k@example.com", Name: "K"}))
		expect.Must(app.Tags.Update(ctx, "k@example.com", []string{"tea", "unsubscribed"}, nil))
		expect.Must(app.Tags.SetProfile(ctx, tagging.Profile{ID: "42", Name: "Kim"}))
		expect.Must(app.Tags.Update(ctx, "42", []string{"gold", "tea"}, nil))
		expect.Equal(t, app.MergeUser(ctx, "K@example.com", "42"), nil)

		expect.Equal(t, expect.Must(app.Tags.Users(ctx, venn.Page{})).Items, []string{"42"})
		expect.Equal(t, expect.Must(app.Tags.TagsOf(ctx, "42", venn.Page{})).Items, []string{"gold", "tea", "unsubscribed"})
		expect.Equal(t, expect.Must(app.Tags.Profile(ctx, "42")), tagging.Profile{ID: "42", Email: "k@example.com", Name: "Kim"})
		expect.Equal(t, expect.Must(app.Tags.UsersByAddress(ctx, []string{"k@example.com"})), []string{"42"})
	})
}

func TestOppositeMergesLeaveOneUser(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		var merges sync.WaitGroup
		expect.Must(app.Tags.Update(ctx, "a", []string{"one"}, nil))
		expect.Must(app.Tags.Update(ctx, "b", []string{"two"}, nil))
		merges.Go(func() { _ = app.MergeUser(ctx, "a", "b") })
		merges.Go(func() { _ = app.MergeUser(ctx, "b", "a") })
		merges.Wait()

		users := expect.Must(app.Tags.Users(ctx, venn.Page{})).Items
		if len(users) != 1 {
			t.Fatalf("got users %q", users)
		}
		expect.Equal(t, expect.Must(app.Tags.TagsOf(ctx, users[0], venn.Page{})).Items, []string{"one", "two"})
	})
}
