package tagging

import (
	"cmp"
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// TagCount is a tag and how many users hold it.
type TagCount struct {
	Tag   string `json:"tag"`
	Users int    `json:"users"`
}

// Create makes a tag known before anyone holds it, so that queries may use it.
func (s *Service) Create(ctx context.Context, tag string) (TagCount, error) {
	tag, err := store.CleanTag(tag)
	if err != nil {
		return TagCount{}, err
	}
	if err := s.store.Client.ZAdd(ctx, s.store.Catalog(store.Tags, 0), redis.Z{Member: tag}).Err(); err != nil {
		return TagCount{}, err
	}
	return s.Count(ctx, tag)
}

// Find returns a tag as it is stored, or an error if it is not known.
func (s *Service) Find(ctx context.Context, tag string) (string, error) {
	tag, err := store.CleanTag(tag)
	if err != nil {
		return "", err
	}
	known, err := s.store.IsKnown(ctx, store.Tags, tag)
	if err == nil && !known {
		err = fault.NotFound("there is no tag %q", tag)
	}
	return tag, err
}

// Count returns a known tag with its number of users.
func (s *Service) Count(ctx context.Context, tag string) (TagCount, error) {
	tag, err := s.Find(ctx, tag)
	if err != nil {
		return TagCount{}, err
	}
	users, err := s.store.Size(ctx, s.store.Reverses(store.Tags, tag)...)
	return TagCount{tag, users}, err
}

// List lists the known tags that start with prefix, by name.
func (s *Service) List(ctx context.Context, prefix string, page store.Page) (store.List[TagCount], error) {
	list, err := s.store.PageOfKnown(ctx, store.Tags, store.FoldTag(prefix), page)
	if err != nil {
		return store.List[TagCount]{}, err
	}
	counts, err := s.counts(ctx, list.Items)
	return store.WithItems(list, counts), err
}

// All is List without pages.
func (s *Service) All(ctx context.Context, prefix string) ([]TagCount, error) {
	names, err := s.store.Known(ctx, store.Tags, store.FoldTag(prefix))
	if err != nil {
		return nil, err
	}
	return s.counts(ctx, names)
}

// AllByUsers is All with the most held tags first.
func (s *Service) AllByUsers(ctx context.Context, prefix string) ([]TagCount, error) {
	counts, err := s.All(ctx, prefix)
	slices.SortStableFunc(counts, func(a, b TagCount) int { return cmp.Compare(b.Users, a.Users) })
	return counts, err
}

// ListByUsers is a page of AllByUsers.
func (s *Service) ListByUsers(ctx context.Context, prefix string, page store.Page) (store.List[TagCount], error) {
	counts, err := s.AllByUsers(ctx, prefix)
	if err != nil {
		return store.List[TagCount]{}, err
	}
	return store.PageOfSlice(counts, page)
}

func (s *Service) counts(ctx context.Context, tags []string) ([]TagCount, error) {
	users, err := s.store.Degrees(ctx, store.Tags, tags)
	counts := make([]TagCount, len(tags))
	for i, tag := range tags {
		counts[i] = TagCount{tag, users[i]}
	}
	return counts, err
}
