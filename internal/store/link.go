package store

import "context"

// Pair is an edge between two ids, such as a user and an item.
type Pair struct{ Subject, Target string }

// CleanPair cleans both ids of an edge.
func CleanPair(subject, target string) (pair Pair, err error) {
	if pair.Subject, err = CleanID(subject); err != nil {
		return pair, err
	}
	pair.Target, err = CleanID(target)
	return pair, err
}

// Link adds clean edges of a relation whose targets are users or items, and
// creates both ends. After an error some have been added; repeating the call is safe.
func (s *Store) Link(ctx context.Context, rel *Relation, pairs ...Pair) (Outcome, error) {
	var changes []Change
	places := map[string]int{}
	for _, pair := range pairs {
		i, seen := places[pair.Subject]
		if !seen {
			i = len(changes)
			places[pair.Subject], changes = i, append(changes, Change{Subject: pair.Subject})
		}
		changes[i].Add = append(changes[i].Add, pair.Target)
	}
	return s.LinkAll(ctx, rel, changes)
}

// LinkAll is Link for edges that are grouped by subject, as changes that only add.
func (s *Store) LinkAll(ctx context.Context, rel *Relation, changes []Change) (outcome Outcome, err error) {
	targets := invert(changes, func(c Change) []string { return c.Add }).targets
	// A target's roster is in another partition. Listing it first survives a
	// crash, and listing it again survives a deletion in between.
	enlist := func() error {
		return s.Scatter(ctx, "SADD", s.RosterOf(rel.Targets), targets, nil)
	}
	if err := enlist(); err != nil {
		return outcome, err
	}
	if len(targets) == 1 && len(changes) == 1 {
		outcome, err = s.ApplyOne(ctx, rel, changes[0])
	} else {
		outcome, err = s.Apply(ctx, rel, changes)
	}
	if err != nil {
		return outcome, err
	}
	return outcome, enlist()
}

// Unlink removes a clean edge, and reports whether it was there.
func (s *Store) Unlink(ctx context.Context, rel *Relation, pair Pair) (bool, error) {
	outcome, err := s.ApplyOne(ctx, rel, Change{Subject: pair.Subject, Remove: []string{pair.Target}})
	return outcome.Removed > 0, err
}

// PageOfTargets returns a page of a subject's targets. The subject must exist.
func (s *Store) PageOfTargets(ctx context.Context, rel *Relation, rawSubject string, page Page) (List[string], error) {
	subject, err := s.Find(ctx, rel.Subjects, rawSubject)
	if err != nil {
		return List[string]{}, err
	}
	return s.PageOfSets(ctx, []string{s.Forward(rel, subject)}, page)
}

// PageOfSubjects returns a page of those linked to a user or item, which must exist.
func (s *Store) PageOfSubjects(ctx context.Context, rel *Relation, rawTarget string, page Page) (List[string], error) {
	target, err := s.Find(ctx, rel.Targets, rawTarget)
	if err != nil {
		return List[string]{}, err
	}
	return s.PageOfSets(ctx, s.Reverses(rel, target), page)
}

// ReverseOf returns the builder of a target's reverse sets, as Holds and Vote take it.
func (k Keys) ReverseOf(rel *Relation, target string) func(partition int) string {
	return func(partition int) string { return k.Reverse(rel, partition, target) }
}
