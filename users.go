package venn

import (
	"cmp"
	"context"
	"errors"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
)

// DeleteUser removes a user with the profile, tags, likes, follows and open
// lottery entries. An unknown user is an error. An unsubscribed address stays unsubscribed.
func (a *App) DeleteUser(ctx context.Context, user string) error {
	user, err := a.store.Find(ctx, store.Users, user)
	if err != nil {
		return err
	}
	return a.deleteUser.Do(ctx, "user:"+user, user)
}

func (a *App) runDeleteUser(ctx context.Context, user string) error {
	steps := []func(context.Context, string) error{
		a.Tags.DropProfile,
		a.Lotteries.DropUser,
		a.orders.DropUser,
	}
	for _, step := range steps {
		if err := step(ctx, user); err != nil {
			return err
		}
	}
	return a.store.Erase(ctx, store.Users, user)
}

type userMerge struct {
	From string `json:"from"`
	Into string `json:"into"`
}

// MergeUser gives into everything that user has, and then deletes user. Where
// both have an address or a name, into keeps its own. Both must exist. If both
// have orders, all customers are scored again, since scores are relative.
func (a *App) MergeUser(ctx context.Context, user, into string) error {
	user, err := a.store.Find(ctx, store.Users, user)
	if err != nil {
		return err
	}
	if into, err = a.store.Find(ctx, store.Users, into); err != nil {
		return err
	}
	if user == into {
		return fault.Invalid("a user cannot be merged into itself")
	}
	accounts, err := a.orders.Accounts(ctx, []string{user, into})
	if err != nil {
		return err
	}
	if len(accounts[0]) > 0 && len(accounts[1]) > 0 {
		return a.mergeBuyer.Do(ctx, orders.Lease, userMerge{user, into})
	}
	// One merge at a time, or two in opposite directions would delete both users.
	return a.mergeUser.Do(ctx, store.MergeLease, userMerge{user, into})
}

func (a *App) runMergeBuyer(ctx context.Context, merge userMerge) error {
	err := a.mergeUser.Do(ctx, store.MergeLease, merge)
	// After a crash the merge may be done, and its user gone, with the scoring still to do.
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	return cmp.Or(a.importer().Rescore(ctx), err)
}

func (a *App) runMergeUser(ctx context.Context, merge userMerge) error {
	for _, user := range []string{merge.From, merge.Into} {
		if err := a.store.Require(ctx, store.Users, user); err != nil {
			return err
		}
	}
	if err := a.orders.Copy(ctx, []string{merge.From}, []string{merge.Into}); err != nil {
		return err
	}
	if err := a.store.CopyEdges(ctx, store.Users, merge.From, merge.Into); err != nil {
		return err
	}
	steps := []func(ctx context.Context, from, into string) error{
		a.mergeProfiles,
		a.Lotteries.MergeUser,
	}
	for _, step := range steps {
		if err := step(ctx, merge.From, merge.Into); err != nil {
			return err
		}
	}
	// The user who goes may be the one found under the address. That is put right
	// before the deletion, since a merge is not resumed once its user is gone.
	if err := a.Tags.DropProfile(ctx, merge.From); err != nil {
		return err
	}
	if err := a.mergeProfiles(ctx, merge.Into, merge.Into); err != nil {
		return err
	}
	return a.runDeleteUser(ctx, merge.From)
}

func (a *App) mergeProfiles(ctx context.Context, from, into string) error {
	profiles, err := a.Tags.Profiles(ctx, []string{from, into})
	if err != nil {
		return err
	}
	old, kept := profiles[0], &profiles[1]
	kept.Name = cmp.Or(kept.Name, old.Name)
	if kept.Address() == "" {
		kept.Email = old.Address()
	}
	return a.Tags.FillProfiles(ctx, profiles[1:])
}
