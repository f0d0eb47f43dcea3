package segment

import (
	"context"
	"iter"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// idsPerCommand keeps one SADD short.
const idsPerCommand = 5000

// scatter splits a stream of ids by partition into a temporary set, and returns those that are users.
func (e *evaluation) scatter(ctx context.Context, batches iter.Seq2[[]string, error]) (plan.Set, error) {
	if e.checkOnly {
		return plan.Nobody, nil
	}
	set := e.newTemporary()
	e.temporary = append(e.temporary, set)
	sizes := make([]int, e.store.Partitions())
	for ids, err := range batches {
		if err != nil {
			return 0, err
		}
		shares := store.ByPartition(e.store.Keys, ids, func(id string) string { return id })
		err := e.store.EachPartition(ctx, func(ctx context.Context, p int) error {
			for chunk := range slices.Chunk(shares[p], idsPerCommand) {
				pipe := e.store.Client.TxPipeline()
				added := pipe.SAdd(ctx, set.key(p), store.Args(chunk)...)
				pipe.Expire(ctx, set.key(p), temporaryLife)
				if _, err := pipe.Exec(ctx); err != nil {
					return err
				}
				sizes[p] += int(added.Val())
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return e.And(e.input(set.key, sizes), e.users), nil
}

// unsplit returns the users in a set that belongs to no partition. It copies the set only if it must.
func (e *evaluation) unsplit(ctx context.Context, key string) (plan.Set, error) {
	if e.store.Undivided() {
		return e.And(e.input(func(int) string { return key }, nil), e.users), nil
	}
	return e.scatter(ctx, e.store.Scan(ctx, key))
}

func (s *Service) usersWithoutTags(ctx context.Context) iter.Seq2[[]string, error] {
	return filterBatches(s.store.Scan(ctx, s.store.Rosters(store.Users)...), func(users []string) ([]string, error) {
		tagged, err := store.Pipeline(ctx, s.store, users, func(pipe redis.Pipeliner, user string) *redis.IntCmd {
			return pipe.Exists(ctx, s.store.Forward(store.Tags, user))
		})
		var untagged []string
		for i, cmd := range tagged {
			if cmd.Val() == 0 {
				untagged = append(untagged, users[i])
			}
		}
		return untagged, err
	})
}

// filterBatches yields what keep leaves of each batch, and stops at the first error.
func filterBatches(batches iter.Seq2[[]string, error], keep func([]string) ([]string, error)) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for batch, err := range batches {
			if err == nil {
				batch, err = keep(batch)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if len(batch) > 0 && !yield(batch, nil) {
				return
			}
		}
	}
}
