package social

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// Ranked is an entry of a ranked list.
type Ranked = rank.Ranked

// The weights of the evidence, beside the neighbourhood's vote. They were fitted
// to validation parts of email-Eu-core and of one-way, friendship and sparse graphs together.
const (
	// Whom the user's contacts follow counts for more where such steps lead to the user's own follows.
	followedWalkWeight = 1.2
	closureFloor       = 0.01
	followersWalkShare = 0.5
	// The rest is about whom a candidate follows: the user, the user's follows, the user's followers.
	followBackWeight    = 9
	sameFollowsWeight   = 0.6
	sameFollowersWeight = 4
	// greatestStanding bounds a candidate's followers per follow, so that stars do not top every list.
	greatestStanding = 4
	// Whom a candidate follows says little, and takes long to read, past this many.
	mostFollows = 150
	// popularNominees of the most followed accounts always compete, since on a sparse graph little else is known.
	popularNominees = 20
)

// WhoToFollow ranks the accounts that a user may want to follow. It blends
// people who follow the user, whom the user's contacts follow, and whom people
// with similar follows follow, and the most followed accounts.
func (s *Service) WhoToFollow(ctx context.Context, user string, page store.Page) (store.List[Ranked], error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	c, err := s.readCircle(ctx, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	list, err := s.suggest(ctx, c)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	if len(list) < rank.Enough {
		popular, err := s.popular(ctx, c, rank.Enough+len(c.barred))
		if err != nil {
			return store.List[Ranked]{}, err
		}
		list = rank.TopUp(list, popular)
	}
	return rank.Page(list, page, c.explain)
}

func (s *Service) suggest(ctx context.Context, c *circle) ([]store.Scored, error) {
	scores := c.nominate()
	if c.crowded() {
		// Only the followers with other evidence are found.
		found, err := s.followersAmong(ctx, c.user, store.IDs(store.Best(maps.All(scores), rank.Depth)))
		if err != nil {
			return nil, err
		}
		c.followers = slices.Sorted(slices.Values(append(c.followers, found...)))
	}
	reciprocity := c.reciprocity()
	if err := c.addFollowBacks(ctx, scores, reciprocity); err != nil {
		return nil, err
	}
	popular, err := s.popular(ctx, c, popularNominees+min(len(c.barred), rank.Enough))
	if err != nil {
		return nil, err
	}
	best := store.IDs(slices.Concat(store.Best(maps.All(scores), rank.Enough), rank.First(popular, popularNominees)))
	slices.Sort(best)
	if err := c.lookCloser(ctx, scores, slices.Compact(best), reciprocity); err != nil {
		return nil, err
	}
	return rank.Finish(store.Best(maps.All(scores), rank.Depth)), nil
}

// popular returns those of the top most followed accounts that can be suggested.
func (s *Service) popular(ctx context.Context, c *circle, top int) ([]store.Scored, error) {
	leaders, err := s.store.Leaders(ctx, store.Follows, top)
	return rank.Without(leaders, c.barred), err
}

// nominate scores the accounts that the user's contacts and neighbours follow.
func (c *circle) nominate() map[string]float64 {
	scores := map[string]float64{}
	walk(scores, c.followedRows, 1/float64(len(c.followedRows)))
	closure := closureFloor
	for _, id := range c.following {
		closure += scores[id]
	}
	weight := followedWalkWeight * math.Pow(closure, 0.25) * math.Pow(float64(len(c.following)), 0.75)
	for id := range scores {
		scores[id] *= weight
	}
	walk(scores, c.followerRows, followersWalkShare*float64(len(c.followers)+1)/float64(len(c.followerRows)))
	for id, score := range c.alike.Candidates {
		scores[id] += score
	}
	for _, id := range c.barred {
		delete(scores, id)
	}
	return scores
}

// walk gives each row a weight to share among its targets.
func walk(scores map[string]float64, rows []rank.Row, weight float64) {
	for _, row := range rows {
		for _, id := range row.Targets {
			scores[id] += weight / float64(len(row.Targets)+1)
		}
	}
}

// addFollowBacks scores the user's followers, who count for little where follows are seldom returned.
func (c *circle) addFollowBacks(ctx context.Context, scores map[string]float64, reciprocity float64) error {
	unreturned := slices.DeleteFunc(slices.Clone(c.followers), func(id string) bool { return rank.Has(c.barred, id) })
	following, err := c.follows.Sizes(ctx, unreturned)
	if err != nil {
		return err
	}
	followers, err := c.follows.Degrees(ctx, unreturned)
	if err != nil {
		return err
	}
	for i, id := range unreturned {
		scores[id] += followBackWeight * reciprocity * reciprocity * standing(followers[i], following[i])
	}
	return nil
}

// standing is what a follow by an account is worth: little from one that follows everybody.
func standing(followers, following int) float64 {
	return math.Sqrt(min(greatestStanding, float64(followers+1)/float64(following+1)))
}

// lookCloser adds the evidence that takes more reading, for a few candidates.
func (c *circle) lookCloser(ctx context.Context, scores map[string]float64, ids []string, reciprocity float64) error {
	followers, err := c.follows.Degrees(ctx, ids)
	if err != nil {
		return err
	}
	sizes, err := c.follows.Sizes(ctx, ids)
	if err != nil {
		return err
	}
	selective := make([]bool, len(ids))
	for i, size := range sizes {
		selective[i] = size <= mostFollows
	}
	rows, err := c.follows.Rows(ctx, store.Where(ids, selective))
	if err != nil {
		return err
	}
	following := make(map[string][]string, len(rows))
	for _, row := range rows {
		following[row.Subject] = row.Targets
	}
	byFollow, byFollower, err := c.commonGround(ctx)
	if err != nil {
		return err
	}
	for i, bonus := range c.alike.Bonuses(ids, followers) {
		var sameFollows, sameFollowers float64
		theirs := following[ids[i]]
		for _, id := range theirs {
			sameFollows, sameFollowers = sameFollows+byFollow[id], sameFollowers+byFollower[id]
		}
		scores[ids[i]] += bonus + sameFollowsWeight*sameFollows*standing(followers[i], len(theirs)) +
			sameFollowersWeight*reciprocity*sameFollowers/math.Sqrt(float64(len(theirs)+1))
	}
	return nil
}

// commonGround returns what it says of a candidate to follow each of the user's
// follows, and each of the user's followers: the less busy the account, the more.
func (c *circle) commonGround(ctx context.Context) (byFollow, byFollower map[string]float64, err error) {
	sample := rank.Spread(c.following, c.follows.SetSize)
	degrees, err := c.follows.Degrees(ctx, sample)
	byFollow, byFollower = map[string]float64{}, map[string]float64{}
	for i, degree := range degrees {
		byFollow[sample[i]] = 1 / float64(degree+1)
	}
	for _, row := range c.followerRows {
		byFollower[row.Subject] = 1 / float64(len(row.Targets)+1)
	}
	return byFollow, byFollower, err
}
