package lottery

import (
	"fmt"
	"slices"
	"strings"
)

// Published holds values that the person verifying got from somewhere other
// than the receipt. An empty one is not checked.
type Published struct {
	Commitment string
	Randomness string
}

// A Mismatch names the first field of a receipt that is wrong.
type Mismatch struct {
	Field  string
	Detail string
}

func (m *Mismatch) Error() string { return "the receipt fails at " + m.Field + ": " + m.Detail }

func mismatch(field, format string, args ...any) error {
	return &Mismatch{Field: field, Detail: fmt.Sprintf(format, args...)}
}

// A Verdict describes a receipt that verified.
type Verdict struct {
	Tickets   int64
	Undrawn   int // slots that have a winner whom the organiser has not revealed
	Unawarded int // slots left over when the entrants ran out
	// Notes says what was and was not proved. They are the verifier's own words,
	// since the receipt's are the organiser's.
	Notes []string
}

// Verify recomputes the draw and holds it to the published values. It needs no
// store. Its error is always a *Mismatch.
func (r *Receipt) Verify(published Published) (Verdict, error) {
	for _, check := range []func() error{r.checkForm, r.checkEntries, r.checkHashes} {
		if err := check(); err != nil {
			return Verdict{}, err
		}
	}
	if err := r.checkPublished(published); err != nil {
		return Verdict{}, err
	}
	s := selectWinners(r)
	if err := r.checkWinners(s); err != nil {
		return Verdict{}, err
	}
	if r.Checksum != r.checksum() {
		return Verdict{}, mismatch("checksum", "the winners, forfeits, notes or public value were edited after the receipt was written")
	}
	return Verdict{
		Tickets: countTickets(r.Entries), Notes: r.notes(),
		Undrawn: len(s.first) - len(r.Winners), Unawarded: countSlots(r.Prizes) - len(s.first),
	}, nil
}

// checkForm refuses values that would make a hashed text ambiguous, or the
// work unbounded.
func (r *Receipt) checkForm() error {
	switch {
	case r.Version != receiptVersion:
		return mismatch("version", "it is %d, not %d", r.Version, receiptVersion)
	case r.Lottery == "" || hasControl(r.Lottery):
		return mismatch("lottery", "it must be one line of text")
	case slices.ContainsFunc(r.Notes, hasControl):
		return mismatch("notes", "each must be one line of text")
	case hasControl(r.RandomnessSource):
		return mismatch("randomness_source", "it must be one line of text")
	case r.RandomnessSource == "" && r.Randomness != "":
		return mismatch("randomness", "there is a public value, but no source was named at closing")
	case r.RandomnessSource != "" && !validRandomness(r.Randomness):
		return mismatch("randomness", "a source was named at closing, so there must be a public value, in printable ASCII")
	case !isHex(r.Seed, hashDigits):
		return mismatch("seed", "it must be %d hexadecimal digits", hashDigits)
	case len(r.Prizes) == 0:
		return mismatch("prizes", "there are none")
	}
	left := MaxPrizes
	for i, p := range r.Prizes {
		if p.Name == "" || hasControl(p.Name) || p.Count < 1 || p.Count > left {
			return mismatch("prizes", "prize %d needs a name of one line and a count from 1 to %d", i+1, left)
		}
		left -= p.Count
	}
	return nil
}

func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(c rune) bool { return c < ' ' || 0x7f <= c && c <= 0x9f })
}

func (r *Receipt) checkEntries() error {
	previous := ""
	for i, e := range r.Entries {
		switch {
		case !isHex(e.Entry, codeDigits):
			return mismatch("entries", "the code of entry %d is not %d hexadecimal digits", i+1, codeDigits)
		case e.Entry <= previous:
			return mismatch("entries", "%s is repeated or out of order", e.Entry)
		case e.Tickets < 1 || e.Tickets > MaxTickets:
			return mismatch("entries", "%s has %d tickets, not 1 to %d", e.Entry, e.Tickets, MaxTickets)
		}
		previous = e.Entry
	}
	return nil
}

func (r *Receipt) checkHashes() error {
	switch {
	case hashLines(r.Seed) != r.SeedHash:
		return mismatch("seed", "it does not hash to seed_hash")
	case hashEntries(r.Entries) != r.EntriesHash:
		return mismatch("entries", "the entries and their tickets do not hash to entries_hash")
	case r.commitment() != r.Commitment:
		return mismatch("commitment", "the lottery's name, rules, prizes, source, seed_hash and entries_hash do not hash to it")
	}
	return nil
}

func (r *Receipt) checkPublished(p Published) error {
	if p.Commitment != "" && strings.ToLower(strings.TrimSpace(p.Commitment)) != r.Commitment {
		return mismatch("commitment", "the receipt has %s, not the published %q", r.Commitment, p.Commitment)
	}
	switch {
	case p.Randomness == "":
	case r.Randomness == "":
		return mismatch("randomness", "the draw used no public value")
	case reduceRandomness(p.Randomness) != reduceRandomness(r.Randomness):
		return mismatch("randomness", "the draw used %q, not the published %q", r.Randomness, p.Randomness)
	}
	return nil
}

func (r *Receipt) checkWinners(s *selection) error {
	holders := make(map[int]string, len(r.Winners))
	previous := 0
	for _, w := range r.Winners {
		if w.Slot <= previous || w.Slot > len(s.first) {
			return mismatch("winners", "slot %d is repeated, out of order or has no winner", w.Slot)
		}
		holders[w.Slot], previous = r.Entries[s.first[w.Slot-1]].Entry, w.Slot
	}
	for _, f := range r.Forfeits {
		if holder, drawn := holders[f.Slot]; !drawn || holder != f.Entry {
			return mismatch("forfeits", "%q did not hold slot %d", f.Entry, f.Slot)
		}
		next, ok := s.promote(f.Slot)
		if !ok || r.Entries[next].Entry != f.Replacement {
			return mismatch("forfeits", "%q was not next in line for slot %d", f.Replacement, f.Slot)
		}
		holders[f.Slot] = f.Replacement
	}
	prize, lastSlot := -1, 0
	for _, w := range r.Winners {
		for w.Slot > lastSlot {
			prize++
			lastSlot += r.Prizes[prize].Count
		}
		if w.Entry != holders[w.Slot] {
			return mismatch("winners", "slot %d belongs to %s, not %q", w.Slot, holders[w.Slot], w.Entry)
		}
		if name := r.Prizes[prize].Name; w.Prize != name {
			return mismatch("winners", "the prize of slot %d is %q, not %q", w.Slot, name, w.Prize)
		}
	}
	return nil
}
