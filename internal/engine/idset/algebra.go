package idset

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// Op is an operation of set algebra. Its values are stored in files.
type Op byte

// The operations. Diff takes every later operand from the first.
const (
	Inter Op = iota
	Union
	Diff
)

// Combine returns a new set that shares no memory with its operands, of which
// there must be at least one. It may reorder and overwrite the slice.
func Combine(op Op, sets []Set) Set {
	flattenDense(sets)
	switch op {
	case Inter:
		return intersection(sets)
	case Union:
		return union(sets)
	}
	return difference(sets[0], slices.DeleteFunc(sets[1:], isEmpty))
}

// InterLen returns the size of the intersection. It may reorder the slice.
func InterLen(sets []Set) int {
	if len(sets) == 1 {
		return sets[0].Len()
	}
	flattenDense(sets)
	slices.SortFunc(sets, bySize)
	if sparse(sets[0]) {
		count := 0
		withFiltered(sets[0], sets[1:], true, func(ids []uint32) { count = len(ids) })
		return count
	}
	first, last := sets[0], sets[len(sets)-1]
	if len(sets) > 2 {
		first = intersection(sets[:len(sets)-1])
		defer first.Release()
	}
	if sparse(first) {
		return InterLen([]Set{first, last})
	}
	count := 0
	withWords(first, func(a []uint64) {
		withWords(last, func(b []uint64) { count = countCommon(a, b) })
	})
	return count
}

// flattenDense lets every later operation read the dense operands in place.
func flattenDense(sets []Set) {
	for _, s := range sets {
		if s.Large != nil {
			s.Large.flattenIfDense()
		}
	}
}

func bySize(a, b Set) int { return cmp.Compare(a.Len(), b.Len()) }

func isEmpty(s Set) bool { return s.Len() == 0 }

func intersection(sets []Set) Set {
	slices.SortFunc(sets, bySize)
	smallest, others := sets[0], sets[1:]
	switch {
	case len(others) == 0:
		return smallest.Clone()
	case sparse(smallest):
		return filter(smallest, others, true)
	}
	// Two operands that are too sparse to be flat leave few ids to look up in the rest.
	if len(others) > 1 && !others[0].isFlat() {
		common := intersection(sets[:2])
		defer common.Release()
		return filter(common, others[1:], true)
	}
	f := newFlat(smallest.words())
	withWords(smallest, func(sofar []uint64) {
		for _, s := range others {
			withWords(s, func(words []uint64) {
				f.words = f.words[:min(len(f.words), len(words))]
				and(f.words, sofar, words)
			})
			sofar = f.words
		}
	})
	return f.set()
}

func union(sets []Set) Set {
	sets = slices.DeleteFunc(sets, isEmpty)
	if len(sets) == 1 {
		return sets[0].Clone()
	}
	total, words := 0, 0
	for _, s := range sets {
		total += s.Len()
		words = max(words, s.words())
	}
	if total <= words/32 {
		ids := make([]uint32, 0, total)
		for _, s := range sets {
			ids = s.Append(ids)
		}
		slices.Sort(ids)
		return Of(slices.Compact(ids))
	}
	if len(sets) == 2 && total < words/2 && sets[0].isRoaring() && sets[1].isRoaring() {
		return fromRoaring(roaring.Or(sets[0].Large.bitmap, sets[1].Large.bitmap))
	}
	f := flatten(sets[0], words)
	for _, s := range sets[1:] {
		f.add(s)
	}
	return f.set()
}

func difference(first Set, others []Set) Set {
	switch {
	case len(others) == 0:
		return first.Clone()
	case !sparse(first) || first.Large != nil && len(others) > 4:
		f := flatten(first, first.words())
		for _, s := range others {
			f.subtract(s)
		}
		return f.set()
	}
	return filter(first, others, false)
}
