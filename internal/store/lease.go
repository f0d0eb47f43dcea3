package store

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"time"

	"github.com/vennkit/venn/internal/fault"
)

const (
	leaseLife    = 10 * time.Second
	leaseRenewal = leaseLife / 4
	longestPause = 100 * time.Millisecond
)

//go:embed lease.lua
var leaseSource string
var leaseScript = NewScript(leaseSource)

var errLeaseLost = fault.Unavailable("lost contact with the backend during a long operation", nil)

// WithLease runs fn while no other process or goroutine holds the lease of that
// name, waiting for its turn. The lease of a process that died lapses within
// ten seconds; fn's context is cancelled if the lease cannot be kept.
func (s *Store) WithLease(ctx context.Context, name string, fn func(context.Context) error) error {
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if ran, err := s.TryLease(ctx, name, fn); ran || err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fault.Unavailable("another operation on the same data is still running", ctx.Err())
		}
	}
}

// TryLease is WithLease without the wait: it reports false if the lease is taken.
func (s *Store) TryLease(ctx context.Context, name string, fn func(context.Context) error) (ran bool, err error) {
	keys, token := []string{s.Meta("tmp:lease:" + name)}, rand.Text()
	send := func(ctx context.Context, verb string) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, leaseLife/2)
		defer cancel()
		return s.Run(ctx, leaseScript, keys, token, verb, leaseLife.Milliseconds(), s.fromDir).Bool()
	}
	if taken, err := send(ctx, "take"); !taken {
		return false, err
	}
	held, stop := context.WithCancelCause(ctx)
	go func() {
		ticker := time.NewTicker(leaseRenewal)
		defer ticker.Stop()
		for {
			select {
			case <-held.Done():
				return
			case <-ticker.C:
				if kept, _ := send(held, "renew"); !kept {
					stop(errLeaseLost)
				}
			}
		}
	}()
	defer func() {
		stop(nil)
		_, _ = send(context.WithoutCancel(ctx), "release") // if this fails, the lease lapses
	}()
	if err = fn(held); err != nil && errors.Is(context.Cause(held), errLeaseLost) {
		err = errLeaseLost
	}
	return true, err
}
