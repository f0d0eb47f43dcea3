package dict

import "math/bits"

// An index is an open-addressed table with linear probing. A table of 2^k
// cells keeps slot+firstSlot in a cell's low k bits and part of the hash in
// the rest, so a probe seldom reads an entry that it does not want.
type index struct {
	cells  []uint32
	filled int // cells that are not empty
}

const (
	empty = iota
	tombstone
	firstSlot
)

const movesPerInsert = 64

func (x *index) mask() uint32 { return uint32(len(x.cells) - 1) }

func (x *index) cell(hash uint64, slot uint32) uint32 {
	return uint32(hash>>32)&^x.mask() | (slot + firstSlot)
}

// candidate returns the first slot, from cell from on, that may hold the hash's name, and the cell after it.
func (x *index) candidate(hash uint64, from uint32) (slot, next uint32, ok bool) {
	mask := x.mask()
	tag := uint32(hash>>32) &^ mask
	for ; x.cells[from&mask] != empty; from++ {
		if cell := x.cells[from&mask]; cell&^mask == tag && cell != tombstone {
			return cell&mask - firstSlot, from + 1, true
		}
	}
	return 0, 0, false
}

func (d *Dict) probe(x *index, name []byte, hash uint64) (slot uint32, value []byte, ok bool) {
	for at := uint32(hash); x.cells != nil; {
		if slot, at, ok = x.candidate(hash, at); !ok {
			break
		}
		// The old index is not told of deletions, so the slot may be vacant.
		if d.refs[slot] != 0 {
			if found, value := d.Entry(slot); string(found) == string(name) {
				return slot, value, true
			}
		}
	}
	return 0, nil, false
}

// insert does nothing if the slot is already indexed.
func (x *index) insert(hash uint64, slot uint32) {
	mask, cell := x.mask(), x.cell(hash, slot)
	reuse := -1
	i := uint32(hash) & mask
	for ; x.cells[i] != empty; i = (i + 1) & mask {
		if x.cells[i] == cell {
			return
		}
		if x.cells[i] == tombstone && reuse < 0 {
			reuse = int(i)
		}
	}
	if reuse >= 0 {
		x.cells[reuse] = cell
		return
	}
	x.cells[i] = cell
	x.filled++
}

func (x *index) remove(hash uint64, slot uint32) {
	mask, cell := x.mask(), x.cell(hash, slot)
	i := uint32(hash) & mask
	for ; x.cells[i] != cell; i = (i + 1) & mask {
		if x.cells[i] == empty {
			return
		}
	}
	x.cells[i] = tombstone
	// Tombstones at the end of a run keep no probe going.
	for x.cells[i] == tombstone && x.cells[(i+1)&mask] == empty {
		x.cells[i] = empty
		x.filled--
		i = (i - 1) & mask
	}
}

// makeRoom readies the index for one more entry, in any slot below Slots.
func (d *Dict) makeRoom() {
	if limit := len(d.index.cells) / 4 * 3; d.index.filled >= limit || len(d.refs) > limit {
		d.move(d.toMove)
		d.old, d.moved, d.toMove = d.index, 0, d.Slots()
		d.index = index{cells: d.arena.Table(max(8, 1<<bits.Len(uint(len(d.refs)*3/2))))}
	}
	d.move(movesPerInsert)
}

func (d *Dict) move(slots uint32) {
	if d.old.cells == nil {
		return
	}
	for end := d.moved + min(slots, d.toMove-d.moved); d.moved < end; {
		var hashes [PrefetchWidth]uint64
		some := d.refs[d.moved:min(d.moved+PrefetchWidth, end)]
		for i, ref := range some {
			if ref != 0 {
				hashes[i] = Hash(d.Name(d.moved + uint32(i)))
			}
		}
		d.touch(hashes[:len(some)])
		for i, ref := range some {
			if ref != 0 {
				d.index.insert(hashes[i], d.moved)
			}
			d.moved++
		}
	}
	if d.moved == d.toMove {
		d.arena.FreeTable(d.old.cells)
		d.old = index{}
	}
}
