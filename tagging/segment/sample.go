package segment

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
	"github.com/vennkit/venn/tagging/segment/query"
)

const (
	// MaxSamples is the most different samples that one query may use.
	MaxSamples = 20
	// sampleLife is how long the sets of an unused sample are kept.
	sampleLife = 15 * time.Minute
)

//go:embed sample.lua
var sampleSource string
var sampleScript = store.NewScript(sampleSource)

// A sample picks users by a pure function of its label and their id. Hashing in Lua is too slow, so
// each partition keeps the set of users hashed so far and the set of those picked. These cannot go
// stale: they only ever lack new users, who are hashed before each query.
type sample struct {
	label string
	share int
}

// picks must never change: people rely on a holdout staying the same users.
func (s sample) picks(user string) bool {
	return xxhash.Sum64String(s.label+"\x00"+user)%query.Whole < uint64(s.share)
}

func (s sample) name() string { return fmt.Sprintf("sample:%d:%s", s.share, s.label) }

func (s *Service) sampleKeys(name string) (seen, picked keyFunc) {
	return func(p int) string { return s.store.Temp(p, "seen:"+name) },
		func(p int) string { return s.store.Temp(p, "picked:"+name) }
}

func (e *evaluation) sample(ctx context.Context, s sample) (plan.Set, error) {
	if e.samples = append(e.samples, s.name()); len(e.samples) > MaxSamples {
		return 0, fault.TooLarge("a query can use at most %d different samples", MaxSamples)
	}
	if s.share == query.Whole {
		return plan.Everyone, nil
	}
	if s.share == 0 || e.checkOnly {
		return plan.Nobody, nil
	}
	seen, picked := e.sampleKeys(s.name())
	seenSizes, pickedSizes := make([]int, e.store.Partitions()), make([]int, e.store.Partitions())
	err := e.store.EachPartition(ctx, func(ctx context.Context, p int) (err error) {
		seenSizes[p], pickedSizes[p], err = e.updateSample(ctx, s, p)
		return err
	})
	// A user who arrives from now on is left out of the whole answer, rather than taken for not picked.
	e.scope = append(e.scope, e.users, e.input(seen, seenSizes))
	return e.input(picked, pickedSizes), err
}

// updateSample hashes a partition's new users, and returns the least that its two sets must then hold.
func (e *evaluation) updateSample(ctx context.Context, s sample, partition int) (seen, picked int, err error) {
	seenKey, pickedKey := e.sampleKeys(s.name())
	keys := []string{e.store.Roster(store.Users, partition), seenKey(partition), pickedKey(partition)}
	reply, err := e.store.Run(ctx, sampleScript, keys, sampleLife.Milliseconds(), idsPerCommand).Slice()
	if err != nil {
		return 0, 0, err
	}
	state, unseen := listOf[int64](reply[0]), listOf[string](reply[1])
	seen, picked = int(state[0]), int(state[1])
	if created := state[2] == 1; created && partition == 0 {
		if err := e.makeRoomFor(ctx, s); err != nil {
			return 0, 0, err
		}
	}
	hash := func(users []string) error {
		picks := slices.DeleteFunc(slices.Clone(users), func(user string) bool { return !s.picks(user) })
		seen, picked = seen+len(users), picked+len(picks)
		pipe := e.store.Client.TxPipeline()
		for key, members := range map[string][]string{keys[1]: users, keys[2]: picks} {
			if len(members) > 0 {
				pipe.SAdd(ctx, key, store.Args(members)...)
				pipe.Expire(ctx, key, sampleLife)
			}
		}
		_, err := pipe.Exec(ctx)
		return err
	}
	if listed := state[3] == 1; listed {
		err = hash(unseen)
		return seen, picked, err
	}
	seen, picked = 1, 1 // the markers
	for users, err := range e.store.Scan(ctx, keys[0]) {
		if err == nil {
			err = hash(users)
		}
		if err != nil {
			return 0, 0, err
		}
	}
	return seen, picked, nil
}

// makeRoomFor drops the sets of the oldest samples, so that trying out labels cannot fill the backend.
func (e *evaluation) makeRoomFor(ctx context.Context, s sample) error {
	index := e.store.Meta("tmp:samples")
	pipe := e.store.Client.Pipeline()
	pipe.ZAdd(ctx, index, redis.Z{Score: float64(time.Now().UnixMilli()), Member: s.name()})
	oldestFirst := pipe.ZRange(ctx, index, 0, -1)
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	excess := max(0, len(oldestFirst.Val())-MaxSamples)
	idle := slices.DeleteFunc(oldestFirst.Val(), func(name string) bool { return slices.Contains(e.samples, name) })
	for _, name := range idle[:excess] {
		seen, picked := e.sampleKeys(name)
		for p := range e.store.Partitions() {
			pipe.Unlink(ctx, seen(p), picked(p))
		}
		pipe.ZRem(ctx, index, name)
	}
	_, err := pipe.Exec(ctx)
	return err
}
