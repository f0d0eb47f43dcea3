// Package rank has what the ranked lists share: capped reads of the store, the
// neighbourhood model, and the form of a result. Nothing is trained or kept
// between requests.
package rank

import (
	"context"
	"math"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

const (
	// Depth is the length of the longest ranked list.
	Depth = 1000
	// Enough is the length below which a list is topped up from weaker evidence.
	Enough = 100
	// maxBecause is the most likes, follows or users that explain one result.
	maxBecause = 5
)

// Caps bound the work of one request. They depend on the data alone, never on
// the backend or the number of partitions.
type Caps struct {
	// Candidates bounds the members of the sets that nominate in a vote.
	Candidates int
	// Nominating and Supporting bound the sets in a vote.
	Nominating, Supporting int
	// Members bounds what is read of a group's sets, and SetSize of one set.
	Members, SetSize int
	// Sample is how many of a large group are read, and Estimates how many of their targets are scored.
	Sample, Estimates int
}

// Capped is the default. Uncapped gives the answer that it approximates.
var (
	Capped   = Caps{Candidates: 50_000, Nominating: 500, Supporting: 24, Members: 50_000, SetSize: 5000, Sample: 500, Estimates: 2000}
	Uncapped = Caps{Candidates: math.MaxInt, Nominating: 800, Supporting: 200, Members: math.MaxInt, SetSize: math.MaxInt, Sample: math.MaxInt32, Estimates: math.MaxInt32}
)

// Narrowed returns caps with fewer candidates, for a vote that is only part of a request.
func (c Caps) Narrowed() Caps {
	c.Candidates /= 5
	return c
}

// Ranked is an entry of a ranked list.
type Ranked struct {
	ID string `json:"id"`
	// Score orders the list. Scores of different lists are not comparable.
	Score float64 `json:"score"`
	// Reason is the kind of evidence, and Because names the tags, items or users that make it up.
	Reason  Reason   `json:"reason"`
	Because []string `json:"because"`
}

// Reason is a kind of evidence for a result.
type Reason string

// The reasons, each with what Because then holds.
const (
	SharedTags     Reason = "shared_tags"     // tags that both have
	RelatedTags    Reason = "related_tags"    // the user's tags that go with this one
	LikedItems     Reason = "liked_items"     // the user's likes that go with this item
	LikedBy        Reason = "liked_by"        // users who like both items, or members of the segment who like this one
	FollowedBy     Reason = "followed_by"     // the user's contacts who follow this account
	FollowsYou     Reason = "follows_you"     // the same, perhaps nobody
	SimilarFollows Reason = "similar_follows" // accounts the user follows that go with this one
	Popular        Reason = "popular"         // nothing
)

// Finish rounds scores to six digits, so that noise in the last bits cannot
// decide the order, then sorts them and cuts the list to Depth.
func Finish(list []store.Scored) []store.Scored {
	for i, entry := range list {
		if entry.Score > 0 {
			scale := math.Pow10(5 - int(math.Floor(math.Log10(entry.Score))))
			list[i].Score = math.Round(entry.Score*scale) / scale
		}
	}
	store.SortScored(list)
	return list[:min(Depth, len(list))]
}

// TopUp appends the fillers that a finished list lacks, scaled to come after all that it has.
func TopUp(list, fillers []store.Scored) []store.Scored {
	ceiling, listed := 1.0, map[string]bool{}
	for _, entry := range list {
		ceiling, listed[entry.ID] = entry.Score/2, true
	}
	for _, filler := range fillers {
		if !listed[filler.ID] {
			list = append(list, store.Scored{ID: filler.ID, Score: ceiling * filler.Score / fillers[0].Score})
		}
	}
	return Finish(list)
}

// Without drops from a list the ids that are in a sorted set.
func Without(list []store.Scored, set []string) []store.Scored {
	return slices.DeleteFunc(list, func(entry store.Scored) bool { return Has(set, entry.ID) })
}

// Barred returns, sorted, the users who must not be suggested to a user: the
// user, and everyone on either side of a block with them.
func Barred(ctx context.Context, s *store.Store, user string) ([]string, error) {
	blocked, err := s.Members(ctx, s.Forward(store.Blocks, user), s.Forward(store.BlockedBy, user))
	return slices.Sorted(slices.Values(append(blocked, user))), err
}

// Has reports whether a sorted set has the id.
func Has(set []string, id string) bool {
	_, found := slices.BinarySearch(set, id)
	return found
}

// First returns the first n values, or all if there are fewer.
func First[T any](values []T, n int) []T { return values[:min(n, len(values))] }

// Spread returns up to n values, evenly spaced.
func Spread(values []string, n int) []string {
	if len(values) <= n {
		return values
	}
	picked := make([]string, n)
	for i := range picked {
		picked[i] = values[i*len(values)/n]
	}
	return picked
}
