package store

import (
	"context"
	"slices"
	"sync"
)

// callsPerPartition lets one call be prepared and run while another waits for the disk.
const callsPerPartition = 3

// callWeight bounds the subjects and edges of one script call, which every other client
// waits for. Edges cost most where each target has a standing to keep.
func (s *Store) callWeight(rel *Relation) int {
	switch {
	case s.alone:
		return 8000
	case rel.Targets == "" && s.bundled:
		return 1500 // its clients expect replies within a few milliseconds
	case rel.Targets == "":
		return 3000
	}
	return 1000
}

// Change edits one subject's targets, removals first, in one atomic step.
// Names must be clean (see CleanID and CleanTag). The subject joins its
// roster, unless the change only removes; an empty change does just that.
type Change struct {
	Subject     string
	Add, Remove []string
}

func (c Change) weight() int { return 1 + len(c.Add) + len(c.Remove) }

// Outcome counts what changes did. A call that the client had to repeat counts only what the repeat did.
type Outcome struct {
	Added, Removed int
	// Barred counts additions left out because another relation bars them, as a block does a follow.
	Barred int
	// NewSubjects is counted by Apply only.
	NewSubjects int
}

// Include adds another outcome's counts to this one's.
func (o *Outcome) Include(other Outcome) {
	o.Added += other.Added
	o.Removed += other.Removed
	o.Barred += other.Barred
	o.NewSubjects += other.NewSubjects
}

// Apply makes any number of changes, in order for each subject and in parallel
// across partitions. One that names over a thousand targets may take several steps.
// After an error some have been made; repeating the call is safe.
func (s *Store) Apply(ctx context.Context, rel *Relation, changes []Change) (Outcome, error) {
	var (
		mu    sync.Mutex
		total Outcome
	)
	shares := ByPartition(s.Keys, changes, func(c Change) string { return c.Subject })
	err := s.EachPartition(ctx, func(ctx context.Context, partition int) error {
		var calls [][]Change
		for rest := divided(shares[partition], s.callWeight(rel)); len(rest) > 0; {
			n := fitInCall(rest, s.callWeight(rel))
			calls, rest = append(calls, rest[:n]), rest[n:]
		}
		limit := callsPerPartition
		if hasRemovals(shares[partition]) {
			limit = 1 // only additions commute
		}
		return inParallel(ctx, len(calls), limit, func(ctx context.Context, i int) error {
			outcomes, err := s.relate(ctx, rel, partition, calls[i])
			mu.Lock()
			defer mu.Unlock()
			for _, outcome := range outcomes {
				total.Include(outcome)
			}
			return err
		})
	})
	return total, err
}

// ChangeEach returns one change for each subject, all adding and removing the same targets.
func ChangeEach(subjects, add, remove []string) []Change {
	changes := make([]Change, len(subjects))
	for i, subject := range subjects {
		changes[i] = Change{Subject: subject, Add: add, Remove: remove}
	}
	return changes
}

// ByPartition sorts values into one list for each partition, by the id of each, keeping their order.
func ByPartition[T any](keys Keys, values []T, id func(T) string) [][]T {
	if keys.Partitions() == 1 {
		return [][]T{values}
	}
	shares := make([][]T, keys.Partitions())
	for _, value := range values {
		p := keys.PartitionOf(id(value))
		shares[p] = append(shares[p], value)
	}
	return shares
}

// divided cuts up each change that is too heavy for one call.
func divided(changes []Change, maxWeight int) []Change {
	heavy := func(c Change) bool { return len(c.Add)+len(c.Remove) > maxWeight }
	if !slices.ContainsFunc(changes, heavy) {
		return changes
	}
	var parts []Change
	for _, change := range changes {
		if !heavy(change) {
			parts = append(parts, change)
			continue
		}
		for targets := range slices.Chunk(change.Remove, maxWeight) {
			parts = append(parts, Change{Subject: change.Subject, Remove: targets})
		}
		for targets := range slices.Chunk(change.Add, maxWeight) {
			parts = append(parts, Change{Subject: change.Subject, Add: targets})
		}
	}
	return parts
}

// fitInCall returns how many leading changes can share a call. A call removes
// before it adds, so a change that removes cannot follow another of the same subject.
func fitInCall(changes []Change, maxWeight int) int {
	n := 1
	for weight := changes[0].weight(); n < len(changes); n++ {
		if weight += changes[n].weight(); weight > maxWeight {
			break
		}
	}
	if !hasRemovals(changes[1:n]) {
		return n
	}
	seen := make(map[string]bool, n)
	for i, change := range changes[:n] {
		if seen[change.Subject] && len(change.Remove) > 0 {
			return i
		}
		seen[change.Subject] = true
	}
	return n
}

func hasRemovals(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return len(c.Remove) > 0 })
}
