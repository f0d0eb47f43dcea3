package segment

import (
	"context"
	"crypto/rand"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// temporaryLife is how long a temporary set outlives the process that was using it.
const temporaryLife = 5 * time.Minute

var errAudienceLost = fault.Unavailable("the backend lost part of the audience while it was being read; try again", nil)

// Audience is the users that a query matched, held still in the backend while tags go on changing.
type Audience struct {
	store   *store.Store
	key     keyFunc
	size    int
	release func()
}

// Freeze runs a query and keeps its result until Close.
func (s *Service) Freeze(ctx context.Context, text string) (*Audience, error) {
	return s.freeze(ctx, func(e *evaluation) (plan.Set, error) { return e.resolve(ctx, text) })
}

func (s *Service) freeze(ctx context.Context, choose func(*evaluation) (plan.Set, error)) (*Audience, error) {
	audience := s.newTemporary()
	err := s.evaluate(ctx, func(e *evaluation) error {
		set, err := choose(e)
		if err == nil {
			audience.size, err = e.keep(ctx, set, audience.key, temporaryLife)
		}
		return err
	})
	if err != nil {
		audience.Close()
		return nil, err
	}
	return audience, nil
}

// newTemporary names an empty set, and renews its expiry until it is closed.
func (s *Service) newTemporary() *Audience {
	name := "audience:" + rand.Text()
	key := func(p int) string { return s.store.Temp(p, name) }
	// A failure here shows when the set is read, or leaves it to expire.
	send := func(ctx context.Context, command func(redis.Pipeliner, string) redis.Cmder) {
		_, _ = store.Pipeline(ctx, s.store, s.store.Across(key), command)
	}
	open, stop := context.WithCancel(context.Background())
	go func() {
		for renewals := time.Tick(temporaryLife / 5); ; {
			select {
			case <-open.Done():
				return
			case <-renewals:
				send(open, func(pipe redis.Pipeliner, key string) redis.Cmder { return pipe.Expire(open, key, temporaryLife) })
			}
		}
	}()
	return &Audience{store: s.store, key: key, release: sync.OnceFunc(func() {
		stop()
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		send(ctx, func(pipe redis.Pipeliner, key string) redis.Cmder { return pipe.Unlink(ctx, key) })
	})}
}

// Size is the number of users.
func (a *Audience) Size() int { return a.size }

// Key names the set that holds a partition's share of the audience, for other set commands to read.
func (a *Audience) Key(partition int) string { return a.key(partition) }

// Close frees the audience. It may be called more than once.
func (a *Audience) Close() { a.release() }

// Batches yields every user exactly once, a few thousand at a time and in no order. If the backend
// has lost any of them it ends with an error, so a reader that meets none has them all.
func (a *Audience) Batches(ctx context.Context) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		read := 0
		for _, key := range a.store.Across(a.key) {
			for users, err := range a.scan(ctx, key) {
				if read += len(users); !yield(users, err) || err != nil {
					return
				}
			}
		}
		if read != a.size {
			yield(nil, errAudienceLost)
		}
	}
}

// scan reads one partition's share. A scan of an unchanging set repeats members only if another server
// takes over midway. Where shares are small enough to remember, repeats are dropped, so that they
// cannot make up for missed members in the count.
func (a *Audience) scan(ctx context.Context, key string) iter.Seq2[[]string, error] {
	batches := a.store.Scan(ctx, key)
	if a.store.Partitions() == 1 {
		return batches
	}
	seen := make(map[string]struct{}, a.size/a.store.Partitions())
	return filterBatches(batches, func(users []string) ([]string, error) {
		return slices.DeleteFunc(users, func(user string) bool {
			before := len(seen)
			seen[user] = struct{}{}
			return len(seen) == before
		}), nil
	})
}

// existing is Batches without the users who have been deleted since.
func (a *Audience) existing(ctx context.Context) iter.Seq2[[]string, error] {
	return filterBatches(a.Batches(ctx), func(users []string) ([]string, error) {
		exists, err := a.store.Holds(ctx, a.store.RosterOf(store.Users), users)
		return store.Where(users, exists), err
	})
}
