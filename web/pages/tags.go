package pages

import (
	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

type tagsPage struct {
	Users int
	Tags  venn.List[tagging.TagCount]
}

func (s *Site) tags(r request) (any, error) {
	list := s.app.Tags.ListByUsers
	if r.Get("sort") == "name" {
		list = s.app.Tags.List
	}
	var page tagsPage
	return &page, together(
		func() (err error) { page.Users, err = s.population(r); return err },
		func() (err error) { page.Tags, err = list(r, r.Get("q"), r.page()); return err },
	)
}
