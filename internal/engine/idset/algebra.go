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
	first, last := sets[0], sets[len(sets)-1]
	if len(sets) > 2 {
		first = intersection(sets[:len(sets)-1])
		defer first.Release()
	}
	count := 0
	switch {
	case first.isRoaring() && last.isRoaring() && sparse(first):
		count = int(first.Large.bitmap.AndCardinality(last.Large.bitmap))
	case first.isFlat() || first.Large != nil && last.isRoaring():
		withWords(first, func(a []uint64) {
			withWords(last, func(b []uint64) { count = countCommon(a, b) })
		})
	default:
		for ids := range first.Chunks {
			count += len(keep(ids, last, true))
		}
	}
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

func notRoaring(s Set) bool { return !s.isRoaring() }

func intersection(sets []Set) Set {
	slices.SortFunc(sets, bySize)
	smallest, others := sets[0], sets[1:]
	switch {
	case len(others) == 0:
		return smallest.Clone()
	case !sparse(smallest):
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
		ids = keep(ids, other, inAll)
	}
	return Of(ids)
}

// keep filters ids, in place, down to those inside s or those outside it.
func keep(ids []uint32, s Set, inside bool) []uint32 {
	if !s.isFlat() {
		return slices.DeleteFunc(ids, func(id uint32) bool { return s.Contains(id) != inside })
	}
	var flip uint64
	if !inside {
		flip = 1
	}
	// A branch on the bit would be mispredicted half of the time.
	n, words := 0, s.Large.flat.words
	for _, id := range ids {
		var word uint64
		if int(id/64) < len(words) {
			word = words[id/64]
		}
		ids[n] = id
		n += int(word>>(id%64)&1 ^ flip)
	}
	return ids[:n]
}

func bitmaps(sets []Set) []*roaring.Bitmap {
	all := make([]*roaring.Bitmap, len(sets))
	for i, s := range sets {
		all[i] = s.Large.bitmap
	}
	return all
}
