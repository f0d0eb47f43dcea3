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
	barred, err := rank.Barred(ctx, s.store, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	list, err := tags.Vote(ctx, weights, "", rank.Depth+len(barred))
	if err != nil {
		return store.List[Ranked]{}, err
	}
	results, err := rank.Page(rank.Finish(rank.Without(list, barred)), page, func(string) (rank.Reason, []string) {
		return rank.SharedTags, nil
	})
	if err != nil {
		return results, err
	}
	ids := make([]string, len(results.Items))
	for i, result := range results.Items {
		ids[i] = result.ID
	}
	theirs, err := tags.Sets(ctx, ids)
	for i, set := range theirs {
		results.Items[i].Because = shared(weights, set)
	}
	return results, err
}
