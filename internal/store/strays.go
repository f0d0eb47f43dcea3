package store

import (
	"cmp"
	"context"
	"slices"
)

// CheckTargets finds users and items that edges point to but no roster lists;
// with repair it lists them. It is safe beside writers, though it may report
// one that is being deleted.
func (s *Store) CheckTargets(ctx context.Context, repair bool) ([]Problem, error) {
	var problems []Problem
	err := s.EachKey(ctx, func(keys []Key) error {
		for _, roster := range []Roster{Users, Items} {
			var sets []Key
			var targets []string
			for _, key := range keys {
				if key.Placement == ReverseKey && key.Relation.Targets == roster {
					sets, targets = append(sets, key), append(targets, key.Name)
				}
			}
			listed, err := s.Holds(ctx, s.RosterOf(roster), targets)
			if err != nil {
				return err
			}
			for i, key := range sets {
				if listed[i] {
					continue
				}
				problem, err := s.confirmStray(ctx, key, repair)
				if err != nil {
					return err
				}
				problems = append(problems, problem...)
			}
		}
		return nil
	})
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Relation, b.Relation), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Subject, b.Subject))
	})
	return problems, err
}

// confirmStray reads the set again, since a finished deletion has emptied it.
func (s *Store) confirmStray(ctx context.Context, key Key, repair bool) ([]Problem, error) {
	subjects, err := s.Members(ctx, key.Full)
	if err != nil || len(subjects) == 0 {
		return nil, err
	}
	roster := s.Roster(key.Relation.Targets, s.PartitionOf(key.Name))
	if repair {
		err = s.Client.SAdd(ctx, roster, key.Name).Err()
	}
	return []Problem{{key.Relation.Name, subjects[0], key.Name, "the target is missing from " + roster}}, err
}
