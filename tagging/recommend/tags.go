package recommend

import (
	"context"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
)

// fewTags is the length below which a list of tags is topped up with popular ones, which means counting every tag.
const fewTags = 10

// RecommendedTags ranks the tags that a user lacks and that similar users have;
// the most held tags fill a short list. It leaves out "unsubscribed", and a second
// value for a tag such as "country:fr" if similar users all have just one.
func (s *Service) RecommendedTags(ctx context.Context, user string, page store.Page) (store.List[Ranked], error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	tags := rank.NewReader(s.store, store.Tags, s.caps)
	own, err := tags.Set(ctx, user)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	alike, err := tags.Neighbourhood(ctx, own)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	settled := settledFamilies(own, alike.Rows)
	unwanted := func(tag store.Scored) bool {
		return tag.Score == 0 || tag.ID == tagging.Unsubscribed || rank.Has(own, tag.ID) || settled[family(tag.ID)]
	}
	list := rank.Finish(slices.DeleteFunc(store.Best(alike.Candidates, 2*rank.Depth), unwanted))
	if len(list) < fewTags {
		popular, err := s.popularTags(ctx)
		if err != nil {
			return store.List[Ranked]{}, err
		}
		list = rank.TopUp(list, slices.DeleteFunc(popular, unwanted))
	}
	return rank.Page(list, page, func(tag string) (rank.Reason, []string) {
		if related := alike.Because(tag); len(related) > 0 {
			return rank.RelatedTags, related
		}
		return rank.Popular, nil
	})
}

func (s *Service) popularTags(ctx context.Context) ([]store.Scored, error) {
	names, err := s.store.Known(ctx, store.Tags, "")
	if err != nil {
		return nil, err
	}
	holders, err := s.store.Degrees(ctx, store.Tags, names)
	popular := make([]store.Scored, len(names))
	for i, name := range names {
		popular[i] = store.Scored{ID: name, Score: float64(holders[i])}
	}
	store.SortScored(popular)
	return popular, err
}

// family returns "country:" for "country:fr", and "" for a tag with no colon.
func family(tag string) string { return tag[:strings.IndexByte(tag, ':')+1] }

// settledFamilies returns the families of which the user has one tag, and no neighbour has two.
func settledFamilies(own []string, neighbours []rank.Row) map[string]bool {
	settled := map[string]bool{}
	for _, tag := range own {
		settled[family(tag)] = true
	}
	delete(settled, "")
	for _, row := range append([]rank.Row{{Targets: own}}, neighbours...) {
		for i := 1; i < len(row.Targets); i++ {
			if name := family(row.Targets[i]); name == family(row.Targets[i-1]) {
				delete(settled, name)
			}
		}
	}
	return settled
}
