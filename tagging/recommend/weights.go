package recommend

import (
	"context"
	"math"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// tally counts the sets that hold each member.
func tally(sets [][]string) map[string]float64 {
	counts := map[string]float64{}
	for _, set := range sets {
		for _, member := range set {
			counts[member]++
		}
	}
	return counts
}

// weigh multiplies each tag's count by its rarity in a population (its inverse document frequency),
// and returns shares that add up to 1, the largest first. Tags that nobody there has are dropped.
func weigh(ctx context.Context, tags *rank.Reader, counts map[string]float64, population int) ([]store.Scored, error) {
	list := store.Ranked(counts)
	degrees, err := tags.Degrees(ctx, store.IDs(list))
	if err != nil {
		return nil, err
	}
	var weights []store.Scored
	total := 0.0
	for i, tag := range list {
		if degrees[i] > 0 {
			tag.Score *= math.Log1p(float64(max(population, degrees[i])) / float64(degrees[i]))
			weights, total = append(weights, tag), total+tag.Score
		}
	}
	for i := range weights {
		weights[i].Score /= total
	}
	store.SortScored(weights)
	return weights, nil
}

// shared returns the weighted tags that are in a sorted set, the heaviest first.
func shared(weights []store.Scored, set []string) []string {
	tags := []string{}
	for _, tag := range weights {
		if rank.Has(set, tag.ID) {
			tags = append(tags, tag.ID)
		}
	}
	return tags
}

// blend adds up lists of weighted tags, each times its factor, and returns the heaviest first.
func blend(factors []float64, lists ...[]store.Scored) []store.Scored {
	sums := map[string]float64{}
	for i, list := range lists {
		for _, tag := range list {
			sums[tag.ID] += factors[i] * tag.Score
		}
	}
	return store.Ranked(sums)
}

func byID(list []store.Scored) map[string]float64 {
	scores := make(map[string]float64, len(list))
	for _, entry := range list {
		scores[entry.ID] = entry.Score
	}
	return scores
}
