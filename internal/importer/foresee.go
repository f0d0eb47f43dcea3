package importer

import (
	"context"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

// link adds likes or follows, or in a dry run works out what that would do.
func (r *run) link(ctx context.Context, rel *store.Relation, changes []store.Change) (store.Outcome, error) {
	if r.opts.DryRun {
		return r.foresee(ctx, rel, changes)
	}
	return r.Store.LinkAll(ctx, rel, slices.DeleteFunc(changes, func(c store.Change) bool { return len(c.Add) == 0 }))
}

// foresee works out the outcome of changes that only add.
func (r *run) foresee(ctx context.Context, rel *store.Relation, changes []store.Change) (outcome store.Outcome, err error) {
	held, exists, err := r.targetsOf(ctx, rel, subjectsOf(changes))
	if err != nil {
		return outcome, err
	}
	for i, change := range changes {
		outcome.Include(foreseen(store.Change{Add: without(distinct(change.Add), held[i])}, exists[i]))
	}
	return outcome, nil
}

// foreseen is the outcome of a change that lists only what differs.
func foreseen(change store.Change, exists bool) store.Outcome {
	outcome := store.Outcome{Added: len(change.Add), Removed: len(change.Remove)}
	if !exists {
		outcome.NewSubjects = 1
	}
	return outcome
}

// targetsOf returns each subject's sorted targets, and whether it exists.
func (r *run) targetsOf(ctx context.Context, rel *store.Relation, subjects []string) ([][]string, []bool, error) {
	exists, err := r.exist(ctx, rel.Subjects, subjects)
	if err != nil {
		return nil, nil, err
	}
	var present []string
	var places []int
	for i, subject := range subjects {
		if exists[i] {
			present, places = append(present, subject), append(places, i)
		}
	}
	sets, err := r.Store.TargetsOfEach(ctx, rel, present)
	targets := make([][]string, len(subjects))
	for i, set := range sets {
		targets[places[i]] = set
	}
	return targets, exists, err
}

func (r *run) exist(ctx context.Context, roster store.Roster, ids []string) ([]bool, error) {
	return r.Store.Holds(ctx, r.Store.RosterOf(roster), ids)
}

func subjectsOf(changes []store.Change) []string {
	subjects := make([]string, len(changes))
	for i, change := range changes {
		subjects[i] = change.Subject
	}
	return subjects
}
