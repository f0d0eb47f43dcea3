package store

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Scored is a candidate in a ranking.
type Scored struct {
	ID    string
	Score float64
}

func compareScored(a, b Scored) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.ID, b.ID)
}

// SortScored puts the highest scores first, and equal ones in order of id.
func SortScored(list []Scored) { slices.SortFunc(list, compareScored) }

// Ranked returns scores by id as a sorted list.
func Ranked(scores map[string]float64) []Scored { return Best(maps.All(scores), len(scores)) }

// Best returns the n best of some scores by id, sorted, without sorting the rest.
func Best(scores iter.Seq2[string, float64], n int) []Scored {
	var list []Scored
	for id, score := range scores {
		list = append(list, Scored{id, score})
	}
	// Quickselect: the place n is always within part.
	for part, place := list, n; place > 0 && place < len(part); {
		last := len(part) - 1
		part[last/2], part[last] = part[last], part[last/2]
		better := 0
		for i := range last {
			if compareScored(part[i], part[last]) < 0 {
				part[i], part[better] = part[better], part[i]
				better++
			}
		}
		part[last], part[better] = part[better], part[last]
		if place <= better {
			part = part[:better]
		} else {
			part, place = part[better+1:], place-better-1
		}
	}
	list = list[:min(n, len(list))]
	SortScored(list)
	return list
}

// IDs returns the ids of a ranking, in its order.
func IDs(list []Scored) []string {
	ids := make([]string, len(list))
	for i, entry := range list {
		ids[i] = entry.ID
	}
	return ids
}
