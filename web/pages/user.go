package pages

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

const (
	// allTags is as many of one user's tags as a page shows.
	allTags         = 1000
	likesShown      = 12
	neighboursShown = 24
)

type userPage struct {
	tagging.Profile
	Tags     venn.List[string]
	Compared *comparison

	Likes, Dismissed, Following, Followers, Friends, Blocks roll
	Items, MoreTags, Similar, ToFollow                      []suggestion
}

// comparison is how another user's tags overlap with this one's.
type comparison struct {
	Other              tagging.Profile
	Mine, Both, Theirs []string
	// Mutual is whom both follow.
	Mutual roll
}

func (s *Site) user(r request) (any, error) {
	profile, err := s.app.Tags.Profile(r, r.ID)
	if err != nil {
		return nil, err
	}
	page := userPage{Profile: profile}
	if page.Tags, err = s.app.Tags.TagsOf(r, profile.ID, venn.Page{Limit: allTags, Cursor: r.Get("cursor")}); err != nil {
		return nil, err
	}
	some := venn.Page{Limit: neighboursShown}
	social, recommend := s.app.Social, s.app.Recommend
	return &page, together(
		s.readRanked(r, &page.Similar, aUser, recommend.SimilarUsers),
		s.readRanked(r, &page.MoreTags, aTag, recommend.RecommendedTags),
		s.readRanked(r, &page.Items, anItem, anyTag(recommend.RecommendedItems)),
		s.readRanked(r, &page.ToFollow, aUser, social.WhoToFollow),
		s.readRoll(r, &page.Likes, anItem, recommend.Likes, venn.Page{Limit: likesShown, Cursor: r.Get("likes")}),
		s.readRoll(r, &page.Dismissed, anItem, recommend.Dismissed, some),
		s.readRoll(r, &page.Following, aUser, social.Following, some),
		s.readRoll(r, &page.Followers, aUser, social.Followers, some),
		s.readRoll(r, &page.Friends, aUser, social.Friends, some),
		s.readRoll(r, &page.Blocks, aUser, social.Blocks, venn.Page{Limit: allTags}),
		func() (err error) { page.Compared, err = s.compare(r, &page); return err },
	)
}

// neighbour is a user in the picture of follows, placed in a box of 360 by 300.
type neighbour struct {
	named
	point
	// Tie is "friend", "following" or "follower".
	Tie string
}

// Neighbours places some of the user's friends, follows and followers round the user.
func (p *userPage) Neighbours() []neighbour {
	const mostOfEach, width, height = 6, 360, 300
	var placed []neighbour
	for i, list := range []roll{p.Friends, p.Following, p.Followers} {
		room := len(placed) + mostOfEach
		for _, user := range list.Names {
			if len(placed) < room && (i == 0 || !slices.Contains(p.Friends.Items, user.ID)) {
				placed = append(placed, neighbour{named: user, Tie: []string{"friend", "following", "follower"}[i]})
			}
		}
	}
	for i := range placed {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(placed)))
		reach := 0.42 - 0.1*float64(i%2) // two rings leave room between the circles
		placed[i].point = point{int(width * (0.5 + reach*sin)), int(height * (0.5 - reach*cos))}
	}
	return placed
}

// compare returns nil if the request names nobody who exists.
func (s *Site) compare(r request, page *userPage) (*comparison, error) {
	found, err := s.findUser(r, strings.TrimSpace(r.Get("compare")))
	if len(found) == 0 {
		return nil, err
	}
	var (
		c            comparison
		theirs, both venn.List[string]
		all          = venn.Page{Limit: allTags}
	)
	err = together(
		func() (err error) { c.Other, err = s.app.Tags.Profile(r, found[0]); return err },
		func() (err error) { theirs, err = s.app.Tags.TagsOf(r, found[0], all); return err },
		func() (err error) { both, err = s.app.Tags.Common(r, page.ID, found[0], all); return err },
		s.readRoll(r, &c.Mutual, aUser, func(ctx context.Context, id string, page venn.Page) (venn.List[string], error) {
			return s.app.Social.Mutual(ctx, id, found[0], page)
		}, venn.Page{Limit: neighboursShown}),
	)
	c.Both = both.Items
	shared := func(tag string) bool { return slices.Contains(c.Both, tag) }
	c.Mine, c.Theirs = slices.DeleteFunc(slices.Clone(page.Tags.Items), shared), slices.DeleteFunc(theirs.Items, shared)
	return &c, err
}
