package lottery

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestEntries(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		const id = "b&b {50%}/c++"
		equal(t, must(s.Put(ctx, " B&B  {50%}/C++", mugs(1))).ID, id)
		equal(t, must(s.Enter(ctx, id, []string{"007", "7", " 7 ", "Ann@Example.com", "two words"}, 0)), 4)
		equal(t, must(s.Enter(ctx, id, []string{"7", "007", "two words"}, 5)), 0)
		equal(t, must(s.Enter(ctx, id, []string{"7"}, 0)), 0)
		must(s.Enter(ctx, id, []string{"007"}, 1))
		succeeds(t, s.store.Require(ctx, store.Users, "ann@example.com"))
		succeeds(t, s.Withdraw(ctx, id, "two words"))
		refused(t, s.Withdraw(ctx, id, "two words"), fault.ErrNotFound, "not entered")
		must(s.Enter(ctx, id, []string{"two words"}, 0))

		refused(t, errOf(s.Enter(ctx, id, []string{"new", ""}, 0)), fault.ErrInvalid, "empty")
		refused(t, errOf(s.Enter(ctx, id, []string{"new"}, MaxTickets+1)), fault.ErrInvalid, "1,000,000")
		refused(t, errOf(s.Enter(ctx, id, make([]string, MaxUsers+1), 0)), fault.ErrTooLarge, "100,000")
		refused(t, errOf(s.EnterEach(ctx, id, []string{"new", "new"}, []int{1, 2})), fault.ErrInvalid, "twice")
		refused(t, errOf(s.Enter(ctx, "other", []string{"new"}, 0)), fault.ErrNotFound, "no lottery")

		entrants := must(s.Entrants(ctx, id, store.Page{})).Items
		equal(t, slices.Collect(must(s.AllEntrants(ctx, id))), [][]Entrant{entrants})
		tickets := map[string]int{}
		for _, e := range entrants {
			tickets[e.User] = e.Tickets
			equal(t, e.Entry, fmt.Sprintf("%x", sha256.Sum256([]byte(e.Salt+" "+e.User)))[:24])
		}
		equal(t, tickets, map[string]int{"007": 1, "7": 5, "ann@example.com": 1, "two words": 1})

		equal(t, must(s.Close(ctx, id, "")).Tickets, 8)
		refused(t, errOf(s.Enter(ctx, id, []string{"late"}, 0)), fault.ErrConflict, "closed")
		refused(t, s.Withdraw(ctx, id, "7"), fault.ErrConflict, "closed")
		winner := must(s.Draw(ctx, id, DrawRequest{}))[0]
		equal(t, must(s.Entrant(ctx, id, winner.User)).Entry, winner.Entry)
		for _, e := range entrants {
			equal(t, slices.Contains(verified(t, s, id).Entries, ReceiptEntry{e.Entry, e.Tickets}), true)
		}
	})
}

func TestManyWeightedEntries(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		must(s.Put(t.Context(), "x", mugs(1)))
		equal(t, must(s.EnterAudience(t.Context(), "x", audienceOf(names("user", 18_000)...), MaxTickets)), 18_000)
		equal(t, must(s.Close(t.Context(), "x", "")).Tickets, 18_000*MaxTickets)
		must(s.Draw(t.Context(), "x", DrawRequest{}))
		verified(t, s, "x")
	})
}

func TestBadTerms(t *testing.T) {
	s := New(storetest.On(t, "miniredis", 1).Open(t))
	prizes := func(prizes ...Prize) Terms { return Terms{Prizes: prizes} }
	for words, terms := range map[string]Terms{
		"at least one prize":   {},
		"cannot be empty":      prizes(Prize{" ", 1, nil}),
		"control character":    prizes(Prize{"a\n1 b", 1, nil}),
		"two prizes":           prizes(Prize{"a", 1, nil}, Prize{"a ", 1, nil}),
		"at least 1":           mugs(0),
		"100,000 prizes":       prizes(Prize{"a", MaxPrizes, nil}, Prize{"b", 1, nil}),
		"1,000 kinds":          {Prizes: make([]Prize, maxPrizeKinds+1)},
		"only 1 voucher":       prizes(Prize{"a", 2, []string{"SECRET"}}),
		"repeats an earlier":   prizes(Prize{"a", 1, []string{"SECRET"}}, Prize{"b", 1, []string{" SECRET"}}),
		"one line of text":     prizes(Prize{"a", 1, []string{"SECRET\n2"}}),
		"200,000 voucher":      prizes(Prize{"a", 1, make([]string, maxVouchers+1)}),
		"has passed":           {Prizes: mugs(1).Prizes, ClosesAt: time.Now().Add(-time.Second)},
		"a randomness source ": {Prizes: mugs(1).Prizes, RandomnessSource: "a\nb"},
	} {
		if _, err := s.Put(t.Context(), "x", terms); !fault.IsRefusal(err) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("got %v, want a refusal about %q", err, words)
		}
	}
	equal(t, keysOf(t, s), nil)
}

