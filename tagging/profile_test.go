package tagging_test

import (
	"errors"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging"
)

func TestProfileIsReplacedWhole(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: " K@Example.com", Name: "Kim  Lee"}))
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "twin", Email: "k@example.com"}))
		expect.Equal(t, expect.Must(tags.Profile(ctx, "k")), tagging.Profile{ID: "k", Email: "k@example.com", Name: "Kim Lee"})
		expect.Equal(t, expect.Must(tags.UsersByAddress(ctx, list("k@example.com", "x@example.com"))), list("k", ""))

		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "x@example.com"}))
		expect.Equal(t, expect.Must(tags.Profile(ctx, "k")), tagging.Profile{ID: "k", Email: "x@example.com"})
		expect.Equal(t, expect.Must(tags.UsersByAddress(ctx, list("x@example.com"))), list("k"))

		if _, err := tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "not an address"}); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("a bad address: got %v", err)
		}
		if _, err := tags.Profile(ctx, "nobody"); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("an unknown user: got %v", err)
		}
	})
}

func TestAnAddressIsFoundUnderTheUserWhoTakesItOver(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "a", Email: "desk@example.com"}))
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "b"}))
		expect.OK(tags.FillProfiles(ctx, []tagging.Profile{{ID: "a", Email: "home@example.com"}, {ID: "b", Email: "desk@example.com"}}))
		expect.Equal(t, expect.Must(tags.UsersByAddress(ctx, list("home@example.com", "desk@example.com"))), list("a", "b"))
	})
}

func TestADroppedProfileLeavesNoFormerAddressBehind(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		ctx, tags := t.Context(), tagging.New(s)
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "old@example.com", Name: "Kim"}))
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "new@example.com", Name: "Kim"}))
		expect.OK(tags.DropProfile(ctx, "k"))
		expect.OK(s.EachKey(ctx, func(keys []store.Key) error {
			for _, key := range keys {
				if key.Placement == store.SplitKey && s.Client.HLen(ctx, key.Full).Val() > 0 {
					t.Errorf("%s still holds %v", key.Full, s.Client.HGetAll(ctx, key.Full).Val())
				}
			}
			return nil
		}))
	})
}

func TestUnsubscribedBelongsToTheAddress(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "old@example.com"}))
		expect.Must(tags.Update(ctx, "k", list(tagging.Unsubscribed), nil))
		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "k", Email: "new@example.com"}))
		expect.Equal(t, expect.Must(tags.UnsubscribedAddresses(ctx)), map[string]bool{"old@example.com": true, "new@example.com": true})

		expect.Must(tags.SetProfile(ctx, tagging.Profile{ID: "heir", Email: "old@example.com"}))
		expect.Equal(t, expect.Must(tags.TagsOf(ctx, "heir", first)).Items, list(tagging.Unsubscribed))

		expect.Must(tags.Update(ctx, "heir", nil, list("Unsubscribed")))
		expect.Equal(t, expect.Must(tags.UnsubscribedAddresses(ctx)), map[string]bool{"new@example.com": true})
	})
}
