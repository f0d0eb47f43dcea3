package segment

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/vennkit/venn/tagging/segment/internal/schedule"
)

const (
	// slotAttempts is how often a slot's run is started when outages or crashes keep stopping it.
	slotAttempts = 3
	// retryPause is the wait before a slot that could not be settled is looked at again.
	retryPause = 15 * time.Second
)

// RunDue runs, one after another, the jobs that have a slot due at now. Of slots that were missed only
// the last is made up. Call it every second or so; any number of processes may, and a slot still has one run.
func (j *Jobs) RunDue(ctx context.Context, now time.Time) error {
	j.scheduling.Lock()
	defer j.scheduling.Unlock()
	b, err := j.queries.currentBook(ctx)
	if err != nil {
		return err
	}
	clock, wake := clockFrom(now), map[savedJob]time.Time{}
	for _, name := range slices.Sorted(maps.Keys(b.jobs)) {
		job := b.jobs[name]
		if wake[job] = j.wake[job]; job.Schedule == "" || wake[job].After(now) {
			continue
		}
		wake[job] = now // while another process holds the job
		_, failure := j.store.TryLease(ctx, leaseOf(name), func(ctx context.Context) (err error) {
			wake[job], err = j.runIfDue(ctx, name, now, clock)
			return err
		})
		if failure != nil {
			wake[job], err = earlier(wake[job], now.Add(retryPause)), errors.Join(err, failure)
		}
	}
	j.wake = wake
	return err
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

// runIfDue needs the job's lease. It returns the next slot.
func (j *Jobs) runIfDue(ctx context.Context, name string, now time.Time, clock func() time.Time) (time.Time, error) {
	job, past, err := j.open(ctx, name)
	if err != nil || job.Schedule == "" {
		return time.Time{}, err
	}
	slots, err := schedule.Parse(job.Schedule, job.Timezone)
	if err != nil {
		return time.Time{}, err
	}
	slot := slots.Latest(job.Since, now)
	if slot.IsZero() || !slot.After(past.fired) {
		return slots.Next(now), nil
	}
	run := past.nextRun()
	if len(past.runs) > 0 && past.runs[0].Slot != nil && past.runs[0].Slot.Equal(slot) {
		run = past.runs[0] // stopped earlier, so it gets another attempt
	}
	if run.Slot = &slot; run.Attempts < slotAttempts {
		_, err = j.perform(ctx, job, past, run, clock)
	}
	return slots.Next(now), err
}
