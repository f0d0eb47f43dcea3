package orders

import (
	"context"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

// givenKey is the set of the likes that only a purchase gave, and so that a cancellation
// may take back. A member is a user, a tab and an item, and is placed by its own hash.
// It may outlast its like, so whatever else adds a like must call KeepLikes.
const givenKey = "order-likes"

func likeNames(likes []store.Pair) []string {
	names := make([]string, len(likes))
	for i, like := range likes {
		names[i] = like.Subject + "\t" + like.Target
	}
	return names
}

// Likes pairs a user with each of some items.
func Likes(user string, items []string) []store.Pair {
	likes := make([]store.Pair, len(items))
	for i, item := range items {
		likes[i] = store.Pair{Subject: user, Target: item}
	}
	return likes
}

// GiveLikes adds the likes that purchases give. Save the accounts first, since Forget finds the likes by them.
func (h *History) GiveLikes(ctx context.Context, likes []store.Pair) error {
	var users []string
	for _, like := range likes {
		users = append(users, like.Subject)
	}
	held, err := h.likesOf(ctx, slices.Compact(users))
	if err != nil {
		return err
	}
	likes = slices.DeleteFunc(slices.Clone(likes), func(like store.Pair) bool {
		_, found := slices.BinarySearch(held[like.Subject], like.Target)
		return found
	})
	if err := h.store.Scatter(ctx, "SADD", h.store.SplitKey(givenKey), likeNames(likes), nil); err != nil {
		return err
	}
	_, err = h.store.Link(ctx, store.Likes, likes...)
	return err
}

// KeepLikes records that users make these likes themselves, so that no cancellation takes them back.
func (h *History) KeepLikes(ctx context.Context, likes []store.Pair) error {
	return h.store.Scatter(ctx, "SREM", h.store.SplitKey(givenKey), likeNames(likes), nil)
}

// TakeBackLikes removes those of some likes that only a purchase gave.
func (h *History) TakeBackLikes(ctx context.Context, likes []store.Pair) error {
	given, err := h.store.Holds(ctx, h.store.SplitKey(givenKey), likeNames(likes))
	if err != nil {
		return err
	}
	likes = store.Where(likes, given)
	var changes []store.Change
	for _, like := range likes {
		if len(changes) == 0 || changes[len(changes)-1].Subject != like.Subject {
			changes = append(changes, store.Change{Subject: like.Subject})
		}
		last := &changes[len(changes)-1]
		last.Remove = append(last.Remove, like.Target)
	}
	if _, err := h.store.Apply(ctx, store.Likes, changes); err != nil {
		return err
	}
	return h.store.Scatter(ctx, "SREM", h.store.SplitKey(givenKey), likeNames(likes), nil)
}

// copyLikes prepares a merge, so that a like which either user made stays theirs and one that only purchases gave stays so.
func (h *History) copyLikes(ctx context.Context, from, into []string) error {
	held, err := h.likesOf(ctx, from)
	if err != nil {
		return err
	}
	var old, moved []store.Pair
	for i, user := range from {
		old, moved = append(old, Likes(user, held[user])...), append(moved, Likes(into[i], held[user])...)
	}
	given, err := h.store.Holds(ctx, h.store.SplitKey(givenKey), likeNames(old))
	if err != nil {
		return err
	}
	var bought, own []store.Pair
	for i, like := range moved {
		if given[i] {
			bought = append(bought, like)
		} else {
			own = append(own, like)
		}
	}
	if err := h.GiveLikes(ctx, bought); err != nil {
		return err
	}
	return h.KeepLikes(ctx, own)
}

// likesOf returns the sorted items that each user likes.
func (h *History) likesOf(ctx context.Context, users []string) (map[string][]string, error) {
	sets, err := h.store.TargetsOfEach(ctx, store.Likes, users)
	held := map[string][]string{}
	for i, items := range sets {
		if len(items) > 0 {
			held[users[i]] = items
		}
	}
	return held, err
}
