package idset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Operands vary in span, density and form, and results become operands.
func TestAlgebraAgainstSlices(t *testing.T) {
	const universe = 200_000
	random := rand.New(rand.NewPCG(1, 2))
	type sample struct {
		set Set
		has []bool
	}
	fresh := func() sample {
		start, gap := random.IntN(3)*50_000, []int{1, 2, 10, 60, 400, 5000, universe}[random.IntN(7)]
		has := make([]bool, universe)
		var ids []uint32
		for id, end := start+random.IntN(gap), start+random.IntN(universe-start); id < end; id += 1 + random.IntN(gap) {
			has[id], ids = true, append(ids, uint32(id))
		}
		return sample{Of(ids), has}
	}
	var pool [12]sample
	for i := range pool {
		pool[i] = fresh()
	}
	for step := range 600 {
		op, first := Op(random.IntN(3)), pool[random.IntN(len(pool))]
		sets, has := []Set{first.set}, slices.Clone(first.has)
		for range random.IntN(1 + random.IntN(7)) {
			other := pool[random.IntN(len(pool))]
			sets = append(sets, other.set)
			for id, in := range other.has {
				has[id] = op == Union && (has[id] || in) || op != Union && has[id] && in == (op == Inter)
			}
		}
		var want []uint32
		for id, in := range has {
			if in {
				want = append(want, uint32(id))
			}
		}
		if op == Inter && InterLen(sets) != len(want) {
			t.Fatalf("step %d: InterLen is %d, want %d", step, InterLen(sets), len(want))
		}
		result := Combine(op, sets)
		if got := result.Append(nil); result.Len() != len(want) || !slices.Equal(got, want) {
			t.Fatalf("step %d: operation %d gave %d ids, listed %d, want %d", step, op, result.Len(), len(got), len(want))
		}
		from := random.Uint32N(universe)
		i, found := slices.BinarySearch(want, from)
		if result.Contains(from) != found || !slices.Equal(result.AppendFrom(nil, from, 70), want[i:min(i+70, len(want))]) {
			t.Fatalf("step %d: wrong ids from %d", step, from)
		}
		if len(want) > 0 && !has[result.Random()] {
			t.Fatalf("step %d: picked an id that is not in the set", step)
		}
		if l := result.Large; l != nil {
			id := random.Uint32N(universe)
			if l.Add(id) == has[id] || l.Remove(from) != (has[from] || from == id) {
				t.Fatalf("step %d: wrong answer to a change", step)
			}
			has[id], has[from] = true, false
		}
		slot := random.IntN(len(pool))
		pool[slot].set.Release()
		pool[slot] = sample{result, has}
		pool[random.IntN(len(pool))] = fresh()
	}
}
