package recommend

import (
	"context"
	"maps"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// itemTagsWeight is what an item gains from having all the tags of the one it is compared with.
const itemTagsWeight = 0.05

// SimilarItems ranks the items that an item's likers like, by cosine, and those
// that share its tags. Hidden and expired items are left out. A tag, if not empty, keeps only items that have it.
func (s *Service) SimilarItems(ctx context.Context, item, tag string, page store.Page) (store.List[RankedItem], error) {
	item, err := s.store.Find(ctx, store.Items, item)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	sh, err := s.openShelf(ctx, tag)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	tags, err := sh.itemTags.Sets(ctx, []string{item})
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	weights, err := weigh(ctx, sh.itemTags, tally(tags), sh.items)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	likers, err := sh.sample(ctx, s.store.ReverseOf(store.Likes, item))
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	likers.related = true
	return sh.pageForGroup(ctx, likers, blend([]float64{itemTagsWeight}, weights), []string{item}, page)
}

// Audience is a set of users held in the store, such as a frozen query.
type Audience interface {
	// Key names the audience's share in a partition.
	Key(partition int) string
}

// AudienceItems ranks items for a whole audience: those its members like more
// than others do, then those with its members' tags, then popular ones. Hidden
// and expired items are left out. A tag, if not empty, keeps only items that have it.
func (s *Service) AudienceItems(ctx context.Context, audience Audience, tag string, page store.Page) (store.List[RankedItem], error) {
	sh, err := s.openShelf(ctx, tag)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	members, err := sh.sample(ctx, audience.Key)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	if members.size == 0 {
		return sh.page(ctx, itemRanking{}, page)
	}
	tags, err := rank.NewReader(s.store, store.Tags, s.caps).Sets(ctx, members.sample)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	profile, err := sh.profile(ctx, tags, nil, 1)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	return sh.pageForGroup(ctx, members, profile, nil, page)
}

// A group is a set of users, of whom a sample is read.
type group struct {
	key    func(partition int) string
	size   int
	sample []string
	// related leaves out of its list the items that only popularity suggests.
	related bool
}

// sample takes the first users by id, which are the same on every backend.
func (sh *shelf) sample(ctx context.Context, key func(partition int) string) (group, error) {
	size, err := sh.store.Size(ctx, sh.store.Across(key)...)
	if err != nil || size == 0 {
		return group{key: key}, err
	}
	first, err := sh.store.Vote(ctx, []store.Ballot{{Set: key, Weight: 1}}, nil, min(size, sh.caps.Sample))
	return group{key: key, size: size, sample: store.IDs(first)}, err
}

// pageForGroup ranks items by the cosine between their likers and a group, plus
// their match with a profile of tags. The sample only nominates: the best are counted exactly.
func (sh *shelf) pageForGroup(ctx context.Context, g group, profile []store.Scored, skip []string, page store.Page) (store.List[RankedItem], error) {
	rows, err := sh.likes.Rows(ctx, g.sample)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	candidates, err := sh.estimate(ctx, g, rows, skip)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	p, err := sh.nominate(ctx, rank.First(candidates, rank.Enough), profile, skip)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	scores, counted := byID(candidates), map[string]int{}
	if len(rows) < g.size {
		if counted, err = sh.recount(ctx, g, rank.First(p.nominees, 2*rank.Enough), scores); err != nil {
			return store.List[RankedItem]{}, err
		}
	}
	for _, n := range p.nominees {
		if scores[n.id] > 0 || n.tagged || !g.related {
			scores[n.id] += n.fallback
		} else {
			delete(scores, n.id)
		}
	}
	return sh.page(ctx, itemRanking{rank.Finish(store.Ranked(scores)), func(item string) (rank.Reason, []string) {
		if likers := rank.Holders(rows, item); len(likers) > 0 || counted[item] > 0 {
			return rank.LikedBy, likers
		}
		return p.explain(item)
	}}, page)
}

// estimate ranks the items that a sample likes. If it is the whole group, the
// scores are exact. If not, a first like counts only for itself, since it may be the only one.
func (sh *shelf) estimate(ctx context.Context, g group, rows []rank.Row, skip []string) ([]store.Scored, error) {
	sets := make([][]string, len(rows))
	for i, row := range rows {
		sets[i] = row.Targets
	}
	candidates, err := sh.takeBest(ctx, maps.All(tally(sets)), sh.caps.Estimates, skip)
	if err != nil {
		return nil, err
	}
	likes, err := sh.likes.Degrees(ctx, store.IDs(candidates))
	if err != nil {
		return nil, err
	}
	scale := float64(g.size) / float64(max(len(g.sample), 1))
	for i, candidate := range candidates {
		candidates[i].Score = rank.Cosine(min(1+(candidate.Score-1)*scale, float64(likes[i])), g.size, likes[i])
	}
	store.SortScored(candidates)
	return rank.First(candidates, rank.Depth), nil
}

// recount replaces nominees' estimated scores with exact ones, and returns their likers in the group.
func (sh *shelf) recount(ctx context.Context, g group, nominees []nominee, scores map[string]float64) (map[string]int, error) {
	ids := make([]string, len(nominees))
	for i, n := range nominees {
		ids[i] = n.id
	}
	overlaps, err := sh.store.Overlaps(ctx, g.key, store.Likes, ids)
	counted := make(map[string]int, len(ids))
	for i, n := range nominees {
		counted[n.id], scores[n.id] = overlaps[i], rank.Cosine(float64(overlaps[i]), g.size, n.likes)
	}
	return counted, err
}
