package segment_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

func (sh *shop) runs() []segment.Run {
	return expect.Must(sh.jobs.Runs(sh.t.Context(), "j", store.Page{})).Items
}

// expectRun checks a run of the job j, given as "audience + joined - left".
func (sh *shop) expectRun(which, want string) {
	sh.t.Helper()
	part := func(part segment.Part) string {
		return strings.Join(sh.read(sh.jobs.Recorded(sh.t.Context(), "j", which, part)), "")
	}
	if got := fmt.Sprintf("%s +%s -%s", part(segment.Everyone), part(segment.Joined), part(segment.Left)); got != want {
		sh.t.Errorf("run %s: got %q, want %q", which, got, want)
	}
}

func TestRunsRecordWhoJoinedAndLeft(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		ctx := t.Context()
		expect.Must(sh.jobs.Save(ctx, "j", segment.JobSettings{Query: "gold", Tag: "vip", Keep: 2}))
		sh.expect("vip", "")
		expect.Must(sh.jobs.Run(ctx, "j"))
		sh.untag("gold", "a")
		sh.tag("gold", "d")
		sh.tag("vip", "b")
		sh.untag("vip", "c")
		expect.Must(sh.jobs.Run(ctx, "J"))
		sh.expectRun("1", "ac +ac -")
		sh.expectRun("latest", "cd +d -a")
		sh.expect("vip", "c d")

		sh.untag("gold", "c", "d")
		expect.Must(sh.jobs.Run(ctx, "j"))
		sh.expectRun("3", " + -cd")
		sh.expect("vip", "")
		sh.refused(expect.ErrOf(sh.jobs.GetRun(ctx, "j", "1")), fault.ErrNotFound, "keeps its last 2")
		if left := sh.keys(":1:"); len(left) > 0 {
			t.Errorf("pruning left %v", left)
		}
		storetest.Consistent(t, sh.store)
		sh.ok(sh.jobs.Delete(ctx, "j"))
		if left := sh.keys(":run"); len(left) > 0 {
			t.Errorf("deleting left %v", left)
		}
	})
}

func TestFailuresAreRecordedAndSpareTheLastSuccess(t *testing.T) {
	sh, ctx := oneShop(t), t.Context()
	var failure error
	sh.Register(query.Winners, func(context.Context, string) (segment.Members, error) {
		return segment.Members{Key: func(p int) string { return sh.store.Reverse(store.Tags, p, "gold") }}, failure
	})
	expect.Must(sh.jobs.Save(ctx, "j", segment.JobSettings{Query: "winners(spring)", Schedule: "@hourly", Tag: "won", Keep: 1}))
	expect.Must(sh.jobs.Run(ctx, "j"))
	failure = segment.Unknown("lottery", "spring", nil)
	sh.refused(expect.ErrOf(sh.jobs.Run(ctx, "j")), fault.ErrInvalid, "run 2")
	due := time.Now().Add(2 * time.Hour).Truncate(time.Hour)
	sh.refused(sh.jobs.RunDue(ctx, due), fault.ErrInvalid, "run 3")
	sh.ok(sh.jobs.RunDue(ctx, due.Add(time.Minute)))
	if last := expect.Must(sh.jobs.Get(ctx, "j")).LastRun; last.ID != 3 || last.Status != segment.Failed || !strings.Contains(last.Error, "no lottery") {
		t.Errorf("got %+v", last)
	}
	sh.refused(expect.ErrOf(sh.jobs.Recorded(ctx, "j", "3", segment.Joined)), fault.ErrConflict, "failed")
	sh.expect("won", "a c")

	// An outage is tried again, but not for ever.
	failure = fault.Unavailable("away", nil)
	for minute := range 6 {
		_ = sh.jobs.RunDue(ctx, due.Add(time.Duration(60+minute)*time.Minute))
	}
	if last := sh.runs()[0]; last.ID != 4 || last.Attempts != 3 {
		t.Errorf("got %+v", last)
	}
	failure = nil
	expect.Must(sh.jobs.Run(ctx, "j"))
	sh.expectRun("latest", "ac + -")
}

func TestASlotFiresOnceAmongSeveralProcesses(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		ctx, sh := t.Context(), smallShop(t, target.Open(t))
		job := expect.Must(sh.jobs.Save(ctx, "j", segment.JobSettings{Query: "gold", Schedule: "30 2 * * *", Timezone: "Asia/Tokyo"}))
		first := *job.NextRun
		if first.Format("15:04 MST") != "17:30 UTC" {
			t.Errorf("the next run is at %v", first)
		}
		const day = 24 * time.Hour
		for _, step := range []struct {
			after time.Duration
			runs  int
		}{{-time.Second, 0}, {0, 1}, {time.Hour, 1}, {5*day + time.Hour, 2}, {day, 2}} {
			var processes sync.WaitGroup
			for range 3 {
				restarted := openShop(t, target.Open(t))
				processes.Go(func() {
					if err := restarted.jobs.RunDue(ctx, first.Add(step.after)); err != nil {
						t.Error(err)
					}
				})
			}
			if processes.Wait(); len(sh.runs()) != step.runs {
				t.Fatalf("%v after the first slot: %+v", step.after, sh.runs())
			}
		}
		if slot := sh.runs()[0].Slot; !slot.Equal(first.Add(5 * day)) {
			t.Errorf("the run that made up for missed slots is for %v", slot)
		}
	})
}

func TestASlotFiresOnceAfterACrashAtAnyPoint(t *testing.T) {
	for calls, crashed := 0, true; crashed; calls++ {
		target := storetest.On(t, "miniredis", 2)
		survivor, victim := smallShop(t, target.Open(t)), openShop(t, target.Open(t))
		due := *expect.Must(survivor.jobs.Save(t.Context(), "j", segment.JobSettings{Query: "gold", Schedule: "@daily", Tag: "vip"})).NextRun
		crashed = victim.crashAfter(calls, func() error { return victim.jobs.RunDue(t.Context(), due) }, survivor)
		if runs := survivor.runs(); len(runs) > 0 && runs[0].Status == segment.Running {
			t.Fatalf("after %d calls a dead run shows as running", calls)
		}
		survivor.ok(survivor.jobs.RunDue(t.Context(), due))
		if runs := survivor.runs(); len(runs) != 1 {
			t.Fatalf("after %d calls: %+v", calls, runs)
		}
		survivor.expectRun("1", "ac +ac -")
		survivor.expect("vip", "a c")
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	sh := oneShop(t)
	expect.Must(sh.jobs.Save(t.Context(), "first", segment.JobSettings{Query: "gold", Tag: "vip"}))
	for says, settings := range map[string]segment.JobSettings{
		"no tag":        {Query: "glod"},
		"not valid":     {Query: "gold", Schedule: "nightly"},
		"no time zone":  {Query: "gold", Timezone: "Mars"},
		"keep must be":  {Query: "gold", Keep: -1},
		"already keeps": {Query: "gold", Tag: "VIP"},
	} {
		if _, err := sh.jobs.Save(t.Context(), "j", settings); !fault.IsRefusal(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	sh.refused(expect.ErrOf(sh.jobs.Run(t.Context(), "frist")), fault.ErrNotFound, `did you mean "first"`)
}
