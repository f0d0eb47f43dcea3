package social

import (
	"context"
	"fmt"

	"github.com/vennkit/venn/internal/store"
)

// blockChange is the stored intent to add or lift a block.
type blockChange struct {
	User  string `json:"user"`
	Other string `json:"other"`
	Lift  bool   `json:"lift,omitempty"`
}

// subject names the lease under which changes to this block take turns.
func (c blockChange) subject() string { return fmt.Sprintf("block:%q:%q", c.User, c.Other) }

// Block ends follows between two users in both directions, prevents new ones,
// and keeps each out of the other's suggestions.
func (s *Service) Block(ctx context.Context, user, other string) error {
	return s.requestBlock(ctx, user, other, false)
}

// Unblock lifts user's block, if any. Follows that it ended stay ended.
func (s *Service) Unblock(ctx context.Context, user, other string) error {
	return s.requestBlock(ctx, user, other, true)
}

// Blocks lists whom a user blocks.
func (s *Service) Blocks(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	return s.store.PageOfTargets(ctx, store.Blocks, user, page)
}

func (s *Service) requestBlock(ctx context.Context, user, other string, lift bool) error {
	pair, err := distinct(user, other, "block")
	if err != nil {
		return err
	}
	change := blockChange{pair.Subject, pair.Target, lift}
	return s.blocking.Do(ctx, change.subject(), change)
}

// changeBlock writes the block in each user's partition, where one script ends
// that user's follow and bars the next. The block is listed only while both halves are in force.
func (s *Service) changeBlock(ctx context.Context, c blockChange) error {
	ctx = context.WithoutCancel(ctx) // a caller who hangs up must not leave half a block
	own, mirror := store.Pair{Subject: c.User, Target: c.Other}, store.Pair{Subject: c.Other, Target: c.User}
	if c.Lift {
		if _, err := s.store.Unlink(ctx, store.Blocks, own); err != nil {
			return err
		}
		_, err := s.store.Unlink(ctx, store.BlockedBy, mirror)
		return err
	}
	if _, err := s.store.Link(ctx, store.BlockedBy, mirror); err != nil {
		return err
	}
	_, err := s.store.Link(ctx, store.Blocks, own)
	return err
}
