package lottery

import (
	"slices"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestReplacingUntilNobodyIsLeft(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "x", mugs(2), 3)
		expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", 1, "abc")), fault.ErrConflict, "not been drawn")
		first := expect.Must(s.Draw(ctx, "x", DrawRequest{IdempotencyKey: "k"}))
		expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", 2, first[0].Entry)), fault.ErrConflict, "is held by")
		for _, slot := range []int{-1, 0, 3} {
			expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", slot, first[0].Entry)), fault.ErrNotFound, "no winner")
		}

		third := expect.Must(s.Replace(ctx, "x", 2, first[1].Entry))
		expect.Equal(t, distinct([]Winner{first[0], first[1], third}, userOf), 3)
		expect.Equal(t, expect.Must(s.Replace(ctx, "x", 2, strings.ToUpper(first[1].Entry))), third)
		expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", 2, third.Entry)), fault.ErrConflict, "nobody is left")
		expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", 1, first[0].Entry)), fault.ErrConflict, "nobody is left")

		expect.Equal(t, expect.Must(s.Winners(ctx, "x", store.Page{})).Items, []Winner{first[0], third})
		expect.Equal(t, expect.Must(s.Draw(ctx, "x", DrawRequest{IdempotencyKey: "k"})), first)
		forfeit := expect.Must(s.Forfeits(ctx, "x", store.Page{})).Items[0]
		expect.Equal(t, []Winner{forfeit.Forfeited, forfeit.Replacement}, []Winner{first[1], third})
		expect.Equal(t, verified(t, s, "x").Forfeits, []ReceiptForfeit{{2, first[1].Entry, third.Entry}})
	})
}

func TestStock(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "plenty", mugs(5), 20)
		for _, want := range []int{3, 2, 0} {
			expect.Equal(t, len(expect.Must(s.Draw(ctx, "plenty", DrawRequest{Count: 3}))), want)
		}
		expect.Equal(t, expect.Must(s.Get(ctx, "plenty")).Prizes, []Stock{{Name: "mug", Count: 5, Drawn: 5}})
		expect.Equal(t, distinct(expect.Must(s.AllWinners(ctx, "plenty")), userOf), 5)
		verified(t, s, "plenty")

		closed(t, s, "few", Terms{Prizes: []Prize{{Name: "car", Count: 1}, {Name: "mug", Count: 3}, {Name: "pen", Count: 1}}}, 2)
		expect.Equal(t, len(expect.Must(s.Draw(ctx, "few", DrawRequest{Prize: "pen"}))), 0)
		expect.Equal(t, len(expect.Must(s.Draw(ctx, "few", DrawRequest{}))), 2)
		expect.Equal(t, expect.Must(s.Get(ctx, "few")).Prizes, []Stock{
			{Name: "car", Count: 1, Drawn: 1}, {Name: "mug", Count: 3, Drawn: 1, Unawarded: 2}, {Name: "pen", Count: 1, Unawarded: 1},
		})
		expect.Equal(t, expect.Must(verified(t, s, "few").Verify(Published{})).Unawarded, 3)

		closed(t, s, "nobody", Terms{Prizes: mugs(2).Prizes, RepeatWinners: true}, 0)
		expect.Equal(t, expect.Must(s.Draw(ctx, "nobody", DrawRequest{})), []Winner{})
		verified(t, s, "nobody")
	})
}

