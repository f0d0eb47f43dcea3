package venn

import (
	"context"

	"github.com/vennkit/venn/internal/store"
)

// CheckReport is what Check found.
type CheckReport = store.CheckReport

// Check confirms that both directions of every relation agree. With repair it
// also mends what it reports. It is safe to run while the store is in use.
func (a *App) Check(ctx context.Context, repair bool) (CheckReport, error) {
	return a.store.Check(ctx, repair)
}
