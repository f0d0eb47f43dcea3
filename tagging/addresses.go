package tagging

import "context"

// ownersKey is the hash, split by address, of the first user to have each. It is a hint that readers confirm.
const ownersKey = "addresses"

// UsersByAddress returns for each clean address the user whose profile has it,
// or "". Of several such users it is the first who had it.
func (s *Service) UsersByAddress(ctx context.Context, addresses []string) ([]string, error) {
	owners, err := s.store.Fields(ctx, s.store.SplitKey(ownersKey), addresses)
	if err != nil {
		return nil, err
	}
	var claimed []string
	var places []int
	for i, owner := range owners {
		if owner != "" {
			claimed, places = append(claimed, owner), append(places, i)
		}
	}
	emails, err := s.store.Fields(ctx, s.store.SplitKey(emailsKey), claimed)
	for i, email := range emails {
		if email != addresses[places[i]] {
			owners[places[i]] = ""
		}
	}
	return owners, err
}

func (s *Service) indexAddresses(ctx context.Context, users, addresses []string) error {
	owners, err := s.UsersByAddress(ctx, addresses)
	if err != nil {
		return err
	}
	var free, takers []string
	// Backwards, so that of two users with one address the first is written last.
	for i := len(users) - 1; i >= 0; i-- {
		if owners[i] == "" || owners[i] == addresses[i] {
			free, takers = append(free, addresses[i]), append(takers, users[i])
		}
	}
	return s.store.Scatter(ctx, "HSET", s.store.SplitKey(ownersKey), free, takers)
}

// giveUpAddresses comes before users get the next addresses. A present one that unsubscribed
// stays so, and one that changes is no longer found under its user.
func (s *Service) giveUpAddresses(ctx context.Context, users, next []string) error {
	if err := s.suppressAddressesOf(ctx, users); err != nil {
		return err
	}
	present, err := s.store.Fields(ctx, s.store.SplitKey(emailsKey), users)
	if err != nil {
		return err
	}
	var leaving, addresses []string
	for i, address := range present {
		if address != "" && address != next[i] {
			leaving, addresses = append(leaving, users[i]), append(addresses, address)
		}
	}
	owners, err := s.store.Fields(ctx, s.store.SplitKey(ownersKey), addresses)
	if err != nil {
		return err
	}
	var freed []string
	for i, owner := range owners {
		if owner == leaving[i] {
			freed = append(freed, addresses[i])
		}
	}
	return s.store.Scatter(ctx, "HDEL", s.store.SplitKey(ownersKey), freed, nil)
}
