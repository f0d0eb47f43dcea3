package lottery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/storetest"
)

// aroundScripts is a client hook that takes over each script call.
type aroundScripts func(run func() error) error

func (aroundScripts) DialHook(next redis.DialHook) redis.DialHook { return next }

func (aroundScripts) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (around aroundScripts) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if !strings.HasPrefix(cmd.Name(), "eval") {
			return next(ctx, cmd)
		}
		return around(func() error { return next(ctx, cmd) })
	}
}

func hooked(t *testing.T, target storetest.Target, hook aroundScripts) *Service {
	s := New(target.Open(t))
	s.store.Client.AddHook(hook)
	return s
}

// runThrough takes a lottery from nothing to a replacement, with requests that are safe to repeat.
func runThrough(ctx context.Context, s *Service, id string) error {
	terms := Terms{Prizes: []Prize{{"car", 1, nil}, {"coupon", 3, names("V", 5)}}}
	if _, err := s.Put(ctx, id, terms); err != nil {
		return err
	}
	if _, err := s.Enter(ctx, id, names("user", 9), 2); err != nil && !errors.Is(err, fault.ErrConflict) {
		return err
	}
	if _, err := s.Close(ctx, id, "beacon"); err != nil {
		return err
	}
	winners, err := s.Draw(ctx, id, DrawRequest{Count: 3, Randomness: "42", IdempotencyKey: "k"})
	if err != nil {
		return err
	}
	return expect.ErrOf(s.Replace(ctx, id, 2, winners[1].Entry))
}

func checkRunThrough(t *testing.T, s *Service, id string) {
	t.Helper()
	r := verified(t, s, id)
	expect.Equal(t, []int{len(r.Entries), len(r.Winners), len(r.Forfeits)}, []int{9, 3, 1})
	unused := expect.Must(s.store.Size(t.Context(), s.voucherKeys(id, expect.Must(s.load(t.Context(), id)).terms.Prizes)...))
	given := expect.Must(s.store.Client.HLen(t.Context(), s.key(id, givenKey)).Result())
	expect.Equal(t, []int{unused, int(given)}, []int{1, 4})
}

func TestACrashAfterAnyWriteIsFinishedByARetry(t *testing.T) {
	eachBackend(t, func(t *testing.T, target storetest.Target) {
		errCrash := errors.New("crash")
		var left atomic.Int64
		survivor := New(target.Open(t))
		crashing := hooked(t, target, func(run func() error) error {
			if err := run(); err != nil || left.Add(-1) > 0 {
				return err
			}
			return errCrash
		})
		for writes := int64(1); ; writes++ {
			id := fmt.Sprint("x", writes)
			left.Store(writes)
			err := runThrough(t.Context(), crashing, id)
			if err == nil && writes > 10 {
				return
			}
			expect.Refused(t, err, errCrash, "")
			succeeds(t, runThrough(t.Context(), survivor, id))
			checkRunThrough(t, survivor, id)
		}
	})
}

func TestEveryScriptIsSafeToSendTwice(t *testing.T) {
	eachBackend(t, func(t *testing.T, target storetest.Target) {
		s := hooked(t, target, func(run func() error) error {
			if err := run(); err != nil {
				return err
			}
			return run()
		})
		succeeds(t, runThrough(t.Context(), s, "x"))
		checkRunThrough(t, s, "x")

		closed(t, New(target.Open(t)), "keyless", mugs(5), 9)
		expect.Must(s.Draw(t.Context(), "keyless", DrawRequest{Count: 2}))
		expect.Equal(t, len(verified(t, s, "keyless").Winners), 2)
	})
}

