package segment

import (
	"context"
	"errors"
	"strings"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// Keeper has a backup copy each job's runs while the job is not running, so that every run is whole.
func (j *Jobs) Keeper() backup.Keeper {
	claims := func(key store.Key) bool {
		return key.Placement == store.SplitKey && strings.HasPrefix(key.Name, runField) ||
			strings.HasPrefix(key.Full, j.historyKey(savedJob{}))
	}
	return backup.Keeper{Claims: claims, Copy: func(ctx context.Context, w *backup.Writer) error {
		b, err := j.queries.currentBook(ctx)
		if err != nil {
			return err
		}
		for name := range b.jobs {
			if err := w.Holding(ctx, leaseOf(name), func(ctx context.Context) error { return j.copyRuns(ctx, w, name) }); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (j *Jobs) copyRuns(ctx context.Context, w *backup.Writer, name string) error {
	job, err := j.find(ctx, name)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	past, err := j.history(ctx, job)
	if err != nil {
		return err
	}
	for _, run := range past.runs {
		for _, part := range []Part{Everyone, Joined, Left} {
			if err := w.Split(ctx, j.store.Parse(j.partKey(job, run.ID, part)(0)).Name); err != nil {
				return err
			}
		}
	}
	return w.Keys(ctx, j.historyKey(job))
}
