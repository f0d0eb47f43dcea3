package segment

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment/internal/schedule"
)

// How many runs of a job are kept, by default and at most.
const (
	DefaultKeep = 7
	MaxKeep     = 1000
)

// JobSettings say what a job does. Only Query is required.
type JobSettings struct {
	Query string `json:"query"`
	// Schedule is a cron expression. Without one the job runs only when asked.
	Schedule string `json:"schedule,omitempty"`
	// Timezone is the IANA zone that the schedule is read in; UTC by default.
	Timezone string `json:"timezone,omitempty"`
	// Tag is given to everyone in the audience at each run, and taken from everyone else.
	Tag string `json:"tag,omitempty"`
	// Keep is how many successful runs are kept.
	Keep int `json:"keep,omitempty"`
}

// Job is a query whose audience is recorded from time to time.
type Job struct {
	Name string `json:"name"`
	JobSettings
	NextRun *time.Time `json:"next_run,omitempty"`
	LastRun *Run       `json:"last_run,omitempty"`
}

// savedJob is a job as the book holds it.
type savedJob struct {
	JobSettings
	Name string `json:"name"`
	// ID is in the keys of its runs, so that a new job never inherits those of a deleted one.
	ID string `json:"id"`
	// Since is when the schedule was set. No slot before it fires.
	Since time.Time `json:"since"`
}

// Jobs keeps and runs jobs. Get one from venn.Open.
type Jobs struct {
	queries *Service
	store   *store.Store
	remove  store.Intent[savedJob]

	scheduling sync.Mutex
	wake       map[savedJob]time.Time // when each scheduled job next needs a look
}

// NewJobs returns the jobs that run on a service's queries.
func NewJobs(s *Service) *Jobs {
	j := &Jobs{queries: s, store: s.store}
	j.remove = store.NewIntent(s.store, "delete-job", j.runDelete)
	return j
}

// leaseOf names the lease under which a job's runs are changed.
func leaseOf(job string) string { return "job:" + job }

func (s JobSettings) clean() (_ JobSettings, err error) {
	s.Schedule = strings.Join(strings.Fields(s.Schedule), " ")
	s.Timezone = cmp.Or(strings.TrimSpace(s.Timezone), "UTC")
	if s.Keep = cmp.Or(s.Keep, DefaultKeep); s.Keep < 1 || s.Keep > MaxKeep {
		return s, fault.Invalid("keep must be between 1 and %d", MaxKeep)
	}
	if s.Tag != "" {
		if s.Tag, err = store.CleanTag(s.Tag); err != nil {
			return s, err
		}
	}
	if s.Tag == tagging.Unsubscribed {
		return s, errUnsubscribed
	}
	_, err = schedule.Parse(cmp.Or(s.Schedule, "@daily"), s.Timezone)
	return s, err
}

// Save creates a job, or changes one and keeps its runs. The name is folded as a tag is.
func (j *Jobs) Save(ctx context.Context, name string, settings JobSettings) (Job, error) {
	name, err := cleanName(name)
	if err != nil {
		return Job{}, err
	}
	if settings, err = settings.clean(); err != nil {
		return Job{}, err
	}
	var job savedJob
	err = j.queries.edit(ctx, func(b *book) (edits, error) {
		old := b.jobs[name]
		job = savedJob{settings, name, cmp.Or(old.ID, rand.Text()), old.Since}
		if old.Schedule != job.Schedule || old.Timezone != job.Timezone {
			job.Since = time.Now().UTC()
		}
		if keeper := b.keeperOf(job.Tag); keeper != "" && keeper != name {
			return nil, fault.Conflict("job %q already keeps the tag %q", keeper, job.Tag)
		}
		if err := b.requireSettled(job.Tag); err != nil {
			return nil, err
		}
		return edits{jobField + name: job}, j.queries.vet(ctx, b, job.Query)
	})
	if err == nil && job.Tag != "" {
		_, err = j.queries.tags.Create(ctx, job.Tag)
	}
	if err != nil {
		return Job{}, err
	}
	return j.describe(ctx, job)
}

// requireSettled refuses a tag that is on either side of an unfinished rename.
func (b *book) requireSettled(tag string) error {
	for from, to := range b.retiring {
		if tag != "" && (tag == from || tag == to) {
			return errRetiring(from)
		}
	}
	return nil
}

func (j *Jobs) find(ctx context.Context, name string) (savedJob, error) {
	b, err := j.queries.currentBook(ctx)
	if err != nil {
		return savedJob{}, err
	}
	return find(b.jobs, "job", name)
}

// Get returns a job with its next and last run.
func (j *Jobs) Get(ctx context.Context, name string) (Job, error) {
	job, err := j.find(ctx, name)
	if err != nil {
		return Job{}, err
	}
	return j.describe(ctx, job)
}

// List lists the jobs by name.
func (j *Jobs) List(ctx context.Context, page store.Page) (store.List[Job], error) {
	b, err := j.queries.currentBook(ctx)
	if err != nil {
		return store.List[Job]{}, err
	}
	saved, err := pageOf(b.jobs, page)
	jobs := make([]Job, len(saved.Items))
	for i := 0; i < len(jobs) && err == nil; i++ {
		jobs[i], err = j.describe(ctx, saved.Items[i])
	}
	return store.WithItems(saved, jobs), err
}

func (j *Jobs) describe(ctx context.Context, saved savedJob) (Job, error) {
	job := Job{Name: saved.Name, JobSettings: saved.JobSettings}
	if saved.Schedule != "" {
		slots, err := schedule.Parse(saved.Schedule, saved.Timezone)
		if err != nil {
			return Job{}, err
		}
		job.NextRun = new(slots.Next(time.Now()))
	}
	past, err := j.settledHistory(ctx, saved)
	if len(past.runs) > 0 {
		job.LastRun = &past.runs[0]
	}
	return job, err
}

// Delete removes a job and its runs, once any run in progress has ended. Its tag stays as it is.
func (j *Jobs) Delete(ctx context.Context, name string) error {
	job, err := j.find(ctx, name)
	if err != nil {
		return err
	}
	return j.remove.Do(ctx, leaseOf(job.Name), job)
}

func (j *Jobs) runDelete(ctx context.Context, job savedJob) error {
	err := j.queries.edit(ctx, func(b *book) (edits, error) {
		if b.jobs[job.Name].ID != job.ID {
			return nil, nil
		}
		return edits{jobField + job.Name: nil}, nil
	})
	if err != nil {
		return err
	}
	past, err := j.history(ctx, job)
	if err != nil {
		return err
	}
	for _, run := range past.runs {
		if err := j.dropSets(ctx, job, run.ID); err != nil {
			return err
		}
	}
	return j.store.Client.Del(ctx, j.historyKey(job)).Err()
}
