// Package dict maps names to values, both bytes, with no pointer per entry.
//
// Every entry has a slot, a small integer that stays the same for as long as
// the entry exists. Slots are dense, so they serve as ids, and walking them in
// order is a scan that no insertion, deletion or growth can disturb.
//
// Slices that a Dict returns are valid until their entry is resized or deleted.
package dict

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/vennkit/venn/internal/engine/arena"
)

// Dict is a hash table. It is not safe for concurrent use.
type Dict struct {
	arena *arena.Arena
	refs  []uint32 // by slot: the block holding the two lengths, the name and the value
	free  []uint32 // vacated slots; PutAt may have filled some since
	count int

	index index
	// Growth moves a few slots with each insertion. Until it is over, slots
	// from moved up to toMove may be in the old index alone.
	old           index
	moved, toMove uint32

	touched uint32 // keeps the compiler from dropping Prefetch's loads
}

var seed = maphash.MakeSeed()

// Hash returns the hash that Find and Add take. It differs between processes.
func Hash(name []byte) uint64 { return maphash.Bytes(seed, name) }

// New returns an empty Dict that keeps its entries in a.
func New(a *arena.Arena) *Dict { return &Dict{arena: a} }

// Len returns the number of entries.
func (d *Dict) Len() int { return d.count }

// Slots returns a bound above every slot in use.
func (d *Dict) Slots() uint32 { return uint32(len(d.refs)) }

// Has reports whether slot holds an entry.
func (d *Dict) Has(slot uint32) bool { return int(slot) < len(d.refs) && d.refs[slot] != 0 }

// Entry returns the name and value in a slot. The value may be written to.
func (d *Dict) Entry(slot uint32) (name, value []byte) {
	b := d.arena.Bytes(arena.Ref(d.refs[slot]))
	start, nameLen, valueLen := 2, int(b[0]), int(b[1])
	if nameLen|valueLen >= 0x80 {
		n, i := binary.Uvarint(b)
		v, j := binary.Uvarint(b[i:])
		start, nameLen, valueLen = i+j, int(n), int(v)
	}
	split := start + nameLen
	return b[start:split:split], b[split : split+valueLen : split+valueLen]
}

// Name returns the name in a slot.
func (d *Dict) Name(slot uint32) []byte {
	name, _ := d.Entry(slot)
	return name
}

// Find returns the slot and value of name.
func (d *Dict) Find(name []byte, hash uint64) (slot uint32, value []byte, ok bool) {
	slot, value, ok = d.probe(&d.index, name, hash)
	if !ok && d.old.cells != nil {
		return d.probe(&d.old, name, hash)
	}
	return slot, value, ok
}

// Add inserts a name that is absent, with a value of size bytes for the caller to fill.
func (d *Dict) Add(name []byte, hash uint64, size int) (slot uint32, value []byte) {
	slot = d.Slots()
	for len(d.free) > 0 {
		last := len(d.free) - 1
		vacated := d.free[last]
		if d.free = d.free[:last]; last == 0 && cap(d.free) > 1024 {
			d.free = nil
		}
		if d.refs[vacated] == 0 {
			slot = vacated
			break
		}
	}
	return slot, d.fill(slot, name, hash, size)
}

// PutAt stores an entry in the given slot, displacing both the slot's entry
// and any other of that name. Neither argument may point into the Dict.
func (d *Dict) PutAt(slot uint32, name, value []byte) {
	hash := Hash(name)
	if other, _, ok := d.Find(name, hash); ok {
		d.Delete(other)
	}
	if d.Has(slot) {
		d.Delete(slot)
	}
	if last := len(d.free) - 1; last >= 0 && d.free[last] == slot {
		d.free = d.free[:last]
	}
	copy(d.fill(slot, name, hash, len(value)), value)
}

// Resize changes the length of a value and returns it. Bytes added are arbitrary.
func (d *Dict) Resize(slot uint32, size int) []byte {
	name, value := d.Entry(slot)
	if size == len(value) {
		return value
	}
	ref := arena.Ref(d.refs[slot])
	block := d.arena.Bytes(ref)
	if varintLen(size) == varintLen(len(value)) && arena.BlockSize(recordSize(name, size)) == len(block) {
		return writeRecord(block, name, size)
	}
	resized := d.allocate(slot, name, size)
	copy(resized, value)
	d.arena.Free(ref)
	return resized
}

// Delete removes the entry in a slot.
func (d *Dict) Delete(slot uint32) {
	d.index.remove(Hash(d.Name(slot)), slot)
	d.arena.Free(arena.Ref(d.refs[slot]))
	d.refs[slot] = 0
	d.free = append(d.free, slot)
	d.count--
}

// Size returns the bytes that the entry in a slot occupies, its share of the tables included.
func (d *Dict) Size(slot uint32) int {
	return len(d.arena.Bytes(arena.Ref(d.refs[slot]))) + 12
}

// Free gives all of the Dict's memory back and leaves it empty.
func (d *Dict) Free() {
	for _, ref := range d.refs {
		if ref != 0 {
			d.arena.Free(arena.Ref(ref))
		}
	}
	d.FreeTables()
}

// FreeTables is a quicker Free for a Dict whose arena is about to be closed.
func (d *Dict) FreeTables() {
	d.arena.FreeTable(d.refs)
	d.arena.FreeTable(d.index.cells)
	d.arena.FreeTable(d.old.cells)
	*d = Dict{arena: d.arena}
}

func (d *Dict) fill(slot uint32, name []byte, hash uint64, size int) []byte {
	if slot >= d.Slots() {
		d.extend(slot)
	}
	d.makeRoom()
	d.index.insert(hash, slot)
	d.count++
	return d.allocate(slot, name, size)
}

func (d *Dict) extend(slot uint32) {
	if int(slot) >= cap(d.refs) {
		grown := d.arena.Table(max(4, 1<<bits.Len32(slot)))[:len(d.refs)]
		copy(grown, d.refs)
		d.arena.FreeTable(d.refs)
		d.refs = grown
	}
	for skipped := slot; skipped > d.Slots(); skipped-- {
		d.free = append(d.free, skipped-1)
	}
	d.refs = d.refs[:slot+1]
}

func (d *Dict) allocate(slot uint32, name []byte, size int) []byte {
	ref := d.arena.Alloc(recordSize(name, size))
	d.refs[slot] = uint32(ref)
	return writeRecord(d.arena.Bytes(ref), name, size)
}

func writeRecord(block, name []byte, size int) (value []byte) {
	at := binary.PutUvarint(block, uint64(len(name)))
	at += binary.PutUvarint(block[at:], uint64(size))
	at += copy(block[at:], name)
	return block[at : at+size : at+size]
}

func recordSize(name []byte, size int) int {
	return varintLen(len(name)) + varintLen(size) + len(name) + size
}

func varintLen(n int) int { return (bits.Len(uint(n)|1) + 6) / 7 }
