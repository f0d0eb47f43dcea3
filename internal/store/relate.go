package store

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
)

// maxUnpack is how many arguments one command inside a script gets; Lua's unpack fails at a few thousand.
const maxUnpack = 2000

//go:embed relate.lua
var relateSource string
var relateScript = NewScript(relateSource)

// A run is one command's worth of members for one key.
type run struct {
	key     string
	members []string
	tally   *int // receives the command's reply, if not nil
}

type section []run

func (s *section) push(key string, members []string, tally *int) {
	for chunk := range slices.Chunk(members, maxUnpack) {
		*s = append(*s, run{key, chunk, tally})
	}
}

// byTarget is some changes seen from the other side: each target, in order of first use, with its subjects.
type byTarget struct {
	targets  []string
	subjects [][]string
}

// invert counts first, so that all the lists of subjects can be cut from one allocation.
func invert(changes []Change, targetsOf func(Change) []string) (b byTarget) {
	edges := 0
	for _, change := range changes {
		edges += len(targetsOf(change))
	}
	if edges == 0 {
		return b
	}
	index, places := map[string]int32{}, make([]int32, 0, edges)
	var counts []int
	for _, change := range changes {
		for _, target := range targetsOf(change) {
			i, seen := index[target]
			if !seen {
				i = int32(len(counts))
				index[target], b.targets, counts = i, append(b.targets, target), append(counts, 0)
			}
			counts[i]++
			places = append(places, i)
		}
	}
	slab := make([]string, edges)
	b.subjects = make([][]string, len(counts))
	for i, n := range counts {
		b.subjects[i], slab = slab[:0:n], slab[n:]
	}
	for _, change := range changes {
		n := len(targetsOf(change))
		for _, i := range places[:n] {
			b.subjects[i] = append(b.subjects[i], change.Subject)
		}
		places = places[n:]
	}
	return b
}

// relateCall is the input of relate.lua.
type relateCall struct{ guards, removals, additions, catalogs, recounts section }

// relate applies changes of one partition in one script call, all removals
// before all additions. The outcomes are in the order of the changes; new
// subjects are counted in the first.
func (s *Store) relate(ctx context.Context, rel *Relation, partition int, changes []Change) ([]Outcome, error) {
	outcomes := make([]Outcome, len(changes))
	for {
		call := s.planRelate(rel, partition, changes, outcomes)
		reply, err := s.runInPlace(ctx, relateScript, call.encode()).Slice()
		if err != nil {
			return nil, err
		}
		counts, barred := reply[0].([]any), reply[1].([]any)
		if len(barred) == 0 {
			call.tally(counts)
			return outcomes, nil
		}
		changes = s.withoutBarred(changes, barred, outcomes)
	}
}

func (s *Store) planRelate(rel *Relation, partition int, changes []Change, outcomes []Outcome) *relateCall {
	added := invert(changes, func(c Change) []string { return c.Add })
	removed := invert(changes, func(c Change) []string { return c.Remove })
	call := &relateCall{additions: make(section, 0, len(changes)+len(added.targets)+1)}
	mentioned := make([]string, 0, len(changes))
	guards := rel.guards()
	for i, change := range changes {
		key := s.forwardIn(rel, partition, change.Subject)
		call.removals.push(key, change.Remove, &outcomes[i].Removed)
		call.additions.push(key, change.Add, &outcomes[i].Added)
		for _, guard := range guards {
			call.guards.push(s.forwardIn(guard, partition, change.Subject), change.Add, nil)
		}
		if rel.bars != nil {
			call.removals.push(s.forwardIn(rel.bars, partition, change.Subject), change.Add, nil)
		}
		if len(change.Add) > 0 || len(change.Remove) == 0 {
			mentioned = append(mentioned, change.Subject)
		}
	}
	call.additions.push(s.Roster(rel.Subjects, partition), mentioned, &outcomes[0].NewSubjects)
	for i, target := range removed.targets {
		call.removals.push(s.Reverse(rel, partition, target), removed.subjects[i], nil)
	}
	for i, target := range added.targets {
		call.additions.push(s.Reverse(rel, partition, target), added.subjects[i], nil)
		if rel.bars != nil {
			call.removals.push(s.Reverse(rel.bars, partition, target), added.subjects[i], nil)
		}
	}
	if rel.catalog != "" {
		scored := make([]string, 0, 2*len(added.targets))
		for _, target := range added.targets {
			scored = append(scored, "0", target)
		}
		call.catalogs.push(s.Catalog(rel, partition), scored, nil)
	}
	call.recount(s.Keys, cmp.Or(rel.bars, rel), partition, removed.targets, added.targets)
	return call
}

// recount asks for the standings of targets to be brought up to date, if the relation keeps any.
func (c *relateCall) recount(keys Keys, rel *Relation, partition int, lists ...[]string) {
	if rel.standings == "" {
		return
	}
	for targets := range slices.Chunk(slices.Concat(lists...), maxUnpack/2) {
		c.recounts.push(keys.Standings(rel, partition), targets, nil)
		for _, target := range targets {
			c.recounts = append(c.recounts, run{key: keys.Reverse(rel, partition, target)})
		}
	}
}

// encode lays the call out for runInPlace.
func (c *relateCall) encode() []any {
	sections := [...]section{c.guards, c.removals, c.additions, c.catalogs, c.recounts}
	runs, members := 0, 0
	for _, section := range sections {
		runs += len(section)
		for _, run := range section {
			members += len(run.members)
		}
	}
	words := make([]any, firstKey, firstKey+len(sections)+2*runs+members)
	for _, section := range sections {
		for i := range section {
			words = append(words, &section[i].key)
		}
	}
	for _, section := range sections {
		words = append(words, len(section))
	}
	for _, section := range sections {
		for _, run := range section {
			words = appendArgs(append(words, len(run.members)), run.members)
		}
	}
	words[firstKey-1] = runs
	return words
}

func (c *relateCall) tally(counts []any) {
	for _, section := range []section{c.removals, c.additions} {
		for i, run := range section {
			if run.tally != nil {
				*run.tally += int(counts[i].(int64))
			}
		}
		counts = counts[len(section):]
	}
}

// withoutBarred drops the additions that the script reported as barred, and counts them.
func (s *Store) withoutBarred(changes []Change, report []any, outcomes []Outcome) []Change {
	barred := map[[2]string]bool{}
	for pair := range slices.Chunk(report, 2) {
		barred[[2]string{s.Parse(pair[0].(string)).Name, pair[1].(string)}] = true
	}
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].Add = slices.DeleteFunc(slices.Clone(change.Add), func(target string) bool {
			return barred[[2]string{change.Subject, target}]
		})
		outcomes[i].Barred += len(change.Add) - len(changes[i].Add)
	}
	return changes
}

// guards returns the relations whose edges bar this one's.
func (r *Relation) guards() []*Relation {
	var guards []*Relation
	for _, other := range Relations {
		if other.bars == r {
			guards = append(guards, other)
		}
	}
	return guards
}
