package segment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// interrupted is the error of a run that was stopped, or whose process died.
const interrupted = "the run was interrupted"

// Run runs a job now, after any run of it in progress. A run that fails is recorded too.
func (j *Jobs) Run(ctx context.Context, name string) (Run, error) {
	return j.RunAt(ctx, name, time.Now())
}

// RunAt is Run with the time to record for it, for filling in a history.
func (j *Jobs) RunAt(ctx context.Context, name string, at time.Time) (run Run, err error) {
	job, err := j.find(ctx, name)
	if err != nil {
		return run, err
	}
	clock := clockFrom(at)
	err = j.store.WithLease(ctx, leaseOf(job.Name), func(ctx context.Context) error {
		job, past, err := j.open(ctx, job.Name)
		if err == nil {
			run, err = j.perform(ctx, job, past, past.nextRun(), clock)
		}
		return err
	})
	return run, err
}

// clockFrom returns a clock that shows start now.
func clockFrom(start time.Time) func() time.Time {
	began := time.Now()
	return func() time.Time { return start.Add(time.Since(began)).UTC().Truncate(time.Millisecond) }
}

// open reads a job and its history once its lease is held.
func (j *Jobs) open(ctx context.Context, name string) (savedJob, history, error) {
	job, err := j.find(ctx, name)
	if err != nil {
		return job, history{}, err
	}
	past, err := j.failAbandoned(ctx, job)
	return job, past, err
}

func (h history) nextRun() Run {
	if len(h.runs) == 0 {
		return Run{ID: 1}
	}
	return Run{ID: h.runs[0].ID + 1}
}

// perform carries out a run and records how it went.
func (j *Jobs) perform(ctx context.Context, job savedJob, past history, run Run, clock func() time.Time) (Run, error) {
	run = Run{ID: run.ID, Slot: run.Slot, Attempts: run.Attempts + 1, Status: Running, Started: clock(), Query: job.Query}
	if err := j.record(ctx, job, run, false); err != nil {
		return run, err
	}
	done, failure := j.capture(ctx, job, past, run)
	if failure == nil && job.Tag != "" {
		failure = j.syncTag(ctx, job, run)
	}
	if ctx.Err() != nil {
		return run, ctx.Err() // the lease may be gone, so the next to hold it fails the run
	}
	if failure == nil {
		run = done
		run.Status = Succeeded
	} else {
		run.Status, run.Error = Failed, publicMessage(failure)
		if err := j.dropSets(ctx, job, run.ID); err != nil {
			return run, failure
		}
	}
	run.Finished = new(clock())
	final := failure == nil || fault.IsRefusal(failure) || run.Attempts >= slotAttempts
	if err := j.record(ctx, job, run, final); err != nil {
		return run, err
	}
	if err := j.prune(ctx, job); err != nil {
		j.store.Logger.Warn("could not prune a job's runs; the next run tries again", "job", job.Name, "error", err)
	}
	if failure != nil {
		return run, fmt.Errorf("run %d of job %q failed: %w", run.ID, job.Name, failure)
	}
	return run, nil
}

func publicMessage(err error) string {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known.Message
	}
	return "something went wrong; the log has the cause"
}

// capture stores the audience and how it differs from the last, and returns the run with their sizes.
func (j *Jobs) capture(ctx context.Context, job savedJob, past history, run Run) (Run, error) {
	audience := j.partKey(job, run.ID, Everyone)
	err := j.queries.evaluate(ctx, func(e *evaluation) error {
		// A rename may rewrite the query at any moment, so it is read as a segment's is.
		b, err := e.consult(ctx, jobField+job.Name)
		if err != nil {
			return err
		}
		run.Query = b.jobs[job.Name].Query
		set, err := e.resolve(ctx, run.Query)
		if err == nil {
			run.Size, err = e.keep(ctx, set, audience, 0)
		}
		return err
	})
	if err != nil {
		return run, err
	}
	e := j.queries.newEvaluation()
	now, before := e.input(audience, nil), plan.Nobody
	last, ok := past.lastSuccess()
	if ok {
		before = e.input(j.partKey(job, last.ID, Everyone), nil)
	}
	if run.Joined, err = e.keep(ctx, e.And(now, before.Not()), j.partKey(job, run.ID, Joined), 0); err != nil {
		return run, err
	}
	run.Left, err = e.keep(ctx, e.And(before, now.Not()), j.partKey(job, run.ID, Left), 0)
	return run, err
}

// syncTag makes the job's tag equal to a run's audience. It compares with the tag as it is, not with the
// last run, so it also undoes changes made by hand.
func (j *Jobs) syncTag(ctx context.Context, job savedJob, run Run) error {
	// Under the tag's lease no rename is moving it. One may have just ended, and changed the job.
	for synced := false; !synced && job.Tag != ""; {
		err := j.store.WithLease(ctx, tagLease(job.Tag), func(ctx context.Context) error {
			tag := job.Tag
			var err error
			if job, err = j.find(ctx, job.Name); err != nil || job.Tag != tag {
				return err
			}
			synced = true
			return j.queries.equalise(ctx, tag, j.partKey(job, run.ID, Everyone))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// equalise gives a tag to the users in a set and takes it from all others.
func (s *Service) equalise(ctx context.Context, tag string, wanted keyFunc) error {
	apply := func(add, remove []string, choose func(wanted, held plan.Set, e *evaluation) plan.Set) error {
		users, err := s.freeze(ctx, func(e *evaluation) (plan.Set, error) { return choose(e.input(wanted, nil), e.tag(tag), e), nil })
		if err != nil {
			return err
		}
		defer users.Close()
		_, err = s.change(ctx, users.existing(ctx), add, remove)
		return err
	}
	tags := []string{tag}
	if err := apply(nil, tags, func(wanted, held plan.Set, e *evaluation) plan.Set { return e.And(held, wanted.Not()) }); err != nil {
		return err
	}
	return apply(tags, nil, func(wanted, held plan.Set, e *evaluation) plan.Set { return e.And(wanted, held.Not()) })
}
