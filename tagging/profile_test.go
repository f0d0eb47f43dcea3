package tagging_test

import (
	"errors"
	"testing"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/tagging"
)

func TestProfileIsReplacedWhole(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: " K@Example.com", Name: "Kim  Lee"}))
		must(tags.SetProfile(ctx, tagging.Profile{ID: "twin", Email: "k@example.com"}))
		equal(t, must(tags.Profile(ctx, "k")), tagging.Profile{ID: "k", Email: "k@example.com", Name: "Kim Lee"})
		equal(t, must(tags.UsersByAddress(ctx, list("k@example.com", "x@example.com"))), list("k", ""))

		must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "x@example.com"}))
		equal(t, must(tags.Profile(ctx, "k")), tagging.Profile{ID: "k", Email: "x@example.com"})
		equal(t, must(tags.UsersByAddress(ctx, list("x@example.com"))), list("k"))

		if _, err := tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "not an address"}); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("a bad address: got %v", err)
		}
		if _, err := tags.Profile(ctx, "nobody"); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("an unknown user: got %v", err)
		}
	})
}

func TestUnsubscribedBelongsToTheAddress(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "old@example.com"}))
		must(tags.Update(ctx, "k", list(tagging.Unsubscribed), nil))
		must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "new@example.com"}))
		equal(t, must(tags.UnsubscribedAddresses(ctx)), map[string]bool{"old@example.com": true, "new@example.com": true})

		must(tags.SetProfile(ctx, tagging.Profile{ID: "heir", Email: "old@example.com"}))
		equal(t, must(tags.TagsOf(ctx, "heir", first)).Items, list(tagging.Unsubscribed))

		must(tags.Update(ctx, "heir", nil, list("Unsubscribed")))
		equal(t, must(tags.UnsubscribedAddresses(ctx)), map[string]bool{"new@example.com": true})
	})
}