func TestChangingTerms(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		coupons := func(count int, codes ...string) Terms { return Terms{Prizes: []Prize{{"coupon", count, codes}}} }
		opened(t, s, "x", coupons(1, "OLD"), 4)
		seedHash := must(s.Get(ctx, "x")).SeedHash
		refused(t, errOf(s.Create(ctx, "x", mugs(1))), fault.ErrConflict, "already")
		refused(t, errOf(s.Put(ctx, "x", coupons(2))), fault.ErrInvalid, "only 1 voucher")
		must(s.Put(ctx, "x", coupons(1, "A", "B")))
		changed := must(s.Put(ctx, "x", coupons(2)))
		equal(t, []any{changed.SeedHash, changed.Entrants, changed.Prizes[0].Vouchers}, []any{seedHash, 4, 2})
		for _, key := range keysOf(t, s) {
			equal(t, must(s.store.Client.TTL(ctx, key).Result()), -1)
		}

		must(s.Close(ctx, "x", ""))
		for _, other := range []Terms{coupons(1), coupons(2, "A", "C"), {Prizes: coupons(2).Prizes, RepeatWinners: true}} {
			refused(t, errOf(s.Put(ctx, "x", other)), fault.ErrConflict, "cannot change")
		}
		same := coupons(2, "B", "A")
		same.Public = true
		equal(t, must(s.Put(ctx, "x", same)).Public, true)

		succeeds(t, s.Delete(ctx, "x"))
		equal(t, keysOf(t, s), nil)
		refused(t, s.Delete(ctx, "x"), fault.ErrNotFound, "no lottery")
		closed(t, s, "x", mugs(1), 1)
		must(s.Draw(ctx, "x", DrawRequest{}))
		refused(t, s.Delete(ctx, "x"), fault.ErrConflict, "stays on record")
	})
}

func TestClosingTime(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		now := time.Now().Truncate(time.Second).UTC()
		s.now = func() time.Time { return now }
		terms := Terms{Prizes: mugs(1).Prizes, ClosesAt: now.Add(time.Hour), RandomnessSource: "beacon"}
		opened(t, s, "x", terms, 3)
		stale := must(s.load(ctx, "x"))
		now = now.Add(time.Second)
		must(s.Put(ctx, "newer", mugs(1)))

		now = terms.ClosesAt
		refused(t, errOf(s.enter(ctx, stale, batch{users: []string{"late"}}.alone())), fault.ErrConflict, "closed")
		equal(t, must(s.withdraw(ctx, "x", "user0")), false)
		equal(t, must(s.define(ctx, stale, mugs(2))), false)
		refused(t, errOf(s.Put(ctx, "x", Terms{Prizes: terms.Prizes, ClosesAt: now.Add(time.Hour)})), fault.ErrConflict, "closed")
		list := must(s.List(ctx, store.Page{})).Items
		equal(t, []any{list[0].ID, list[0].State, list[1].State}, []any{"newer", Open, Closed})

		now = now.Add(24 * time.Hour)
		l := must(s.Get(ctx, "x"))
		equal(t, []any{l.State, l.ClosedAt, l.Entrants, len(l.Commitment)}, []any{Closed, terms.ClosesAt, 3, 64})
		must(s.Draw(ctx, "x", DrawRequest{Randomness: "42"}))
		equal(t, verified(t, s, "x").RandomnessSource, "beacon")
	})
}

func TestPublicViewHoldsNothingPersonal(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		opened(t, s, "x", Terms{Prizes: []Prize{{"coupon", 2, names("SECRET", 3)}}}, 3000)
		code := must(s.Entrant(ctx, "x", "user7")).Entry
		for _, err := range []error{
			errOf(s.Public(ctx, "x")), errOf(s.PublicEntry(ctx, "x", code)), errOf(s.PublicReceipt(ctx, "x")),
			errOf(s.PublicWinners(ctx, "x", store.Page{})), errOf(s.PublicForfeits(ctx, "x", store.Page{})),
		} {
			refused(t, err, fault.ErrNotFound, `there is no lottery "x"`)
		}
		must(s.Publish(ctx, "x", true))
		refused(t, errOf(s.PublicEntry(ctx, "x", code)), fault.ErrConflict, "once the lottery has closed")
		must(s.Close(ctx, "x", ""))
		refused(t, errOf(s.PublicReceipt(ctx, "x")), fault.ErrConflict, "until its first draw")
		refused(t, errOf(s.PublicEntry(ctx, "x", "user7")), fault.ErrInvalid, "24 characters")
		equal(t, must(s.PublicEntry(ctx, "x", strings.Repeat("f", 24))).Entered, false)
		for _, e := range must(s.Entrants(ctx, "x", store.Page{Limit: 20})).Items {
			equal(t, must(s.PublicEntry(ctx, "x", " "+strings.ToUpper(e.Entry))).Tickets, 1)
		}

		loser := must(s.Draw(ctx, "x", DrawRequest{}))[0]
		must(s.PublicReceipt(ctx, "x"))
		winner := must(s.Replace(ctx, "x", 1, loser.Entry))
		equal(t, must(s.PublicEntry(ctx, "x", loser.Entry)), PublicEntry{loser.Entry, true, 1, []ReceiptWinner{}, []int{1}})
		equal(t, must(s.PublicEntry(ctx, "x", winner.Entry)).Won, []ReceiptWinner{{1, winner.Entry, "coupon"}})
		receipt := must(s.PublicReceipt(ctx, "x"))
		equal(t, receipt, encode(verified(t, s, "x")))

		shown := string(receipt) + string(must(json.Marshal([]any{
			must(s.Public(ctx, "x")), must(s.PublicWinners(ctx, "x", store.Page{})), must(s.PublicForfeits(ctx, "x", store.Page{})),
		})))
		for _, secret := range []string{"user", "SECRET", must(s.load(ctx, "x")).CodeKey, must(s.Entrant(ctx, "x", winner.User)).Salt} {
			if strings.Contains(shown, secret) {
				t.Errorf("the public view holds %q", secret)
			}
		}
		must(s.Publish(ctx, "x", false))
		refused(t, errOf(s.PublicReceipt(ctx, "x")), fault.ErrNotFound, "no lottery")
	})
}
