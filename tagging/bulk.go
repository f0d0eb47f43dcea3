package tagging

import (
	"cmp"
	"context"
)

// Suppress keeps clean addresses out of every mailing, until the Unsubscribed
// tag is removed from a user who has the address.
func (s *Service) Suppress(ctx context.Context, addresses []string) error {
	return s.store.Scatter(ctx, "SADD", s.store.SplitKey(suppressedKey), addresses, nil)
}

// MoveProfiles gives each user of into the name and address that they lack from
// the profile at the same place in from, and then drops that profile, as the
// first step of a merge. Each id in from is an address and has no other.
func (s *Service) MoveProfiles(ctx context.Context, from []Profile, into []string) error {
	kept, err := s.Profiles(ctx, into)
	if err != nil {
		return err
	}
	ids := make([]string, len(from))
	for i, old := range from {
		ids[i], kept[i].Name = old.ID, cmp.Or(kept[i].Name, old.Name)
		if kept[i].Address() == "" {
			kept[i].Email = old.ID
		}
	}
	if err := s.suppressAddressesOf(ctx, ids); err != nil {
		return err
	}
	if err := s.FillProfiles(ctx, kept); err != nil {
		return err
	}
	return s.store.Scatter(ctx, "HDEL", s.store.SplitKey(namesKey), ids, nil)
}
