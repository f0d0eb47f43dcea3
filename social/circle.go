package social

import (
	"context"
	"slices"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// A circle is the part of the graph around one user. Its lists of ids are sorted.
type circle struct {
	follows *rank.Reader
	user    string
	// followers is only those found so far, if there are too many to read.
	following, followers []string
	followerCount        int
	// barred is the user, whom the user follows, and everyone on either side of a block with the user.
	barred []string
	// followedRows and followerRows say whom those users follow.
	followedRows, followerRows []rank.Row
	alike                      *rank.Neighbourhood
}

func (s *Service) readCircle(ctx context.Context, user string) (c *circle, err error) {
	follows := rank.NewReader(s.store, store.Follows, s.caps)
	c = &circle{follows: follows, user: user}
	if c.following, err = follows.Set(ctx, user); err != nil {
		return nil, err
	}
	if c.barred, err = rank.Barred(ctx, s.store, user); err != nil {
		return nil, err
	}
	c.barred = slices.Sorted(slices.Values(append(c.barred, c.following...)))
	followerSets := s.store.Reverses(store.Follows, user)
	if c.followerCount, err = s.store.Size(ctx, followerSets...); err != nil {
		return nil, err
	}
	if c.crowded() {
		c.followers, err = s.followersAmong(ctx, user, c.following)
	} else {
		c.followers, err = s.store.Members(ctx, followerSets...)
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
	c.alike, err = follows.Neighbourhood(ctx, c.following)
	return c, err
}

// crowded reports whether the user has too many followers to read.
func (c *circle) crowded() bool { return c.followerCount > c.follows.SetSize }

// reciprocity estimates the share of follows that are returned, from those between the users whose follows were read.
func (c *circle) reciprocity() float64 {
	known := map[string][]string{c.user: c.following}
	for _, row := range slices.Concat(c.followedRows, c.followerRows, c.alike.Rows) {
		known[row.Subject] = row.Targets
	}
	follows, returned := 10.0, 2.5 // the guess while little is known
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
