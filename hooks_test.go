package venn

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// AddHook lets a test come between the app and its backend.
func (a *App) AddHook(hook redis.Hook) { a.store.Client.AddHook(hook) }

// Resume finishes interrupted work, as Open does.
func (a *App) Resume(ctx context.Context) error { return a.store.Resume(ctx) }