func TestLaterDrawsOnlyReveal(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "x", Terms{Prizes: []Prize{{Name: "car", Count: 1}, {Name: "mug", Count: 4}, {Name: "pen", Count: 3}}}, 2500)
		expect.Refused(t, expect.ErrOf(s.Receipt(ctx, "x")), fault.ErrConflict, "until its first draw")
		expect.Refused(t, expect.ErrOf(s.Draw(ctx, "x", DrawRequest{Prize: "boat"})), fault.ErrInvalid, `no prize "boat"`)
		expect.Equal(t, expect.Must(s.Get(ctx, "x")).State, Closed)

		pen := expect.Must(s.Draw(ctx, "x", DrawRequest{Prize: "pen", Count: 1}))[0]
		expect.Equal(t, pen.Slot, 6)
		early := verified(t, s, "x")
		expect.Equal(t, expect.Must(early.Verify(Published{})).Undrawn, 7)
		expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", 1, pen.Entry)), fault.ErrNotFound, "no winner")
		expect.Must(s.Replace(ctx, "x", 6, pen.Entry))
		expect.Must(s.Draw(ctx, "x", DrawRequest{Count: 2}))
		expect.Must(s.Draw(ctx, "x", DrawRequest{Prize: "pen"}))
		expect.Must(s.Draw(ctx, "x", DrawRequest{}))

		foreseen := selectWinners(early)
		foreseen.first[5], _ = foreseen.promote(6)
		winners := verified(t, s, "x").Winners
		expect.Equal(t, len(winners), 8)
		for i, w := range winners {
			expect.Equal(t, w.Entry, early.Entries[foreseen.first[i]].Entry)
		}
		page := expect.Must(s.Winners(ctx, "x", store.Page{Limit: 5}))
		expect.Equal(t, anonymous(expect.Must(s.Winners(ctx, "x", store.Page{Cursor: *page.Next})).Items), winners[5:])
	})
}

func TestDrawsAreUniform(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		const entrants, draws = 200, 20_000
		closed(t, s, "x", Terms{Prizes: mugs(draws).Prizes, RepeatWinners: true}, entrants)
		wins := map[string]float64{}
		for _, w := range expect.Must(s.Draw(t.Context(), "x", DrawRequest{})) {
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
		expect.Refused(t, expect.ErrOf(s.Draw(ctx, "x", DrawRequest{})), fault.ErrConflict, "still open")
		commitment := expect.Must(s.Close(ctx, "x", "Saturday's lotto")).Commitment
		expect.Equal(t, expect.Must(s.Close(ctx, "x", "")).Commitment, commitment)
		expect.Refused(t, expect.ErrOf(s.Close(ctx, "x", "Friday's lotto")), fault.ErrConflict, "cannot change")

		expect.Refused(t, expect.ErrOf(s.Draw(ctx, "x", DrawRequest{})), fault.ErrInvalid, "Saturday's lotto")
		for _, value := range []string{"4 8\u200b 15", "--", "4\n8", strings.Repeat("1", 1001)} {
			expect.Refused(t, expect.ErrOf(s.Draw(ctx, "x", DrawRequest{Randomness: value})), fault.ErrInvalid, "printable ASCII")
		}
		expect.Must(s.Draw(ctx, "x", DrawRequest{Count: 1, Randomness: "4 8 15"}))
		expect.Refused(t, expect.ErrOf(s.Draw(ctx, "x", DrawRequest{Randomness: "4 8 16"})), fault.ErrConflict, "cannot change")
		expect.Must(s.Draw(ctx, "x", DrawRequest{Count: 1, Randomness: "4, 8, 15"}))
		expect.Must(s.Draw(ctx, "x", DrawRequest{}))
		expect.Equal(t, verified(t, s, "x").Randomness, "4 8 15")

		closed(t, s, "plain", mugs(1), 2)
		expect.Refused(t, expect.ErrOf(s.Close(ctx, "plain", "afterthought")), fault.ErrConflict, "no randomness source")
		expect.Refused(t, expect.ErrOf(s.Draw(ctx, "plain", DrawRequest{Randomness: "7"})), fault.ErrInvalid, "no randomness source")
	})
}

func TestVouchersGoOutOnce(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		codes := names("SECRET", 1201)
		closed(t, s, "x", Terms{Prizes: []Prize{{Name: "car", Count: 1}, {Name: "coupon", Count: 1200, Codes: codes}}}, 1300)
		winners := expect.Must(s.Draw(ctx, "x", DrawRequest{}))
		expect.Equal(t, winners[0].Code, "")
		expect.Equal(t, expect.Must(s.AllWinners(ctx, "x")), winners)

		spare := expect.Must(s.Replace(ctx, "x", 2, winners[1].Entry))
		var given []string
		for _, w := range append(winners[1:], spare) {
			given = append(given, w.Code)
		}
		expect.Equal(t, slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(codes)))
		expect.Equal(t, expect.Must(s.Replace(ctx, "x", 2, spare.Entry)).Code, "")
		expect.Equal(t, expect.Must(s.Replace(ctx, "x", 2, winners[1].Entry)), spare)
		expect.Equal(t, expect.Must(s.Forfeits(ctx, "x", store.Page{})).Items[0].Forfeited, winners[1])
	})
}

