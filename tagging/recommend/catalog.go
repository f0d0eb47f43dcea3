package recommend

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// Item returns one item.
func (s *Service) Item(ctx context.Context, item string) (Item, error) {
	id, err := s.store.Find(ctx, store.Items, item)
	if err != nil {
		return Item{}, err
	}
	items, err := s.Describe(ctx, []string{id})
	if err != nil {
		return Item{}, err
	}
	return items[0], nil
}

// Describe returns an item for each id, which must be as lists give it.
func (s *Service) Describe(ctx context.Context, ids []string) ([]Item, error) {
	fields, err := s.readFields(ctx, ids, fieldKeys...)
	if err != nil {
		return nil, err
	}
	tags, err := rank.NewReader(s.store, store.ItemTags, s.caps).Sets(ctx, ids)
	if err != nil {
		return nil, err
	}
	likes, err := s.store.Popularity(ctx, store.Likes, ids)
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(ids))
	for i, id := range ids {
		items[i] = Item{
			ID: id, Title: fields[titlesKey][i], URL: fields[urlsKey][i], Tags: append([]string{}, tags[i]...),
			Hidden: fields[hiddenKey][i] != "", Expires: parseExpiry(fields[expiresKey][i]), Likes: likes[i],
		}
	}
	return items, nil
}

// readFields returns, by key, each item's value in some of the fieldKeys.
func (s *Service) readFields(ctx context.Context, ids []string, keys ...string) (fields map[string][]string, err error) {
	fields = map[string][]string{}
	for _, key := range keys {
		if fields[key], err = s.store.Fields(ctx, s.store.SplitKey(key), ids); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func parseExpiry(field string) *time.Time {
	if field == "" {
		return nil
	}
	expires, _ := time.Parse(time.RFC3339Nano, field) // Item.fields wrote it
	return &expires
}

// Filter narrows a list of items. The zero value keeps them all.
type Filter struct {
	// Search keeps items whose id or title holds each of its words, in any case.
	Search string
	// Tag keeps items that have it.
	Tag string
}

func (f Filter) words() []string { return strings.Fields(store.FoldTag(f.Search)) }

// Items lists items, hidden and expired ones too. Each page of a search reads every title.
func (s *Service) Items(ctx context.Context, filter Filter, page store.Page) (store.List[Item], error) {
	ids, err := s.pageOfItemIDs(ctx, filter, page)
	if err != nil {
		return store.List[Item]{}, err
	}
	items, err := s.Describe(ctx, ids.Items)
	return store.WithItems(ids, items), err
}

func (s *Service) pageOfItemIDs(ctx context.Context, filter Filter, page store.Page) (store.List[string], error) {
	if len(filter.words()) > 0 {
		ids, err := s.ItemIDs(ctx, filter)
		if err != nil {
			return store.List[string]{}, err
		}
		return store.PageOfSorted(ids, page)
	}
	keys, err := s.itemSets(ctx, filter.Tag)
	if err != nil {
		return store.List[string]{}, err
	}
	return s.store.PageOfSets(ctx, keys, page)
}

// ItemIDs returns the ids of all that Items lists, sorted.
func (s *Service) ItemIDs(ctx context.Context, filter Filter) ([]string, error) {
	keys, err := s.itemSets(ctx, filter.Tag)
	if err != nil {
		return nil, err
	}
	words := filter.words()
	if len(words) == 0 {
		return s.store.Members(ctx, keys...)
	}
	var found []string
	for ids, err := range s.store.Scan(ctx, keys...) {
		if err != nil {
			return nil, err
		}
		titles, err := s.store.Fields(ctx, s.store.SplitKey(titlesKey), ids)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			text := store.FoldTag(id + " " + titles[i])
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
				found = append(found, id)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// itemSets returns the sets of the items with an optional tag.
func (s *Service) itemSets(ctx context.Context, rawTag string) ([]string, error) {
	tag, err := s.findItemTag(ctx, rawTag)
	if tag == "" {
		return s.store.Rosters(store.Items), err
	}
	return s.store.Reverses(store.ItemTags, tag), err
}

// ItemTags lists the tags that items have been given and that start with prefix, in order.
func (s *Service) ItemTags(ctx context.Context, prefix string, page store.Page) (store.List[string], error) {
	return s.store.PageOfKnown(ctx, store.ItemTags, store.FoldTag(prefix), page)
}

// findItemTag cleans an optional tag, which some item must have been given.
func (s *Service) findItemTag(ctx context.Context, raw string) (string, error) {
	if raw == "" {
		return "", nil
	}
	tag, err := store.CleanTag(raw)
	if err != nil {
		return "", err
	}
	known, err := s.store.IsKnown(ctx, store.ItemTags, tag)
	if err == nil && !known {
		err = fault.NotFound("no item has the tag %q", tag)
	}
	return tag, err
}
