// Package zset holds sorted sets of interned members.
//
// A set has no order until a read needs one. Reads of its first few members
// order only its head, and the first reads of a score range get by without.
package zset

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/vennkit/venn/internal/engine/idset"
)

// Names gives the bytes of a member, which order equal scores.
type Names interface {
	Name(id uint32) []byte
	// Names is quicker than a call of Name for each.
	Names(ids []uint32) iter.Seq2[int, []byte]
}

// Entry is a member and its score.
type Entry struct {
	Score float64
	ID    uint32
}

// ZSet is a sorted set. It is not safe for concurrent use, even by readers.
type ZSet struct {
	names   Names
	members *idset.Large
	scores  map[uint32]float64 // exactly one of scores and tally is set
	tally   *tally

	order     *order // nil until needed
	lenAtRead int    // when the order was last read
	scans     int    // reads answered without an order
}

// New returns an empty set.
func New(names Names) *ZSet {
	return &ZSet{names: names, members: idset.NewLarge(nil), scores: map[uint32]float64{}}
}

// Len returns the number of members. A nil set is empty.
func (z *ZSet) Len() int { return z.Members().Len() }

// Members returns a view of the members. A nil set has none.
func (z *ZSet) Members() idset.Set {
	if z == nil {
		return idset.Set{}
	}
	return idset.Set{Large: z.members}
}

// Score returns a member's score.
func (z *ZSet) Score(id uint32) (score float64, ok bool) {
	if z.tally == nil {
		score, ok = z.scores[id]
		return score, ok
	}
	if !z.members.Contains(id) {
		return 0, false
	}
	return z.tally.scores[id], true
}

// Put adds a member or changes its score.
func (z *ZSet) Put(id uint32, score float64) {
	if z.tally != nil && int(id) >= len(z.tally.scores) {
		z.Settle()
	}
	// Sorting again will cost less than the writes that have passed since the last read.
	if z.order != nil && z.Len() > 2*z.lenAtRead+maxBlock {
		z.order = nil
	}
	if z.order != nil {
		if old, ok := z.Score(id); ok {
			z.order.remove(z, Entry{old, id})
		}
		z.order.insert(z, Entry{score, id})
	}
	z.members.Add(id)
	z.store(id, score)
}

// Remove takes a member out, if present.
func (z *ZSet) Remove(id uint32) {
	score, ok := z.Score(id)
	if !ok {
		return
	}
	if z.order != nil {
		z.order.remove(z, Entry{score, id})
	}
	z.members.Remove(id)
	if z.tally != nil {
		z.tally.scores[id] = 0
	} else {
		delete(z.scores, id)
	}
}

// Settle readies a result of Combine to be kept, by moving its scores out of
// an array that has a place for every id.
func (z *ZSet) Settle() {
	if z.tally != nil {
		z.scores = make(map[uint32]float64, z.Len())
		for ids := range z.Members().Chunks {
			for _, id := range ids {
				z.scores[id] = z.tally.scores[id]
			}
		}
		z.releaseTally()
	}
	z.members.Settle()
}

// Release recycles the set's memory. The set must not be used again.
func (z *ZSet) Release() {
	if z.tally != nil {
		z.releaseTally()
	}
	z.members.Release()
}

// Size estimates the bytes held.
func (z *ZSet) Size() int { return 400 + 48*z.Len() }

func (z *ZSet) store(id uint32, score float64) {
	if z.tally != nil {
		z.tally.scores[id] = score
	} else {
		z.scores[id] = score
	}
}

// scoreOf is Score for an id known to be a member.
func (z *ZSet) scoreOf(id uint32) float64 {
	if z.tally != nil {
		return z.tally.scores[id]
	}
	return z.scores[id]
}

func (z *ZSet) compare(a, b Entry) int {
	switch {
	case a.Score < b.Score:
		return -1
	case a.Score > b.Score:
		return 1
	}
	return bytes.Compare(z.names.Name(a.ID), z.names.Name(b.ID))
}

// sorted sorts entries in place. It looks each name up once, since a lookup is two cache misses.
func (z *ZSet) sorted(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Score, b.Score) })
	var tied []named
	for rest := entries; len(rest) > 0; rest = rest[len(tied):] {
		tied = tied[:0]
		for _, e := range rest {
			if e.Score != rest[0].Score {
				break
			}
			tied = append(tied, named{z.names.Name(e.ID), e})
		}
		slices.SortFunc(tied, func(a, b named) int { return bytes.Compare(a.name, b.name) })
		for i, e := range tied {
			rest[i] = e.Entry
		}
	}
	return entries
}

type named struct {
	name []byte
	Entry
}
