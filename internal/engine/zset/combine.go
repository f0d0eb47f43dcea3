package zset

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/vennkit/venn/internal/engine/idset"
)

// Operand is a sorted set, or a plain one whose members all score 1.
type Operand struct {
	Members idset.Set
	Scores  *ZSet // nil for a plain set
	Weight  float64
}

// Aggregate says how a member's weighted scores are merged.
type Aggregate int

// The aggregates.
const (
	Sum Aggregate = iota
	Min
	Max
)

// A tally has a score for every id. It is all zeros while it is pooled.
type tally struct {
	scores []float64
	tied   []uint32 // room for top
}

var tallies = sync.Pool{New: func() any { return new(tally) }}

func newTally(ids int) *tally {
	t := tallies.Get().(*tally)
	if cap(t.scores) < ids {
		t.scores = make([]float64, ids+ids/16)
	}
	t.scores = t.scores[:ids]
	return t
}

func (z *ZSet) releaseTally() {
	if scores := z.tally.scores; z.Len() > len(scores)/8 {
		clear(scores)
	} else {
		for ids := range z.Members().Chunks {
			for _, id := range ids {
				scores[id] = 0
			}
		}
	}
	tallies.Put(z.tally)
	z.tally = nil
}

// Combine computes ZUNION, ZINTER or ZDIFF over members with ids below
// idLimit. It may reorder the operands.
func Combine(names Names, idLimit uint32, op idset.Op, aggregate Aggregate, operands []Operand) *ZSet {
	sets := make([]idset.Set, len(operands))
	for i, o := range operands {
		sets[i] = o.Members
	}
	members := idset.Combine(op, sets)
	z := &ZSet{names: names, members: members.Large}
	if z.members == nil {
		z.members = idset.NewLarge(members.Append(nil))
	}
	if z.Len() > idset.MaxPacked {
		z.tally = newTally(int(idLimit))
	} else {
		z.scores = make(map[uint32]float64, z.Len())
	}

	if op == idset.Diff {
		operands = operands[:1]
	}
	// Redis adds from the smallest operand up, and rounding depends on the order.
	slices.SortStableFunc(operands, func(a, b Operand) int { return cmp.Compare(a.Members.Len(), b.Members.Len()) })
	switch {
	case op != idset.Union:
		z.scoreMembers(operands, aggregate)
	case aggregate == Sum && z.tally != nil && !slices.ContainsFunc(operands, Operand.needsCare):
		z.tally.vote(operands)
	default:
		z.scoreOperands(operands, aggregate)
	}
	return z
}

// needsCare reports whether plain addition to zero could differ from Redis's result.
func (o Operand) needsCare() bool {
	return o.Scores != nil || math.IsInf(o.Weight, 0) || o.Weight == 0 && math.Signbit(o.Weight)
}

func (o Operand) weighted(id uint32) float64 {
	if o.Scores == nil {
		return o.Weight
	}
	return float64(o.Weight * o.Scores.scoreOf(id)) // the conversion forbids a fused multiply-add
}

func (t *tally) vote(operands []Operand) {
	for slices.ContainsFunc(operands, func(o Operand) bool { return o.Members.Words() == nil }) {
		for ids := range operands[0].Members.Chunks {
			addTo(t.scores, ids, operands[0].Weight)
		}
		operands = operands[1:]
	}
	// The rest are bitsets. Taking a stretch of all at once keeps its scores in the cache.
	const stretch = 64 // words
	for at := 0; len(operands) > 0 && at*64 < len(t.scores); at += stretch {
		for _, o := range operands {
			if words := o.Members.Words(); at < len(words) {
				addToBits(t.scores[at*64:], words[at:min(at+stretch, len(words))], o.Weight)
			}
		}
	}
}

func addToBits(scores []float64, words []uint64, weight float64) {
	for i, w := range words {
		for ; w != 0; w &= w - 1 {
			scores[i*64+bits.TrailingZeros64(w)] += weight
		}
	}
}

func addTo(scores []float64, ids []uint32, weight float64) {
	for _, id := range ids {
		scores[id] += weight
	}
}

// scoreMembers scores members that are in every operand.
func (z *ZSet) scoreMembers(operands []Operand, aggregate Aggregate) {
	for ids := range z.Members().Chunks {
		for _, id := range ids {
			score := zeroIfNaN(operands[0].weighted(id))
			for _, o := range operands[1:] {
				score = aggregate.merge(score, o.weighted(id))
			}
			z.store(id, score)
		}
	}
}

func (z *ZSet) scoreOperands(operands []Operand, aggregate Aggregate) {
	var seen idset.Marks
	for _, o := range operands {
		for ids := range o.Members.Chunks {
			for _, id := range ids {
				score := zeroIfNaN(o.weighted(id))
				if z.tally == nil {
					if old, ok := z.scores[id]; ok {
						score = aggregate.merge(old, score)
					}
				} else if seen.Marked(id) {
					score = aggregate.merge(z.tally.scores[id], score)
				}
				z.store(id, score)
			}
		}
		if z.tally != nil {
			seen.MarkAll(o.Members)
		}
	}
}

func (a Aggregate) merge(score, next float64) float64 {
	switch {
	case a == Sum:
		return zeroIfNaN(score + next)
	case a == Min && next < score, a == Max && next > score:
		return next
	}
	return score
}

func zeroIfNaN(f float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return f
}
