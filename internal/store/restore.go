package store

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

// The values of restoringField. Only while filling is all data the restore's own, and so safe to delete.
const (
	restoreClaimed = "claimed"
	restoreFilling = "filling"
)

// IsStructure reports whether a key describes the store itself rather than holding its data.
func (k Keys) IsStructure(key Key) bool {
	return key.Placement == MarkerKey || key.Full == k.formatKey()
}

// Refill runs fill on a store that is empty, or that it empties because an
// earlier Refill did not finish. Until fill has succeeded the store cannot be
// opened, and processes that Watch it serve nothing. The store must have been opened with Restoring.
func (s *Store) Refill(ctx context.Context, fill func(context.Context) error) error {
	return s.WithLease(ctx, "restore", func(ctx context.Context) error {
		if err := s.claim(ctx); err != nil {
			return err
		}
		layout, err := s.Layout(ctx)
		if err != nil {
			return err
		}
		if err := s.mark(ctx); err != nil {
			return err
		}
		if err := fill(ctx); err != nil {
			return err
		}
		if err := s.RequireLayout(ctx, layout); err != nil {
			return err
		}
		return s.Client.HDel(ctx, s.formatKey(), restoringField).Err()
	})
}

// claim leaves the store empty and marked as being filled.
func (s *Store) claim(ctx context.Context) error {
	record, err := s.Client.HGetAll(ctx, s.formatKey()).Result()
	if err != nil {
		return err
	}
	switch record[restoringField] {
	case restoreFilling:
		return s.eachDataKey(ctx, s.unlink)
	case "":
		if err := s.eachDataKey(ctx, refuseData); err != nil {
			return err
		}
		if err := s.Client.HSet(ctx, s.formatKey(), restoringField, restoreClaimed).Err(); err != nil {
			return err
		}
		// A running app may write until it has noticed.
		err = sleep(ctx, 2*watchInterval)
	}
	if err == nil {
		err = s.eachDataKey(ctx, refuseData)
	}
	if err != nil {
		return errors.Join(err, s.Client.HDel(context.WithoutCancel(ctx), s.formatKey(), restoringField).Err())
	}
	return s.Client.HSet(ctx, s.formatKey(), restoringField, restoreFilling).Err()
}

func refuseData(context.Context, []Key) error {
	return fault.Conflict("the store is not empty; restore into a new data directory, server or --key-prefix")
}

func (s *Store) eachDataKey(ctx context.Context, fn func(context.Context, []Key) error) error {
	return s.EachKey(ctx, func(keys []Key) error {
		keys = slices.DeleteFunc(keys, func(key Key) bool { return key.Placement == TempKey || s.IsStructure(key) })
		if len(keys) == 0 {
			return nil
		}
		return fn(ctx, keys)
	})
}

func (s *Store) unlink(ctx context.Context, keys []Key) error {
	_, err := Pipeline(ctx, s, keys, func(pipe redis.Pipeliner, key Key) *redis.IntCmd { return pipe.Unlink(ctx, key.Full) })
	return err
}
