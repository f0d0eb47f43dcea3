package pages

import (
	"cmp"
	"slices"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
	"github.com/vennkit/venn/tagging/segment"
)

const (
	topTags     = 14
	recentShown = 3
	jobsSorted  = 100
)

type homePage struct {
	venn.Status
	Items     int
	Tags      venn.List[tagging.TagCount]
	Segments  venn.List[segment.Segment]
	Lotteries venn.List[lottery.Lottery]
	Jobs      []jobRow
}

func (s *Site) home(r request) (any, error) {
	var page homePage
	few := venn.Page{Limit: recentShown}
	return &page, together(
		func() (err error) { page.Status, err = s.app.Status(r); return err },
		func() (err error) {
			page.Tags, err = s.app.Tags.ListByUsers(r, "", venn.Page{Limit: topTags})
			return err
		},
		func() (err error) { page.Segments, err = s.app.Segments.List(r, few); return err },
		func() (err error) { page.Lotteries, err = s.app.Lotteries.List(r, few); return err },
		func() (err error) { page.Jobs, err = s.recentJobs(r); return err },
		func() error {
			items, err := s.app.Recommend.Items(r, recommend.Filter{}, venn.Page{Limit: 1})
			page.Items = items.Total
			return err
		},
	)
}

func (s *Site) recentJobs(r request) ([]jobRow, error) {
	jobs, err := s.app.Jobs.List(r, venn.Page{Limit: jobsSorted})
	if err != nil {
		return nil, err
	}
	var never segment.Run
	slices.SortStableFunc(jobs.Items, func(a, b segment.Job) int {
		return cmp.Or(b.LastRun, &never).Started.Compare(cmp.Or(a.LastRun, &never).Started)
	})
	return s.jobRows(r, jobs.Items[:min(len(jobs.Items), recentShown)])
}

// population is the number of users.
func (s *Site) population(r request) (int, error) {
	users, err := s.app.Tags.Users(r, venn.Page{Limit: 1})
	return users.Total, err
}
