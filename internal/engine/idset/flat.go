package idset

import "sync"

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

func (f *flat) grow(words int) {
	if missing := words - len(f.words); missing > 0 {
		f.words = append(f.words, make([]uint64, missing)...)
	}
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
		withWords(s, func(words []uint64) { or(f.words, f.words, words) })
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
		withWords(s, func(words []uint64) { andNot(f.words, f.words, words) })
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

func (f *flat) set() Set { return Set{Large: &Large{flat: f, count: countCommon(f.words, f.words)}} }

// Marks is a growing bitset for noting which ids are in use.
type Marks struct{ bits flat }

// Mark notes one id.
func (m *Marks) Mark(id uint32) {
	m.bits.grow(int(id/64) + 1)
	m.bits.words[id/64] |= 1 << (id % 64)
}

// MarkAll notes every id of s.
func (m *Marks) MarkAll(s Set) {
	if s.Large == nil {
		for i := range s.Packed.Len() {
			m.Mark(s.Packed.at(i))
		}
		return
	}
	m.bits.grow(s.words())
	m.bits.add(s)
}

// Marked reports whether id was noted.
func (m *Marks) Marked(id uint32) bool { return m.bits.contains(id) }
