package segment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// Status says how a run went.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
)

// Part is one of the lists of users that a run records.
type Part string

// The parts of a run. Joined and Left are since the last run that succeeded.
const (
	Everyone Part = "audience"
	Joined   Part = "joined"
	Left     Part = "left"
)

// Run is one recording of a job's audience.
type Run struct {
	// ID counts a job's runs from 1.
	ID     int    `json:"id"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// Slot is the scheduled time that the run is for; there is none if someone asked for the run.
	Slot     *time.Time `json:"slot,omitempty"`
	Attempts int        `json:"attempts"`
	Started  time.Time  `json:"started"`
	Finished *time.Time `json:"finished,omitempty"`
	Query    string     `json:"query"`
	Size     int        `json:"size"`
	Joined   int        `json:"joined"`
	Left     int        `json:"left"`
}

// The fields of a job's history hash. A run's is followed by its number and holds JSON.
const (
	runField   = "run:"
	firedField = "fired"
)

// history is what is recorded of a job.
type history struct {
	runs  []Run     // newest first
	fired time.Time // the last slot that is over and done with
}

func (h history) lastSuccess() (Run, bool) {
	i := slices.IndexFunc(h.runs, func(run Run) bool { return run.Status == Succeeded })
	if i < 0 {
		return Run{}, false
	}
	return h.runs[i], true
}

func (j *Jobs) historyKey(job savedJob) string { return j.store.Meta("runs:" + job.ID) }

func (j *Jobs) partKey(job savedJob, run int, part Part) keyFunc {
	return j.store.SplitKey(fmt.Sprintf("run:%s:%d:%s", job.ID, run, part))
}

func (j *Jobs) history(ctx context.Context, job savedJob) (h history, err error) {
	fields, err := j.store.Client.HGetAll(ctx, j.historyKey(job)).Result()
	if err != nil {
		return h, err
	}
	var runs map[string]Run
	err = decodeFields(fields, runField, &runs)
	if fired, ok := fields[firedField]; ok {
		err = errors.Join(err, h.fired.UnmarshalText([]byte(fired)))
	}
	h.runs = slices.SortedFunc(maps.Values(runs), func(a, b Run) int { return cmp.Compare(b.ID, a.ID) })
	return h, err
}

// settledHistory is history, after failing a run whose process has died.
func (j *Jobs) settledHistory(ctx context.Context, job savedJob) (history, error) {
	h, err := j.history(ctx, job)
	if err == nil && slices.ContainsFunc(h.runs, func(run Run) bool { return run.Status == Running }) {
		_, err = j.store.TryLease(ctx, leaseOf(job.Name), func(ctx context.Context) error {
			h, err = j.failAbandoned(ctx, job)
			return err
		})
	}
	return h, err
}

// failAbandoned needs the job's lease, which shows that nothing is really running.
func (j *Jobs) failAbandoned(ctx context.Context, job savedJob) (history, error) {
	h, err := j.history(ctx, job)
	for i := 0; i < len(h.runs) && err == nil; i++ {
		if run := &h.runs[i]; run.Status == Running {
			run.Status, run.Error = Failed, interrupted
			err = errors.Join(j.dropSets(ctx, job, run.ID), j.record(ctx, job, *run, run.Attempts >= slotAttempts))
		}
	}
	return h, err
}

// record saves a run, and in the same step, if it is final, marks its slot as fired.
func (j *Jobs) record(ctx context.Context, job savedJob, run Run, final bool) error {
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	fields := []any{runField + strconv.Itoa(run.ID), data}
	if final && run.Slot != nil {
		fields = append(fields, firedField, run.Slot.Format(time.RFC3339))
	}
	return j.store.Client.HSet(ctx, j.historyKey(job), fields...).Err()
}

func (j *Jobs) dropSets(ctx context.Context, job savedJob, run int) error {
	pipe := j.store.Client.Pipeline()
	for _, part := range []Part{Everyone, Joined, Left} {
		for _, key := range j.store.Across(j.partKey(job, run, part)) {
			pipe.Unlink(ctx, key)
		}
	}
	_, err := pipe.Exec(ctx)
	return err
}

// prune keeps the newest runs. Failures are counted apart, so that they never push out the last success.
func (j *Jobs) prune(ctx context.Context, job savedJob) error {
	h, err := j.history(ctx, job)
	if err != nil {
		return err
	}
	newer := map[Status]int{}
	for _, run := range h.runs {
		if newer[run.Status]++; newer[run.Status] <= job.Keep {
			continue
		}
		if err := j.dropSets(ctx, job, run.ID); err != nil {
			return err
		}
		if err := j.store.Client.HDel(ctx, j.historyKey(job), runField+strconv.Itoa(run.ID)).Err(); err != nil {
			return err
		}
	}
	return nil
}

// Runs lists a job's runs, newest first.
func (j *Jobs) Runs(ctx context.Context, name string, page store.Page) (store.List[Run], error) {
	job, err := j.find(ctx, name)
	if err != nil {
		return store.List[Run]{}, err
	}
	h, err := j.settledHistory(ctx, job)
	if err != nil {
		return store.List[Run]{}, err
	}
	return store.PageOfSlice(h.runs, page)
}

// Latest stands, in place of a number, for the last run that succeeded.
const Latest = "latest"

// GetRun returns the run with a number, or Latest.
func (j *Jobs) GetRun(ctx context.Context, name, which string) (Run, error) {
	_, run, err := j.findRun(ctx, name, which)
	return run, err
}

func (j *Jobs) findRun(ctx context.Context, name, which string) (savedJob, Run, error) {
	job, err := j.find(ctx, name)
	if err != nil {
		return job, Run{}, err
	}
	h, err := j.settledHistory(ctx, job)
	if err != nil {
		return job, Run{}, err
	}
	if which == Latest {
		run, ok := h.lastSuccess()
		if !ok {
			err = fault.NotFound("job %q has no successful run yet", job.Name)
		}
		return job, run, err
	}
	for _, run := range h.runs {
		if strconv.Itoa(run.ID) == which {
			return job, run, nil
		}
	}
	return job, Run{}, fault.NotFound("job %q has no run %.20q; it keeps its last %d", job.Name, which, job.Keep)
}

// Recorded returns one part of a successful run, given by its number or as Latest.
func (j *Jobs) Recorded(ctx context.Context, name, which string, part Part) (*Audience, error) {
	job, run, err := j.findRun(ctx, name, which)
	if err != nil {
		return nil, err
	}
	size, ok := map[Part]int{Everyone: run.Size, Joined: run.Joined, Left: run.Left}[part]
	if !ok {
		return nil, fault.Invalid("a run has the parts %s, %s and %s, not %.20q", Everyone, Joined, Left, part)
	}
	if run.Status != Succeeded {
		return nil, fault.Conflict("run %d of job %q has no audience: its status is %s", run.ID, job.Name, run.Status)
	}
	return &Audience{store: j.store, key: j.partKey(job, run.ID, part), size: size, release: func() {}}, nil
}
