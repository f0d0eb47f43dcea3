package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
)

const (
	writers     = 6
	window      = 300 // steps whose members a writer keeps
	poolSize    = 20
	ballastSize = 20_000
)

// A ledger is a workload whose whole state follows from how many steps each
// writer has made, so any lost, repeated or half-made step shows.
type ledger struct {
	// promised is the latest step that a client was told of, by a reply or by reading it.
	promised, sent [writers]atomic.Int64
}

func key(kind string, writer int) string { return fmt.Sprint(kind, ":", writer) }

func member(writer int, step int64) string { return fmt.Sprintf("u%d.%d@example.com", writer, step) }

// prepare stores ballast, which makes a snapshot last, and the pools that steps draw from.
func (*ledger) prepare(t *testing.T, client *redis.Client) {
	check(t, client.Eval(t.Context(), `
		for i = 1, ARGV[1] do redis.call('SADD', 'ballast', i) redis.call('SADD', 'ballast:' .. i, i, 'x') end
		for w = 0, ARGV[2] - 1 do for i = 1, ARGV[3] do redis.call('SADD', 'pool:' .. w, i) end end
		return 1`, nil, ballastSize, writers, poolSize).Err())
}

// step is one transaction. It writes every type, and logs in every way: by command, by effect and by result.
func step(ctx context.Context, client *redis.Client, w int, n int64) error {
	added, dropped := member(w, n), member(w, n-window)
	_, err := client.TxPipelined(ctx, func(p redis.Pipeliner) error {
		p.Incr(ctx, key("steps", w))
		p.SAdd(ctx, key("live", w), added)
		p.SRem(ctx, key("live", w), dropped)
		p.SAdd(ctx, added, n, "tag")
		p.Del(ctx, dropped)
		p.HSet(ctx, key("hash", w), added, n)
		p.HDel(ctx, key("hash", w), dropped)
		p.ZAdd(ctx, key("scores", w), redis.Z{Member: added, Score: float64(n)})
		p.ZRem(ctx, key("scores", w), dropped)
		p.SUnionStore(ctx, key("union", w), key("live", w), "ballast")
		p.Eval(ctx, `
			redis.call('SET', KEYS[2], redis.call('SPOP', KEYS[1]))
			redis.call('SADD', KEYS[1], ARGV[1])
			redis.set_repl(redis.REPL_NONE)
			redis.call('SDIFFSTORE', 'scratch', KEYS[3], 'ballast')
			redis.set_repl(redis.REPL_ALL)
			redis.call('SINTERSTORE', KEYS[4], 'scratch')
			redis.set_repl(redis.REPL_NONE)
			return redis.call('DEL', 'scratch')`,
			[]string{key("pool", w), key("drawn", w), key("union", w), key("copy", w)}, added)
		return nil
	})
	return err
}

// start writes, reads and, if asked, snapshots until the server fails. wait returns the writers' errors.
func (l *ledger) start(ctx context.Context, client *redis.Client, snapshots bool) (wait func() []error) {
	var group sync.WaitGroup
	errs := make([]error, writers)
	ctx, cancel := context.WithCancel(ctx)
	for w := range writers {
		group.Go(func() {
			for errs[w] == nil {
				n := l.sent[w].Add(1)
				if errs[w] = step(ctx, client, w, n); errs[w] == nil {
					l.promise(w, n)
				}
			}
		})
	}
	var others sync.WaitGroup
	others.Go(func() {
		for w := 0; ctx.Err() == nil; w = (w + 1) % writers {
			n, err := client.Get(ctx, key("steps", w)).Int64()
			if l.promise(w, n); err != nil && !errors.Is(err, redis.Nil) {
				return
			}
		}
	})
	others.Go(func() {
		for snapshots {
			snapshots = client.Save(ctx).Err() == nil
		}
	})
	return func() []error {
		group.Wait()
		cancel()
		others.Wait()
		return errs
	}
}

func (l *ledger) promise(w int, n int64) {
	for old := l.promised[w].Load(); old < n && !l.promised[w].CompareAndSwap(old, n); {
		old = l.promised[w].Load()
	}
}

func (l *ledger) promises() (steps [writers]int64) {
	for w := range steps {
		steps[w] = l.promised[w].Load()
	}
	return steps
}

// audit checks a restarted server against what was promised, and carries on from its state.
func (l *ledger) audit(t *testing.T, client *redis.Client, promised [writers]int64) {
	t.Helper()
	keys := int64(1 + ballastSize + writers)
	for w := range writers {
		n, err := client.Get(t.Context(), key("steps", w)).Int64()
		if err != nil && !errors.Is(err, redis.Nil) || n < promised[w] || n > l.sent[w].Load() {
			t.Fatalf("writer %d is at step %d, with %d promised and %d sent: %v", w, n, promised[w], l.sent[w].Load(), err)
		}
		l.sent[w].Store(n)
		if l.promised[w].Store(n); n > 0 {
			keys += 7 + min(n, window)
			auditWriter(t, client, w, n)
		}
	}
	if got := client.DBSize(t.Context()).Val(); got != keys {
		t.Fatalf("there are %d keys, want %d", got, keys)
	}
}

func auditWriter(t *testing.T, client *redis.Client, w int, n int64) {
	t.Helper()
	ctx := t.Context()
	var live, tags []string
	for i := max(n-window, 0) + 1; i <= n; i++ {
		live, tags = append(live, member(w, i)), append(tags, strconv.FormatInt(i, 10))
	}
	for what, pair := range map[string][2][]string{
		"set":        {client.SMembers(ctx, key("live", w)).Val(), live},
		"union":      {client.SDiff(ctx, key("union", w), "ballast").Val(), live},
		"copy":       {client.SMembers(ctx, key("copy", w)).Val(), live},
		"sorted set": {client.ZRange(ctx, key("scores", w), 0, -1).Val(), live},
		"hash":       {client.HVals(ctx, key("hash", w)).Val(), tags},
		"small sets": {client.SUnion(ctx, live...).Val(), append(tags, "tag")},
	} {
		if got, want := slices.Sorted(slices.Values(pair[0])), slices.Sorted(slices.Values(pair[1])); !slices.Equal(got, want) {
			t.Fatalf("writer %d at step %d: the %s has %v, want %v", w, n, what, got, want)
		}
	}
	pool, drawn := client.SMembers(ctx, key("pool", w)).Val(), client.Get(ctx, key("drawn", w)).Val()
	if len(pool) != poolSize || drawn == "" || slices.Contains(pool, drawn) {
		t.Fatalf("writer %d at step %d: %q was drawn, and the pool has %v", w, n, drawn, pool)
	}
}
