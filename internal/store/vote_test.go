package store_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestVoteAgreesWithCountingByHand(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		random := rand.New(rand.NewPCG(1, 1))
		tags, weights := []string{"a", "b", "c", "d"}, []float64{1, 2, 4, 9}
		var changes []store.Change
		scores := map[string]float64{}
		for i := range 600 {
			change, score := store.Change{Subject: fmt.Sprint(i)}, 0.0
			for j, tag := range tags {
				// The heaviest tag is all in one partition, which so has more than its share of the best.
				if random.IntN(2) == 0 && j < 3 || j == 3 && s.PartitionOf(change.Subject) == 0 {
					change.Add, score = append(change.Add, tag), score+weights[j]/16
				}
			}
			if changes = append(changes, change); slices.Contains(change.Add, "a") || slices.Contains(change.Add, "b") {
				scores[change.Subject] = score
			}
		}
		if _, err := s.Apply(t.Context(), store.Tags, changes); err != nil {
			t.Fatal(err)
		}
		var ballots []store.Ballot
		for j, tag := range tags {
			ballots = append(ballots, store.Ballot{Set: s.ReverseOf(store.Tags, tag), Weight: weights[j]})
		}
		for _, top := range []int{1, 60, 1000} {
			got, err := s.Vote(t.Context(), ballots[:2], ballots[2:], top)
			want := store.Ranked(scores)[:min(top, len(scores))]
			if err != nil || !slices.EqualFunc(got, want, func(a, b store.Scored) bool { return a.ID == b.ID && math.Abs(a.Score-b.Score) < 1e-9 }) {
				t.Errorf("top %d: got %v, %v\nwant %v", top, got, err, want)
			}
		}
	})
}

func TestBestAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for size := range 40 {
		scores, all := map[string]float64{}, []store.Scored{}
		for i := range size {
			entry := store.Scored{ID: fmt.Sprint(i), Score: float64(random.IntN(5))}
			scores[entry.ID], all = entry.Score, append(all, entry)
		}
		store.SortScored(all)
		for n := range size + 2 {
			if got, want := store.Best(maps.All(scores), n), all[:min(n, size)]; !slices.Equal(got, want) {
				t.Fatalf("best %d: got %v, want %v", n, got, want)
			}
		}
	}
}
