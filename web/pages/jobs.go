package pages

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/segment"
)

const (
	runsInSpark = 20
	runsInChart = 90
)

type jobRow struct {
	segment.Job
	Trend *trend
}

type jobsPage struct {
	venn.List[segment.Job]
	Rows []jobRow
}

func (s *Site) jobs(r request) (_ any, err error) {
	var page jobsPage
	if page.List, err = s.app.Jobs.List(r, r.page()); err != nil {
		return nil, err
	}
	page.Rows, err = s.jobRows(r, page.Items)
	return page, err
}

func (s *Site) jobRows(r request, jobs []segment.Job) ([]jobRow, error) {
	return each(jobs, func(job segment.Job) (jobRow, error) {
		runs, err := s.app.Jobs.Runs(r, job.Name, venn.Page{Limit: runsInSpark})
		return jobRow{job, trendOf(runs.Items)}, err
	})
}

type jobPage struct {
	jobRow
	Runs venn.List[segment.Run]
}

func (s *Site) job(r request) (any, error) {
	var page jobPage
	return &page, together(
		func() (err error) { page.Job, err = s.app.Jobs.Get(r, r.ID); return err },
		func() (err error) { page.Runs, err = s.app.Jobs.Runs(r, r.ID, r.page()); return err },
		func() error {
			runs, err := s.app.Jobs.Runs(r, r.ID, venn.Page{Limit: runsInChart})
			page.Trend = trendOf(runs.Items)
			return err
		},
	)
}

// trend is a job's size over time. Positions are percentages of the chart, from its top left.
type trend struct {
	Points      []trendPoint
	First, Last segment.Run
	Ticks       []tick
}

type trendPoint struct {
	segment.Run
	X, Y float64
}

type tick struct {
	Size int
	Y    float64
}

// trendOf charts the runs that succeeded, given newest first. It is nil if there are none.
func trendOf(runs []segment.Run) *trend {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run segment.Run) bool { return run.Status != segment.Succeeded })
	if len(runs) == 0 {
		return nil
	}
	slices.Reverse(runs)
	t := &trend{First: runs[0], Last: runs[len(runs)-1]}
	bySize := func(a, b segment.Run) int { return a.Size - b.Size }
	low, high, stride := axis(slices.MinFunc(runs, bySize).Size, slices.MaxFunc(runs, bySize).Size)
	height := func(size int) float64 { return 100 * float64(high-size) / float64(high-low) }
	for size := low; size <= high; size += stride {
		t.Ticks = append(t.Ticks, tick{size, height(size)})
	}
	span := max(t.Last.Started.Sub(t.First.Started), 1)
	for _, run := range runs {
		t.Points = append(t.Points, trendPoint{run, 100 * float64(run.Started.Sub(t.First.Started)) / float64(span), height(run.Size)})
	}
	return t
}

// axis returns round bounds around two sizes, a few strides apart.
func axis(least, most int) (low, high, stride int) {
	const mostStrides = 4
	power := int(math.Pow10(int(math.Log10(max(float64(most-least)/mostStrides, 1)))))
	for _, multiple := range []int{1, 2, 5, 10} {
		if stride = multiple * power; stride*mostStrides >= most-least {
			break
		}
	}
	return least / stride * stride, (most/stride + 1) * stride, stride
}

// Line is the points of an SVG polyline.
func (t *trend) Line() string {
	var line strings.Builder
	for _, p := range t.Points {
		fmt.Fprintf(&line, "%.2f,%.2f ", p.X, p.Y)
	}
	return line.String()
}

// commonSchedules are offered by name when a job is set up.
var commonSchedules = []struct{ Cron, Name string }{
	{"0 6 * * *", "Every day at 06:00"},
	{"0 * * * *", "Every hour"},
	{"0 6 * * 1", "Mondays at 06:00"},
	{"0 6 1 * *", "Monthly, on the 1st"},
	{"", "Only when asked"},
}

func scheduleName(cron string) string {
	for _, common := range commonSchedules {
		if common.Cron == cron {
			return common.Name
		}
	}
	return cron
}
