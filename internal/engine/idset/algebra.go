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
	switch {
	case len(sets) == 1:
		return sets[0].Len()
	case len(sets) == 2 && sets[0].isRoaring() && sets[1].isRoaring():
		return int(sets[0].Large.bitmap.AndCardinality(sets[1].Large.bitmap))
	}
	result := intersection(sets)
	defer result.Release()
	return result.Len()
}

func isEmpty(s Set) bool { return s.Len() == 0 }

func notRoaring(s Set) bool { return !s.isRoaring() }

func intersection(sets []Set) Set {
	slices.SortFunc(sets, func(a, b Set) int { return cmp.Compare(a.Len(), b.Len()) })
	smallest, others := sets[0], sets[1:]
	switch {
	case len(others) == 0:
		return smallest.Clone()
	case !sparse(smallest):
		f := flatten(smallest, smallest.words())
		for _, s := range others {
			f.intersect(s)
		}
		return f.set()
	case slices.ContainsFunc(sets, notRoaring):
		return filter(smallest, others, true)
	}
	return fromRoaring(roaring.FastAnd(bitmaps(sets)...))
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
	if len(sets) == 2 && total < words/2 && !slices.ContainsFunc(sets, notRoaring) {
		return fromRoaring(roaring.FastOr(bitmaps(sets)...))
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
	case first.Large == nil || slices.ContainsFunc(others, notRoaring):
		return filter(first, others, false)
	}
	result := roaring.AndNot(first.Large.bitmap, others[0].Large.bitmap)
	for _, s := range others[1:] {
		result.AndNot(s.Large.bitmap)
	}
	return fromRoaring(result)
}

// filter keeps the ids of s that are in all of others, or in none of them.
func filter(s Set, others []Set, inAll bool) Set {
	chunk := chunks.Get().(*[chunkLen]uint32)
	defer chunks.Put(chunk)
	ids := s.Append(chunk[:0])
	for _, other := range others {
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return other.Contains(id) != inAll })
	}
	return Of(ids)
}

func bitmaps(sets []Set) []*roaring.Bitmap {
	all := make([]*roaring.Bitmap, len(sets))
	for i, s := range sets {
		all[i] = s.Large.bitmap
	}
	return all
}
