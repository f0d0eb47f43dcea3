package tagging

import (
	"context"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/store"
)

// Unsubscribed is the tag that keeps an address out of every mailing. It
// belongs to the address: only Update and UpdateUsers, removing it, lift it.
const Unsubscribed = "unsubscribed"

// suppressedKey is the set, split by address, of addresses whose user held the
// tag when the profile was changed or dropped. With the addresses of the tag's
// holders it makes up all that unsubscribed, so tagging itself costs nothing extra.
const suppressedKey = "suppressed"

// Keeper has a backup copy the unsubscribed addresses after the tags, even if there were none when it
// listed the keys: deleting a user meanwhile moves an address from the one to the other.
func (s *Service) Keeper() backup.Keeper {
	return backup.Keeper{
		Claims: func(key store.Key) bool { return key.Placement == store.SplitKey && key.Name == suppressedKey },
		Copy:   func(ctx context.Context, w *backup.Writer) error { return w.Split(ctx, suppressedKey) },
	}
}

// UnsubscribedAddresses returns every address that must not be mailed.
func (s *Service) UnsubscribedAddresses(ctx context.Context) (map[string]bool, error) {
	all := map[string]bool{}
	// Holders first: a user being deleted is put on the list before losing the tag.
	for holders, err := range s.store.Scan(ctx, s.store.Reverses(store.Tags, Unsubscribed)...) {
		if err != nil {
			return nil, err
		}
		addresses, err := s.addressesOf(ctx, holders)
		if err != nil {
			return nil, err
		}
		for _, address := range addresses {
			all[address] = true
		}
	}
	for addresses, err := range s.store.Scan(ctx, s.store.Across(s.store.SplitKey(suppressedKey))...) {
		if err != nil {
			return nil, err
		}
		for _, address := range addresses {
			all[address] = true
		}
	}
	return all, nil
}

// addressesOf returns users' e-mail addresses, and those of their ids that are addresses.
func (s *Service) addressesOf(ctx context.Context, users []string) ([]string, error) {
	emails, err := s.store.Fields(ctx, s.store.SplitKey(emailsKey), users)
	var addresses []string
	for i, email := range emails {
		if email != "" {
			addresses = append(addresses, email)
		}
		if store.IsAddress(users[i]) {
			addresses = append(addresses, users[i])
		}
	}
	return addresses, err
}

func (s *Service) suppressAddressesOf(ctx context.Context, users []string) error {
	holds, err := s.store.Holds(ctx, s.store.ReverseOf(store.Tags, Unsubscribed), users)
	if err != nil {
		return err
	}
	return s.editSuppressed(ctx, "SADD", store.Where(users, holds))
}

func (s *Service) resubscribe(ctx context.Context, users []string) error {
	return s.editSuppressed(ctx, "SREM", users)
}

func (s *Service) editSuppressed(ctx context.Context, command string, users []string) error {
	addresses, err := s.addressesOf(ctx, users)
	if err != nil {
		return err
	}
	return s.store.Scatter(ctx, command, s.store.SplitKey(suppressedKey), addresses, nil)
}

func (s *Service) restoreUnsubscribed(ctx context.Context, profiles []Profile) error {
	var users, addresses []string
	for _, p := range profiles {
		if address := p.Address(); address != "" {
			users, addresses = append(users, p.ID), append(addresses, address)
		}
	}
	suppressed, err := s.store.Holds(ctx, s.store.SplitKey(suppressedKey), addresses)
	if err != nil {
		return err
	}
	_, err = s.store.Apply(ctx, store.Tags, store.ChangeEach(store.Where(users, suppressed), []string{Unsubscribed}, nil))
	return err
}
