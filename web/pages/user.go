package pages

import (
	"slices"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

// allTags is as many of one user's tags as a page shows.
const allTags = 1000

type userPage struct {
	tagging.Profile
	Tags     venn.List[string]
	Compared *comparison
}

// comparison is how another user's tags overlap with this one's.
type comparison struct {
	Other              tagging.Profile
	Mine, Both, Theirs []string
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
	page.Compared, err = s.compare(r, &page)
	return page, err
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
	)
	c.Both = both.Items
	shared := func(tag string) bool { return slices.Contains(c.Both, tag) }
	c.Mine, c.Theirs = slices.DeleteFunc(slices.Clone(page.Tags.Items), shared), slices.DeleteFunc(theirs.Items, shared)
	return &c, err
}
