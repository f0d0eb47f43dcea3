package rank

import (
	"cmp"
	"context"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

// Reader reads one relation for one request or batch, and remembers what it
// has read. Callers must not change the sets it returns. It is safe for concurrent use.
type Reader struct {
	Caps
	store *store.Store
	rel   *store.Relation

	sets           Memo[[]string]
	sizes, degrees Memo[int]
}

// NewReader returns a reader that has read nothing yet.
func NewReader(s *store.Store, rel *store.Relation, caps Caps) *Reader {
	return &Reader{Caps: caps, store: s, rel: rel}
}

// Sets returns each subject's targets, sorted.
func (r *Reader) Sets(ctx context.Context, subjects []string) ([][]string, error) {
	return r.sets.Get(subjects, func(missing []string) ([][]string, error) { return r.store.TargetsOfEach(ctx, r.rel, missing) })
}

// Set returns one subject's targets, sorted.
func (r *Reader) Set(ctx context.Context, subject string) ([]string, error) {
	sets, err := r.Sets(ctx, []string{subject})
	if err != nil {
		return nil, err
	}
	return sets[0], nil
}

// Sizes returns each subject's number of targets.
func (r *Reader) Sizes(ctx context.Context, subjects []string) ([]int, error) {
	return r.sizes.Get(subjects, func(missing []string) ([]int, error) { return r.store.Sizes(ctx, r.store.Forwards(r.rel, missing)) })
}

// Degrees returns each target's number of subjects.
func (r *Reader) Degrees(ctx context.Context, targets []string) ([]int, error) {
	return r.degrees.Get(targets, func(missing []string) ([]int, error) { return r.store.Popularity(ctx, r.rel, missing) })
}

// A Row is a subject with its targets, sorted.
type Row struct {
	Subject string
	Targets []string
}

// Holders returns the first few subjects that have the target, to explain a result.
func Holders(rows []Row, target string) []string {
	var holders []string
	for _, row := range rows {
		if len(holders) < maxBecause && Has(row.Targets, target) {
			holders = append(holders, row.Subject)
		}
	}
	return holders
}

// Rows reads the sets of subjects, in the order given, and passes over those that do not fit the caps.
func (r *Reader) Rows(ctx context.Context, subjects []string) ([]Row, error) {
	sizes, err := r.Sizes(ctx, subjects)
	if err != nil {
		return nil, err
	}
	var chosen []string
	room := r.Members
	for i, size := range sizes {
		if size > 0 && size <= min(room, r.SetSize) {
			chosen, room = append(chosen, subjects[i]), room-size
		}
	}
	sets, err := r.Sets(ctx, chosen)
	rows := make([]Row, len(sets))
	for i, set := range sets {
		rows[i] = Row{chosen[i], set}
	}
	return rows, err
}

// Vote returns the top subjects by the summed weight of the targets they have.
// The heaviest targets nominate, as far as the caps allow, and the next support.
// If among is not empty, its subjects are the only candidates.
func (r *Reader) Vote(ctx context.Context, weights []store.Scored, among string, top int) ([]store.Scored, error) {
	degrees, err := r.Degrees(ctx, store.IDs(weights))
	if err != nil {
		return nil, err
	}
	var order []int
	for i, degree := range degrees {
		if degree > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b].Score, weights[a].Score) })
	var nominating, supporting []store.Ballot
	if among != "" {
		nominating = []store.Ballot{{Set: r.store.ReverseOf(r.rel, among), Weight: 1}}
	}
	candidates := 0
	for _, i := range order {
		ballot := store.Ballot{Set: r.store.ReverseOf(r.rel, weights[i].ID), Weight: weights[i].Score}
		// Too few candidates would make a short list, so then even a huge set nominates.
		fits := degrees[i] <= r.Candidates-candidates || candidates < r.Candidates/10
		if among == "" && fits && len(nominating) < r.Nominating {
			nominating, candidates = append(nominating, ballot), candidates+degrees[i]
		} else if len(supporting) < r.Supporting {
			supporting = append(supporting, ballot)
		}
	}
	return r.store.Vote(ctx, nominating, supporting, top)
}
