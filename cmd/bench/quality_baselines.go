package main

import (
	"maps"
	"math"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// The baselines' settings.
const (
	knnNeighbours = 50
	rp3Beta       = 0.3
)

// edges is the training pairs in memory, for the baselines. Its lists are sorted.
type edges struct {
	out, in map[string][]string
	isGraph bool
	// reciprocity is the share of a graph's edges that are returned.
	reciprocity float64
}

// newEdges takes sorted pairs.
func newEdges(pairs []pair, isGraph bool) *edges {
	e := &edges{out: map[string][]string{}, in: map[string][]string{}, isGraph: isGraph}
	for _, p := range pairs {
		e.out[p[0]], e.in[p[1]] = append(e.out[p[0]], p[1]), append(e.in[p[1]], p[0])
	}
	for _, p := range pairs {
		if rank.Has(e.out[p[1]], p[0]) {
			e.reciprocity += 1 / float64(len(pairs))
		}
	}
	return e
}

type baseline struct {
	name  string
	score func(user string, scores map[string]float64)
}

func (e *edges) baselines() []baseline {
	common := []baseline{{"Popularity", func(string, map[string]float64) {}}, {"User-kNN", e.userKNN}}
	if e.isGraph {
		return append(common, baseline{"Resource allocation", e.resourceAllocation}, baseline{"Resource allocation and follow-backs", e.followBacks})
	}
	return append(common, baseline{"RP3beta", e.rp3beta})
}

// recommender ranks by a baseline's scores, and breaks ties by popularity.
func (e *edges) recommender(score func(string, map[string]float64)) recommender {
	return func(user string) ([]string, error) {
		scores := make(map[string]float64, len(e.in))
		for target, subjects := range e.in {
			scores[target] = 1e-12 * float64(len(subjects))
		}
		score(user, scores)
		for _, target := range e.out[user] {
			delete(scores, target)
		}
		if e.isGraph {
			delete(scores, user)
		}
		return store.IDs(store.Best(maps.All(scores), cutoff)), nil
	}
}

// overlaps returns, for every other user, the summed weight of the targets shared with user.
func (e *edges) overlaps(user string, weight func(subjects int) float64) map[string]float64 {
	overlaps := map[string]float64{}
	for _, target := range e.out[user] {
		for _, other := range e.in[target] {
			overlaps[other] += weight(len(e.in[target]))
		}
	}
	delete(overlaps, user)
	return overlaps
}

func (e *edges) userKNN(user string, scores map[string]float64) {
	cosines := e.overlaps(user, func(int) float64 { return 1 })
	for other := range cosines {
		cosines[other] /= math.Sqrt(float64(len(e.out[other])))
	}
	for _, neighbour := range store.Best(maps.All(cosines), knnNeighbours) {
		for _, target := range e.out[neighbour.ID] {
			scores[target] += neighbour.Score
		}
	}
}

func (e *edges) rp3beta(user string, scores map[string]float64) {
	for _, other := range store.Ranked(e.overlaps(user, func(subjects int) float64 { return 1 / float64(subjects) })) {
		for _, target := range e.out[other.ID] {
			scores[target] += other.Score / float64(len(e.out[other.ID]))
		}
	}
	for target := range scores {
		scores[target] *= math.Pow(float64(len(e.in[target])), -rp3Beta)
	}
}

func (e *edges) resourceAllocation(user string, scores map[string]float64) {
	for _, followed := range e.out[user] {
		for _, target := range e.out[followed] {
			scores[target] += 1 / float64(len(e.out[followed]))
		}
	}
}

func (e *edges) followBacks(user string, scores map[string]float64) {
	e.resourceAllocation(user, scores)
	for _, follower := range e.in[user] {
		scores[follower] += e.reciprocity
	}
}
