package pages

import (
	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

const topTags = 12

type homePage struct {
	Users int
	Tags  venn.List[tagging.TagCount]
}

func (s *Site) home(r request) (any, error) {
	var page homePage
	return &page, together(
		func() (err error) { page.Users, err = s.population(r); return err },
		func() (err error) {
			page.Tags, err = s.app.Tags.ListByUsers(r, "", venn.Page{Limit: topTags})
			return err
		},
	)
}

// population is the number of users.
func (s *Site) population(r request) (int, error) {
	users, err := s.app.Tags.Users(r, venn.Page{Limit: 1})
	return users.Total, err
}
