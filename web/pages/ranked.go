package pages

import (
	"cmp"
	"context"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
)

const (
	rankedShown  = 5
	reasonsShown = 3
)

// A subject is what an id stands for. Its value is the section of the site that shows it.
type subject string

const (
	aUser  subject = "users"
	anItem subject = "items"
	aTag   subject = "tags"
)

// reasons words each kind of evidence, and says what its ids are.
var reasons = map[rank.Reason]struct {
	words string
	of    subject
}{
	rank.SharedTags:     {"Shares", aTag},
	rank.RelatedTags:    {"Goes with", aTag},
	rank.LikedItems:     {"Goes with", anItem},
	rank.LikedBy:        {"Liked by", aUser},
	rank.FollowedBy:     {"Followed by", aUser},
	rank.FollowsYou:     {"Follows this user", ""},
	rank.SimilarFollows: {"Similar to", aUser},
	rank.Popular:        {"Popular", ""},
}

// named is a user, item or tag with the name that people know it by.
type named struct{ ID, Name, URL string }

// suggestion is an entry of a ranked list, in words.
type suggestion struct {
	named
	Reason  string
	Because []named
}

func (s *Site) names(r request, of subject, ids []string) ([]named, error) {
	var (
		profiles []tagging.Profile
		items    []recommend.Item
		err      error
	)
	switch of {
	case aUser:
		profiles, err = s.app.Tags.Profiles(r, ids)
	case anItem:
		items, err = s.app.Recommend.Describe(r, ids)
	}
	if err != nil {
		return nil, err
	}
	names := make([]named, len(ids))
	for i, id := range ids {
		switch of {
		case aUser:
			names[i] = named{id, profiles[i].Name, pathOf(of, id)}
		case anItem:
			names[i] = named{id, items[i].Title, pathOf(of, id)}
		default:
			names[i] = named{id, "", tagURL(id)}
		}
	}
	return names, nil
}

// Label is the name, or else the id.
func (n named) Label() string { return cmp.Or(n.Name, n.ID) }

func (s *Site) suggestions(r request, of subject, ranked []recommend.Ranked) ([]suggestion, error) {
	return each(ranked, func(entry recommend.Ranked) (suggestion, error) {
		name, err := s.names(r, of, []string{entry.ID})
		if err != nil {
			return suggestion{}, err
		}
		reason := reasons[entry.Reason]
		described := suggestion{named: name[0], Reason: reason.words}
		if reason.of != "" {
			described.Because, err = s.names(r, reason.of, entry.Because[:min(len(entry.Because), reasonsShown)])
		}
		return described, err
	})
}

// roll is a page of users or items, with their names.
type roll struct {
	venn.List[string]
	Names []named
}

// lister is any of the domain's lists about one id.
type lister[T any] func(ctx context.Context, id string, page venn.Page) (venn.List[T], error)

// readRoll returns a read, for together, of a list about the page's subject.
func (s *Site) readRoll(r request, into *roll, of subject, list lister[string], page venn.Page) func() error {
	return func() (err error) {
		if into.List, err = list(r, r.ID, page); err == nil {
			into.Names, err = s.names(r, of, into.Items)
		}
		return err
	}
}

// readRanked is readRoll for the top of a ranked list.
func (s *Site) readRanked(r request, into *[]suggestion, of subject, list lister[recommend.Ranked]) func() error {
	return func() error {
		ranked, err := list(r, r.ID, venn.Page{Limit: rankedShown})
		if err == nil {
			*into, err = s.suggestions(r, of, ranked.Items)
		}
		return err
	}
}

// anyTag makes a ranked list of items, which can be narrowed to a tag, look like the other ranked lists.
func anyTag(list func(ctx context.Context, id, tag string, page venn.Page) (venn.List[recommend.RankedItem], error)) lister[recommend.Ranked] {
	return func(ctx context.Context, id string, page venn.Page) (plain venn.List[recommend.Ranked], err error) {
		items, err := list(ctx, id, "", page)
		for _, item := range items.Items {
			plain.Items = append(plain.Items, item.Ranked)
		}
		return plain, err
	}
}
