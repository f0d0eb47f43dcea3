package store

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

// scanCount is the batch size asked of SCAN and SSCAN.
const scanCount = 5000

var errScanMoved = fault.Unavailable("the data moved to another server while it was being read; try again", nil)

// Scan yields the members of sets in batches. A member that is present
// throughout comes at least once; on Redis it can come twice if its set changes.
func (s *Store) Scan(ctx context.Context, keys ...string) iter.Seq2[[]string, error] {
	return s.scan(ctx, redis.Cmdable.SScan, 0, keys...)
}

// ScanFields is Scan for hashes. A batch holds fields and values in turn.
func (s *Store) ScanFields(ctx context.Context, keys ...string) iter.Seq2[[]string, error] {
	return s.scan(ctx, redis.Cmdable.HScan, 0, keys...)
}

type scanCommand func(c redis.Cmdable, ctx context.Context, key string, cursor uint64, match string, count int64) *redis.ScanCmd

func (s *Store) scan(ctx context.Context, command scanCommand, start uint64, keys ...string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for _, key := range keys {
			var began string
			for cursor, more := start, true; more; more = cursor != 0 {
				members, next, server, err := s.scanPage(ctx, command, key, cursor)
				if cursor == 0 {
					began = server
				} else if err == nil && server != began {
					err = errScanMoved
				}
				if err != nil {
					yield(nil, err)
					return
				}
				if len(members) > 0 && !yield(members, nil) {
					return
				}
				cursor = next
			}
		}
	}
}

// scanPage also says, on a cluster, which server answered. A slot can move between
// two pages without an error, and a cursor from another server skips members.
func (s *Store) scanPage(ctx context.Context, command scanCommand, key string, cursor uint64) (members []string, next uint64, server string, err error) {
	if !s.clustered() {
		members, next, err = command(s.Client, ctx, key, cursor, "", scanCount).Result()
		return members, next, "", err
	}
	pipe := s.Client.TxPipeline()
	page, info := command(pipe, ctx, key, cursor, "", scanCount), pipe.InfoMap(ctx, "server")
	_, err = pipe.Exec(ctx)
	members, next = page.Val()
	return members, next, info.Item("Server", "run_id"), err
}

// Members returns the members of sets, sorted and each once.
func (s *Store) Members(ctx context.Context, keys ...string) ([]string, error) {
	sets, err := s.MembersOfEach(ctx, keys)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all), nil
}

// MembersOfEach returns the members of each set, in no order, in one round trip when the sets are small.
func (s *Store) MembersOfEach(ctx context.Context, keys []string) ([][]string, error) {
	firsts, err := Pipeline(ctx, s, keys, func(pipe redis.Pipeliner, key string) *redis.ScanCmd {
		return pipe.SScan(ctx, key, 0, "", scanCount)
	})
	if err != nil {
		return nil, err
	}
	sets := make([][]string, len(keys))
	for i, first := range firsts {
		var cursor uint64
		if sets[i], cursor = first.Val(); cursor == 0 {
			continue
		}
		if s.clustered() { // which server gave the cursor is not known
			sets[i], cursor = nil, 0
		}
		for members, err := range s.scan(ctx, redis.Cmdable.SScan, cursor, keys[i]) {
			if err != nil {
				return nil, err
			}
			sets[i] = append(sets[i], members...)
		}
	}
	return sets, nil
}

// TargetsOfEach returns each subject's targets, sorted and each once.
func (s *Store) TargetsOfEach(ctx context.Context, rel *Relation, subjects []string) ([][]string, error) {
	sets, err := s.MembersOfEach(ctx, s.Forwards(rel, subjects))
	for i, set := range sets {
		slices.Sort(set)
		sets[i] = slices.Compact(set)
	}
	return sets, err
}

// Pipeline sends one command for each input in one round trip, and returns the
// commands in order. A missing key is not an error.
func Pipeline[In any, Cmd redis.Cmder](ctx context.Context, s *Store, inputs []In, send func(redis.Pipeliner, In) Cmd) ([]Cmd, error) {
	pipe, cmds := s.Client.Pipeline(), make([]Cmd, len(inputs))
	for i, input := range inputs {
		cmds[i] = send(pipe, input)
	}
	_, err := pipe.Exec(ctx)
	return cmds, err
}

// Sizes returns the size of each set.
func (s *Store) Sizes(ctx context.Context, keys []string) ([]int, error) {
	cmds, err := Pipeline(ctx, s, keys, func(pipe redis.Pipeliner, key string) *redis.IntCmd { return pipe.SCard(ctx, key) })
	if err != nil {
		return nil, err
	}
	sizes := make([]int, len(cmds))
	for i, cmd := range cmds {
		sizes[i] = int(cmd.Val())
	}
	return sizes, nil
}

// Size returns the sizes of sets, added up.
func (s *Store) Size(ctx context.Context, keys ...string) (int, error) {
	sizes, err := s.Sizes(ctx, keys)
	total := 0
	for _, size := range sizes {
		total += size
	}
	return total, err
}

// Degrees returns how many subjects have each target, such as the users of each tag.
func (s *Store) Degrees(ctx context.Context, rel *Relation, targets []string) ([]int, error) {
	var mu sync.Mutex
	degrees := make([]int, len(targets))
	err := s.EachPartition(ctx, func(ctx context.Context, partition int) error {
		keys := make([]string, len(targets))
		for i, target := range targets {
			keys[i] = s.Reverse(rel, partition, target)
		}
		sizes, err := s.Sizes(ctx, keys)
		mu.Lock()
		defer mu.Unlock()
		for i, size := range sizes {
			degrees[i] += size
		}
		return err
	})
	return degrees, err
}

// Require returns a not-found error unless the roster has the id.
func (s *Store) Require(ctx context.Context, roster Roster, id string) error {
	found, err := s.Client.SIsMember(ctx, s.Roster(roster, s.PartitionOf(id)), id).Result()
	if err == nil && !found {
		return fault.NotFound("there is no %s %q", roster[:len(roster)-1], id)
	}
	return err
}

// Find cleans an id and requires that the roster has it.
func (s *Store) Find(ctx context.Context, roster Roster, raw string) (string, error) {
	id, err := CleanID(raw)
	if err != nil {
		return "", err
	}
	return id, s.Require(ctx, roster, id)
}

// EachKey calls fn with batches of the store's keys, one batch at a time. A key
// that exists throughout comes at least once.
func (s *Store) EachKey(ctx context.Context, fn func([]Key) error) error {
	var mu sync.Mutex
	return eachPrimary(ctx, s.Client, func(ctx context.Context, node *redis.Client) error {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			names, next, err := node.Scan(ctx, cursor, s.prefix+"{*", scanCount).Result()
			if err != nil {
				return markOutage(err)
			}
			keys := make([]Key, len(names))
			for i, name := range names {
				keys[i] = s.Parse(name)
			}
			mu.Lock()
			err = fn(keys)
			mu.Unlock()
			if err != nil {
				return err
			}
			cursor = next
		}
		return nil
	})
}
