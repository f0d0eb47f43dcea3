package lottery

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
)

const mergesPerCall = 1000

// DropUser withdraws a user, whose id must be clean, from every open lottery.
// Closed ones keep their lists, since their commitments cover them.
func (s *Service) DropUser(ctx context.Context, user string) error {
	return s.eachLotteryOf(ctx, []string{user}, func(id string, _ []bool) error {
		_, err := s.withdraw(ctx, id, user)
		return err
	})
}

// MergeUser moves one user's open entries to another; both ids must be clean.
// In closed lotteries, the user who stays counts from now on as the entrant or
// winner that the other was, so that NOT winners(...) still leaves them out.
func (s *Service) MergeUser(ctx context.Context, from, into string) error {
	return s.MergeUsers(ctx, []string{from}, []string{into})
}

// MergeUsers is MergeUser for each pair of from and into.
func (s *Service) MergeUsers(ctx context.Context, from, into []string) error {
	for start := 0; start < len(from); start += mergesPerCall {
		err := s.eachLotteryOf(ctx, from[start:min(start+mergesPerCall, len(from))], func(id string, involved []bool) error {
			args := []any{s.now().UnixMilli()}
			for i, is := range involved {
				if from, into := from[start+i], into[start+i]; is && from != into {
					args = append(args, from, into)
				}
			}
			return s.store.Run(ctx, mergeScript, s.keys(id, headKey, entrantsKey, ticketsKey, mergedKey), args...).Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachLotteryOf calls fn for each lottery that some of the users entered, or
// took over an entry in, and tells it which.
func (s *Service) eachLotteryOf(ctx context.Context, users []string, fn func(id string, involved []bool) error) error {
	ids, err := s.IDs(ctx)
	if err != nil {
		return err
	}
	var merged []*redis.SliceCmd
	entered, err := store.Pipeline(ctx, s.store, ids, func(pipe redis.Pipeliner, id string) *redis.BoolSliceCmd {
		merged = append(merged, pipe.HMGet(ctx, s.key(id, mergedKey), users...))
		return pipe.SMIsMember(ctx, s.key(id, entrantsKey), store.Args(users)...)
	})
	for i := 0; i < len(ids) && err == nil; i++ {
		involved := entered[i].Val()
		for j, entrants := range merged[i].Val() {
			involved[j] = involved[j] || entrants != nil
		}
		if slices.Contains(involved, true) {
			err = fn(ids[i], involved)
		}
	}
	return err
}

// EntrantUsers returns a lottery's entrants for a query: the key of their set, and the users into
// whom entrants were merged after closing. Some may come twice, and some may since have been deleted.
func (s *Service) EntrantUsers(ctx context.Context, id string) (key string, heirs []string, err error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return "", nil, err
	}
	heirs, err = s.heirs(ctx, h, func(string) bool { return true })
	return s.key(h.id, entrantsKey), heirs, err
}

// WinnerUsers returns the present holders of revealed slots and their heirs, for a query.
func (s *Service) WinnerUsers(ctx context.Context, id string) ([]string, error) {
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
	return users, err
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
