package venn_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

var errCrash = errors.New("crash")

// crash is a client hook that lets some calls through and fails all the rest.
// Leases go on working, so that the test need not wait for them to lapse.
type crash struct{ callsLeft atomic.Int64 }

func (*crash) DialHook(next redis.DialHook) redis.DialHook { return next }

func (c *crash) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if !strings.Contains(fmt.Sprint(cmd.Args()...), "tmp:lease") && c.callsLeft.Add(-1) < 0 {
			return errCrash
		}
		return next(ctx, cmd)
	}
}

func (c *crash) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if c.callsLeft.Add(-1) >= 0 {
			return next(ctx, cmds)
		}
		for _, cmd := range cmds {
			cmd.SetErr(errCrash)
		}
		return errCrash
	}
}

func TestACrashAtAnyPointOfJoiningTwoBuyersLosesNothing(t *testing.T) {
	const (
		header    = "customer,email,order,item,date,amount,status\n"
		customers = "id,email\nann,ann@example.com\n"
	)
	merge := func(s shop) error { return s.MergeUser(s.t.Context(), "old", "ann") }
	join := func(s shop) error { return expect.ErrOf(s.try("users", options{}, customers)) }
	for name, c := range map[string]struct {
		old  string
		work func(shop) error
	}{"merge": {"old", merge}, "import": {"", join}} {
		t.Run(name, func(t *testing.T) {
			// run returns the store as it is once the work, cut off after some calls, has been finished.
			run := func(calls int64) (state []any, crashed bool) {
				target := storetest.On(t, "engine", 2)
				dying, s := shop{openApp(t, target), t}, shop{openApp(t, target), t}
				defer dying.Close()
				defer s.Close()
				ctx, hook := t.Context(), new(crash)
				expect.Must(s.try("orders", options{}, header+c.old+",ann@example.com,1,pot,2023-01-01,5,\nbo,,2,pot,2024-01-02,7,\nann,,3,mug,2024-01-05,5,\n"))
				expect.Must(s.try("likes", options{}, "user,item\nann@example.com,mug\n"))

				before := s.everyone()
				hook.callsLeft.Store(calls)
				dying.AddHook(hook)
				crashed = c.work(dying) != nil
				expect.OK(s.Resume(ctx))
				// A merge that was recorded is finished by now, while an import is run again.
				if crashed && (name == "import" || slices.Equal(s.everyone(), before)) {
					expect.OK(c.work(s))
				}
				state = []any{s.everyone(), expect.Must(s.Check(ctx, false)).Problems, expect.Must(s.Tags.UsersByAddress(ctx, []string{"ann@example.com"}))}
				report := expect.Must(s.try("orders", options{}, header+"ann,,1,pot,2023-01-01,5,cancelled\nann,,3,mug,2024-01-05,5,cancelled\n"))
				return append(state, report.Orders, expect.Must(s.Recommend.Likes(ctx, "ann", venn.Page{})).Items), crashed
			}
			want, _ := run(1 << 30)
			expect.Equal(t, want[0], any([]string{
				`ann,ann@example.com,,"frequency:3, monetary:3, recency:5, rfm:promising"`, `bo,,,"frequency:1, monetary:1, recency:1, rfm:lost"`,
			}))
			expect.Equal(t, want[4], any([]string{"mug"}))
			for calls, crashed := int64(0), true; crashed && !t.Failed(); calls++ {
				var got []any
				got, crashed = run(calls)
				if expect.Equal(t, got, want); t.Failed() || !crashed {
					t.Logf("after %d calls", calls)
				}
			}
		})
	}
}
