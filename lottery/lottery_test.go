package lottery

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestEntries(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		const id = "b&b {50%}/c++"
		expect.Equal(t, expect.Must(s.Put(ctx, " B&B  {50%}/C++", mugs(1))).ID, id)
		expect.Equal(t, expect.Must(s.Enter(ctx, id, []string{"007", "7", " 7 ", "Ann@Example.com", "two words"}, 0)), 4)
		expect.Equal(t, expect.Must(s.Enter(ctx, id, []string{"7", "007", "two words"}, 5)), 0)
		expect.Equal(t, expect.Must(s.Enter(ctx, id, []string{"7"}, 0)), 0)
		expect.Must(s.Enter(ctx, id, []string{"007"}, 1))
		succeeds(t, s.store.Require(ctx, store.Users, "ann@example.com"))
		succeeds(t, s.Withdraw(ctx, id, "two words"))
		expect.Refused(t, s.Withdraw(ctx, id, "two words"), fault.ErrNotFound, "not entered")
		expect.Must(s.Enter(ctx, id, []string{"two words"}, 0))

		expect.Refused(t, expect.ErrOf(s.Enter(ctx, id, []string{"new", ""}, 0)), fault.ErrInvalid, "empty")
		expect.Refused(t, expect.ErrOf(s.Enter(ctx, id, []string{"new"}, MaxTickets+1)), fault.ErrInvalid, "1,000,000")
		expect.Refused(t, expect.ErrOf(s.Enter(ctx, id, make([]string, MaxUsers+1), 0)), fault.ErrTooLarge, "100,000")
		expect.Refused(t, expect.ErrOf(s.EnterEach(ctx, id, []string{"new", "new"}, []int{1, 2})), fault.ErrInvalid, "twice")
		expect.Refused(t, expect.ErrOf(s.Enter(ctx, "other", []string{"new"}, 0)), fault.ErrNotFound, "no lottery")

		entrants := expect.Must(s.Entrants(ctx, id, store.Page{})).Items
		expect.Equal(t, slices.Collect(expect.Must(s.AllEntrants(ctx, id))), [][]Entrant{entrants})
		tickets := map[string]int{}
		for _, e := range entrants {
			tickets[e.User] = e.Tickets
			expect.Equal(t, e.Entry, fmt.Sprintf("%x", sha256.Sum256([]byte(e.Salt+" "+e.User)))[:24])
		}
		expect.Equal(t, tickets, map[string]int{"007": 1, "7": 5, "ann@example.com": 1, "two words": 1})

		expect.Equal(t, expect.Must(s.Close(ctx, id, "")).Tickets, 8)
		expect.Refused(t, expect.ErrOf(s.Enter(ctx, id, []string{"late"}, 0)), fault.ErrConflict, "closed")
		expect.Refused(t, s.Withdraw(ctx, id, "7"), fault.ErrConflict, "closed")
		winner := expect.Must(s.Draw(ctx, id, DrawRequest{}))[0]
		expect.Equal(t, expect.Must(s.Entrant(ctx, id, winner.User)).Entry, winner.Entry)
		for _, e := range entrants {
			expect.Equal(t, slices.Contains(verified(t, s, id).Entries, ReceiptEntry{e.Entry, e.Tickets}), true)
		}
	})
}

func TestManyWeightedEntries(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		expect.Must(s.Put(t.Context(), "x", mugs(1)))
		expect.Equal(t, expect.Must(s.EnterAudience(t.Context(), "x", audienceOf(names("user", 18_000)...), MaxTickets)), 18_000)
		expect.Equal(t, expect.Must(s.Close(t.Context(), "x", "")).Tickets, 18_000*MaxTickets)
		expect.Must(s.Draw(t.Context(), "x", DrawRequest{}))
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
	expect.Equal(t, keysOf(t, s), nil)
}

func TestChangingTerms(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		coupons := func(count int, codes ...string) Terms { return Terms{Prizes: []Prize{{"coupon", count, codes}}} }
		opened(t, s, "x", coupons(1, "OLD"), 4)
		seedHash := expect.Must(s.Get(ctx, "x")).SeedHash
		expect.Refused(t, expect.ErrOf(s.Create(ctx, "x", mugs(1))), fault.ErrConflict, "already")
		expect.Refused(t, expect.ErrOf(s.Put(ctx, "x", coupons(2))), fault.ErrInvalid, "only 1 voucher")
		expect.Must(s.Put(ctx, "x", coupons(1, "A", "B")))
		changed := expect.Must(s.Put(ctx, "x", coupons(2)))
		expect.Equal(t, []any{changed.SeedHash, changed.Entrants, changed.Prizes[0].Vouchers}, []any{seedHash, 4, 2})
		for _, key := range keysOf(t, s) {
			expect.Equal(t, expect.Must(s.store.Client.TTL(ctx, key).Result()), -1)
		}

		expect.Must(s.Close(ctx, "x", ""))
		for _, other := range []Terms{coupons(1), coupons(2, "A", "C"), {Prizes: coupons(2).Prizes, RepeatWinners: true}} {
			expect.Refused(t, expect.ErrOf(s.Put(ctx, "x", other)), fault.ErrConflict, "cannot change")
		}
		same := coupons(2, "B", "A")
		same.Public = true
		expect.Equal(t, expect.Must(s.Put(ctx, "x", same)).Public, true)

		succeeds(t, s.Delete(ctx, "x"))
		expect.Equal(t, keysOf(t, s), nil)
		expect.Refused(t, s.Delete(ctx, "x"), fault.ErrNotFound, "no lottery")
		closed(t, s, "x", mugs(1), 1)
		expect.Must(s.Draw(ctx, "x", DrawRequest{}))
		expect.Refused(t, s.Delete(ctx, "x"), fault.ErrConflict, "stays on record")
	})
}

