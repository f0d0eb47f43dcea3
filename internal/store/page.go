package store

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/vennkit/venn/internal/fault"
)

const (
	// DefaultLimit is the size of a page that asks for none.
	DefaultLimit = 100
	// MaxLimit is the size of the largest page.
	MaxLimit = 1000
	// sortedUpTo is the largest set that is read whole so that its pages come in order.
	sortedUpTo = 2000
)

// Page asks for part of a list. The zero value is the first DefaultLimit items.
type Page struct {
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// List is one page of a list.
type List[T any] struct {
	Items []T `json:"items"`
	// Next is the cursor of the following page; nil on the last.
	Next  *string `json:"next"`
	Total int     `json:"total"`
}

// Read checks the page, decodes its cursor (if any) into position, and returns its limit.
func (p Page) Read(position any) (limit int, err error) {
	if p.Limit < 0 || p.Limit > MaxLimit {
		return 0, fault.Invalid("limit must be between 1 and %d", MaxLimit)
	}
	if p.Cursor != "" {
		data, err := base64.RawURLEncoding.DecodeString(p.Cursor)
		if err != nil || json.Unmarshal(data, position) != nil {
			return 0, errBadCursor
		}
	}
	return cmp.Or(p.Limit, DefaultLimit), nil
}

var errBadCursor = fault.Invalid("the cursor is not one that this list gave out")

// Cursor encodes a position for List.Next. Page.Read decodes it.
func Cursor(position any) *string {
	data, err := json.Marshal(position)
	if err != nil {
		panic(err) // positions are plain structs
	}
	cursor := base64.RawURLEncoding.EncodeToString(data)
	return &cursor
}

// WithItems returns the same page with other items, such as records for its ids.
func WithItems[T, U any](list List[T], items []U) List[U] {
	return List[U]{Items: append([]U{}, items...), Next: list.Next, Total: list.Total}
}

// setPosition is a place in a list of sets. SSCAN's batches do not end where
// pages do, so it names a batch and the last member used from it in sorted order.
type setPosition struct {
	After string `json:"a,omitempty"`
	Set   int    `json:"s,omitempty"`
	Count int64  `json:"n,omitempty"` // 0 when the whole list is sorted
	Start uint64 `json:"c,omitempty"`
	End   uint64 `json:"e,omitempty"`
}

// PageOfSorted returns a page of sorted, distinct names.
func PageOfSorted(names []string, page Page) (List[string], error) {
	var at setPosition
	limit, err := page.Read(&at)
	if err != nil {
		return List[string]{}, err
	}
	rest := after(names, at.After)
	list := List[string]{Items: append([]string{}, rest[:min(limit, len(rest))]...), Total: len(names)}
	if len(rest) > limit {
		list.Next = Cursor(setPosition{After: rest[limit-1]})
	}
	return list, nil
}

func after(sorted []string, last string) []string {
	i, found := slices.BinarySearch(sorted, last)
	if found {
		i++
	}
	return sorted[i:]
}

// PageOfSets returns a page of the members of disjoint sets, such as a tag's
// set in each partition. Small lists come sorted. In a large one the cost
// follows the page, and a member present throughout is never missed, though it
// may repeat if its set changes between pages.
func (s *Store) PageOfSets(ctx context.Context, keys []string, page Page) (List[string], error) {
	var at setPosition
	limit, err := page.Read(&at)
	if err != nil {
		return List[string]{}, err
	}
	if at.Set < 0 || at.Count < 0 || at.Count > MaxLimit {
		return List[string]{}, errBadCursor
	}
	total, err := s.Size(ctx, keys...)
	if err != nil {
		return List[string]{}, err
	}
	if at.Count == 0 && (total <= sortedUpTo || at.After != "") {
		members, err := s.Members(ctx, keys...)
		if err != nil {
			return List[string]{}, err
		}
		return PageOfSorted(members, page)
	}
	at.Count = cmp.Or(at.Count, int64(limit))
	list := List[string]{Items: make([]string, 0, limit), Total: total}
	for at.Set < len(keys) {
		batch, end, err := s.Client.SScan(ctx, keys[at.Set], at.Start, "", at.Count).Result()
		if err != nil {
			return List[string]{}, err
		}
		if end != at.End {
			at.After = "" // the batch covers other ground now, so take all of it
		}
		slices.Sort(batch)
		batch = after(batch, at.After)
		if room := limit - len(list.Items); len(batch) > room {
			if room > 0 {
				at.After = batch[room-1]
			}
			at.End = end
			list.Items, list.Next = append(list.Items, batch[:room]...), Cursor(at)
			break
		}
		list.Items = append(list.Items, batch...)
		if at.Start, at.After = end, ""; end == 0 {
			at.Set++
		}
	}
	return list, nil
}

// PageOfCommon returns a page of the targets that two subjects share, sorted. Both must exist.
func (s *Store) PageOfCommon(ctx context.Context, rel *Relation, rawA, rawB string, page Page) (List[string], error) {
	a, err := s.Find(ctx, rel.Subjects, rawA)
	if err != nil {
		return List[string]{}, err
	}
	b, err := s.Find(ctx, rel.Subjects, rawB)
	if err != nil {
		return List[string]{}, err
	}
	common, err := s.Intersect(ctx, s.Forward(rel, a), s.Forward(rel, b))
	if err != nil {
		return List[string]{}, err
	}
	return PageOfSorted(common, page)
}

// PageOfSlice returns a page of a list that is worked out whole, by offset.
func PageOfSlice[T any](all []T, page Page) (List[T], error) {
	var offset uint32
	limit, err := page.Read(&offset)
	if err != nil {
		return List[T]{}, err
	}
	start := min(int(offset), len(all))
	end := min(start+limit, len(all))
	list := List[T]{Items: append([]T{}, all[start:end]...), Total: len(all)}
	if end < len(all) {
		list.Next = Cursor(end)
	}
	return list, nil
}
