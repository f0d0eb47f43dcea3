package store

import (
	"cmp"
	"context"
	_ "embed"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"
)

// checkBuckets is how many running sums stand in for the edges, so that memory does not grow with the store.
const checkBuckets = 1 << 20

//go:embed check.lua
var checkSource string
var checkScript = NewScript(checkSource)

// Problem is an edge that is not stored as it should be.
type Problem struct {
	Relation string `json:"relation"`
	Subject  string `json:"subject"`
	Target   string `json:"target"`
	Detail   string `json:"detail"`
}

// CheckReport is the result of a check.
type CheckReport struct {
	// Edges counts the edges read, by relation.
	Edges    map[string]int `json:"edges"`
	Problems []Problem      `json:"problems"`
}

type edge struct {
	rel             *Relation
	partition       int
	subject, target string
}

// Check confirms that both directions of every relation agree, and that rosters
// and catalogs list all they should; with repair it also mends what it reports.
// It is safe beside writers.
//
// Each edge's hash is added to a bucket for one direction and subtracted for
// the other. Only edges in buckets that do not return to zero are looked at again.
func (s *Store) Check(ctx context.Context, repair bool) (CheckReport, error) {
	report := CheckReport{Edges: map[string]int{}, Problems: []Problem{}}
	seed, sums := maphash.MakeSeed(), make([]uint64, checkBuckets)
	suspects := map[edge]bool{}
	err := s.eachStoredEdge(ctx, func(e edge, forward, listed bool) {
		hash := maphash.Comparable(seed, e)
		if forward {
			sums[hash%checkBuckets] += hash
			report.Edges[e.rel.Name]++
		} else {
			sums[hash%checkBuckets] -= hash
		}
		if !listed {
			suspects[e] = true
		}
	})
	if err == nil && slices.ContainsFunc(sums, func(sum uint64) bool { return sum != 0 }) {
		unpaired := map[edge]int{}
		err = s.eachStoredEdge(ctx, func(e edge, forward, _ bool) {
			if sums[maphash.Comparable(seed, e)%checkBuckets] == 0 {
				return
			}
			if forward {
				unpaired[e] |= 1
			} else {
				unpaired[e] |= 2
			}
		})
		for e, directions := range unpaired {
			if directions != 1|2 {
				suspects[e] = true
			}
		}
	}
	if err != nil {
		return report, err
	}
	report.Problems, err = s.confirm(ctx, slices.Collect(maps.Keys(suspects)), repair)
	return report, err
}

// eachStoredEdge visits every edge in each direction it is stored in. Listed is
// false for one edge of a set whose owner is missing from its roster or catalog.
func (s *Store) eachStoredEdge(ctx context.Context, visit func(e edge, forward, listed bool)) error {
	return s.EachKey(ctx, func(keys []Key) error {
		keys = slices.DeleteFunc(keys, func(key Key) bool { return key.Placement != ForwardKey && key.Placement != ReverseKey })
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = key.Full
		}
		sets, err := s.MembersOfEach(ctx, names)
		if err != nil {
			return err
		}
		listed, err := s.ownersListed(ctx, keys)
		if err != nil {
			return err
		}
		for i, key := range keys {
			for j, member := range sets[i] {
				e := edge{key.Relation, key.Partition, key.Name, member}
				if key.Placement == ReverseKey {
					e.subject, e.target = member, key.Name
				}
				visit(e, key.Placement == ForwardKey, listed[i] || j > 0)
			}
		}
		return nil
	})
}

func (s *Store) ownersListed(ctx context.Context, keys []Key) ([]bool, error) {
	cmds, err := Pipeline(ctx, s, keys, func(pipe redis.Pipeliner, key Key) redis.Cmder {
		switch {
		case key.Placement == ForwardKey:
			return pipe.SIsMember(ctx, s.Roster(key.Relation.Subjects, key.Partition), key.Name)
		case key.Relation.catalog != "":
			return pipe.ZScore(ctx, s.Catalog(key.Relation, key.Partition), key.Name)
		}
		return redis.NewBoolResult(true, nil)
	})
	listed := make([]bool, len(cmds))
	for i, cmd := range cmds {
		member, isMember := cmd.(*redis.BoolCmd)
		listed[i] = cmd.Err() == nil && (!isMember || member.Val())
	}
	return listed, err
}

func (s *Store) confirm(ctx context.Context, suspects []edge, repair bool) ([]Problem, error) {
	problems := make([]Problem, len(suspects))
	err := inParallel(ctx, len(suspects), parallelCalls, func(ctx context.Context, i int) error {
		e := suspects[i]
		keys := []string{s.forwardIn(e.rel, e.partition, e.subject), s.Reverse(e.rel, e.partition, e.target), s.Roster(e.rel.Subjects, e.partition)}
		if e.rel.catalog != "" {
			keys = append(keys, s.Catalog(e.rel, e.partition))
		}
		detail, err := s.Run(ctx, checkScript, keys, e.subject, e.target, repair).Text()
		problems[i] = Problem{e.rel.Name, e.subject, e.target, detail}
		return err
	})
	problems = slices.DeleteFunc(problems, func(p Problem) bool { return p.Detail == "" })
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Relation, b.Relation), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Target, b.Target))
	})
	return problems, err
}
