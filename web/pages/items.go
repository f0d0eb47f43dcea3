package pages

import (
	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/recommend"
)

func (s *Site) items(r request) (any, error) {
	return s.app.Recommend.Items(r, recommend.Filter{Search: r.Get("q"), Tag: r.Get("tag")}, r.page())
}

type itemPage struct {
	recommend.Item
	Likers  roll
	Similar []suggestion
}

func (s *Site) item(r request) (any, error) {
	var page itemPage
	return &page, together(
		func() (err error) { page.Item, err = s.app.Recommend.Item(r, r.ID); return err },
		s.readRoll(r, &page.Likers, aUser, s.app.Recommend.Likers, venn.Page{Limit: likesShown}),
		s.readRanked(r, &page.Similar, anItem, anyTag(s.app.Recommend.SimilarItems)),
	)
}
