package rank

import (
	"context"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

// One set of values serves likes, follows and tags. They were fitted to validation
// parts of MovieLens, Online Retail, email-Eu-core and generated graphs together.
const (
	// nominees are found by overlap, and the closest by cosine become the neighbours.
	nominees   = 600
	neighbours = 200
	// rarity is the power of its popularity by which a shared target counts less.
	rarity = 0.35
	// ridge is the penalty on a neighbour's weight.
	ridge = 10
	// sweeps of Gauss-Seidel fit the neighbours' weights; more change the order very little.
	sweeps = 4
	// plainShare keeps every neighbour's targets in the list, even where the fit gives them nothing.
	plainShare = 0.01

	// The weights of the parts of a bonus.
	affinityWeight   = 3
	closestWeight    = 1.5
	popularityWeight = 0.17
	// popularityShrink keeps a handful of subjects from counting as popularity.
	popularityShrink = 20
)

// Cosine is the cosine between two sets of the given sizes, discounted when it rests on a few members.
func Cosine(common float64, size, otherSize int) float64 {
	const shrink = 5
	return common / (math.Sqrt(float64(size)*float64(otherSize)) + shrink)
}

// voters is a set of neighbours, by their places.
type voters [(neighbours + 63) / 64]uint64

func (v *voters) common(other *voters) int {
	n := 0
	for i := range v {
		n += bits.OnesCount64(v[i] & other[i])
	}
	return n
}

// Neighbourhood is the subjects whose targets are most like one subject's.
//
// Each votes for its targets. The weights come from a ridge regression that
// rebuilds the subject's own set from the neighbours' sets, so ten neighbours
// who say the same thing count little more than one, and every side of the
// subject's taste is heard.
type Neighbourhood struct {
	Rows []Row

	columns map[string]int32 // the subject's own targets come first
	targets []string
	voters  []voters
	scores  []float64
	own     int
	anchors []anchor
}

// An anchor is one of the subject's own targets whose popularity is known.
type anchor struct {
	column int32
	degree int
}

// Neighbourhood finds and fits the neighbourhood of a subject with the given sorted targets.
func (r *Reader) Neighbourhood(ctx context.Context, own []string) (*Neighbourhood, error) {
	sample := Spread(own, r.SetSize)
	degrees, err := r.Degrees(ctx, sample)
	if err != nil {
		return nil, err
	}
	weights := make([]store.Scored, len(sample))
	for i, target := range sample {
		weights[i] = store.Scored{ID: target, Score: math.Pow(float64(max(degrees[i], 1)), -rarity)}
	}
	overlapping, err := r.Vote(ctx, weights, "", nominees)
	if err != nil {
		return nil, err
	}
	sizes, err := r.Sizes(ctx, store.IDs(overlapping))
	if err != nil {
		return nil, err
	}
	var closest []store.Scored
	for i, nominee := range overlapping {
		// The subject has nothing to add, and nor has anyone with the same set.
		if same := nominee.Score == 1 && sizes[i] == len(own); !same {
			closest = append(closest, store.Scored{ID: nominee.ID, Score: nominee.Score / math.Sqrt(float64(max(sizes[i], 1)))})
		}
	}
	store.SortScored(closest)
	rows, err := r.Rows(ctx, store.IDs(First(closest, neighbours)))
	if err != nil {
		return nil, err
	}
	n := newNeighbourhood(own, rows)
	for i, target := range sample {
		if column := n.columns[target]; n.voters[column] != (voters{}) {
			n.anchors = append(n.anchors, anchor{column, max(degrees[i], 1)})
		}
	}
	return n, nil
}

func newNeighbourhood(own []string, rows []Row) *Neighbourhood {
	members := 0
	for _, row := range rows {
		members += len(row.Targets)
	}
	n := &Neighbourhood{Rows: rows, own: len(own), columns: make(map[string]int32, len(own)+members/2), targets: slices.Clone(own)}
	for i, target := range own {
		n.columns[target] = int32(i)
	}
	matrix, cells := make([][]int32, len(rows)), make([]int32, 0, members)
	for i, row := range rows {
		start := len(cells)
		for _, target := range row.Targets {
			column, seen := n.columns[target]
			if !seen {
				column = int32(len(n.targets))
				n.columns[target], n.targets = column, append(n.targets, target)
			}
			cells = append(cells, column)
		}
		matrix[i] = cells[start:]
	}
	n.voters = make([]voters, len(n.targets))
	for i, row := range matrix {
		for _, column := range row {
			n.voters[column][i/64] |= 1 << (i % 64)
		}
	}
	n.fit(matrix)
	return n
}

// fit minimises |own − Σ wᵢ·rowᵢ|² + Σ ridge·√|rowᵢ|·wᵢ², and scores each target by Σ wᵢ over its voters.
func (n *Neighbourhood) fit(matrix [][]int32) {
	residual, weights := make([]float64, len(n.targets)), make([]float64, len(matrix))
	for column := range n.own {
		residual[column] = 1
	}
	for range sweeps {
		for i, row := range matrix {
			size := float64(max(len(row), 1))
			penalty := ridge * math.Sqrt(size)
			gradient := -penalty * weights[i]
			for _, column := range row {
				gradient += residual[column]
			}
			step := gradient / (size + penalty)
			weights[i] += step
			for _, column := range row {
				residual[column] -= step
			}
		}
	}
	n.scores = residual
	for column := n.own; column < len(n.scores); column++ {
		votes := &n.voters[column]
		n.scores[column] = max(0, -residual[column]) + plainShare*float64(votes.common(votes))/neighbours
	}
}

// Candidates yields the neighbours' targets that the subject lacks, with their scores.
func (n *Neighbourhood) Candidates(yield func(string, float64) bool) {
	for column := n.own; column < len(n.targets); column++ {
		if !yield(n.targets[column], n.scores[column]) {
			return
		}
	}
}

// Score returns a candidate's score; 0 if no neighbour has it.
func (n *Neighbourhood) Score(target string) float64 {
	if column, found := n.columns[target]; found && int(column) >= n.own {
		return n.scores[column]
	}
	return 0
}

// Bonuses returns what to add to the scores of the best candidates, given each
// one's number of subjects. A candidate gains by its cosines with the subject's
// own targets, cubed to leave only close pairs such as a film and its sequel,
// and, while the subject has few targets, by its popularity.
func (n *Neighbourhood) Bonuses(candidates []string, degrees []int) []float64 {
	own, greatest := float64(max(n.own, 1)), 1
	for _, degree := range degrees {
		greatest = max(greatest, degree)
	}
	bonuses := make([]float64, len(candidates))
	for i, candidate := range candidates {
		var sum, closest float64
		for a, common := range n.links(candidate) {
			cosine := Cosine(common, a.degree, degrees[i])
			cube := cosine * cosine * cosine
			sum, closest = sum+cube, max(closest, cube)
		}
		bonuses[i] = affinityWeight*sum/math.Sqrt(own) + closestWeight*closest + popularityWeight*float64(degrees[i])/float64(greatest+popularityShrink)/own
	}
	return bonuses
}

// links yields the anchors that some neighbours have along with a candidate, and how many do.
func (n *Neighbourhood) links(candidate string) iter.Seq2[anchor, float64] {
	return func(yield func(anchor, float64) bool) {
		column, found := n.columns[candidate]
		if !found {
			return
		}
		for _, a := range n.anchors {
			if common := n.voters[column].common(&n.voters[a.column]); common > 0 && !yield(a, float64(common)) {
				return
			}
		}
	}
}

// Because returns the subject's own targets that most go with a candidate.
func (n *Neighbourhood) Because(candidate string) []string {
	strengths := map[string]float64{}
	for a, common := range n.links(candidate) {
		strengths[n.targets[a.column]] = common / math.Sqrt(float64(a.degree))
	}
	return store.IDs(store.Best(maps.All(strengths), maxBecause))
}
