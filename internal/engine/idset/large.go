package idset

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// Members per 64-bit word. Roaring itself changes to a bitset at four.
const (
	makeFlatAt = 2
	keepFlatAt = 1
)

// Large is a set of any size that can be changed in place. Reading it may change its form.
type Large struct {
	bitmap *roaring.Bitmap // exactly one of bitmap and flat is set
	flat   *flat
	count  int

	size, sizedAt int // the last measured size, and the count at that time
}

// NewLarge returns a set of the given ids.
func NewLarge(ids []uint32) *Large { return fromRoaring(roaring.BitmapOf(ids...)).Large }

func fromRoaring(b *roaring.Bitmap) Set {
	return Set{Large: &Large{bitmap: b, count: int(b.GetCardinality())}}
}

// Contains reports whether id is in the set.
func (l *Large) Contains(id uint32) bool {
	if l.flat != nil {
		return l.flat.contains(id)
	}
	return l.bitmap.Contains(id)
}

// Add inserts id and reports whether it was absent.
func (l *Large) Add(id uint32) bool {
	if l.flat != nil && int(id/64) >= len(l.flat.words) {
		if l.count >= wordsFor(id)*keepFlatAt {
			l.flat.grow(wordsFor(id))
		} else {
			l.unflatten()
		}
	}
	if l.flat != nil {
		if l.flat.contains(id) {
			return false
		}
		l.flat.words[id/64] |= 1 << (id % 64)
	} else if !l.bitmap.CheckedAdd(id) {
		return false
	}
	l.count++
	return true
}

// AddAll inserts sorted, distinct ids, and returns those that were absent. It overwrites ids.
func (l *Large) AddAll(ids []uint32) []uint32 {
	// New members have the highest ids, so a load mostly appends.
	if len(ids) > 1 && l.flat == nil && l.count > 0 && ids[0] > l.bitmap.Maximum() {
		l.bitmap.AddMany(ids)
		l.count += len(ids)
		return ids
	}
	return slices.DeleteFunc(ids, func(id uint32) bool { return !l.Add(id) })
}

// Remove takes id out and reports whether it was present.
func (l *Large) Remove(id uint32) bool {
	if l.flat != nil {
		if !l.flat.contains(id) {
			return false
		}
		l.flat.words[id/64] &^= 1 << (id % 64)
	} else if !l.bitmap.CheckedRemove(id) {
		return false
	}
	l.count--
	return true
}

// Settle turns a flat set that is too sparse to keep so into a roaring bitmap.
func (l *Large) Settle() {
	if l.flat != nil && l.count < cap(l.flat.words)*keepFlatAt {
		l.unflatten()
	}
}

func (l *Large) flattenIfDense() {
	if l.flat != nil || l.count == 0 {
		return
	}
	if words := wordsFor(l.bitmap.Maximum()); l.count >= words*makeFlatAt {
		l.flat = &flat{make([]uint64, words)}
		l.bitmap.WriteDenseTo(l.flat.words)
		l.bitmap = nil
	}
}

func (l *Large) unflatten() {
	l.bitmap = roaring.FromDense(l.flat.words, true)
	l.flat.release()
	l.flat, l.size = nil, 0
}

// Release recycles the set's memory. The set must not be used again.
func (l *Large) Release() {
	if l.flat != nil {
		l.flat.release()
	}
	*l = Large{}
}

// Size estimates the bytes held, in constant amortised time.
func (l *Large) Size() int {
	if l.flat != nil {
		return 8 * cap(l.flat.words)
	}
	if drift := l.count - l.sizedAt; l.size == 0 || max(drift, -drift) > l.sizedAt/16 {
		const perContainer = 56
		l.size = 128 + int(l.bitmap.GetSizeInBytes()) + perContainer*int(l.bitmap.Stats().Containers)
		l.sizedAt = l.count
	}
	return l.size
}

// AppendEncoded appends the set in the portable roaring format.
func (l *Large) AppendEncoded(dst []byte) []byte {
	b := l.bitmap
	if l.flat != nil {
		b = roaring.FromDense(l.flat.words, false)
	}
	buffer := bytes.NewBuffer(dst)
	_, _ = b.WriteTo(buffer) // a bytes.Buffer does not fail
	return buffer.Bytes()
}

// Decode reads what AppendEncoded wrote at the start of data, and returns its length.
func Decode(data []byte) (Set, int, error) {
	b := roaring.New()
	n, err := b.ReadFrom(bytes.NewReader(data))
	if err == nil {
		err = b.Validate()
	}
	if err != nil {
		return Set{}, 0, fmt.Errorf("bad bitmap: %w", err)
	}
	return fromRoaring(b), int(n), nil
}
