package recommend

import (
	"context"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// SimilarUsers ranks the users who share tags with a user. The score is the
// share of the user's tags that the other has, with rare tags weighing more.
// Anyone on either side of a block with the user is left out.
func (s *Service) SimilarUsers(ctx context.Context, user string, page store.Page) (store.List[Ranked], error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	tags := rank.NewReader(s.store, store.Tags, s.caps)
	own, err := tags.Set(ctx, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	population, err := s.store.Size(ctx, s.store.Rosters(store.Users)...)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	weights, err := weigh(ctx, tags, tally([][]string{own}), population)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	blocked, err := s.store.Members(ctx, s.store.Forward(store.Blocks, user), s.store.Forward(store.BlockedBy, user))
	if err != nil {
		return store.List[Ranked]{}, err
	}
	list, err := tags.Vote(ctx, weights, "", rank.Depth+len(blocked)+1)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	results, err := rank.Page(rank.Finish(rank.Without(list, blocked, []string{user})), page, func(string) (rank.Reason, []string) {
		return rank.SharedTags, nil
	})
	if err != nil {
		return results, err
	}
	theirs, err := tags.Sets(ctx, resultIDs(results.Items))
	for i, set := range theirs {
		results.Items[i].Because = shared(weights, set)
	}
	return results, err
}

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

// weigh multiplies each tag's count by its rarity in a population, and returns
// shares that add up to 1, the largest first. Tags that nobody there has are dropped.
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
			tag.Score *= rank.Rarity(degrees[i], population)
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

func resultIDs(results []Ranked) []string {
	ids := make([]string, len(results))
	for i, result := range results {
		ids[i] = result.ID
	}
	return ids
}
