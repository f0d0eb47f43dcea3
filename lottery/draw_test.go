package lottery

import (
	"slices"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

func TestReplacingUntilNobodyIsLeft(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "x", mugs(2), 3)
		refused(t, errOf(s.Replace(ctx, "x", 1, "abc")), fault.ErrConflict, "not been drawn")
		first := must(s.Draw(ctx, "x", DrawRequest{IdempotencyKey: "k"}))
		refused(t, errOf(s.Replace(ctx, "x", 2, first[0].Entry)), fault.ErrConflict, "is held by")
		for _, slot := range []int{-1, 0, 3} {
			refused(t, errOf(s.Replace(ctx, "x", slot, first[0].Entry)), fault.ErrNotFound, "no winner")
		}

		third := must(s.Replace(ctx, "x", 2, first[1].Entry))
		equal(t, distinct([]Winner{first[0], first[1], third}, userOf), 3)
		equal(t, must(s.Replace(ctx, "x", 2, strings.ToUpper(first[1].Entry))), third)
		refused(t, errOf(s.Replace(ctx, "x", 2, third.Entry)), fault.ErrConflict, "nobody is left")
		refused(t, errOf(s.Replace(ctx, "x", 1, first[0].Entry)), fault.ErrConflict, "nobody is left")

		equal(t, must(s.Winners(ctx, "x", store.Page{})).Items, []Winner{first[0], third})
		equal(t, must(s.Draw(ctx, "x", DrawRequest{IdempotencyKey: "k"})), first)
		forfeit := must(s.Forfeits(ctx, "x", store.Page{})).Items[0]
		equal(t, []Winner{forfeit.Forfeited, forfeit.Replacement}, []Winner{first[1], third})
		equal(t, verified(t, s, "x").Forfeits, []ReceiptForfeit{{2, first[1].Entry, third.Entry}})
	})
}

func TestStock(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "plenty", mugs(5), 20)
		for _, want := range []int{3, 2, 0} {
			equal(t, len(must(s.Draw(ctx, "plenty", DrawRequest{Count: 3}))), want)
		}
		equal(t, must(s.Get(ctx, "plenty")).Prizes, []Stock{{Name: "mug", Count: 5, Drawn: 5}})
		equal(t, distinct(must(s.AllWinners(ctx, "plenty")), userOf), 5)
		verified(t, s, "plenty")

		closed(t, s, "few", Terms{Prizes: []Prize{{Name: "car", Count: 1}, {Name: "mug", Count: 3}, {Name: "pen", Count: 1}}}, 2)
		equal(t, len(must(s.Draw(ctx, "few", DrawRequest{Prize: "pen"}))), 0)
		equal(t, len(must(s.Draw(ctx, "few", DrawRequest{}))), 2)
		equal(t, must(s.Get(ctx, "few")).Prizes, []Stock{
			{Name: "car", Count: 1, Drawn: 1}, {Name: "mug", Count: 3, Drawn: 1, Unawarded: 2}, {Name: "pen", Count: 1, Unawarded: 1},
		})
		equal(t, must(verified(t, s, "few").Verify(Published{})).Unawarded, 3)

		closed(t, s, "nobody", Terms{Prizes: mugs(2).Prizes, RepeatWinners: true}, 0)
		equal(t, must(s.Draw(ctx, "nobody", DrawRequest{})), []Winner{})
		verified(t, s, "nobody")
	})
}

func TestLaterDrawsOnlyReveal(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "x", Terms{Prizes: []Prize{{Name: "car", Count: 1}, {Name: "mug", Count: 4}, {Name: "pen", Count: 3}}}, 2500)
		refused(t, errOf(s.Receipt(ctx, "x")), fault.ErrConflict, "until its first draw")
		refused(t, errOf(s.Draw(ctx, "x", DrawRequest{Prize: "boat"})), fault.ErrInvalid, `no prize "boat"`)
		equal(t, must(s.Get(ctx, "x")).State, Closed)

		pen := must(s.Draw(ctx, "x", DrawRequest{Prize: "pen", Count: 1}))[0]
		equal(t, pen.Slot, 6)
		early := verified(t, s, "x")
		equal(t, must(early.Verify(Published{})).Undrawn, 7)
		refused(t, errOf(s.Replace(ctx, "x", 1, pen.Entry)), fault.ErrNotFound, "no winner")
		must(s.Replace(ctx, "x", 6, pen.Entry))
		must(s.Draw(ctx, "x", DrawRequest{Count: 2}))
		must(s.Draw(ctx, "x", DrawRequest{Prize: "pen"}))
		must(s.Draw(ctx, "x", DrawRequest{}))

		foreseen := selectWinners(early)
		foreseen.first[5], _ = foreseen.promote(6)
		winners := verified(t, s, "x").Winners
		equal(t, len(winners), 8)
		for i, w := range winners {
			equal(t, w.Entry, early.Entries[foreseen.first[i]].Entry)
		}
		page := must(s.Winners(ctx, "x", store.Page{Limit: 5}))
		equal(t, anonymous(must(s.Winners(ctx, "x", store.Page{Cursor: *page.Next})).Items), winners[5:])
	})
}

func TestDrawsAreUniform(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		const entrants, draws = 200, 20_000
		closed(t, s, "x", Terms{Prizes: mugs(draws).Prizes, RepeatWinners: true}, entrants)
		wins := map[string]float64{}
		for _, w := range must(s.Draw(t.Context(), "x", DrawRequest{})) {
			wins[w.User]++
		}
		chi := 0.0
		for _, user := range names("user", entrants) {
			off := wins[user] - draws/entrants
			chi += off * off / (draws / entrants)
		}
		// With 199 degrees of freedom, a fair draw is outside these bounds about once in a billion runs.
		if chi < 100 || chi > 345 {
			t.Errorf("chi-square is %.0f", chi)
		}
	})
}

