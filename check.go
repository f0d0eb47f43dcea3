package venn

import (
	"context"

	"github.com/vennkit/venn/internal/store"
)

// CheckReport is what Check found.
type CheckReport = store.CheckReport

// Check confirms that both directions of every relation agree, that every block is
// in force, and that no deleted user's address is left over. With repair it also
// mends what it reports. It is safe to run while the store is in use.
func (a *App) Check(ctx context.Context, repair bool) (CheckReport, error) {
	report, err := a.store.Check(ctx, repair)
	if err != nil {
		return report, err
	}
	for _, check := range []func(context.Context, bool) ([]store.Problem, error){a.store.CheckTargets, a.Social.Check, a.Tags.Check} {
		problems, err := check(ctx, repair)
		if report.Problems = append(report.Problems, problems...); err != nil {
			return report, err
		}
	}
	return report, nil
}
