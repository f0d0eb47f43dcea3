package zset

import (
	"bytes"
	"math"
	"slices"
)

// top returns the first k members in order, or the last k in reverse, without
// sorting the rest. Names are read only for members tied at the cut.
func (z *ZSet) top(k int, reverse bool) []Entry {
	sign := 1.0 // makes lower better
	if reverse {
		sign = -1
	}
	// Fewer than k members beat the cut. The tied are all those that equal it.
	cut := math.Inf(1)
	var better []Entry
	var tied []uint32
	if z.tally != nil {
		tied = z.tally.tied[:0]
		defer func() { z.tally.tied = tied }()
	}
	lowerCut := func() {
		scores := make([]float64, len(better))
		for i, e := range better {
			scores[i] = sign * e.Score
		}
		slices.Sort(scores)
		cut, tied = scores[k-1], tied[:0]
		better = slices.DeleteFunc(better, func(e Entry) bool {
			if sign*e.Score == cut {
				tied = append(tied, e.ID)
			}
			return sign*e.Score >= cut
		})
	}
	for ids := range z.Members().Chunks {
		if z.tally != nil {
			ids = reaching(ids, z.tally.scores, sign, cut)
		}
		for _, id := range ids {
			switch score := z.scoreOf(id); {
			case sign*score > cut:
			case sign*score == cut:
				tied = append(tied, id)
			default:
				if better = append(better, Entry{score, id}); len(better) >= 2*k {
					lowerCut()
				}
			}
		}
	}
	if len(better) >= k {
		lowerCut()
	}
	for _, e := range z.firstByName(tied, k-len(better), reverse) {
		better = append(better, Entry{z.scoreOf(e.ID), e.ID})
	}
	z.sorted(better)
	if reverse {
		slices.Reverse(better)
	}
	return better
}

// reaching filters ids, in place, down to those that make the cut.
//
//go:noinline
func reaching(ids []uint32, scores []float64, sign, cut float64) []uint32 {
	n := 0
	for _, id := range ids {
		step := 0
		if sign*scores[id] <= cut {
			step = 1
		}
		ids[n] = id
		n += step
	}
	return ids[:n]
}

// firstByName returns the k ids with the lowest names, or the highest. It may reorder ids.
func (z *ZSet) firstByName(ids []uint32, k int, reverse bool) []named {
	sign := 1
	if reverse {
		sign = -1
		// Names often rise with ids, and the best should be met early.
		slices.Reverse(ids)
	}
	kept := make([]named, 0, min(2*k, len(ids)))
	var worst []byte
	trimmed := false
	trim := func() {
		slices.SortFunc(kept, func(a, b named) int { return sign * bytes.Compare(a.name, b.name) })
		kept = kept[:k]
		worst, trimmed = kept[k-1].name, true
	}
	for i, name := range z.names.Names(ids) {
		if trimmed && sign*bytes.Compare(name, worst) > 0 {
			continue
		}
		if kept = append(kept, named{name, Entry{ID: ids[i]}}); len(kept) >= 2*k {
			trim()
		}
	}
	trim()
	return kept
}
