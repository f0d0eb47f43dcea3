package pages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

const (
	traitsShown  = 8
	membersShown = 8
	startersUsed = 14
	savedShown   = 1000
	everyone     = "all()"
	// leastLift keeps out the traits that would read "1.0×".
	leastLift = 1.05
)

type segmentsPage struct {
	// Query is the text in the box, and Segment the saved segment that it started from, if any.
	Query   string
	Segment segment.Segment
	Saved   []segment.Segment
	Users   int
	// Mistake is what is wrong with the query. If there is one, all below is empty.
	Mistake  string
	Tree     *segment.Explanation
	Diagram  *diagram
	Traits   []segment.Trait
	Members  []member
	Offers   []suggestion
	Starters []tagging.TagCount
}

func (s *Site) segments(r request) (_ any, err error) {
	page := &segmentsPage{Query: r.Get("q")}
	if name := r.Get("segment"); name != "" {
		if page.Segment, err = s.app.Segments.Get(r, name); err != nil {
			return nil, err
		}
		if !r.Has("q") {
			page.Query = page.Segment.Query
		}
	}
	return page, together(
		func() (err error) { page.Users, err = s.population(r); return err },
		func() error {
			saved, err := s.app.Segments.List(r, venn.Page{Limit: savedShown})
			page.Saved = saved.Items
			return err
		},
		func() error { return s.analyse(r, page) },
	)
}

func (s *Site) analyse(r request, page *segmentsPage) (err error) {
	text := cmp.Or(strings.TrimSpace(page.Query), everyone)
	if page.Tree, err = s.app.Segments.Explain(r, text); fault.IsRefusal(err) {
		page.Mistake = err.Error()
		return nil
	} else if err != nil {
		return err
	}
	reads := []func() error{func() error {
		sample, err := s.app.Segments.Preview(r, text, membersShown)
		if err == nil {
			page.Members, err = s.members(r, sample.Items)
		}
		return err
	}}
	if r.Has("offers") {
		reads = append(reads, s.readRanked(r, &page.Offers, anItem, anyTag(func(ctx context.Context, _, tag string, page venn.Page) (venn.List[recommend.RankedItem], error) {
			return s.app.ItemsForQuery(ctx, text, tag, page)
		})))
	}
	if text == everyone {
		return together(append(reads, func() error { return s.suggestStart(r, page) })...)
	}
	return together(append(reads,
		func() (err error) {
			page.Diagram, err = s.diagramOf(r, cmp.Or(r.Get("of"), text), text)
			if mistake := (*query.Error)(nil); errors.As(err, &mistake) || fault.IsRefusal(err) {
				page.Diagram, err = s.diagramOf(r, text, text) // the query that the region came from no longer runs
			}
			return err
		},
		func() error {
			traits, err := s.app.Segments.Traits(r, text, venn.Page{Limit: traitsShown})
			page.Traits = slices.DeleteFunc(traits.Items, func(t segment.Trait) bool { return t.Lift < leastLift })
			return err
		},
	)...)
}

// suggestStart fills an empty page with the most held tags, and a diagram of three of them.
func (s *Site) suggestStart(r request, page *segmentsPage) error {
	tags, err := s.app.Tags.ListByUsers(r, "", venn.Page{Limit: startersUsed})
	if page.Starters = tags.Items; err != nil || len(tags.Items) == 0 {
		return err
	}
	var parts []string
	for _, tag := range tags.Items[:min(len(tags.Items), segment.MaxOverlap)] {
		parts = append(parts, query.Quote(tag.Tag))
	}
	page.Diagram, err = s.diagramOf(r, strings.Join(parts, " OR "), everyone)
	return err
}

// TreeJSON is the parsed query for the builder.
func (p *segmentsPage) TreeJSON() (string, error) {
	data, err := json.Marshal(p.Tree)
	return string(data), err
}

// step is a condition of a query, and the count once it is applied.
type step struct {
	Keyword, Query string
	Count, Change  int
}

// Steps follows the count through the query's outermost conditions.
func (p *segmentsPage) Steps() []step {
	if len(p.Tree.Running) == 0 {
		return []step{{Query: everyone, Count: p.Users}, {"AND", p.Tree.Query, p.Tree.Count, p.Tree.Count - p.Users}}
	}
	steps := make([]step, len(p.Tree.Running))
	for i, operand := range p.Tree.Operands {
		steps[i] = step{Query: operand.Query, Count: p.Tree.Running[i]}
		if operand.Kind == query.And || operand.Kind == query.Or {
			steps[i].Query = "(" + operand.Query + ")"
		}
		if i > 0 {
			steps[i].Keyword, steps[i].Change = strings.ToUpper(string(p.Tree.Kind)), p.Tree.Running[i]-p.Tree.Running[i-1]
		}
	}
	return steps
}

// Bar is the length of a trait's bar for a share, from 0 to 1. The longest bar fills its row.
func (p *segmentsPage) Bar(users, of int) float64 {
	longest := slices.MaxFunc(p.Traits, func(a, b segment.Trait) int { return a.Users - b.Users })
	return float64(users) / float64(max(of, 1)) / longest.Share
}

// Narrowed is the query with a tag required as well.
func (p *segmentsPage) Narrowed(tag string) string {
	if p.Tree.Kind == query.Or {
		return "(" + p.Tree.Query + ") AND " + query.Quote(tag)
	}
	return p.Tree.Query + " AND " + query.Quote(tag)
}
