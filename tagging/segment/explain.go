package segment

import (
	"context"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
	"github.com/vennkit/venn/tagging/segment/query"
)

const (
	// runningUpTo is the widest AND or OR that gets running counts, which cost a step for each operand.
	runningUpTo = 32
	// MaxOverlap is how many queries Overlap compares.
	MaxOverlap = 3
)

// Explanation is a node of a parsed query, with the number of users it matches.
type Explanation struct {
	Kind query.Kind `json:"kind"`
	// Query is this node in standard spelling.
	Query string `json:"query"`
	// Name is the tag, the prefix, a sample's label, or a function's argument, as written.
	Name string `json:"name,omitempty"`
	// Min is atleast's number, and Percent is sample's share.
	Min     int      `json:"min,omitempty"`
	Percent *float64 `json:"percent,omitempty"`
	Count   int      `json:"count"`
	// Running is, for AND and OR, the count after each operand in turn.
	Running  []int          `json:"running,omitempty"`
	Operands []*Explanation `json:"operands,omitempty"`
}

// tally collects sets to count, and where each count goes.
type tally struct {
	sets   []plan.Set
	counts []*int
}

func (t *tally) add(set plan.Set, count *int) {
	t.sets, t.counts = append(t.sets, set), append(t.counts, count)
}

func (t *tally) fill(ctx context.Context, e *evaluation) error {
	counts, err := e.count(ctx, t.sets...)
	for i, count := range counts {
		*t.counts[i] = count
	}
	return err
}

// Explain returns a query's tree with the count at each node.
func (s *Service) Explain(ctx context.Context, text string) (explained *Explanation, err error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	err = s.evaluate(ctx, func(e *evaluation) error {
		var wanted tally
		if explained, _, err = e.explain(ctx, root, text, &wanted); err != nil {
			return err
		}
		return wanted.fill(ctx, e)
	})
	if err != nil {
		return nil, err
	}
	return explained, nil
}

func (e *evaluation) explain(ctx context.Context, node *query.Node, text string, wanted *tally) (*Explanation, plan.Set, error) {
	out := &Explanation{Kind: node.Kind, Query: node.String(), Name: node.Name, Min: node.Min}
	if node.Kind == query.Sample {
		out.Percent = new(node.Percent())
	}
	var operands []plan.Set
	for _, operand := range node.Operands {
		explained, set, err := e.explain(ctx, operand, text, wanted)
		if err != nil {
			return nil, 0, err
		}
		out.Operands, operands = append(out.Operands, explained), append(operands, set)
	}
	if (node.Kind == query.And || node.Kind == query.Or) && len(operands) <= runningUpTo {
		out.Running = make([]int, len(operands))
		so := operands[0]
		for i, operand := range operands {
			so = e.combine(node, []plan.Set{so, operand})
			wanted.add(so, &out.Running[i])
		}
		operands = []plan.Set{so}
	}
	set, err := e.resolveOver(ctx, node, operands, place{text: text})
	wanted.add(set, &out.Count)
	return out, set, err
}

// Overlap is how up to three queries divide everyone.
type Overlap struct {
	Queries []Counted `json:"queries"`
	// Regions has every combination of in and out. Region i is inside query j if bit j of i is set,
	// so the first is the users whom no query matches.
	Regions []Region `json:"regions"`
}

// Counted is a query and how many users it matches.
type Counted struct {
	Query string `json:"query"`
	Count int    `json:"count"`
}

// Region is the users who match exactly the queries marked in In, with a query that selects them.
type Region struct {
	In []bool `json:"in"`
	Counted
}

// Overlap counts each region of the Venn diagram of one to three queries.
func (s *Service) Overlap(ctx context.Context, texts ...string) (Overlap, error) {
	if len(texts) < 1 || len(texts) > MaxOverlap {
		return Overlap{}, fault.Invalid("an overlap takes one to three queries, not %d", len(texts))
	}
	roots := make([]*query.Node, len(texts))
	// inAll[i] counts the users in all the queries that are bits of i. No region needs to be built.
	inAll := make([]int, 1<<len(texts))
	err := s.evaluate(ctx, func(e *evaluation) (err error) {
		sets := []plan.Set{plan.Everyone}
		for j, text := range texts {
			if roots[j], err = parse(text); err != nil {
				return err
			}
			set, err := e.resolveNode(ctx, roots[j], place{text: text})
			if err != nil {
				return err
			}
			for _, earlier := range slices.Clone(sets) {
				sets = append(sets, e.And(earlier, set))
			}
		}
		inAll, err = e.count(ctx, sets...)
		return err
	})
	if err != nil {
		return Overlap{}, err
	}
	var overlap Overlap
	exactly := slices.Clone(inAll)
	for j, root := range roots {
		overlap.Queries = append(overlap.Queries, Counted{root.String(), inAll[1<<j]})
		for i := range exactly {
			if i>>j&1 == 0 {
				exactly[i] -= exactly[i|1<<j]
			}
		}
	}
	for i, count := range exactly {
		overlap.Regions = append(overlap.Regions, region(roots, i, count))
	}
	return overlap, nil
}

func region(roots []*query.Node, bits, count int) Region {
	in := make([]bool, len(roots))
	var inside, outside []*query.Node
	for j, root := range roots {
		switch in[j] = bits>>j&1 == 1; {
		case in[j] && root.Kind == query.And:
			inside = append(inside, root.Operands...)
		case in[j]:
			inside = append(inside, root)
		case root.Kind == query.Not:
			outside = append(outside, root.Operands[0])
		default:
			outside = append(outside, &query.Node{Kind: query.Not, Operands: []*query.Node{root}})
		}
	}
	all := &query.Node{Kind: query.And, Operands: append(inside, outside...)}
	if len(all.Operands) == 1 {
		all = all.Operands[0]
	}
	return Region{in, Counted{all.String(), count}}
}
