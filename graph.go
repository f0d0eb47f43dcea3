package venn

import (
	"context"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/recommend"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

// wireGraph lets queries use follows and likes.
func (a *App) wireGraph() {
	a.Segments.Register(query.Followers, a.linkedTo(store.Follows))
	a.Segments.Register(query.Liked, a.linkedTo(store.Likes))
	// Whom one user follows is all in that user's partition, so it has to be scattered.
	a.Segments.Register(query.Following, func(ctx context.Context, name string) (segment.Members, error) {
		user, err := a.store.Find(ctx, store.Users, name)
		return segment.Members{IDs: a.store.Scan(ctx, a.store.Forward(store.Follows, user))}, err
	})
}

func (a *App) linkedTo(rel *store.Relation) segment.Source {
	return func(ctx context.Context, name string) (segment.Members, error) {
		target, err := a.store.Find(ctx, rel.Targets, name)
		return segment.Members{Key: a.store.ReverseOf(rel, target)}, err
	}
}

// ItemsForQuery ranks items for all the users that a query matches, as Recommend.AudienceItems does.
func (a *App) ItemsForQuery(ctx context.Context, text, tag string, page Page) (List[recommend.RankedItem], error) {
	audience, err := a.Segments.Freeze(ctx, text)
	if err != nil {
		return List[recommend.RankedItem]{}, err
	}
	defer audience.Close()
	return a.Recommend.AudienceItems(ctx, audience, tag, page)
}
