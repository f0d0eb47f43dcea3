package segment_test

import (
	"context"
	"errors"
	"sync"

	"github.com/redis/go-redis/v9"
)

var errCrash = errors.New("crashed")

// stepper calls a function before each round trip of a client, one at a time. Its error fails the call.
type stepper struct {
	mu     sync.Mutex
	before func(command string) error
}

func (sh *shop) beforeEachCall(before func(command string) error) {
	sh.store.Client.AddHook(&stepper{before: before})
}

// crashAfter fails every call after the first n, and drops the leases as their expiry would.
func (sh *shop) crashAfter(n int, work func() error, survivor *shop) (crashed bool) {
	sh.beforeEachCall(func(string) error {
		if n--; n < 0 {
			return errCrash
		}
		return nil
	})
	_ = work()
	survivor.lose("tmp:lease")
	return n < 0
}

func (s *stepper) step(cmd redis.Cmder) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.before(cmd.Name())
}

func (s *stepper) DialHook(next redis.DialHook) redis.DialHook { return next }

func (s *stepper) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if err := s.step(cmd); err != nil {
			return err
		}
		return next(ctx, cmd)
	}
}

func (s *stepper) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if err := s.step(cmds[0]); err != nil {
			return err
		}
		return next(ctx, cmds)
	}
}
