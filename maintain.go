package venn

import (
	"context"
	"sync"
	"time"
)

const resumeInterval = 5 * time.Second

// Maintain does the store's background work until ctx ends. Any number of processes may run it at once.
func (a *App) Maintain(ctx context.Context) {
	var chores sync.WaitGroup
	defer chores.Wait()
	every := func(interval time.Duration, name string, chore func(context.Context) error) {
		chores.Go(func() { a.repeat(ctx, interval, name, chore) })
	}
	chores.Go(func() { a.store.Watch(ctx) })
	every(resumeInterval, "finishing interrupted work", a.store.Resume)
	every(time.Second, "running scheduled jobs", func(ctx context.Context) error { return a.Jobs.RunDue(ctx, time.Now()) })
}

func (a *App) repeat(ctx context.Context, interval time.Duration, name string, chore func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			a.logger.Warn(name+" failed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
