package venn

import (
	"context"

	"github.com/vennkit/venn/internal/store"
)

// Status is a store's size and state.
type Status = store.Status

// Status returns figures for monitoring.
func (a *App) Status(ctx context.Context) (Status, error) { return a.store.Status(ctx) }

// Ping reports whether the backend answers for every partition, with a whole store.
func (a *App) Ping(ctx context.Context) error { return a.store.Verify(ctx) }
