package zset

import (
	"bytes"
	"math"
	"slices"
)

// ScoreRange is an interval of scores; an open end excludes its bound.
type ScoreRange struct {
	Min, Max         float64
	MinOpen, MaxOpen bool
}

// AllScores holds every score.
var AllScores = ScoreRange{Min: math.Inf(-1), Max: math.Inf(1)}

func (r ScoreRange) reached(score float64) bool { return score > r.Min || score == r.Min && !r.MinOpen }

func (r ScoreRange) passed(score float64) bool { return score > r.Max || score == r.Max && r.MaxOpen }

// Bound is one end of an interval of members.
type Bound struct {
	Name     []byte
	Open     bool
	Infinite int // -1 is below every member and 1 above
}

func (b Bound) compare(name []byte) int {
	if b.Infinite != 0 {
		return b.Infinite
	}
	return bytes.Compare(b.Name, name)
}

// Page picks part of a range: it skips Offset entries, from the high end if
// Reverse is set, and takes up to Count.
type Page struct {
	Offset, Count int
	Reverse       bool
}

// scan reports whether a read should visit every member instead of sorting
// them. A set that keeps being read is worth sorting.
func (z *ZSet) scan() bool {
	const maxScans = 8
	if z.isOrdered() || z.Len() <= maxBlock || z.scans >= maxScans {
		return false
	}
	z.scans++
	return true
}

// Rank returns the number of members before id, which must be one.
func (z *ZSet) Rank(id uint32) int {
	z.orderAll()
	e := Entry{z.scoreOf(id), id}
	return z.order.rank(func(other Entry) bool { return z.compare(other, e) >= 0 })
}

// ByRank returns a page of the whole set.
func (z *ZSet) ByRank(p Page) []Entry {
	if wanted := p.Offset + min(p.Count, z.Len()); p.Count > 0 && wanted < z.Len()/8 {
		if !p.Reverse && z.orderHead(wanted) {
			return z.order.page(0, wanted, p)
		}
		if z.scan() {
			return z.top(wanted, p.Reverse)[p.Offset:]
		}
	}
	z.orderAll()
	return z.order.page(0, z.Len(), p)
}

// ByScore returns a page of the members with scores in r.
func (z *ZSet) ByScore(r ScoreRange, p Page) []Entry {
	if r == AllScores && p.Offset < z.Len() {
		return z.ByRank(p)
	}
	if z.scan() {
		entries := z.sorted(z.within(r))
		return (&order{blocks: [][]Entry{entries}}).page(0, len(entries), p)
	}
	start, end := z.scoreRanks(r)
	return z.order.page(start, end, p)
}

// Within returns the members with scores in r, in no particular order.
func (z *ZSet) Within(r ScoreRange) []Entry {
	if z.scan() {
		return z.within(r)
	}
	return z.ByScore(r, Page{Count: z.Len()})
}

// CountScores returns the number of members with scores in r.
func (z *ZSet) CountScores(r ScoreRange) (count int) {
	if !z.scan() {
		start, end := z.scoreRanks(r)
		return end - start
	}
	z.each(r, func(Entry) { count++ })
	return count
}

// ByName returns a page of the members between two bounds. As in Redis, it is
// meaningful only when all scores are equal.
func (z *ZSet) ByName(low, high Bound, p Page) []Entry {
	start, end := z.nameRanks(low, high)
	return z.order.page(start, end, p)
}

// CountNames returns the number of members between two bounds.
func (z *ZSet) CountNames(low, high Bound) int {
	start, end := z.nameRanks(low, high)
	return end - start
}

func (z *ZSet) scoreRanks(r ScoreRange) (start, end int) {
	z.orderAll()
	start = z.order.rank(func(e Entry) bool { return r.reached(e.Score) })
	return start, max(start, z.order.rank(func(e Entry) bool { return r.passed(e.Score) }))
}

func (z *ZSet) nameRanks(low, high Bound) (start, end int) {
	z.orderAll()
	beyond := func(b Bound, orAt bool) int {
		return z.order.rank(func(e Entry) bool {
			c := b.compare(z.names.Name(e.ID))
			return c < 0 || c == 0 && orAt
		})
	}
	start = beyond(low, !low.Open)
	return start, max(start, beyond(high, high.Open))
}

func (z *ZSet) within(r ScoreRange) (entries []Entry) {
	z.each(r, func(e Entry) { entries = append(entries, e) })
	return entries
}

// each visits the members with scores in r, in no particular order.
func (z *ZSet) each(r ScoreRange, visit func(Entry)) {
	try := func(id uint32, score float64) {
		if r.reached(score) && !r.passed(score) {
			visit(Entry{score, id})
		}
	}
	if z.tally == nil {
		for id, score := range z.scores {
			try(id, score)
		}
		return
	}
	for ids := range z.Members().Chunks {
		for _, id := range ids {
			try(id, z.tally.scores[id])
		}
	}
}

func (o *order) page(start, end int, p Page) []Entry {
	count := min(p.Count, end-start-p.Offset)
	if count <= 0 {
		return nil
	}
	if !p.Reverse {
		return o.slice(start+p.Offset, start+p.Offset+count)
	}
	entries := o.slice(end-p.Offset-count, end-p.Offset)
	slices.Reverse(entries)
	return entries
}