// A copier relies on this to tell that it read a consistent set of keys.
func TestTheHeadChangesWithEveryWriteAfterClosing(t *testing.T) {
	target := storetest.On(t, "miniredis", 1)
	watcher, ctx := New(target.Open(t)), t.Context()
	checked := 0
	s := hooked(t, target, func(run func() error) error {
		before, _ := watcher.load(ctx, "x")
		if err := run(); err != nil || before == nil || before.Phase == phaseOpen {
			return err
		}
		checked++
		expect.Equal(t, expect.Must(watcher.load(ctx, "x")).Revision, before.Revision+1)
		return nil
	})
	succeeds(t, runThrough(ctx, s, "x"))
	succeeds(t, s.MergeUser(ctx, "user1", "heir"))
	expect.Equal(t, checked, 9)
}

// together runs fn n times at once, by turns on two app processes.
func together(t *testing.T, target storetest.Target, n int, fn func(s *Service, i int)) {
	services := []*Service{New(target.Open(t)), New(target.Open(t))}
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { fn(services[i%2], i) })
	}
	all.Wait()
}

func TestConcurrentRequests(t *testing.T) {
	eachBackend(t, func(t *testing.T, target storetest.Target) {
		s, ctx := New(target.Open(t)), t.Context()
		together(t, target, 8, func(s *Service, _ int) { expect.Must(0, runThrough(ctx, s, "same")) })
		checkRunThrough(t, s, "same")
		expect.Refused(t, expect.ErrOf(s.Draw(ctx, "same", DrawRequest{Count: 1, IdempotencyKey: "k"})), fault.ErrInvalid, "idempotency key")

		closed(t, s, "stock", Terms{Prizes: []Prize{{"coupon", 10, names("V", 20)}}}, 50)
		var drawn atomic.Int64
		together(t, target, 16, func(s *Service, _ int) {
			drawn.Add(int64(len(expect.Must(s.Draw(ctx, "stock", DrawRequest{Count: 1})))))
		})
		expect.Equal(t, drawn.Load(), 10)
		first := expect.Must(s.AllWinners(ctx, "stock"))
		together(t, target, 10, func(s *Service, i int) { expect.Must(s.Replace(ctx, "stock", i+1, first[i].Entry)) })
		both := append(first, expect.Must(s.AllWinners(ctx, "stock"))...)
		expect.Equal(t, []int{distinct(both, userOf), distinct(both, codeOf), len(verified(t, s, "stock").Forfeits)}, []int{20, 20, 10})

		opened(t, s, "value", mugs(1), 9)
		expect.Must(s.Close(ctx, "value", "beacon"))
		var accepted atomic.Int64
		together(t, target, 8, func(s *Service, i int) {
			if _, err := s.Draw(ctx, "value", DrawRequest{Randomness: fmt.Sprint(i)}); !errors.Is(err, fault.ErrConflict) {
				accepted.Add(1)
			}
		})
		expect.Equal(t, accepted.Load(), 1)
		verified(t, s, "value")
	})
}

func TestNoLateEntry(t *testing.T) {
	eachBackend(t, func(t *testing.T, target storetest.Target) {
		s, ctx := New(target.Open(t)), t.Context()
		expect.Must(s.Put(ctx, "x", mugs(1)))
		var accepted atomic.Int64
		together(t, target, 8, func(s *Service, i int) {
			for n := 0; expect.ErrOf(s.Enter(ctx, "x", []string{fmt.Sprint(i, "-", n)}, 0)) == nil; n++ {
				if accepted.Add(1) == 40 {
					expect.Must(s.Close(ctx, "x", ""))
				}
			}
		})
		expect.Must(s.Draw(ctx, "x", DrawRequest{}))
		expect.Equal(t, len(verified(t, s, "x").Entries), int(accepted.Load()))
	})
}

func TestDamagedEntriesAreNotDrawnFrom(t *testing.T) {
	s := New(storetest.On(t, "miniredis", 1).Open(t))
	closed(t, s, "x", mugs(1), 2500)
	succeeds(t, s.store.Client.HDel(t.Context(), s.key("x", frozenKey), "1").Err())
	if _, err := s.Draw(t.Context(), "x", DrawRequest{}); err == nil || !strings.Contains(err.Error(), "do not match its commitment") {
		t.Errorf("got %v", err)
	}
}