func TestPublicValue(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		opened(t, s, "x", mugs(3), 10)
		refused(t, errOf(s.Draw(ctx, "x", DrawRequest{})), fault.ErrConflict, "still open")
		commitment := must(s.Close(ctx, "x", "Saturday's lotto")).Commitment
		equal(t, must(s.Close(ctx, "x", "")).Commitment, commitment)
		refused(t, errOf(s.Close(ctx, "x", "Friday's lotto")), fault.ErrConflict, "cannot change")

		refused(t, errOf(s.Draw(ctx, "x", DrawRequest{})), fault.ErrInvalid, "Saturday's lotto")
		for _, value := range []string{"4 8\u200b 15", "--", "4\n8", strings.Repeat("1", 1001)} {
			refused(t, errOf(s.Draw(ctx, "x", DrawRequest{Randomness: value})), fault.ErrInvalid, "printable ASCII")
		}
		must(s.Draw(ctx, "x", DrawRequest{Count: 1, Randomness: "4 8 15"}))
		refused(t, errOf(s.Draw(ctx, "x", DrawRequest{Randomness: "4 8 16"})), fault.ErrConflict, "cannot change")
		must(s.Draw(ctx, "x", DrawRequest{Count: 1, Randomness: "4, 8, 15"}))
		must(s.Draw(ctx, "x", DrawRequest{}))
		equal(t, verified(t, s, "x").Randomness, "4 8 15")

		closed(t, s, "plain", mugs(1), 2)
		refused(t, errOf(s.Close(ctx, "plain", "afterthought")), fault.ErrConflict, "no randomness source")
		refused(t, errOf(s.Draw(ctx, "plain", DrawRequest{Randomness: "7"})), fault.ErrInvalid, "no randomness source")
	})
}

func TestVouchersGoOutOnce(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		codes := names("SECRET", 1201)
		closed(t, s, "x", Terms{Prizes: []Prize{{Name: "car", Count: 1}, {Name: "coupon", Count: 1200, Codes: codes}}}, 1300)
		winners := must(s.Draw(ctx, "x", DrawRequest{}))
		equal(t, winners[0].Code, "")
		equal(t, must(s.AllWinners(ctx, "x")), winners)

		spare := must(s.Replace(ctx, "x", 2, winners[1].Entry))
		var given []string
		for _, w := range append(winners[1:], spare) {
			given = append(given, w.Code)
		}
		equal(t, slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(codes)))
		equal(t, must(s.Replace(ctx, "x", 2, spare.Entry)).Code, "")
		equal(t, must(s.Replace(ctx, "x", 2, winners[1].Entry)), spare)
		equal(t, must(s.Forfeits(ctx, "x", store.Page{})).Items[0].Forfeited, winners[1])
	})
}

func TestRepeatWinnersNeverRegainASlot(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "x", Terms{Prizes: mugs(10).Prizes, RepeatWinners: true}, 3)
		holders := must(s.Draw(ctx, "x", DrawRequest{}))[9:]
		for range 2 {
			holders = append(holders, must(s.Replace(ctx, "x", 10, holders[len(holders)-1].Entry)))
		}
		equal(t, distinct(holders, userOf), 3)
		refused(t, errOf(s.Replace(ctx, "x", 10, holders[2].Entry)), fault.ErrConflict, "nobody is left")
		verified(t, s, "x")
	})
}

func TestQuickDraw(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		q, gold := QuickDraw{Count: 3, Query: "gold", IdempotencyKey: "k"}, audienceOf(names("user", 9)...)
		result := must(s.QuickDraw(ctx, q, gold))
		equal(t, distinct(result.Winners, userOf), 3)
		equal(t, must(s.QuickDraw(ctx, q, gold)), result)
		equal(t, len(verified(t, s, result.Lottery.ID).Entries), 9)

		q.Query = "tea"
		refused(t, errOf(s.QuickDraw(ctx, q, gold)), fault.ErrConflict, "already a lottery")
		refused(t, errOf(s.QuickDraw(ctx, QuickDraw{Count: 1}, audienceOf())), fault.ErrInvalid, "matches nobody")
		equal(t, must(s.IDs(ctx)), []string{result.Lottery.ID})
	})
}

func TestRehearsalTellsNothing(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		opened(t, s, "x", Terms{Prizes: []Prize{{Name: "coupon", Count: 2, Codes: []string{"A", "B"}}}}, 5)
		must(s.Enter(ctx, "x", []string{"user1"}, 7))
		before := must(s.Get(ctx, "x"))
		for range 2 {
			copied := must(s.Rehearse(ctx, "x"))
			equal(t, []any{copied.ID, copied.State, copied.Rehearsal, copied.Tickets}, []any{"x-rehearsal", Closed, true, int64(11)})
			winner := must(s.Draw(ctx, copied.ID, DrawRequest{}))[0]
			r := verified(t, s, copied.ID)
			if !r.Rehearsal || winner.Code != "" || r.SeedHash == before.SeedHash || winner.Entry == must(s.Entrant(ctx, "x", winner.User)).Entry {
				t.Errorf("the rehearsal is unmarked or shares a secret: %+v, %+v", r, winner)
			}
		}
		equal(t, must(s.Get(ctx, "x")), before)
		refused(t, errOf(s.Rehearse(ctx, "x-rehearsal")), fault.ErrConflict, "itself a rehearsal")
		succeeds(t, s.Delete(ctx, "x-rehearsal"))

		opened(t, s, "x-rehearsal", mugs(1), 1)
		refused(t, errOf(s.Rehearse(ctx, "x")), fault.ErrConflict, "already a lottery")
	})
}
