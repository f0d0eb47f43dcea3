package lottery

import (
	"context"
	"errors"
	"strings"

	"github.com/vennkit/venn/internal/fault"
)

const rehearsalSuffix = "-rehearsal"

// Rehearse copies a lottery's prizes, rules and entries to ID-rehearsal, in place
// of any earlier rehearsal, and closes the copy, ready to draw. The copy has its
// own seed and entry codes, and no vouchers or randomness source, so it tells
// nothing about the real draw.
func (s *Service) Rehearse(ctx context.Context, id string) (Lottery, error) {
	original, err := s.load(ctx, id)
	if err != nil {
		return Lottery{}, err
	}
	if original.terms.Rehearsal {
		return Lottery{}, fault.Conflict("%q is itself a rehearsal; rehearse %q again instead", original.id, strings.TrimSuffix(original.id, rehearsalSuffix))
	}
	name := original.id + rehearsalSuffix
	all, err := s.readEntries(ctx, original)
	if err != nil {
		return Lottery{}, err
	}
	earlier, err := s.load(ctx, name)
	if err == nil && earlier.terms.Rehearsal {
		err = s.Delete(ctx, name)
	}
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return Lottery{}, err
	}

	terms := Terms{RepeatWinners: original.terms.RepeatWinners}
	for _, p := range original.terms.Prizes {
		terms.Prizes = append(terms.Prizes, Prize{Name: p.Name, Count: p.Count})
	}
	mine := s.newHead(name)
	mine.terms.Rehearsal = true
	h, err := s.create(ctx, mine, terms)
	if err != nil {
		return Lottery{}, err
	}
	if h.SeedHash != mine.SeedHash {
		return Lottery{}, errExists(name)
	}
	copied := batch{all.users, make([]int, len(all.users))}
	for i, user := range all.users {
		copied.tickets[i] = all.ticketsOf(user)
	}
	if _, err := s.enter(ctx, h, copied.alone()); err != nil {
		return Lottery{}, err
	}
	return s.Close(ctx, name, "")
}
