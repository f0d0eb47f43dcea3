package social

import (
	"context"
	"math"
	"slices"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// Ranked is an entry of a ranked list.
type Ranked = rank.Ranked

// The weights of the evidence, chosen on a validation part of email-Eu-core and thinned and one-way copies of it.
const (
	// Two steps along follows count for more where follows are returned, and where such steps lead to the user's own follows.
	walkByReciprocity = 9
	walkByClosure     = 12
	// followersWalk weighs whom the user's followers follow.
	followersWalk = 4
	// A follower is worth more with other evidence behind them, and less the more accounts they follow.
	followBackBoost = 5
	usualFollowing  = 20
	choosiness      = 0.4
)

var followModel = rank.Model{Rarity: 0.5, Ridge: 5}

// WhoToFollow ranks the accounts that a user may want to follow. It blends
// people who follow the user, whom the user's contacts follow, and whom people
// with similar follows follow; the most followed accounts fill a short list.
func (s *Service) WhoToFollow(ctx context.Context, user string, page store.Page) (store.List[Ranked], error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	follows := rank.NewReader(s.store, store.Follows, s.caps)
	c, err := s.readCircle(ctx, follows, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	blocked, err := s.store.Members(ctx, s.store.Forward(store.Blocks, user), s.store.Forward(store.BlockedBy, user))
	if err != nil {
		return store.List[Ranked]{}, err
	}
	list, err := s.suggest(ctx, follows, c, blocked)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	if len(list) < rank.Enough {
		popular, err := follows.Leaders(ctx, rank.Enough+len(c.following)+len(blocked)+1)
		if err != nil {
			return store.List[Ranked]{}, err
		}
		list = rank.TopUp(list, rank.Without(popular, c.following, blocked, []string{user}))
	}
	return rank.Page(list, page, c.explain)
}

// A circle is the part of the graph around one user. Its lists of ids are sorted.
type circle struct {
	user                 string
	following, followers []string
	followerCount        int
	// followedRows and followerRows say whom those users follow.
	followedRows, followerRows []rank.Row
	alike                      *rank.Neighbourhood
}

func (s *Service) readCircle(ctx context.Context, follows *rank.Reader, user string) (c *circle, err error) {
	c = &circle{user: user}
	if c.following, err = follows.Set(ctx, user); err != nil {
		return nil, err
	}
	followerSets := s.store.Reverses(store.Follows, user)
	if c.followerCount, err = s.store.Size(ctx, followerSets...); err != nil {
		return nil, err
	}
	if c.followerCount <= follows.SetSize {
		c.followers, err = s.store.Members(ctx, followerSets...)
	} else {
		c.followers, err = s.followersAmong(ctx, user, c.following)
	}
	if err != nil {
		return nil, err
	}
	if c.followedRows, err = follows.Rows(ctx, rank.Spread(c.following, follows.Sample)); err != nil {
		return nil, err
	}
	if c.followerRows, err = follows.Rows(ctx, rank.Spread(c.followers, follows.Sample)); err != nil {
		return nil, err
	}
	c.alike, err = follows.Neighbourhood(ctx, followModel, c.following)
	return c, err
}

func (s *Service) suggest(ctx context.Context, follows *rank.Reader, c *circle, blocked []string) ([]store.Scored, error) {
	reciprocity := c.reciprocity()
	scores := c.score(reciprocity)
	for _, id := range slices.Concat(c.following, blocked, []string{c.user}) {
		delete(scores, id)
	}
	if c.followerCount > follows.SetSize {
		// There are too many followers to read, so only those with other evidence are found.
		found, err := s.followersAmong(ctx, c.user, store.IDs(rank.First(store.Ranked(scores), rank.Depth)))
		if err != nil {
			return nil, err
		}
		c.followers = slices.Sorted(slices.Values(found))
	}
	unreturned := slices.DeleteFunc(slices.Clone(c.followers), func(id string) bool {
		return rank.Has(c.following, id) || rank.Has(blocked, id)
	})
	sizes, err := follows.Sizes(ctx, unreturned)
	if err != nil {
		return nil, err
	}
	for i, id := range unreturned {
		scores[id] += reciprocity * (1 + followBackBoost*scores[id]) * math.Pow(float64(sizes[i]+1)/usualFollowing, -choosiness)
	}
	return rank.Finish(store.Ranked(scores)), nil
}

// score adds up all the evidence except that a candidate follows the user.
func (c *circle) score(reciprocity float64) map[string]float64 {
	scores := map[string]float64{}
	walk(scores, c.followedRows, 1)
	closure := 0.0
	for _, id := range c.following {
		closure += scores[id]
	}
	for id := range scores {
		scores[id] *= walkByReciprocity*reciprocity + walkByClosure*closure
	}
	walk(scores, c.followerRows, followersWalk*reciprocity*float64(len(c.followers))/float64(max(c.followerCount, 1)))
	for _, candidate := range c.alike.Candidates() {
		scores[candidate.ID] += candidate.Score
	}
	return scores
}

// walk shares a weight equally among rows, and each row's part among its targets.
func walk(scores map[string]float64, rows []rank.Row, weight float64) {
	for _, row := range rows {
		share := weight / float64(len(rows)*(len(row.Targets)+1))
		for _, id := range row.Targets {
			scores[id] += share
		}
	}
}

// reciprocity estimates the share of follows that are returned, from those between the users whose follows were read.
func (c *circle) reciprocity() float64 {
	known := map[string][]string{c.user: c.following}
	for _, row := range slices.Concat(c.followedRows, c.followerRows, c.alike.Rows) {
		known[row.Subject] = row.Targets
	}
	follows, returned := 2.0, 0.25 // the guess when nothing is known
	for id, targets := range known {
		for _, target := range targets {
			if theirs, read := known[target]; read {
				if follows++; rank.Has(theirs, id) {
					returned++
				}
			}
		}
	}
	return returned / follows
}

func (c *circle) explain(id string) (rank.Reason, []string) {
	contacts := rank.Holders(c.followedRows, id)
	if rank.Has(c.followers, id) {
		return rank.FollowsYou, contacts
	}
	if len(contacts) > 0 {
		return rank.FollowedBy, contacts
	}
	if related := c.alike.Because(id); len(related) > 0 {
		return rank.SimilarFollows, related
	}
	if contacts = rank.Holders(c.followerRows, id); len(contacts) > 0 {
		return rank.FollowedBy, contacts
	}
	return rank.Popular, nil
}