func TestRepeatWinnersNeverRegainASlot(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		closed(t, s, "x", Terms{Prizes: mugs(10).Prizes, RepeatWinners: true}, 3)
		holders := expect.Must(s.Draw(ctx, "x", DrawRequest{}))[9:]
		for range 2 {
			holders = append(holders, expect.Must(s.Replace(ctx, "x", 10, holders[len(holders)-1].Entry)))
		}
		expect.Equal(t, distinct(holders, userOf), 3)
		expect.Refused(t, expect.ErrOf(s.Replace(ctx, "x", 10, holders[2].Entry)), fault.ErrConflict, "nobody is left")
		verified(t, s, "x")
	})
}

func TestQuickDraw(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		q, gold := QuickDraw{Count: 3, Query: "gold", IdempotencyKey: "k"}, audienceOf(names("user", 9)...)
		result := expect.Must(s.QuickDraw(ctx, q, gold))
		expect.Equal(t, distinct(result.Winners, userOf), 3)
		expect.Equal(t, expect.Must(s.QuickDraw(ctx, q, gold)), result)
		expect.Equal(t, len(verified(t, s, result.Lottery.ID).Entries), 9)

		q.Query = "tea"
		expect.Refused(t, expect.ErrOf(s.QuickDraw(ctx, q, gold)), fault.ErrConflict, "already a lottery")
		expect.Refused(t, expect.ErrOf(s.QuickDraw(ctx, QuickDraw{Count: 1}, audienceOf())), fault.ErrInvalid, "matches nobody")
		expect.Equal(t, expect.Must(s.IDs(ctx)), []string{result.Lottery.ID})
	})
}

func TestRehearsalTellsNothing(t *testing.T) {
	eachService(t, func(t *testing.T, s *Service) {
		ctx := t.Context()
		opened(t, s, "x", Terms{Prizes: []Prize{{Name: "coupon", Count: 2, Codes: []string{"A", "B"}}}}, 5)
		expect.Must(s.Enter(ctx, "x", []string{"user1"}, 7))
		before := expect.Must(s.Get(ctx, "x"))
		for range 2 {
			copied := expect.Must(s.Rehearse(ctx, "x"))
			expect.Equal(t, []any{copied.ID, copied.State, copied.Rehearsal, copied.Tickets}, []any{"x-rehearsal", Closed, true, int64(11)})
			winner := expect.Must(s.Draw(ctx, copied.ID, DrawRequest{}))[0]
			r := verified(t, s, copied.ID)
			if !r.Rehearsal || winner.Code != "" || r.SeedHash == before.SeedHash || winner.Entry == expect.Must(s.Entrant(ctx, "x", winner.User)).Entry {
				t.Errorf("the rehearsal is unmarked or shares a secret: %+v, %+v", r, winner)
			}
		}
		expect.Equal(t, expect.Must(s.Get(ctx, "x")), before)
		expect.Refused(t, expect.ErrOf(s.Rehearse(ctx, "x-rehearsal")), fault.ErrConflict, "itself a rehearsal")
		succeeds(t, s.Delete(ctx, "x-rehearsal"))

		opened(t, s, "x-rehearsal", mugs(1), 1)
		expect.Refused(t, expect.ErrOf(s.Rehearse(ctx, "x")), fault.ErrConflict, "already a lottery")
	})
}

func TestTheLongestNameCanBeRehearsed(t *testing.T) {
	ctx, s, name := t.Context(), New(storetest.On(t, "engine", 1).Open(t)), strings.Repeat("n", maxIDBytes)
	opened(t, s, name, mugs(1), 2)
	expect.Refused(t, expect.ErrOf(s.Put(ctx, name+"-rehearsal", mugs(1))), fault.ErrInvalid, "at most 100 bytes")
	expect.Equal(t, expect.Must(s.Rehearse(ctx, name)).ID, name+"-rehearsal")
	expect.Must(s.Draw(ctx, name+"-rehearsal", DrawRequest{}))
	verified(t, s, name+"-rehearsal")
}
