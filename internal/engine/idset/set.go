// Package idset holds sets of 32-bit ids and does their algebra.
//
// A small set is a packed array and a large one a roaring bitmap. A large set
// that is dense becomes a flat bitset once algebra reads it, and most results
// are flat too, in recycled memory, since they are counted or combined once and
// then dropped.
package idset

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
)

// Set is a read-only view of a set in either form. The zero Set is empty.
type Set struct {
	Packed Packed
	Large  *Large // if not nil, Packed is unused
}

// Len returns the number of ids.
func (s Set) Len() int {
	if s.Large != nil {
		return s.Large.count
	}
	return s.Packed.Len()
}

// Contains reports whether id is in the set.
func (s Set) Contains(id uint32) bool {
	if s.Large != nil {
		return s.Large.Contains(id)
	}
	_, found := s.Packed.search(id)
	return found
}

const chunkLen = 1024

var chunks = sync.Pool{New: func() any { return new([chunkLen]uint32) }}

// Chunks yields the ids in ascending order, in slices that it reuses and the caller may overwrite.
func (s Set) Chunks(yield func([]uint32) bool) {
	chunk := chunks.Get().(*[chunkLen]uint32)
	defer chunks.Put(chunk)
	switch {
	case s.Large == nil:
		if s.Len() > 0 {
			yield(s.Append(chunk[:0]))
		}
	case s.Large.flat == nil:
		for it := s.Large.bitmap.ManyIterator(); ; {
			if n := it.NextMany(chunk[:]); n == 0 || !yield(chunk[:n]) {
				return
			}
		}
	default:
		for words, at := s.Large.flat.words, 0; at < len(words); {
			var n int
			if n, at = expand(chunk, words, at); n > 0 && !yield(chunk[:n]) {
				return
			}
		}
	}
}

// Words returns the set as a bitset if it is held as one, and otherwise nil.
func (s Set) Words() []uint64 {
	if !s.isFlat() {
		return nil
	}
	return s.Large.flat.words
}

// Append appends all the ids to dst in ascending order.
func (s Set) Append(dst []uint32) []uint32 {
	if s.Large == nil {
		return s.AppendFrom(dst, 0, MaxPacked)
	}
	dst = slices.Grow(dst, s.Len())
	for ids := range s.Chunks {
		dst = append(dst, ids...)
	}
	return dst
}

// AppendFrom appends to dst the first limit ids that are not below from.
func (s Set) AppendFrom(dst []uint32, from uint32, limit int) []uint32 {
	switch {
	case s.Large == nil:
		i := 0
		if from > 0 {
			i, _ = s.Packed.search(from)
		}
		for end := i + min(limit, s.Len()-i); i < end; i++ {
			dst = append(dst, s.Packed.at(i))
		}
	case s.Large.flat == nil:
		it := s.Large.bitmap.Iterator()
		for it.AdvanceIfNeeded(from); limit > 0 && it.HasNext(); limit-- {
			dst = append(dst, it.Next())
		}
	default:
		words, skip := s.Large.flat.words, from%64
		for i := int(from / 64); i < len(words) && limit > 0; i++ {
			for w := words[i] >> skip << skip; w != 0 && limit > 0; w &= w - 1 {
				dst = append(dst, uint32(i*64+bits.TrailingZeros64(w)))
				limit--
			}
			skip = 0
		}
	}
	return dst
}

// Random returns an id of a set that is not empty, each with the same chance.
func (s Set) Random() uint32 {
	if s.Large == nil {
		return s.Packed.at(rand.IntN(s.Len()))
	}
	s.Large.Settle()
	if s.Large.flattenIfDense(); s.isFlat() {
		for f := s.Large.flat; ; {
			if id := uint32(rand.Uint64N(64 * uint64(len(f.words)))); f.contains(id) {
				return id
			}
		}
	}
	id, _ := s.Large.bitmap.Select(rand.Uint32N(uint32(s.Len()))) // fails only for a rank past the end
	return id
}

// Sample appends to dst up to count distinct ids, in uniformly random order.
func (s Set) Sample(dst []uint32, count int) []uint32 {
	start := len(dst)
	// One pick by rank costs about as much as listing this many ids.
	const pickCost = 64
	if count < s.Len()/pickCost {
		picked := make(map[uint32]bool, count)
		for len(dst)-start < count {
			if id := s.Random(); !picked[id] {
				picked[id] = true
				dst = append(dst, id)
			}
		}
		return dst
	}
	dst = s.Append(dst)
	ids := dst[start:]
	count = min(count, len(ids))
	for i := range count {
		j := i + rand.IntN(len(ids)-i)
		ids[i], ids[j] = ids[j], ids[i]
	}
	return dst[:start+count]
}

// Release recycles the memory of a result of algebra, which must not be used again.
func (s Set) Release() {
	if s.Large != nil {
		s.Large.Release()
	}
}

// Of returns a set of the given sorted, distinct ids.
func Of(ids []uint32) Set {
	if len(ids) > MaxPacked {
		return Set{Large: NewLarge(ids)}
	}
	if len(ids) == 0 {
		return Set{}
	}
	width := WidthOf(ids[len(ids)-1])
	p := Packed{make([]byte, width*len(ids)), width}
	p.Fill(ids)
	return Set{Packed: p}
}

// Clone returns a copy that shares no memory with s.
func (s Set) Clone() Set {
	switch {
	case s.Large == nil:
		return Set{Packed: Packed{slices.Clone(s.Packed.Data), s.Packed.Width}}
	case s.Large.flat == nil:
		return fromRoaring(s.Large.bitmap.Clone())
	}
	return Set{Large: &Large{flat: flatten(s, s.words()), count: s.Len()}}
}

// words returns the length of a flat bitset that can hold the set.
func (s Set) words() int {
	var highest uint32
	switch {
	case s.Len() == 0:
		return 0
	case s.Large == nil:
		highest = s.Packed.at(s.Len() - 1)
	case s.Large.flat == nil:
		highest = s.Large.bitmap.Maximum()
	default:
		return len(s.Large.flat.words)
	}
	return wordsFor(highest)
}

func wordsFor(id uint32) int { return int(id>>16+1) << 16 / 64 }

func (s Set) isFlat() bool { return s.Large != nil && s.Large.flat != nil }

func (s Set) isRoaring() bool { return s.Large != nil && s.Large.flat == nil }
