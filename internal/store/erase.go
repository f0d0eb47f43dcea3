package store

import (
	"context"
	_ "embed"
	"slices"
)

//go:embed erase.lua
var eraseSource string
var eraseScript = NewScript(eraseSource)

// Erase removes a user or item with every edge from and to it. It spans
// partitions, so run it inside an Intent.
func (s *Store) Erase(ctx context.Context, roster Roster, id string) error {
	keys := []string{s.Roster(roster, s.PartitionOf(id))}
	for _, rel := range Relations {
		if rel.Subjects == roster {
			keys = append(keys, s.Forward(rel, id))
		}
	}
	for gone := false; !gone; {
		err := s.eachEdge(ctx, roster, id, func(_ *Relation, subjects, targets []string) []Change {
			return ChangeEach(subjects, nil, targets)
		})
		if err != nil {
			return err
		}
		if gone, err = s.Run(ctx, eraseScript, keys, id).Bool(); err != nil {
			return err
		}
	}
	// An edge to it may have arrived from another partition while it still existed.
	return s.eachEdge(ctx, roster, id, func(rel *Relation, subjects, targets []string) []Change {
		if rel.Targets != roster || targets[0] != id {
			return nil
		}
		return ChangeEach(subjects, nil, targets)
	})
}

// CopyEdges gives into every edge from and to from, except any that would link it to itself.
func (s *Store) CopyEdges(ctx context.Context, roster Roster, from, into string) error {
	renamed := func(ids []string) []string {
		if len(ids) == 1 && ids[0] == from {
			return []string{into}
		}
		return slices.DeleteFunc(ids, func(id string) bool { return id == into })
	}
	return s.eachEdge(ctx, roster, from, func(rel *Relation, subjects, targets []string) []Change {
		if rel.Subjects == roster {
			subjects = renamed(subjects)
		}
		if rel.Targets == roster {
			targets = renamed(targets)
		}
		return ChangeEach(subjects, targets, nil)
	})
}

// eachEdge applies the changes that edit makes of each batch of edges from or
// to id. In a batch, either the subjects or the targets are just id.
func (s *Store) eachEdge(ctx context.Context, roster Roster, id string, edit func(rel *Relation, subjects, targets []string) []Change) error {
	walk := func(rel *Relation, keys []string, changes func(others []string) []Change) error {
		// Reading everything first keeps the changes from disturbing the scan.
		others, err := s.Members(ctx, keys...)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(others, s.callWeight(rel)) {
			if _, err := s.Apply(ctx, rel, changes(batch)); err != nil {
				return err
			}
		}
		return nil
	}
	for _, rel := range Relations {
		if rel.Subjects == roster {
			outgoing := func(targets []string) []Change { return edit(rel, []string{id}, targets) }
			if err := walk(rel, []string{s.Forward(rel, id)}, outgoing); err != nil {
				return err
			}
		}
		if rel.Targets == roster {
			incoming := func(subjects []string) []Change { return edit(rel, subjects, []string{id}) }
			if err := walk(rel, s.Reverses(rel, id), incoming); err != nil {
				return err
			}
		}
	}
	return nil
}
