// Package recommend keeps items and users' likes, and ranks similar users, tags
// and items. Every list is worked out from the sets when it is asked for, so a
// like affects the very next request.
//
// Every function takes ids and tags as people type them. A write creates the
// users and items it names, unless it only removes; a read about an unknown one is an error.
package recommend

import (
	"context"

	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// Service keeps items and likes, and ranks. Get one from venn.Open.
type Service struct {
	store    *store.Store
	deleting store.Intent[string]
	caps     rank.Caps
}

// New returns the service for a store.
func New(s *store.Store) *Service {
	service := &Service{store: s, caps: rank.Capped}
	service.deleting = store.NewIntent(s, "delete-item", service.eraseItem)
	return service
}

// Exact returns a service whose rankings read every set involved, however long that takes.
func (s *Service) Exact() *Service {
	exact := *s
	exact.caps = rank.Uncapped
	return &exact
}

// Ranked is an entry of a ranked list.
type Ranked = rank.Ranked

// Like is a user liking an item.
type Like struct{ User, Item string }

// Like records that a user likes an item, and reports whether that is new.
func (s *Service) Like(ctx context.Context, user, item string) (bool, error) {
	added, err := s.link(ctx, store.Likes, Like{user, item})
	return added > 0, err
}

// LikeAll adds any number of likes, and counts the new ones. If one is invalid,
// none is added. After any other error some have been added, and repeating the call is safe.
func (s *Service) LikeAll(ctx context.Context, likes []Like) (added int, err error) {
	return s.link(ctx, store.Likes, likes...)
}

// Unlike removes a like, and reports whether there was one.
func (s *Service) Unlike(ctx context.Context, user, item string) (bool, error) {
	return s.unlink(ctx, store.Likes, user, item)
}

// Dismiss keeps an item out of a user's recommendations, and reports whether that is new.
func (s *Service) Dismiss(ctx context.Context, user, item string) (bool, error) {
	added, err := s.link(ctx, store.Dismissed, Like{user, item})
	return added > 0, err
}

// Undismiss lets an item be recommended to a user again, and reports whether it was dismissed.
func (s *Service) Undismiss(ctx context.Context, user, item string) (bool, error) {
	return s.unlink(ctx, store.Dismissed, user, item)
}

// Likes lists the items that a user likes.
func (s *Service) Likes(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	return s.store.PageOfTargets(ctx, store.Likes, user, page)
}

// Likers lists the users who like an item.
func (s *Service) Likers(ctx context.Context, item string, page store.Page) (store.List[string], error) {
	return s.store.PageOfSubjects(ctx, store.Likes, item, page)
}

// Dismissed lists the items that a user has dismissed.
func (s *Service) Dismissed(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	return s.store.PageOfTargets(ctx, store.Dismissed, user, page)
}

func (s *Service) link(ctx context.Context, rel *store.Relation, likes ...Like) (added int, err error) {
	pairs := make([]store.Pair, len(likes))
	for i, like := range likes {
		if pairs[i], err = store.CleanPair(like.User, like.Item); err != nil {
			return 0, err
		}
	}
	if rel == store.Likes {
		if err := orders.NewHistory(s.store).KeepLikes(ctx, pairs); err != nil {
			return 0, err
		}
	}
	outcome, err := s.store.Link(ctx, rel, pairs...)
	return outcome.Added, err
}

func (s *Service) unlink(ctx context.Context, rel *store.Relation, user, item string) (bool, error) {
	pair, err := store.CleanPair(user, item)
	if err != nil {
		return false, err
	}
	return s.store.Unlink(ctx, rel, pair)
}
