package pages

import (
	"net/url"
	"slices"

	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

type point struct{ X, Y int }

// layout places the circles of a diagram, and the middle of each region, in a box of 560 by 440.
// Areas do not follow the counts: a small region would have no room for its number or for a finger.
type layout struct {
	radius           int
	centres, middles []point
}

var (
	outside = point{24, 398}
	layouts = map[int]layout{
		1: {150, []point{{280, 228}}, []point{outside, {280, 228}}},
		2: {148, []point{{202, 224}, {358, 224}}, []point{outside, {132, 224}, {428, 224}, {280, 224}}},
		3: {124, []point{{214, 184}, {346, 184}, {280, 296}},
			[]point{outside, {158, 160}, {402, 160}, {280, 130}, {280, 360}, {206, 266}, {354, 266}, {280, 220}}},
	}
	captions = []point{{24, 32}, {536, 32}, {536, 398}}
)

type diagram struct {
	Circles []circle
	// Regions come in the order of painting: each is drawn over those that contain it.
	Regions []region
	Radius  int
}

type circle struct {
	segment.Counted
	Centre, Caption point
}

type region struct {
	segment.Counted
	Middle point
	// Circles are those that the region lies in.
	Circles  []int
	Selected bool
	URL      string
}

// diagramOf draws the main parts of the query whole. The regions that make up that query
// are selected, unless shown is the query of one region, which then is.
func (s *Site) diagramOf(r request, whole, shown string) (*diagram, error) {
	root, err := query.Parse(whole)
	if err != nil {
		return nil, err
	}
	parts := partsOf(root)
	overlap, err := s.app.Segments.Overlap(r, parts...)
	if err != nil {
		return nil, err
	}
	places := layouts[len(parts)]
	d := &diagram{Radius: places.radius}
	for i, part := range overlap.Queries {
		d.Circles = append(d.Circles, circle{part, places.centres[i], captions[i]})
	}
	for i, counted := range overlap.Regions {
		drawn := region{Counted: counted.Counted, Middle: places.middles[i], Selected: counted.Query == shown}
		if shown == whole {
			drawn.Selected = matches(root, parts, counted.In)
		}
		drawn.URL = "/segments?" + url.Values{"q": {counted.Query}, "of": {whole}}.Encode()
		for j, in := range counted.In {
			if in {
				drawn.Circles = append(drawn.Circles, j)
			}
		}
		d.Regions = append(d.Regions, drawn)
	}
	return d, nil
}

// partsOf splits a query into as many parts as a diagram can hold, such that each region lies
// wholly inside or outside the query. It groups the tail of a long AND or OR, in place.
func partsOf(root *query.Node) []string {
	top := withoutNot(root)
	if last := segment.MaxOverlap - 1; len(top.Operands) > segment.MaxOverlap && top.Kind != query.AtLeast {
		rest := &query.Node{Kind: top.Kind, Operands: top.Operands[last:]}
		top.Operands = append(top.Operands[:last:last], rest)
	}
	parts := []*query.Node{top}
	for i := 0; i < len(parts); i++ {
		if wider := opened(parts, i); len(parts[i].Operands) > 0 && len(wider) <= segment.MaxOverlap {
			parts, i = wider, -1 // start again, since opening one part can make room for another
		}
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
	}
	return texts
}

// opened returns parts with one of them replaced by its operands, and no part twice.
func opened(parts []*query.Node, i int) []*query.Node {
	var distinct []*query.Node
	seen := map[string]bool{}
	for _, part := range slices.Concat(parts[:i], parts[i].Operands, parts[i+1:]) {
		part = withoutNot(part)
		if text := part.String(); !seen[text] {
			seen[text], distinct = true, append(distinct, part)
		}
	}
	return distinct
}

func withoutNot(node *query.Node) *query.Node {
	for node.Kind == query.Not {
		node = node.Operands[0]
	}
	return node
}

// matches reports whether a query takes the users who are in exactly the parts marked.
func matches(node *query.Node, parts []string, in []bool) bool {
	if i := slices.Index(parts, node.String()); i >= 0 {
		return in[i]
	}
	matching := 0
	for _, operand := range node.Operands {
		if matches(operand, parts, in) {
			matching++
		}
	}
	switch node.Kind {
	case query.Not:
		return matching == 0
	case query.Or:
		return matching > 0
	case query.AtLeast:
		return matching >= node.Min
	}
	return matching == len(node.Operands)
}
