package recommend

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// RankedItem is an entry of a ranked list of items.
type RankedItem struct {
	Ranked
	Title string `json:"title"`
	URL   string `json:"url"`
}

// A shelf is the items that one request or batch may recommend, with all it
// has read about them. It is safe for concurrent use.
type shelf struct {
	*Service
	// tag, if not empty, is a tag that they must have.
	tag   string
	now   time.Time
	items int

	likes, itemTags *rank.Reader
	offered         rank.Memo[bool]
	leaders         rank.Memo[[]store.Scored]
}

func (s *Service) openShelf(ctx context.Context, rawTag string) (*shelf, error) {
	tag, err := s.findItemTag(ctx, rawTag)
	if err != nil {
		return nil, err
	}
	items, err := s.store.Size(ctx, s.store.Rosters(store.Items)...)
	return &shelf{
		Service: s, tag: tag, now: time.Now(), items: items,
		likes: rank.NewReader(s.store, store.Likes, s.caps), itemTags: rank.NewReader(s.store, store.ItemTags, s.caps.Narrowed()),
	}, err
}

// offers reports for each item whether it is on the shelf: not hidden, not expired, and with the tag.
func (sh *shelf) offers(ctx context.Context, items []string) ([]bool, error) {
	return sh.offered.Get(items, func(items []string) (offered []bool, err error) {
		if sh.tag == "" {
			offered = slices.Repeat([]bool{true}, len(items))
		} else if offered, err = sh.store.Holds(ctx, sh.store.ReverseOf(store.ItemTags, sh.tag), items); err != nil {
			return nil, err
		}
		fields, err := sh.readFields(ctx, items, hiddenKey, expiresKey)
		if err != nil {
			return nil, err
		}
		for i, hidden := range fields[hiddenKey] {
			if expires := parseExpiry(fields[expiresKey][i]); hidden != "" || expires != nil && !expires.After(sh.now) {
				offered[i] = false
			}
		}
		return offered, nil
	})
}

// take returns the first want entries of a ranking that are on the shelf and not in skip, which is sorted.
func (sh *shelf) take(ctx context.Context, ranking []store.Scored, want int, skip []string) ([]store.Scored, error) {
	var taken []store.Scored
	for size := want; len(ranking) > 0 && len(taken) < want; size = min(2*size, len(ranking)) {
		batch := rank.First(ranking, size)
		offered, err := sh.offers(ctx, store.IDs(batch))
		if err != nil {
			return nil, err
		}
		taken, ranking = append(taken, rank.Without(store.Where(batch, offered), skip)...), ranking[len(batch):]
	}
	return rank.First(taken, want), nil
}

// takeFrom is take for a ranking that costs more the deeper it is read. Where
// most items are withheld, as old news is, it settles for rank.Enough.
func (sh *shelf) takeFrom(ctx context.Context, read func(top int) ([]store.Scored, error), want int, skip []string) ([]store.Scored, error) {
	for top := want + want/4; ; top *= 4 {
		ranking, err := read(top)
		if err != nil {
			return nil, err
		}
		taken, err := sh.take(ctx, ranking, want, skip)
		if err != nil || len(taken) >= min(want, rank.Enough) || len(ranking) < top {
			return taken, err
		}
	}
}

// takeBest is take for scores by item.
func (sh *shelf) takeBest(ctx context.Context, scores iter.Seq2[string, float64], want int, skip []string) ([]store.Scored, error) {
	return sh.takeFrom(ctx, func(top int) ([]store.Scored, error) { return store.Best(scores, top), nil }, want, skip)
}

// popular returns the most liked items, scored by their likes.
func (sh *shelf) popular(ctx context.Context, want int, skip []string) ([]store.Scored, error) {
	return sh.takeFrom(ctx, func(top int) ([]store.Scored, error) {
		return sh.leaders.One(strconv.Itoa(top), func() ([]store.Scored, error) { return sh.readLeaders(ctx, top) })
	}, want, skip)
}

// readLeaders returns the top items by likes. Finding those with a rare tag
// among all would take long, so then it counts the tag's items instead.
func (sh *shelf) readLeaders(ctx context.Context, top int) ([]store.Scored, error) {
	if sh.tag == "" {
		return sh.store.Leaders(ctx, store.Likes, top)
	}
	sets := sh.store.Reverses(store.ItemTags, sh.tag)
	size, err := sh.store.Size(ctx, sets...)
	if err != nil {
		return nil, err
	}
	if size > top*4 {
		return sh.store.Leaders(ctx, store.Likes, top)
	}
	items, err := sh.store.Members(ctx, sets...)
	if err != nil {
		return nil, err
	}
	likes, err := sh.likes.Degrees(ctx, items)
	counts := make(map[string]float64, len(likes))
	for i, count := range likes {
		counts[items[i]] = float64(count)
	}
	return store.Best(maps.All(counts), top), err
}

// tagged returns the items with the most weight of tags. On a shelf with a tag, all its items count.
func (sh *shelf) tagged(ctx context.Context, weights []store.Scored, want int, skip []string) ([]store.Scored, error) {
	return sh.takeFrom(ctx, func(top int) ([]store.Scored, error) {
		return sh.itemTags.Vote(ctx, rank.First(weights, profileTags), sh.tag, top)
	}, want, skip)
}

// page returns a page of a ranking, with each item's title and link.
func (sh *shelf) page(ctx context.Context, r itemRanking, page store.Page) (store.List[RankedItem], error) {
	results, err := rank.Page(r.list, page, r.explain)
	if err != nil {
		return store.List[RankedItem]{}, err
	}
	items := make([]RankedItem, len(results.Items))
	for i, result := range results.Items {
		items[i].Ranked = result
	}
	err = sh.label(ctx, items)
	return store.WithItems(results, items), err
}

func (sh *shelf) label(ctx context.Context, items []RankedItem) error {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	fields, err := sh.readFields(ctx, ids, titlesKey, urlsKey)
	if err != nil {
		return err
	}
	for i := range items {
		items[i].Title, items[i].URL = fields[titlesKey][i], fields[urlsKey][i]
	}
	return nil
}
