package idset

import (
	"encoding/binary"
	"math/bits"
)

// MaxPacked is the most ids that a Packed set holds.
const MaxPacked = 256

// Packed is a small set: sorted little-endian ids of Width bytes each, in
// memory that its owner provides.
type Packed struct {
	Data  []byte
	Width int
}

// WidthOf returns the bytes needed to hold id.
func WidthOf(id uint32) int { return (bits.Len32(id|1) + 7) / 8 }

// Len returns the number of ids.
func (p Packed) Len() int {
	if len(p.Data) == 0 {
		return 0
	}
	return int(uint32(len(p.Data)) / uint32(p.Width))
}

// Fill stores sorted ids, for which Data must have exactly enough room.
func (p Packed) Fill(ids []uint32) {
	for i, id := range ids {
		p.put(i, id)
	}
}

// Insert adds an absent id to a set whose last place is spare.
func (p Packed) Insert(id uint32) {
	i, _ := Packed{p.Data[:len(p.Data)-p.Width], p.Width}.search(id)
	copy(p.Data[(i+1)*p.Width:], p.Data[i*p.Width:])
	p.put(i, id)
}

// Remove takes id out, if present, and shortens Data.
func (p *Packed) Remove(id uint32) bool {
	i, found := p.search(id)
	if found {
		p.Data = append(p.Data[:i*p.Width], p.Data[(i+1)*p.Width:]...)
	}
	return found
}

func (p Packed) at(i int) uint32 {
	b := p.Data[i*p.Width:]
	switch p.Width {
	case 1:
		return uint32(b[0])
	case 2:
		return uint32(binary.LittleEndian.Uint16(b))
	case 3:
		return uint32(binary.LittleEndian.Uint16(b)) | uint32(b[2])<<16
	}
	return binary.LittleEndian.Uint32(b)
}

func (p Packed) put(i int, id uint32) {
	for j := range p.Width {
		p.Data[i*p.Width+j] = byte(id >> (8 * j))
	}
}

func (p Packed) search(id uint32) (int, bool) {
	low, high := 0, p.Len()
	for low < high {
		mid := (low + high) >> 1
		switch found := p.at(mid); {
		case found < id:
			low = mid + 1
		case found > id:
			high = mid
		default:
			return mid, true
		}
	}
	return low, false
}
