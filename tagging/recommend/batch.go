package recommend

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// MaxTopItems is the most items that a Batch gives each user.
const MaxTopItems = rank.Enough

// Batch recommends items to many users, as for a mailing. It gives what
// RecommendedItems gives, but reads each set once and ranks once for all users
// with the same likes and tags, so it does not see changes made while it lives.
type Batch struct {
	shelf *shelf
	top   int
	lists rank.Memo[[]RankedItem]
}

// NewBatch returns a batch that gives each user up to top items. A tag, if not empty, keeps only items that have it.
func (s *Service) NewBatch(ctx context.Context, top int, tag string) (*Batch, error) {
	if top < 1 || top > MaxTopItems {
		return nil, fault.Invalid("each user can be given 1 to %d items, not %d", MaxTopItems, top)
	}
	sh, err := s.openShelf(ctx, tag)
	return &Batch{shelf: sh, top: top}, err
}

// TopItems returns the best items for each user. Ids must be as lists and
// queries give them. Users may share a list, so callers must not change one.
func (b *Batch) TopItems(ctx context.Context, users []string) ([][]RankedItem, error) {
	tastes, err := b.shelf.readTastes(ctx, users)
	if err != nil {
		return nil, err
	}
	lists := make([][]RankedItem, len(users))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, t := range tastes {
		group.Go(func() (err error) {
			// No id or tag holds a control character.
			key := strings.Join(slices.Concat(t.likes, []string{"\n"}, t.dismissed, []string{"\n"}, t.tags), "\t")
			lists[i], err = b.lists.One(key, func() ([]RankedItem, error) { return b.rank(ctx, t) })
			return err
		})
	}
	return lists, group.Wait()
}

func (b *Batch) rank(ctx context.Context, t taste) ([]RankedItem, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ranking, err := b.shelf.rankFor(ctx, t, rank.Enough)
	if err != nil {
		return nil, err
	}
	list, err := b.shelf.page(ctx, ranking, store.Page{Limit: b.top})
	return list.Items, err
}
