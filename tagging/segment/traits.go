package segment

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// tagsPerTrip bounds the tags compared with an audience in one round trip.
const tagsPerTrip = 500

// Trait is a tag that is more common in an audience than among all users.
type Trait struct {
	Tag string `json:"tag"`
	// Users hold the tag in the audience, and Total among all users.
	Users int `json:"users"`
	Total int `json:"total"`
	// Share is the part of the audience that holds the tag. Lift is that, over its part of all users.
	Share float64 `json:"share"`
	Lift  float64 `json:"lift"`
	// Score, which is Share times the logarithm of Lift, orders the list: by lift alone, every tag
	// with a single holder would come first.
	Score float64 `json:"score"`
}

// Traits lists the tags that are over-represented among the users a query matches, most telling first.
// It leaves out the tags that the query stands for.
func (s *Service) Traits(ctx context.Context, text string, page store.Page) (store.List[Trait], error) {
	var named map[string]plan.Set
	audience, err := s.freeze(ctx, func(e *evaluation) (plan.Set, error) {
		named = e.tags
		return e.resolve(ctx, text)
	})
	if err != nil {
		return store.List[Trait]{}, err
	}
	defer audience.Close()
	held, err := s.tagsHeldBy(ctx, audience)
	if err != nil {
		return store.List[Trait]{}, err
	}
	maps.DeleteFunc(held, func(tag string, _ int) bool { _, ok := named[tag]; return ok })
	tags := slices.Collect(maps.Keys(held))
	totals, err := s.store.Degrees(ctx, store.Tags, tags)
	if err != nil {
		return store.List[Trait]{}, err
	}
	everyone, err := s.store.Size(ctx, s.store.Rosters(store.Users)...)
	if err != nil {
		return store.List[Trait]{}, err
	}
	var traits []Trait
	for i, tag := range tags {
		t := Trait{Tag: tag, Users: held[tag], Total: max(totals[i], held[tag])}
		t.Share = float64(t.Users) / float64(audience.size)
		t.Lift = float64(t.Users) * float64(everyone) / (float64(t.Total) * float64(audience.size))
		if t.Score = t.Share * math.Log(t.Lift); t.Lift > 1 {
			traits = append(traits, t)
		}
	}
	slices.SortFunc(traits, func(a, b Trait) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Tag, b.Tag)) })
	return store.PageOfSlice(traits, page)
}

// tagsHeldBy counts each tag's holders in an audience.
func (s *Service) tagsHeldBy(ctx context.Context, audience *Audience) (map[string]int, error) {
	var mu sync.Mutex
	held := map[string]int{}
	err := s.store.QueryPartitions(ctx, func(ctx context.Context, p int) error {
		tags, err := s.store.Client.ZRange(ctx, s.store.Catalog(store.Tags, p), 0, -1).Result()
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(tags, tagsPerTrip) {
			counts, err := store.Pipeline(ctx, s.store, chunk, func(pipe redis.Pipeliner, tag string) *redis.IntCmd {
				return pipe.SInterCard(ctx, 0, audience.key(p), s.store.Reverse(store.Tags, p, tag))
			})
			if err != nil {
				return err
			}
			mu.Lock()
			for i, count := range counts {
				if count.Val() > 0 {
					held[chunk[i]] += int(count.Val())
				}
			}
			mu.Unlock()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	size, err := s.store.Size(ctx, s.store.Across(audience.key)...)
	if err == nil && size != audience.size {
		err = errAudienceLost
	}
	return held, err
}
