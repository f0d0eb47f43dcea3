package segment

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// sortedUpTo is the largest audience that is read whole for each page, and so listed in order.
const sortedUpTo = 2000

// A bookmark is a place in a large audience. A partition's share is frozen when paging reaches it.
type bookmark struct {
	Total     int    `json:"t,omitempty"`
	Partition int    `json:"p,omitempty"`
	Frozen    string `json:"f,omitempty"`
	Cursor    string `json:"i,omitempty"`
	// Listed, in place of Frozen, names the set of the share's users that the first page had. Most
	// readers stop there, and a copy of the share for each of them could fill the backend.
	Listed string `json:"l,omitempty"`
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
	first := at == bookmark{Total: at.Total}
	for len(list.Items) < limit && at.Partition < e.store.Partitions() {
		part, err := e.pageOfShare(ctx, set, &at, limit-len(list.Items))
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, part.Items...)
		switch {
		case part.Next == nil:
			at = bookmark{Total: at.Total, Partition: at.Partition + 1}
		case first:
			if err := e.keepOnly(ctx, part.Items, &at); err != nil {
				return list, err
			}
		default:
			at.Cursor = *part.Next
		}
	}
	if at.Partition < e.store.Partitions() {
		list.Next = store.Cursor(at)
	}
	return list, nil
}

func (s *Service) pageKey(name string) keyFunc {
	return func(p int) string { return s.store.Temp(p, "page:"+name) }
}

// pageOfShare reads on in a bookmark's partition, whose share it freezes if need be.
func (e *evaluation) pageOfShare(ctx context.Context, set plan.Set, at *bookmark, limit int) (none store.List[string], err error) {
	if at.Listed != "" {
		if err := e.renewPage(ctx, at.Listed, at.Partition); err != nil {
			return none, err
		}
		listed := e.input(e.pageKey(at.Listed), slices.Repeat([]int{1}, e.store.Partitions()))
		set, at.Listed = e.And(set, listed.Not()), ""
	}
	if at.Frozen == "" {
		at.Frozen = rand.Text()
		frozen, err := e.runIn(ctx, at.Partition, request{Program: e.selection(set), into: e.pageKey(at.Frozen), life: temporaryLife})
		if err != nil || totalSize(frozen) == 0 {
			return none, err
		}
	}
	part, err := e.store.PageOfSets(ctx, []string{e.pageKey(at.Frozen)(at.Partition)}, store.Page{Limit: limit, Cursor: at.Cursor})
	if err != nil {
		return none, err
	}
	// Renewing after the read also proves that the set was there for it.
	return part, e.renewPage(ctx, at.Frozen, at.Partition)
}

func (s *Service) renewPage(ctx context.Context, name string, partition int) error {
	alive, err := s.store.Client.Expire(ctx, s.pageKey(name)(partition), temporaryLife).Result()
	if err == nil && !alive {
		return errCursorLapsed
	}
	return err
}

// keepOnly replaces a bookmark's frozen share by the users listed from it.
func (s *Service) keepOnly(ctx context.Context, listed []string, at *bookmark) error {
	key, pipe := s.pageKey(at.Frozen)(at.Partition), s.store.Client.TxPipeline()
	pipe.Unlink(ctx, key)
	pipe.SAdd(ctx, key, store.Args(listed)...)
	pipe.Expire(ctx, key, temporaryLife)
	at.Listed, at.Frozen = at.Frozen, ""
	_, err := pipe.Exec(ctx)
	return err
}
