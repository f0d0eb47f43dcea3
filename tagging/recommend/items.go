package recommend

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// The weights of tags beside the neighbourhood's vote. Those for liked items were chosen on a validation part of MovieLens.
const (
	// These two shrink with the root of the user's number of likes.
	ownTagsWeight   = 0.05
	likedTagsWeight = 0.01

	// An item gains when its tags are commoner among the user's likes than among the neighbours' suggestions.
	liftWeight    = 0.4
	liftSmoothing = 10
	greatestLift  = 2

	// likedSample is how many of a user's likes are read for their tags.
	likedSample = 200
)

// RecommendedItems ranks items for a user: by what people with similar likes
// like, by the tags of the user and of the liked items, and last by popularity.
// Liked, dismissed, hidden and expired items are left out. A tag, if not empty, keeps only items that have it.
func (s *Service) RecommendedItems(ctx context.Context, user, tag string, page store.Page) (store.List[RankedItem], error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	sh, err := s.openShelf(ctx, tag)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	tastes, err := sh.readTastes(ctx, []string{user})
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	ranking, err := sh.rankFor(ctx, tastes[0], rank.Depth)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	return sh.page(ctx, ranking, page)
}

// A taste is what is known of one user. Its lists are sorted.
type taste struct {
	likes, dismissed []string
	// tags are those of the user's tags that some item has.
	tags []string
}

func (sh *shelf) readTastes(ctx context.Context, users []string) ([]taste, error) {
	likes, err := sh.likes.Sets(ctx, users)
	if err != nil {
		return nil, err
	}
	dismissed, err := rank.NewReader(sh.store, store.Dismissed, sh.caps).Sets(ctx, users)
	if err != nil {
		return nil, err
	}
	tags, err := rank.NewReader(sh.store, store.Tags, sh.caps).Sets(ctx, users)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(tally(tags)))
	degrees, err := sh.itemTags.Degrees(ctx, names)
	if err != nil {
		return nil, err
	}
	onItems := map[string]bool{}
	for i, name := range names {
		onItems[name] = degrees[i] > 0
	}
	tastes := make([]taste, len(users))
	for i := range users {
		usable := slices.DeleteFunc(slices.Clone(tags[i]), func(tag string) bool { return !onItems[tag] })
		tastes[i] = taste{likes[i], dismissed[i], usable}
	}
	return tastes, nil
}

// rankFor ranks items for a user. The best that likes suggest are scored in
// full, and the rest, down to depth, keep the neighbours' vote.
func (sh *shelf) rankFor(ctx context.Context, t taste, depth int) (itemRanking, error) {
	skip := slices.Concat(t.likes, t.dismissed)
	slices.Sort(skip)
	alike, err := sh.likes.Neighbourhood(ctx, t.likes)
	if err != nil {
		return itemRanking{}, err
	}
	candidates, err := sh.takeBest(ctx, alike.Candidates, max(depth, rank.Enough), skip)
	if err != nil {
		return itemRanking{}, err
	}
	likedTags, err := sh.itemTags.Sets(ctx, rank.Spread(t.likes, likedSample))
	if err != nil {
		return itemRanking{}, err
	}
	fade := 1 / math.Sqrt(float64(max(len(t.likes), 1)))
	profile, err := sh.profile(ctx, [][]string{t.tags}, likedTags, fade)
	if err != nil {
		return itemRanking{}, err
	}
	best := rank.First(candidates, rank.Enough)
	p, err := sh.nominate(ctx, best, profile, skip)
	if err != nil {
		return itemRanking{}, err
	}
	scores := byID(candidates)
	likes, err := sh.likes.Degrees(ctx, store.IDs(best))
	if err != nil {
		return itemRanking{}, err
	}
	bonuses, lift := alike.Bonuses(store.IDs(best), likes), tagLift(likedTags, best, p.nominees)
	for i, n := range p.nominees {
		score := alike.Score(n.id)
		if i < len(best) {
			score = (score + bonuses[i]) * lift(n.tags)
		}
		scores[n.id] = score + n.fallback
	}
	return itemRanking{rank.Finish(store.Ranked(scores)), func(item string) (rank.Reason, []string) {
		if liked := alike.Because(item); len(liked) > 0 {
			return rank.LikedItems, liked
		}
		return p.explain(item)
	}}, nil
}

// profile weighs item tags by users' own tags and by those of the items they like.
func (sh *shelf) profile(ctx context.Context, ownTags, likedTags [][]string, factor float64) ([]store.Scored, error) {
	own, err := weigh(ctx, sh.itemTags, tally(ownTags), sh.items)
	if err != nil {
		return nil, err
	}
	liked, err := weigh(ctx, sh.itemTags, tally(likedTags), sh.items)
	return blend([]float64{factor * ownTagsWeight, factor * likedTagsWeight}, own, liked), err
}

// tagLift returns the factor for an item with some tags. The first nominees are the suggestions.
func tagLift(likedTags [][]string, suggestions []store.Scored, nominees []nominee) func(tags []string) float64 {
	liked, suggested, total := tally(likedTags), map[string]float64{}, 0.0
	for i, suggestion := range suggestions {
		total += suggestion.Score
		for _, tag := range nominees[i].tags {
			suggested[tag] += suggestion.Score
		}
	}
	return func(tags []string) float64 {
		lift := 0.0
		for _, tag := range tags {
			expected := suggested[tag] / total
			observed := (liked[tag] + liftSmoothing*expected) / float64(len(likedTags)+liftSmoothing)
			lift += math.Log(observed/expected) / math.Sqrt(float64(len(tags)))
		}
		return math.Exp(liftWeight * max(-greatestLift, min(lift, greatestLift)))
	}
}
