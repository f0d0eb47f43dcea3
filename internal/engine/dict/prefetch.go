package dict

import (
	"iter"
	"slices"

	"github.com/vennkit/venn/internal/engine/arena"
)

const (
	// PrefetchWidth is about as many loads as a processor keeps in flight.
	PrefetchWidth = 32
	// A Dict with fewer entries stays in the processor's cache anyway.
	minPrefetched = 1 << 14
	cacheLine     = 64
)

// Prefetch brings what Find will read for each name into the processor's cache.
// A lookup is three dependent cache misses; taking each step for many names at
// once lets their misses overlap.
func (d *Dict) Prefetch(names [][]byte) {
	if len(names) < 2 || d.count < minPrefetched {
		return
	}
	for some := range slices.Chunk(names, PrefetchWidth) {
		d.prefetch(some)
	}
}

func (d *Dict) prefetch(names [][]byte) {
	var hashes [PrefetchWidth]uint64
	var found [PrefetchWidth]uint32
	for i, name := range names {
		hashes[i] = Hash(name)
	}
	d.touch(hashes[:len(names)])
	n := 0
	for _, hash := range hashes[:len(names)] {
		if slot, _, ok := d.index.candidate(hash, uint32(hash)); ok {
			found[n] = slot
			n++
		}
	}
	d.prefetchSlots(found[:n])
}

// Names yields the name in each slot, with its place, having prefetched it.
func (d *Dict) Names(slots []uint32) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i, slot := range slots {
			if i%PrefetchWidth == 0 && d.count >= minPrefetched {
				d.prefetchSlots(slots[i:min(i+PrefetchWidth, len(slots))])
			}
			if !yield(i, d.Name(slot)) {
				return
			}
		}
	}
}

func (d *Dict) prefetchSlots(slots []uint32) {
	var refs [PrefetchWidth]uint32
	for i, slot := range slots {
		refs[i] = d.refs[slot]
	}
	for _, ref := range refs[:len(slots)] {
		if ref != 0 {
			block := d.arena.Bytes(arena.Ref(ref))
			d.touched += uint32(block[0] + block[min(len(block), cacheLine)-1])
		}
	}
}

// touch loads the cell at which each hash's probe starts.
func (d *Dict) touch(hashes []uint64) {
	for _, hash := range hashes {
		d.touched += d.index.cells[uint32(hash)&d.index.mask()]
	}
}
