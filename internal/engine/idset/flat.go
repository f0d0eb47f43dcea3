package idset

import (
	"math/bits"
	"sync"
)

// A flat is a plain bitset. Allocating and collecting a result's containers
// costs several times more than computing them, so flats are recycled.
type flat struct{ words []uint64 }

var flats = sync.Pool{New: func() any { return new(flat) }}

// newFlat returns n words with arbitrary contents.
func newFlat(n int) *flat {
	f := flats.Get().(*flat)
	if cap(f.words) < n {
		f.words = make([]uint64, n)
	}
	f.words = f.words[:n]
	return f
}

func (f *flat) release() { flats.Put(f) }

func (f *flat) contains(id uint32) bool {
	return int(id/64) < len(f.words) && f.words[id/64]>>(id%64)&1 != 0
}

// flatten copies s to a flat of n words, which must be enough.
func flatten(s Set, n int) *flat {
	f := newFlat(n)
	if s.isFlat() {
		clear(f.words[copy(f.words, s.Large.flat.words):])
		return f
	}
	clear(f.words)
	if s.isRoaring() {
		s.Large.bitmap.WriteDenseTo(f.words)
	} else {
		f.add(s)
	}
	return f
}

// withWords calls use with s as a bitset, which it must not change or keep.
func withWords(s Set, use func([]uint64)) {
	if s.isFlat() {
		use(s.Large.flat.words)
		return
	}
	f := flatten(s, s.words())
	use(f.words)
	f.release()
}

// sparse reports whether visiting each id of s is quicker than visiting each word.
func sparse(s Set) bool { return s.Large == nil || s.isRoaring() && s.Len() < s.words()/2 }

// add needs f to be long enough for s.
func (f *flat) add(s Set) {
	if !sparse(s) {
		withWords(s, func(words []uint64) { or(f.words, words) })
		return
	}
	for ids := range s.Chunks {
		for _, id := range ids {
			f.words[id/64] |= 1 << (id % 64)
		}
	}
}

func (f *flat) subtract(s Set) {
	if !sparse(s) {
		withWords(s, func(words []uint64) { andNot(f.words, words) })
		return
	}
	for ids := range s.Chunks {
		for _, id := range ids {
			if int(id/64) < len(f.words) {
				f.words[id/64] &^= 1 << (id % 64)
			}
		}
	}
}

func (f *flat) intersect(s Set) {
	withWords(s, func(words []uint64) {
		f.words = f.words[:min(len(f.words), len(words))]
		and(f.words, words)
	})
}

func (f *flat) set() Set { return Set{Large: &Large{flat: f, count: popcount(f.words)}} }

// The loops below are unrolled, and rely on lengths being multiples of four.

func and(dst, src []uint64) {
	for i := 0; i+4 <= len(dst) && i+4 <= len(src); i += 4 {
		d, s := (*[4]uint64)(dst[i:]), (*[4]uint64)(src[i:])
		d[0], d[1], d[2], d[3] = d[0]&s[0], d[1]&s[1], d[2]&s[2], d[3]&s[3]
	}
}

func or(dst, src []uint64) {
	for i := 0; i+4 <= len(dst) && i+4 <= len(src); i += 4 {
		d, s := (*[4]uint64)(dst[i:]), (*[4]uint64)(src[i:])
		d[0], d[1], d[2], d[3] = d[0]|s[0], d[1]|s[1], d[2]|s[2], d[3]|s[3]
	}
}

func andNot(dst, src []uint64) {
	for i := 0; i+4 <= len(dst) && i+4 <= len(src); i += 4 {
		d, s := (*[4]uint64)(dst[i:]), (*[4]uint64)(src[i:])
		d[0], d[1], d[2], d[3] = d[0]&^s[0], d[1]&^s[1], d[2]&^s[2], d[3]&^s[3]
	}
}

func popcount(words []uint64) (n int) {
	for i := 0; i+4 <= len(words); i += 4 {
		w := (*[4]uint64)(words[i:])
		n += bits.OnesCount64(w[0]) + bits.OnesCount64(w[1]) + bits.OnesCount64(w[2]) + bits.OnesCount64(w[3])
	}
	return n
}

// Marks is a growing bitset for noting which ids are in use.
type Marks struct{ bits flat }

// Mark notes one id.
func (m *Marks) Mark(id uint32) {
	m.grow(int(id/64) + 1)
	m.bits.words[id/64] |= 1 << (id % 64)
}

// MarkAll notes every id of s.
func (m *Marks) MarkAll(s Set) {
	m.grow(s.words())
	m.bits.add(s)
}

// Marked reports whether id was noted.
func (m *Marks) Marked(id uint32) bool { return m.bits.contains(id) }

func (m *Marks) grow(words int) {
	if missing := words - len(m.bits.words); missing > 0 {
		m.bits.words = append(m.bits.words, make([]uint64, missing)...)
	}
}
