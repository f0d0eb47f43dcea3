package lottery

import "context"

// HaveEntered reports for each clean id whether MergeUser or DropUser would have any lottery to look at.
func (s *Service) HaveEntered(ctx context.Context, users []string) ([]bool, error) {
	ids, err := s.IDs(ctx)
	if err != nil {
		return nil, err
	}
	found := make([]bool, len(users))
	for _, id := range ids {
		entered, err := s.store.Holds(ctx, func(int) string { return s.key(id, entrantsKey) }, users)
		if err != nil {
			return nil, err
		}
		inherited, err := s.store.Fields(ctx, func(int) string { return s.key(id, mergedKey) }, users)
		if err != nil {
			return nil, err
		}
		for i := range found {
			found[i] = found[i] || entered[i] || inherited[i] != ""
		}
	}
	return found, nil
}