func TestClosingTime(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		now := time.Now().Truncate(time.Second).UTC()
		s.now = func() time.Time { return now }
		terms := Terms{Prizes: mugs(1).Prizes, ClosesAt: now.Add(time.Hour), RandomnessSource: "beacon"}
		opened(t, s, "x", terms, 3)
		stale := expect.Must(s.load(ctx, "x"))
		now = now.Add(time.Second)
		expect.Must(s.Put(ctx, "newer", mugs(1)))

		now = terms.ClosesAt
		expect.Refused(t, expect.ErrOf(s.enter(ctx, stale, batch{users: []string{"late"}}.alone())), fault.ErrConflict, "closed")
		expect.Equal(t, expect.Must(s.withdraw(ctx, "x", "user0")), false)
		expect.Equal(t, expect.Must(s.define(ctx, stale, mugs(2))), false)
		expect.Refused(t, expect.ErrOf(s.Put(ctx, "x", Terms{Prizes: terms.Prizes, ClosesAt: now.Add(time.Hour)})), fault.ErrConflict, "closed")
		list := expect.Must(s.List(ctx, store.Page{})).Items
		expect.Equal(t, []any{list[0].ID, list[0].State, list[1].State}, []any{"newer", Open, Closed})

		now = now.Add(24 * time.Hour)
		l := expect.Must(s.Get(ctx, "x"))
		expect.Equal(t, []any{l.State, l.ClosedAt, l.Entrants, len(l.Commitment)}, []any{Closed, terms.ClosesAt, 3, 64})
		expect.Must(s.Draw(ctx, "x", DrawRequest{Randomness: "42"}))
		expect.Equal(t, verified(t, s, "x").RandomnessSource, "beacon")
	})
}

func TestPublicViewHoldsNothingPersonal(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		opened(t, s, "x", Terms{Prizes: []Prize{{"coupon", 2, names("SECRET", 3)}}}, 3000)
		code := expect.Must(s.Entrant(ctx, "x", "user7")).Entry
		for _, err := range []error{
			expect.ErrOf(s.Public(ctx, "x")), expect.ErrOf(s.PublicEntry(ctx, "x", code)), expect.ErrOf(s.PublicReceipt(ctx, "x")),
			expect.ErrOf(s.PublicWinners(ctx, "x", store.Page{})), expect.ErrOf(s.PublicForfeits(ctx, "x", store.Page{})),
		} {
			expect.Refused(t, err, fault.ErrNotFound, `there is no lottery "x"`)
		}
		expect.Must(s.Publish(ctx, "x", true))
		expect.Refused(t, expect.ErrOf(s.PublicEntry(ctx, "x", code)), fault.ErrConflict, "once the lottery has closed")
		expect.Must(s.Close(ctx, "x", ""))
		expect.Refused(t, expect.ErrOf(s.PublicReceipt(ctx, "x")), fault.ErrConflict, "until its first draw")
		expect.Refused(t, expect.ErrOf(s.PublicEntry(ctx, "x", "user7")), fault.ErrInvalid, "24 characters")
		expect.Equal(t, expect.Must(s.PublicEntry(ctx, "x", strings.Repeat("f", 24))).Entered, false)
		for _, e := range expect.Must(s.Entrants(ctx, "x", store.Page{Limit: 20})).Items {
			expect.Equal(t, expect.Must(s.PublicEntry(ctx, "x", " "+strings.ToUpper(e.Entry))).Tickets, 1)
		}

		loser := expect.Must(s.Draw(ctx, "x", DrawRequest{}))[0]
		expect.Must(s.PublicReceipt(ctx, "x"))
		winner := expect.Must(s.Replace(ctx, "x", 1, loser.Entry))
		expect.Equal(t, expect.Must(s.PublicEntry(ctx, "x", loser.Entry)), PublicEntry{loser.Entry, true, 1, []ReceiptWinner{}, []int{1}})
		expect.Equal(t, expect.Must(s.PublicEntry(ctx, "x", winner.Entry)).Won, []ReceiptWinner{{1, winner.Entry, "coupon"}})
		receipt := expect.Must(s.PublicReceipt(ctx, "x"))
		expect.Equal(t, receipt, encode(verified(t, s, "x")))

		shown := string(receipt) + string(expect.Must(json.Marshal([]any{
			expect.Must(s.Public(ctx, "x")), expect.Must(s.PublicWinners(ctx, "x", store.Page{})), expect.Must(s.PublicForfeits(ctx, "x", store.Page{})),
		})))
		for _, secret := range []string{"user", "SECRET", expect.Must(s.load(ctx, "x")).CodeKey, expect.Must(s.Entrant(ctx, "x", winner.User)).Salt} {
			if strings.Contains(shown, secret) {
				t.Errorf("the public view holds %q", secret)
			}
		}
		expect.Must(s.Publish(ctx, "x", false))
		expect.Refused(t, expect.ErrOf(s.PublicReceipt(ctx, "x")), fault.ErrNotFound, "no lottery")
	})
}
