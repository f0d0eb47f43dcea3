package store

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Known returns the catalog's tags that start with prefix, sorted.
func (s *Store) Known(ctx context.Context, rel *Relation, prefix string) ([]string, error) {
	return s.knownIn(ctx, rel, startingWith(prefix))
}

// startingWith relies on no UTF-8 text holding the byte 0xff.
func startingWith(prefix string) *redis.ZRangeBy {
	return &redis.ZRangeBy{Min: "[" + prefix, Max: "(" + prefix + "\xff"}
}

// knownIn merges what each partition's catalog has in a span.
func (s *Store) knownIn(ctx context.Context, rel *Relation, span *redis.ZRangeBy) ([]string, error) {
	if s.Partitions() == 1 {
		return s.Client.ZRangeByLex(ctx, s.Catalog(rel, 0), span).Result()
	}
	var mu sync.Mutex
	all := map[string]bool{}
	err := s.EachPartition(ctx, func(ctx context.Context, partition int) error {
		names, err := s.Client.ZRangeByLex(ctx, s.Catalog(rel, partition), span).Result()
		mu.Lock()
		defer mu.Unlock()
		for _, name := range names {
			all[name] = true
		}
		return err
	})
	return slices.Sorted(maps.Keys(all)), err
}

// catalogPosition carries the first page's total, since several partitions' tags can be counted only by reading them all.
type catalogPosition struct {
	After string `json:"a"`
	Total uint32 `json:"t"`
}

// PageOfKnown returns a page of Known.
func (s *Store) PageOfKnown(ctx context.Context, rel *Relation, prefix string, page Page) (List[string], error) {
	var at catalogPosition
	limit, err := page.Read(&at)
	if err != nil {
		return List[string]{}, err
	}
	span := startingWith(prefix)
	if s.Partitions() == 1 {
		total, err := s.Client.ZLexCount(ctx, s.Catalog(rel, 0), span.Min, span.Max).Result()
		if err != nil {
			return List[string]{}, err
		}
		at.Total = uint32(total)
	}
	if at.Total > 0 {
		if span.Count = int64(limit) + 1; at.After >= prefix {
			span.Min = "(" + at.After
		}
	}
	names, err := s.knownIn(ctx, rel, span)
	if err != nil {
		return List[string]{}, err
	}
	if at.Total == 0 {
		at.Total, names = uint32(len(names)), after(names, at.After)
	}
	list := List[string]{Items: append([]string{}, names[:min(limit, len(names))]...), Total: int(at.Total)}
	if len(names) > limit {
		list.Next = Cursor(catalogPosition{names[limit-1], at.Total})
	}
	return list, nil
}

// IsKnown reports whether the catalog has the tag.
func (s *Store) IsKnown(ctx context.Context, rel *Relation, tag string) (bool, error) {
	catalogs := s.Across(func(p int) string { return s.Catalog(rel, p) })
	cmds, err := Pipeline(ctx, s, catalogs, func(pipe redis.Pipeliner, key string) *redis.FloatCmd { return pipe.ZScore(ctx, key, tag) })
	return slices.ContainsFunc(cmds, func(cmd *redis.FloatCmd) bool { return cmd.Err() == nil }), err
}
