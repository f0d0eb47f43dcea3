package segment

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// Preview returns up to n random users that a query matches, with the number of all who do. It is for
// looking at, and no fair draw: Redis favours some members.
func (s *Service) Preview(ctx context.Context, text string, n int) (list store.List[string], err error) {
	if n < 1 || n > store.MaxLimit {
		return list, fault.Invalid("limit must be between 1 and %d", store.MaxLimit)
	}
	err = s.evaluate(ctx, func(e *evaluation) error {
		set, err := e.resolve(ctx, text)
		if err != nil {
			return err
		}
		replies, err := e.run(ctx, request{Program: e.selection(set), draw: n})
		list = mixDraws(replies, n)
		return err
	})
	return list, err
}

// mixDraws picks n of the partitions' draws, from each partition in proportion to its size.
func mixDraws(replies []reply, n int) store.List[string] {
	list := store.List[string]{Items: []string{}, Total: totalSize(replies)}
	for left := list.Total; left > 0 && len(list.Items) < n; left-- {
		p := 0
		for ticket := rand.Int64N(int64(left)); ticket >= replies[p].sizes[0]; p++ {
			ticket -= replies[p].sizes[0]
		}
		from := &replies[p]
		i := rand.IntN(len(from.drawn))
		list.Items = append(list.Items, from.drawn[i])
		from.drawn = slices.Delete(from.drawn, i, i+1)
		from.sizes[0]--
	}
	return list
}
