package zset

import (
	"slices"
	"sort"
)

const maxBlock = 512

// An order is a sorted list cut into blocks, none empty, so that a change
// moves at most one block's entries. It holds the members that score up to its limit.
type order struct {
	blocks [][]Entry
	limit  float64
}

func (z *ZSet) newOrder(limit float64) *order {
	o := &order{limit: limit}
	for block := range slices.Chunk(z.sorted(z.within(ScoreRange{Min: AllScores.Min, Max: limit})), maxBlock) {
		o.blocks = append(o.blocks, slices.Clone(block))
	}
	return o
}

func (z *ZSet) isOrdered() bool { return z.order != nil && z.order.limit == AllScores.Max }

// orderAll sorts the set, and has later changes keep it sorted.
func (z *ZSet) orderAll() {
	if z.lenAtRead = z.Len(); !z.isOrdered() {
		z.order = z.newOrder(AllScores.Max)
	}
}

// orderHead reports whether the order holds the first n members. A set with
// none is given one of its head, if ties leave that a small part of it.
func (z *ZSet) orderHead(n int) bool {
	if z.order == nil && z.tally == nil {
		const sampleSize, leastShare = 1024, 32
		sample := make([]float64, 0, sampleSize)
		for _, score := range z.scores { // in the order of a hash
			if sample = append(sample, score); len(sample) == sampleSize {
				break
			}
		}
		slices.Sort(sample)
		if limit := sample[len(sample)/leastShare+2*n*len(sample)/z.Len()]; limit < sample[len(sample)/2] {
			z.order = z.newOrder(limit)
		}
	}
	z.lenAtRead = z.Len()
	return z.order != nil && z.order.rank(func(Entry) bool { return false }) >= n
}

// seek returns the place of the first entry that has been reached, or the end
// of the last block. There must be a block.
func (o *order) seek(reached func(Entry) bool) (block, i int) {
	block = sort.Search(len(o.blocks)-1, func(b int) bool { return reached(o.blocks[b][len(o.blocks[b])-1]) })
	entries := o.blocks[block]
	return block, sort.Search(len(entries), func(i int) bool { return reached(entries[i]) })
}

// rank counts the entries before the first that has been reached.
func (o *order) rank(reached func(Entry) bool) int {
	if len(o.blocks) == 0 {
		return 0
	}
	block, rank := o.seek(reached)
	for _, entries := range o.blocks[:block] {
		rank += len(entries)
	}
	return rank
}

func (o *order) insert(z *ZSet, e Entry) {
	if e.Score > o.limit {
		return
	}
	if len(o.blocks) == 0 {
		o.blocks = append(o.blocks, []Entry{e})
		return
	}
	block, i := o.seek(func(other Entry) bool { return z.compare(other, e) >= 0 })
	entries := slices.Insert(o.blocks[block], i, e)
	o.blocks[block] = entries
	if len(entries) > maxBlock {
		o.blocks[block] = slices.Clone(entries[:maxBlock/2])
		o.blocks = slices.Insert(o.blocks, block+1, slices.Clone(entries[maxBlock/2:]))
	}
}

func (o *order) remove(z *ZSet, e Entry) {
	if e.Score > o.limit {
		return
	}
	block, i := o.seek(func(other Entry) bool { return z.compare(other, e) >= 0 })
	switch entries := slices.Delete(o.blocks[block], i, i+1); {
	case len(entries) == 0:
		o.blocks = slices.Delete(o.blocks, block, block+1)
	case len(entries) < cap(entries)/4:
		o.blocks[block] = slices.Clone(entries)
	default:
		o.blocks[block] = entries
	}
}

// slice copies the entries with ranks from start up to end.
func (o *order) slice(start, end int) []Entry {
	found := make([]Entry, 0, end-start)
	for _, entries := range o.blocks {
		if end <= 0 {
			break
		}
		if start < len(entries) {
			found = append(found, entries[max(start, 0):min(end, len(entries))]...)
		}
		start, end = start-len(entries), end-len(entries)
	}
	return found
}
