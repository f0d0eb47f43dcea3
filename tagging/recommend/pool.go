package recommend

import (
	"context"
	"slices"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

const (
	// profileTags is how many of its heaviest tags a profile nominates with.
	profileTags = 50
	// Tags nominate a few items beside a full list from likes; otherwise tags and popularity nominate many each.
	fewNominees  = 30
	manyNominees = rank.Depth / 2
	// Popularity orders the items that tags alone suggest, and those that nothing suggests come last.
	popularityAmongTagged = 0.2
	popularityAlone       = 1e-6
)

// itemRanking is a finished list of items, with a way to explain its entries.
type itemRanking struct {
	list    []store.Scored
	explain func(item string) (rank.Reason, []string)
}

// A nominee is an item that is scored on all that is known of it.
type nominee struct {
	id    string
	tags  []string
	likes int
	// tagged says that it has a tag of the profile.
	tagged bool
	// fallback is its score from tags and popularity.
	fallback float64
}

// A pool is the nominees for one list. Those that likes nominated come first, in their order.
type pool struct {
	nominees []nominee
	profile  []store.Scored
}

// nominate adds, to the items that likes suggest, those that a profile of tags
// and popularity do, and reads what is known of them all.
func (sh *shelf) nominate(ctx context.Context, byLikes, profile []store.Scored, skip []string) (*pool, error) {
	wantTagged, wantPopular := manyNominees, manyNominees
	if len(byLikes) >= rank.Enough {
		wantTagged, wantPopular = fewNominees, 0
	}
	tagged, err := sh.tagged(ctx, profile, wantTagged, skip)
	if err != nil {
		return nil, err
	}
	var popular []store.Scored
	if wantPopular > 0 {
		if popular, err = sh.popular(ctx, wantPopular, skip); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	ids := slices.DeleteFunc(store.IDs(slices.Concat(byLikes, tagged, popular)), func(id string) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
	tags, err := sh.itemTags.Sets(ctx, ids)
	if err != nil {
		return nil, err
	}
	likes, err := sh.likes.Degrees(ctx, ids)
	if err != nil {
		return nil, err
	}
	p := &pool{nominees: make([]nominee, len(ids)), profile: profile}
	weights, mostLiked := byID(profile), slices.Max(append(likes, 1))
	for i, id := range ids {
		match, popularity := 0.0, float64(likes[i])/float64(mostLiked)
		for _, tag := range tags[i] {
			match += weights[tag]
		}
		p.nominees[i] = nominee{id, tags[i], likes[i], match > 0, match*(1+popularityAmongTagged*popularity) + popularityAlone*popularity}
	}
	return p, nil
}

// explain explains an item that no likes suggest.
func (p *pool) explain(item string) (rank.Reason, []string) {
	if i := slices.IndexFunc(p.nominees, func(n nominee) bool { return n.id == item }); i >= 0 {
		if tags := shared(p.profile, p.nominees[i].tags); len(tags) > 0 {
			return rank.SharedTags, tags
		}
	}
	return rank.Popular, nil
}
