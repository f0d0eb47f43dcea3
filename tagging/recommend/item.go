package recommend

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// The limits of an item.
const (
	maxTitleBytes = 1000
	maxURLBytes   = 4096
	maxItemTags   = 1000
)

// Hashes split by partition, from item to value. An item with no value has no field.
const (
	titlesKey  = "item-titles"
	urlsKey    = "item-urls"
	hiddenKey  = "item-hidden"  // "1"
	expiresKey = "item-expires" // RFC 3339
)

// fieldKeys is in the order of Item.fields. What withholds an item is written first.
var fieldKeys = []string{hiddenKey, expiresKey, titlesKey, urlsKey}

// Item is something to recommend, such as a story or a product.
type Item struct {
	ID    string   `json:"id"`
	Title string   `json:"title"`
	URL   string   `json:"url"`
	Tags  []string `json:"tags"`
	// A hidden or expired item is never recommended. Its likes still say what its likers like.
	Hidden  bool       `json:"hidden"`
	Expires *time.Time `json:"expires"`
	// Likes counts its likers. Writes ignore it.
	Likes int `json:"likes"`
}

// Clean returns the item as it is stored, or says what is wrong with it.
func (item Item) Clean() (Item, error) {
	var err error
	if item.ID, err = store.CleanID(item.ID); err != nil {
		return item, err
	}
	if len(item.Tags) > maxItemTags {
		return item, fault.TooLarge("an item can be given at most 1,000 tags, not %d", len(item.Tags))
	}
	if item.Tags, err = store.CleanAll(item.Tags, store.CleanTag); err != nil {
		return item, err
	}
	slices.Sort(item.Tags)
	item.Tags = slices.Compact(item.Tags)
	if item.Title = strings.Join(strings.Fields(item.Title), " "); item.Title != "" {
		if err := store.CheckText("a title", item.Title, maxTitleBytes); err != nil {
			return item, err
		}
	}
	if item.Expires != nil {
		if year := item.Expires.UTC().Year(); year < 0 || year > 9999 {
			return item, fault.Invalid("an item cannot expire in the year %d", year)
		}
	}
	if item.URL = strings.TrimSpace(item.URL); item.URL != "" {
		return item, checkLink(item.URL)
	}
	return item, nil
}

// checkLink refuses schemes such as javascript:, since the link ends up in pages and e-mails.
func checkLink(link string) error {
	if err := store.CheckText("a link", link, maxURLBytes); err != nil {
		return err
	}
	parsed, err := url.Parse(link)
	if err != nil || !slices.Contains([]string{"", "http", "https"}, parsed.Scheme) {
		return fault.Invalid("%.80q is not an http or https link", link)
	}
	return nil
}

func (item Item) fields() []string {
	fields := []string{"", "", item.Title, item.URL}
	if item.Hidden {
		fields[0] = "1"
	}
	if item.Expires != nil {
		fields[1] = item.Expires.UTC().Format(time.RFC3339Nano)
	}
	return fields
}

// PutItem creates an item or replaces all but its likes.
func (s *Service) PutItem(ctx context.Context, item Item) (Item, error) {
	return s.EditItem(ctx, item.ID, func(stored *Item) { *stored = item })
}

// EditItem lets edit change an item, which it creates if need be, and returns it
// as stored. Edits of one item take turns. Changes to its id or likes are ignored.
func (s *Service) EditItem(ctx context.Context, rawID string, edit func(*Item)) (item Item, err error) {
	id, err := store.CleanID(rawID)
	if err != nil {
		return Item{}, err
	}
	err = s.store.WithLease(ctx, itemLease(id), func(ctx context.Context) error {
		items, err := s.Describe(ctx, []string{id})
		if err != nil {
			return err
		}
		item = items[0]
		edit(&item)
		item.ID = id
		if item, err = item.Clean(); err != nil {
			return err
		}
		if err := s.FillItems(ctx, []Item{item}, true); err != nil {
			return err
		}
		if err := s.clearEmptyFields(ctx, item); err != nil {
			return err
		}
		item, err = s.Item(ctx, id)
		return err
	})
	return item, err
}

func itemLease(id string) string { return "item:" + id }

// FillItems creates any number of items, stores the fields that are not empty
// and adds their tags; with replaceTags it also removes their other tags. If
// one item is invalid, none is stored. After any other error, repeating the call is safe.
func (s *Service) FillItems(ctx context.Context, items []Item, replaceTags bool) error {
	ids, values := make([][]string, len(fieldKeys)), make([][]string, len(fieldKeys))
	changes := make([]store.Change, len(items))
	for i, item := range items {
		item, err := item.Clean()
		if err != nil {
			return err
		}
		changes[i] = store.Change{Subject: item.ID, Add: item.Tags}
		for f, value := range item.fields() {
			if value != "" {
				ids[f], values[f] = append(ids[f], item.ID), append(values[f], value)
			}
		}
	}
	for f, key := range fieldKeys {
		if err := s.store.Scatter(ctx, "HSET", s.store.SplitKey(key), ids[f], values[f]); err != nil {
			return err
		}
	}
	if replaceTags {
		if err := s.removeOtherTags(ctx, changes); err != nil {
			return err
		}
	}
	_, err := s.store.Apply(ctx, store.ItemTags, changes)
	return err
}

// removeOtherTags makes each change also remove the stored tags that it does not add.
func (s *Service) removeOtherTags(ctx context.Context, changes []store.Change) error {
	keys := make([]string, len(changes))
	for i, change := range changes {
		keys[i] = s.store.Forward(store.ItemTags, change.Subject)
	}
	stored, err := s.store.MembersOfEach(ctx, keys)
	for i, tags := range stored {
		changes[i].Remove = slices.DeleteFunc(tags, func(tag string) bool { return rank.Has(changes[i].Add, tag) })
	}
	return err
}

func (s *Service) clearEmptyFields(ctx context.Context, item Item) error {
	for f, value := range item.fields() {
		if value != "" {
			continue
		}
		if err := s.store.Scatter(ctx, "HDEL", s.store.SplitKey(fieldKeys[f]), []string{item.ID}, nil); err != nil {
			return err
		}
	}
	return nil
}

// DeleteItem removes an item with its tags, likes and dismissals. An unknown item is an error.
func (s *Service) DeleteItem(ctx context.Context, item string) error {
	id, err := s.store.Find(ctx, store.Items, item)
	if err != nil {
		return err
	}
	return s.deleting.Do(ctx, itemLease(id), id)
}

func (s *Service) eraseItem(ctx context.Context, id string) error {
	if err := s.store.Erase(ctx, store.Items, id); err != nil {
		return err
	}
	return s.clearEmptyFields(ctx, Item{ID: id})
}
