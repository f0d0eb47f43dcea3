package zset_test

import (
	"bytes"
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/vennkit/venn/internal/engine/zset"
)

// decimal names sort in another order than their ids.
type decimal struct{}

func (decimal) Name(id uint32) []byte { return strconv.AppendUint(nil, uint64(id), 10) }

func (d decimal) Names(ids []uint32) iter.Seq2[int, []byte] {
	names := make([][]byte, len(ids))
	for i, id := range ids {
		names[i] = d.Name(id)
	}
	return slices.All(names)
}

func sortedEntries(scores map[uint32]float64) []zset.Entry {
	var entries []zset.Entry
	for id, score := range scores {
		entries = append(entries, zset.Entry{Score: score, ID: id})
	}
	slices.SortFunc(entries, func(a, b zset.Entry) int {
		if a.Score != b.Score {
			return cmp.Compare(a.Score, b.Score)
		}
		return bytes.Compare(decimal{}.Name(a.ID), decimal{}.Name(b.ID))
	})
	return entries
}

// The sets grow large enough to be read by a scan, by an ordered head and by a whole order, in turn.
func TestReadsAgreeWithASortedList(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		z, scores := zset.New(decimal{}), map[uint32]float64{}
		levels := []int{1, 3, 40, 1 << 20}[seed%4]
		for step := range 24 {
			for range random.IntN(700) {
				id := random.Uint32N(6000)
				if random.IntN(5) == 0 {
					z.Remove(id)
					delete(scores, id)
				} else {
					scores[id] = -float64(random.IntN(levels))
					z.Put(id, scores[id])
				}
			}
			want := sortedEntries(scores)
			page := zset.Page{Offset: random.IntN(3), Count: 1 + random.IntN(10<<(step/4)), Reverse: random.IntN(12) == 0}
			got := z.ByRank(page)
			if page.Reverse {
				slices.Reverse(want)
			}
			if want = want[min(page.Offset, len(want)):]; !slices.Equal(got, want[:min(page.Count, len(want))]) {
				t.Fatalf("seed %d, step %d: page %+v is %v", seed, step, page, got)
			}
			for _, e := range got[:len(got)/2] {
				z.Remove(e.ID)
				delete(scores, e.ID)
			}
		}
		for rank, e := range sortedEntries(scores) {
			if got := z.Rank(e.ID); got != rank {
				t.Fatalf("seed %d: %v has rank %d, want %d", seed, e, got, rank)
			}
		}
	}
}
