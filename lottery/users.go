package lottery

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
)

// DropUser withdraws a user, whose id must be clean, from every open lottery.
// Closed ones keep their lists, since their commitments cover them.
func (s *Service) DropUser(ctx context.Context, user string) error {
	ids, err := s.lotteriesOf(ctx, user)
	for _, id := range ids {
		if _, err := s.withdraw(ctx, id, user); err != nil {
			return err
		}
	}
	return err
}

// MergeUser moves one user's open entries to another; both ids must be clean.
// In closed lotteries, the user who stays counts from now on as the entrant or
// winner that the other was, so that NOT winners(...) still leaves them out.
func (s *Service) MergeUser(ctx context.Context, from, into string) error {
	if from == into {
		return nil
	}
	ids, err := s.lotteriesOf(ctx, from)
	for _, id := range ids {
		keys := s.keys(id, headKey, entrantsKey, ticketsKey, mergedKey)
		if err := s.store.Run(ctx, mergeScript, keys, s.now().UnixMilli(), from, into).Err(); err != nil {
			return err
		}
	}
	return err
}

// lotteriesOf returns the lotteries that a user entered, or took over an entry in.
func (s *Service) lotteriesOf(ctx context.Context, user string) ([]string, error) {
	ids, err := s.IDs(ctx)
	if err != nil {
		return nil, err
	}
	var merged []*redis.BoolCmd
	entered, err := store.Pipeline(ctx, s.store, ids, func(pipe redis.Pipeliner, id string) *redis.BoolCmd {
		merged = append(merged, pipe.HExists(ctx, s.key(id, mergedKey), user))
		return pipe.SIsMember(ctx, s.key(id, entrantsKey), user)
	})
	if err != nil {
		return nil, err
	}
	var found []string
	for i, id := range ids {
		if entered[i].Val() || merged[i].Val() {
			found = append(found, id)
		}
	}
	return found, nil
}

// EntrantUsers returns a lottery's entrants for a query. Some may come twice,
// and some may since have been deleted.
func (s *Service) EntrantUsers(ctx context.Context, id string) (Audience, error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return nil, err
	}
	heirs, err := s.heirs(ctx, h, func(string) bool { return true })
	return func(yield func([]string, error) bool) {
		if len(heirs) == 0 || yield(heirs, nil) {
			s.store.Scan(ctx, s.key(h.id, entrantsKey))(yield)
		}
	}, err
}

// WinnerUsers is EntrantUsers for the present holders of revealed slots.
func (s *Service) WinnerUsers(ctx context.Context, id string) (Audience, error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return nil, err
	}
	winners, _, err := s.results(ctx, h, h.drawnSlots())
	if err != nil {
		return nil, err
	}
	won := make(map[string]bool, len(winners))
	for _, w := range winners {
		won[w.User] = true
	}
	users, err := s.heirs(ctx, h, func(user string) bool { return won[user] })
	for user := range won {
		users = append(users, user)
	}
	return func(yield func([]string, error) bool) { yield(users, nil) }, err
}

// heirs returns the users into whom a matching entrant was merged after closing.
func (s *Service) heirs(ctx context.Context, h *head, match func(entrant string) bool) ([]string, error) {
	var heirs []string
	err := s.eachField(ctx, s.key(h.id, mergedKey), func(heir, entrants string) {
		if slices.ContainsFunc(strings.Split(entrants, "\n"), match) {
			heirs = append(heirs, heir)
		}
	})
	return heirs, err
}
