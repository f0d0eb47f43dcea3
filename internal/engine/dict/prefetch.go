package dict

import (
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
	var found [PrefetchWidth]uint32 // slots, and then their refs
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
	for i, slot := range found[:n] {
		found[i] = d.refs[slot]
	}
	for _, ref := range found[:n] {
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
