package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

const (
	watchInterval = 500 * time.Millisecond
	// A server that is away may come back empty, so it is watched more closely.
	outageInterval = 50 * time.Millisecond
)

// An unfitError says that the backend answers but does not hold a whole store.
type unfitError struct{ error }

func (e unfitError) Unwrap() error { return e.error }

func unfit(format string, args ...any) error {
	return unfitError{fault.Unavailable(fmt.Sprintf(format, args...), nil)}
}

var (
	errRestoring  = unfit("the store is being restored, or a restore was interrupted; if so, run `venn restore` again")
	errRecordLost = unfit("a cluster node has lost its data, with the store's format record; restore a backup under a new --key-prefix")
	errVanished   = unfit("the store has vanished from the backend")
)

// ungatedKey marks a context whose calls go through while the store is unfit.
type ungatedKey struct{}

// markers lists a key for each partition, on a cluster only. A node that
// restarts without its data would otherwise pass for one whose partitions are empty.
func (s *Store) markers() []string {
	if !s.clustered() {
		return nil
	}
	return s.Across(s.marker)
}

func (s *Store) mark(ctx context.Context) error {
	markers := s.markers()
	if markers == nil {
		return nil
	}
	_, err := Pipeline(ctx, s, markers, func(pipe redis.Pipeliner, key string) *redis.StatusCmd { return pipe.Set(ctx, key, 1, 0) })
	if err != nil {
		return err
	}
	return s.Client.HSet(ctx, s.formatKey(), markedField, 1).Err()
}

func (s *Store) countMarkers(ctx context.Context) (int, error) {
	cmds, err := Pipeline(ctx, s, s.markers(), func(pipe redis.Pipeliner, key string) *redis.IntCmd { return pipe.Exists(ctx, key) })
	marked := 0
	for _, cmd := range cmds {
		marked += int(cmd.Val())
	}
	return marked, err
}

// survey returns the format record and the number of markers. A new store gets its record, then its
// markers, then markedField; what looks like a loss is read again, in case it was that going on.
func (s *Store) survey(ctx context.Context) (record map[string]string, marked int, err error) {
	for range 2 {
		if record, err = s.Client.HGetAll(ctx, s.formatKey()).Result(); err != nil {
			return nil, 0, err
		}
		if marked, err = s.countMarkers(ctx); err != nil || len(record) > 0 || marked == 0 {
			break
		}
	}
	return record, marked, err
}

// Verify confirms that every partition can be reached and that the store is whole.
func (s *Store) Verify(ctx context.Context) error {
	record, marked, err := s.survey(context.WithValue(ctx, ungatedKey{}, true))
	switch lost := len(s.markers()) - marked; {
	case err != nil:
		return err
	case len(record) == 0 && marked == 0:
		return errVanished
	case len(record) == 0:
		return errRecordLost
	case record[restoringField] != "":
		return errRestoring
	case record[markedField] != "" && lost > 0:
		return unfit("a cluster node has lost its data, with %d of the store's %d partitions; "+
			"restore a backup under a new --key-prefix, or run `venn check --repair` to go on without them", lost, s.Partitions())
	}
	if partitions, err := partitionsIn(record); err != nil || partitions != s.Partitions() {
		return unfit("the store was replaced by one of another layout; restart this process")
	}
	return nil
}

// Watch makes every call fail for as long as the store is not whole, until ctx ends.
func (s *Store) Watch(ctx context.Context) {
	ctx = context.WithValue(ctx, ungatedKey{}, true)
	for healthy := true; ; {
		err := s.Verify(ctx)
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errVanished) {
			s.Logger.Error("the store has vanished from the backend, which was flushed or restarted without persistence; going on with an empty one")
			if _, err = s.create(ctx, false); err == nil {
				err = s.mark(ctx)
			}
		}
		pause, wasHealthy := watchInterval, healthy
		var cause unfitError
		switch healthy = err == nil; {
		case healthy:
			s.gate.Store(nil)
		case errors.As(err, &cause):
			s.gate.Store(&cause)
		default:
			pause = outageInterval
			if s.markers() != nil {
				// A cluster node may come back empty, so nothing is served until its markers have been seen.
				s.gate.Store(&unfitError{err})
			}
		}
		if healthy && !wasHealthy {
			s.Logger.Info("the store is available again")
		} else if !healthy && wasHealthy {
			s.Logger.Error("the store is unavailable", "error", err)
		}
		if sleep(ctx, pause) != nil {
			return
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
