package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

// Work that moves data between keys runs under one of these leases, which a backup takes too.
const (
	MergeLease  = "merge"
	RetireLease = "retire"
)

type intentHandler func(ctx context.Context, payload json.RawMessage) error

type intentRecord struct {
	Kind    string          `json:"kind"`
	Payload json.RawMessage `json:"payload"`
}

// Intent is a kind of work that spans partitions. It is recorded before it
// starts, so that it is finished after a crash.
type Intent[T any] struct {
	store *Store
	kind  string
}

// NewIntent registers a kind of work, before the store is shared between
// goroutines. The work must be safe to run again from any point. Its kind and
// the JSON form of T are part of the stored format.
func NewIntent[T any](s *Store, kind string, work func(context.Context, T) error) Intent[T] {
	s.handlers[kind] = func(ctx context.Context, data json.RawMessage) error {
		var payload T
		if err := json.Unmarshal(data, &payload); err != nil {
			return err
		}
		return work(ctx, payload)
	}
	return Intent[T]{s, kind}
}

// Do records the work and runs it. Work on one subject, of whatever kind, runs
// in turn, and anything left unfinished on that subject goes first. Work that
// fails stays recorded for Resume, unless its error is a refusal.
func (i Intent[T]) Do(ctx context.Context, subject string, payload T) error {
	s := i.store
	data, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	record, err := json.Marshal(intentRecord{i.kind, data})
	if err != nil {
		return err
	}
	return s.WithLease(ctx, subject, func(ctx context.Context) error {
		if err := s.finishIntent(ctx, subject); err != nil && !fault.IsRefusal(err) {
			return err
		}
		if err := s.Client.HSet(ctx, s.IntentsKey(), subject, record).Err(); err != nil {
			return err
		}
		return s.finishIntent(ctx, subject)
	})
}

// Resume finishes recorded work that no live process is running.
func (s *Store) Resume(ctx context.Context) error {
	subjects, err := s.Client.HKeys(ctx, s.IntentsKey()).Result()
	for _, subject := range subjects {
		_, failure := s.TryLease(ctx, subject, func(ctx context.Context) error { return s.finishIntent(ctx, subject) })
		if !fault.IsRefusal(failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (s *Store) finishIntent(ctx context.Context, subject string) error {
	data, err := s.Client.HGet(ctx, s.IntentsKey(), subject).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil
	} else if err != nil {
		return err
	}
	var record intentRecord
	if err := json.Unmarshal(data, &record); err != nil {
		return fmt.Errorf("unfinished work on %s: %w", subject, err)
	}
	handler, known := s.handlers[record.Kind]
	if !known {
		return fmt.Errorf("unfinished work on %s is of a kind this build does not know: %s", subject, record.Kind)
	}
	err = handler(ctx, record.Payload)
	if err != nil && !fault.IsRefusal(err) {
		return err
	}
	return errors.Join(err, s.Client.HDel(ctx, s.IntentsKey(), subject).Err())
}

// IntentsKey is the hash of recorded work, by subject.
func (k Keys) IntentsKey() string { return k.Meta("intents") }
