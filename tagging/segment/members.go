package segment

import (
	"context"
	"crypto/rand"
	random "math/rand/v2"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// sortedUpTo is the largest audience that is read whole for each page, and so listed in order.
const sortedUpTo = 2000

// A bookmark is a place in a large audience. A partition's share is frozen when paging reaches it, so
// a reader who stops after one page has cost the backend one share, not a copy of everyone.
type bookmark struct {
	Total     int    `json:"t,omitempty"`
	Partition int    `json:"p,omitempty"`
	Frozen    string `json:"f,omitempty"`
	Cursor    string `json:"i,omitempty"`
}

// Users lists the users that a query matches: in order if there are a couple of thousand at most. A
// user who matches throughout comes exactly once. A cursor may lapse after five idle minutes.
func (s *Service) Users(ctx context.Context, text string, page store.Page) (list store.List[string], err error) {
	var at bookmark
	limit, err := page.Read(&at)
	if err != nil {
		return list, err
	}
	if at.Partition < 0 {
		return list, errCursorLapsed
	}
	err = s.evaluate(ctx, func(e *evaluation) error {
		set, err := e.resolve(ctx, text)
		if err != nil {
			return err
		}
		at := at
		if at.Total == 0 {
			counts, err := e.count(ctx, set)
			if err != nil {
				return err
			}
			if at.Total = counts[0]; at.Total <= sortedUpTo || page.Cursor != "" {
				list, err = e.sortedPage(ctx, set, page)
				return err
			}
		}
		list, err = e.frozenPage(ctx, set, at, limit)
		return err
	})
	return list, err
}

var errCursorLapsed = fault.Invalid("the cursor has lapsed; start again from the first page")

func (e *evaluation) sortedPage(ctx context.Context, set plan.Set, page store.Page) (store.List[string], error) {
	const room = 5 * sortedUpTo // for an audience that grows between pages
	replies, err := e.run(ctx, request{Program: e.selection(set), draw: room})
	if err != nil {
		return store.List[string]{}, err
	}
	if totalSize(replies) > room {
		return store.List[string]{}, errCursorLapsed
	}
	var users []string
	for _, reply := range replies {
		users = append(users, reply.drawn...)
	}
	slices.Sort(users)
	return store.PageOfSorted(users, page)
}

func (e *evaluation) frozenPage(ctx context.Context, set plan.Set, at bookmark, limit int) (store.List[string], error) {
	list := store.List[string]{Items: make([]string, 0, limit), Total: at.Total}
	key := func(p int) string { return e.store.Temp(p, "page:"+at.Frozen) }
	for len(list.Items) < limit && at.Partition < e.store.Partitions() {
		if at.Frozen == "" {
			at.Frozen = rand.Text()
			frozen, err := e.runIn(ctx, at.Partition, request{Program: e.selection(set), into: key, life: temporaryLife})
			if err != nil {
				return list, err
			}
			if totalSize(frozen) == 0 {
				at = bookmark{Total: at.Total, Partition: at.Partition + 1}
				continue
			}
		}
		part, err := e.store.PageOfSets(ctx, []string{key(at.Partition)}, store.Page{Limit: limit - len(list.Items), Cursor: at.Cursor})
		if err != nil {
			return list, err
		}
		// Renewing after the read also proves that the set was there for it.
		if alive, err := e.store.Client.Expire(ctx, key(at.Partition), temporaryLife).Result(); err != nil {
			return list, err
		} else if !alive {
			return list, errCursorLapsed
		}
		if list.Items = append(list.Items, part.Items...); part.Next != nil {
			at.Cursor = *part.Next
		} else {
			at = bookmark{Total: at.Total, Partition: at.Partition + 1}
		}
	}
	if at.Partition < e.store.Partitions() {
		list.Next = store.Cursor(at)
	}
	return list, nil
}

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
		for ticket := random.Int64N(int64(left)); ticket >= replies[p].sizes[0]; p++ {
			ticket -= replies[p].sizes[0]
		}
		from := &replies[p]
		i := random.IntN(len(from.drawn))
		list.Items = append(list.Items, from.drawn[i])
		from.drawn = slices.Delete(from.drawn, i, i+1)
		from.sizes[0]--
	}
	return list
}
