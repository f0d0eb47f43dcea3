package plan_test

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// world holds sets of 64 members as bit masks, so that a program can be checked against plain logic.
type world struct {
	*plan.Graph
	everyone plan.Set
	stored   []uint64
}

func newWorld() *world {
	w := &world{Graph: plan.NewGraph(), stored: []uint64{0}}
	w.everyone = w.input(^uint64(0))
	return w
}

func (w *world) input(members uint64) plan.Set {
	w.stored = append(w.stored, members)
	return w.Input()
}

func (w *world) run(program plan.Program) (results []uint64) {
	sets := append(w.stored[:len(w.stored):len(w.stored)], make([]uint64, program.Scratch)...)
	union := func(list []int) (members uint64) {
		for _, set := range list {
			members |= sets[set]
		}
		return members
	}
	for _, step := range program.Steps {
		members := ^union(step.Without)
		for _, group := range step.Groups {
			members &= union(group)
		}
		if len(step.Groups) == 0 {
			members = 0
		}
		if step.Votes != 0 {
			var votes []uint64
			for _, set := range step.Groups[0] {
				votes = append(votes, sets[set])
			}
			for _, set := range step.Without {
				votes = append(votes, ^sets[set])
			}
			members = atLeast(step.Votes+len(step.Without), votes)
		}
		if step.Into == 0 {
			results = append(results, members)
		} else {
			sets[step.Into] = members
		}
	}
	return results
}

func atLeast(n int, sets []uint64) (members uint64) {
	for member := range 64 {
		count := 0
		for _, set := range sets {
			count += int(set >> member & 1)
		}
		if count >= n {
			members |= 1 << member
		}
	}
	return members
}

func TestProgramsAgreeWithPlainLogic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		w := newWorld()
		sets, want := []plan.Set{plan.Nobody}, []uint64{0}
		for range 6 {
			members := random.Uint64()
			sets, want = append(sets, w.input(members)), append(want, members)
		}
		for range 12 {
			var operands []plan.Set
			var members []uint64
			for range 1 + random.IntN(7) {
				i := random.IntN(len(sets))
				if random.IntN(3) == 0 {
					operands, members = append(operands, sets[i].Not()), append(members, ^want[i])
				} else {
					operands, members = append(operands, sets[i]), append(members, want[i])
				}
			}
			n := 1 + random.IntN(len(operands))
			build := w.AtLeast
			if random.IntN(2) == 0 {
				build = w.Tally
			}
			sets, want = append(sets, build(n, operands...)), append(want, atLeast(n, members))
		}
		program, sizes := w.Count(w.everyone, sets...)
		var results []int64
		for _, members := range w.run(program) {
			results = append(results, int64(bits.OnesCount64(members)))
		}
		for i, size := range sizes(results) {
			if got := w.run(w.Select(w.everyone, sets[i]))[0]; got != want[i] || size != int64(bits.OnesCount64(got)) {
				t.Fatalf("round %d, set %d: got %x of size %d, want %x", round, i, got, size, want[i])
			}
		}
	}
}

func TestWideExpressionsStayLinear(t *testing.T) {
	const width = 10_000
	random := rand.New(rand.NewPCG(3, 4))
	w := newWorld()
	var sets []plan.Set
	for range width {
		sets = append(sets, w.input(random.Uint64()))
	}
	for _, n := range []int{1, 2, width / 2, width} {
		program := w.Select(w.everyone, w.AtLeast(n, sets...))
		if got, want := w.run(program)[0], atLeast(n, w.stored[2:]); got != want {
			t.Errorf("at least %d: got %x, want %x", n, got, want)
		}
		if len(program.Steps) > 8*width {
			t.Errorf("at least %d takes %d steps", n, len(program.Steps))
		}
	}
}

func TestShapes(t *testing.T) {
	w := newWorld()
	a, b, c, d := w.input(0), w.input(0), w.input(0), w.input(0) // sets 2 to 5
	for name, test := range map[string]struct {
		set  plan.Set
		want []plan.Step
	}{
		"NOT is a difference": {
			w.And(w.Or(a, b), w.Or(c, d).Not()),
			[]plan.Step{{Groups: [][]int{{2, 3}}, Without: []int{4, 5}}},
		},
		"a shared part is computed once": {
			w.Or(w.And(w.Or(a, b), c), w.And(w.Or(b, a), d)),
			[]plan.Step{
				{Groups: [][]int{{2, 3}}, Into: 8},
				{Groups: [][]int{{4}, {8}}, Into: 6},
				{Groups: [][]int{{5}, {8}}, Into: 7},
				{Groups: [][]int{{6, 7}}},
			},
		},
		"a contradiction reads nothing": {w.And(a, b, a.Not()), []plan.Step{{}}},
	} {
		if diff := cmp.Diff(test.want, w.Select(w.everyone, test.set).Steps); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
