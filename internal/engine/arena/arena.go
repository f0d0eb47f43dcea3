// Package arena allocates small blocks of bytes that the garbage collector
// neither scans nor counts when it sets its headroom. Nothing here is safe for
// concurrent use.
package arena

import "math/bits"

// Ref names a block. The zero Ref names none.
type Ref uint32

const (
	unit       = 8 // blocks are multiples of this size
	offsetBits = 13
	pageSize   = unit << offsetBits
	chunkSize  = 64 * pageSize
	maxPaged   = 8 << 10 // larger blocks live on the Go heap
	onHeap     = Ref(1) << 31
	maxPages   = int(onHeap >> offsetBits)
	warmPages  = 32 // empty pages kept resident for reuse
)

// A page holds blocks of one size, so that it can serve another size, or go
// back to the system, once they are all free.
type page struct {
	data       *[pageSize]byte
	size       uint16 // of each block, in units
	live       uint16
	fresh      uint16 // offset of the first block never handed out
	freed      uint16 // 1 + offset of the latest freed block, which links to the next
	prev, next uint32 // among the pages of this size that have room
}

func (p *page) full() bool {
	return p.freed == 0 && int(p.fresh)+int(p.size) > pageSize/unit
}

// Arena is a pool of blocks. The zero value is ready to use.
type Arena struct {
	pages    []page // page 0 is unused, so that no block has Ref 0
	roomy    [maxPaged/unit + 1]uint32
	warm     []uint32
	cold     []uint32
	chunks   [][]byte
	heap     [][]byte
	heapFree []Ref
	used     int64
}

// BlockSize returns the size of the block that Alloc(n) gives.
func BlockSize(n int) int {
	step := unit
	if n > 128 {
		step = 1 << (bits.Len(uint(n-1)) - 4)
	}
	return (max(n, 1) + step - 1) &^ (step - 1)
}

// Alloc returns a block of at least n bytes, with arbitrary contents.
func (a *Arena) Alloc(n int) Ref {
	n = BlockSize(n)
	a.used += int64(n)
	if n > maxPaged {
		return a.allocOnHeap(n)
	}
	i := a.roomy[n/unit]
	if i == 0 {
		if i = a.emptyPage(); i == 0 {
			return a.allocOnHeap(n)
		}
		a.pages[i] = page{data: a.pages[i].data, size: uint16(n / unit)}
		a.link(i)
	}
	p := &a.pages[i]
	offset := p.fresh
	if p.freed != 0 {
		offset = p.freed - 1
		at := int(offset) * unit
		p.freed = uint16(p.data[at]) | uint16(p.data[at+1])<<8
	} else {
		p.fresh += p.size
	}
	p.live++
	if p.full() {
		a.unlink(i)
	}
	return Ref(i<<offsetBits | uint32(offset))
}

// Bytes returns the whole of a block. It is valid until the block is freed.
func (a *Arena) Bytes(r Ref) []byte {
	if r >= onHeap {
		return a.heap[r-onHeap]
	}
	p := &a.pages[r>>offsetBits]
	at := int(r&(1<<offsetBits-1)) * unit
	return p.data[at : at+int(p.size)*unit]
}

// Free gives a block back.
func (a *Arena) Free(r Ref) {
	block := a.Bytes(r)
	a.used -= int64(len(block))
	if r >= onHeap {
		a.heap[r-onHeap] = nil
		a.heapFree = append(a.heapFree, r)
		return
	}
	i := uint32(r >> offsetBits)
	p := &a.pages[i]
	if p.full() {
		a.link(i)
	}
	block[0], block[1] = byte(p.freed), byte(p.freed>>8)
	p.freed = uint16(r&(1<<offsetBits-1)) + 1
	if p.live--; p.live > 0 {
		return
	}
	a.unlink(i)
	if len(a.warm) < warmPages {
		a.warm = append(a.warm, i)
		return
	}
	discard(p.data[:])
	a.cold = append(a.cold, i)
}

// Used returns the bytes held in live blocks and tables.
func (a *Arena) Used() int64 { return a.used }

// Close frees every block and leaves the arena empty. Tables are freed by their owners.
func (a *Arena) Close() {
	for _, chunk := range a.chunks {
		unmap(chunk)
	}
	*a = Arena{}
}

func (a *Arena) allocOnHeap(n int) Ref {
	if len(a.heapFree) == 0 {
		a.heapFree = append(a.heapFree, onHeap+Ref(len(a.heap)))
		a.heap = append(a.heap, nil)
	}
	r := pop(&a.heapFree)
	a.heap[r-onHeap] = make([]byte, n)
	return r
}

// emptyPage returns 0 once every page that a Ref can name is in use.
func (a *Arena) emptyPage() uint32 {
	if len(a.warm) > 0 {
		return pop(&a.warm)
	}
	if len(a.cold) == 0 {
		const count = chunkSize / pageSize
		if len(a.pages) == 0 {
			a.pages = append(a.pages, page{})
		}
		if len(a.pages)+count > maxPages {
			return 0
		}
		// Huge pages would make the smallest store resident in megabytes.
		chunk := mapZeroed(chunkSize, len(a.chunks) > 0)
		a.chunks = append(a.chunks, chunk)
		first := len(a.pages)
		for i := range count {
			a.pages = append(a.pages, page{data: (*[pageSize]byte)(chunk[i*pageSize:])})
			a.cold = append(a.cold, uint32(first+count-1-i))
		}
	}
	return pop(&a.cold)
}

func (a *Arena) link(i uint32) {
	p := &a.pages[i]
	p.prev, p.next = 0, a.roomy[p.size]
	a.pages[p.next].prev = i
	a.roomy[p.size] = i
}

func (a *Arena) unlink(i uint32) {
	p := &a.pages[i]
	a.pages[p.next].prev = p.prev
	if p.prev == 0 {
		a.roomy[p.size] = p.next
	} else {
		a.pages[p.prev].next = p.next
	}
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
