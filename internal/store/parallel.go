package store

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// parallelCalls bounds how many calls one operation has in flight.
	parallelCalls = 16
	// queuedWork is about how much of a query may wait in a lone server at once.
	queuedWork = 100 * time.Millisecond
)

// EachPartition calls fn for every partition, several at a time, and returns the first error.
func (s *Store) EachPartition(ctx context.Context, fn func(ctx context.Context, partition int) error) error {
	return inParallel(ctx, s.Partitions(), parallelCalls, fn)
}

// QueryPartitions is EachPartition for work that may keep the server busy. A lone server runs one call at a
// time, so more in flight would only make other clients wait, and the last calls time out. The first
// partition shows how many are worth sending.
func (s *Store) QueryPartitions(ctx context.Context, fn func(ctx context.Context, partition int) error) error {
	if s.clustered() || s.Partitions() == 1 {
		return s.EachPartition(ctx, fn)
	}
	start := time.Now()
	if err := fn(ctx, 0); err != nil {
		return err
	}
	limit := min(max(int(queuedWork/(time.Since(start)+1)), 2), parallelCalls)
	return inParallel(ctx, s.Partitions()-1, limit, func(ctx context.Context, i int) error { return fn(ctx, i+1) })
}

func inParallel(ctx context.Context, n, limit int, fn func(context.Context, int) error) error {
	if n == 1 {
		return fn(ctx, 0)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return fn(ctx, i)
		})
	}
	return group.Wait()
}
