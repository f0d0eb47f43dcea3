package lottery

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/vennkit/venn/internal/expect"
)

// sample returns the receipt of a fully drawn lottery with no store behind it.
// Entrant i has tickets[i], and the slots named by forfeits are forfeited in turn.
func sample(h head, tickets []int, forfeits ...int) *Receipt {
	all := entries{names("user", len(tickets)), map[string]int{}}
	for i, user := range all.users {
		all.tickets[user] = tickets[i]
	}
	h.Seed = hashLines("seed", h.id)
	h.SeedHash = hashLines(h.Seed)
	r := h.receipt(parsePages(paginate(all, h.id), 0).entries)
	r.EntriesHash = hashEntries(r.Entries)
	r.Commitment, r.Notes = r.commitment(), r.notes()
	h.entrants, h.drawn = len(tickets), make([]int, len(r.Prizes))

	s := selectWinners(r)
	r.Winners, r.Forfeits = []ReceiptWinner{}, []ReceiptForfeit{}
	for i, winner := range s.first {
		r.Winners = append(r.Winners, ReceiptWinner{i + 1, r.Entries[winner].Entry, tierOf(h.tiers(), i+1).Name})
	}
	for _, slot := range forfeits {
		if next, ok := s.promote(slot); ok {
			w := &r.Winners[slot-1]
			r.Forfeits = append(r.Forfeits, ReceiptForfeit{slot, w.Entry, r.Entries[next].Entry})
			w.Entry = r.Entries[next].Entry
		}
	}
	r.Checksum = r.checksum()
	return r
}

func withMugs(id string, count int, repeats bool) head {
	return head{id: id, terms: termsRecord{Prizes: []prizeRecord{{Name: "mug", Count: count}}, RepeatWinners: repeats}}
}

// plainPick is the specification's pick, word for word: count along the pool.
func plainPick(key string, slot, rank int, pool []ReceiptEntry) ReceiptEntry {
	ticket := int(number(key, slot, rank, uint64(countTickets(pool))))
	for ; ticket >= pool[0].Tickets; pool = pool[1:] {
		ticket -= pool[0].Tickets
	}
	return pool[0]
}

func without(pool []ReceiptEntry, e ReceiptEntry) []ReceiptEntry {
	return slices.DeleteFunc(slices.Clone(pool), func(other ReceiptEntry) bool { return other == e })
}

func TestSelectionAgreesWithAPlainModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tickets := rapid.SliceOfN(rapid.IntRange(1, MaxTickets), 1, 40).Draw(t, "tickets")
		count, repeats := rapid.IntRange(1, 20).Draw(t, "count"), rapid.Bool().Draw(t, "repeats")
		r := sample(withMugs(rapid.StringMatching("[a-z]+").Draw(t, "id"), count, repeats), tickets)
		key, pool, s := r.drawKey(), r.Entries, selectWinners(r)

		var first []ReceiptEntry
		for slot := 1; slot <= count && len(pool) > 0; slot++ {
			if first = append(first, plainPick(key, slot, 0, pool)); !repeats {
				pool = without(pool, first[slot-1])
			}
		}
		if !slices.EqualFunc(first, s.first, func(e ReceiptEntry, i int) bool { return e == r.Entries[i] }) {
			t.Fatalf("first winners are %v, want %v", s.first, first)
		}

		reserves := make([][]ReceiptEntry, len(first))
		for i := range first {
			for left := without(pool, first[i]); len(left) > 0; {
				next := plainPick(key, i+1, len(reserves[i])+1, left)
				reserves[i], left = append(reserves[i], next), without(left, next)
			}
		}
		for _, slot := range rapid.SliceOf(rapid.IntRange(1, len(first))).Draw(t, "forfeits") {
			got, ok := s.promote(slot)
			if want := reserves[slot-1]; ok != (len(want) > 0) || ok && r.Entries[got] != want[0] {
				t.Fatalf("slot %d promoted %d (%v), want the first of %v", slot, got, ok, want)
			}
			for i := range reserves {
				if ok && (!repeats || i == slot-1) {
					reserves[i] = without(reserves[i], r.Entries[got])
				}
			}
		}
	})
}

func TestOddsFollowTickets(t *testing.T) {
	// 11 tickets leave 5 of every 16 values to throw away, so folding them back would show.
	const runs = 11_000
	r := sample(withMugs("odds", 1, false), []int{1, 2, 3, 5})
	wins, reserveWins := map[int]float64{}, map[int]float64{}
	for run := range runs {
		r.Randomness = strconv.Itoa(run)
		s := selectWinners(r)
		reserve, _ := s.promote(1)
		wins[r.Entries[s.first[0]].Tickets]++
		if r.Entries[s.first[0]].Tickets == 5 {
			reserveWins[r.Entries[reserve].Tickets]++
		}
	}
	near := func(what string, tickets int, got, want float64) {
		if math.Abs(got-want) > 4*math.Sqrt(want) {
			t.Errorf("%d tickets were %s %.0f times, want about %.0f", tickets, what, got, want)
		}
	}
	for _, e := range r.Entries {
		near("first", e.Tickets, wins[e.Tickets], float64(e.Tickets)*runs/11)
		if e.Tickets != 5 {
			near("reserve", e.Tickets, reserveWins[e.Tickets], float64(e.Tickets)*wins[5]/6)
		}
	}
}

func TestPagesDoNotDependOnScanOrder(t *testing.T) {
	users := names("user", 2500)
	again := append(slices.Clone(users), users[:100]...)
	slices.Reverse(again)
	expect.Equal(t, paginate(entries{users: again}, "key"), paginate(entries{users: users}, "key"))
}
