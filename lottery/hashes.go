package lottery

import (
	"context"
	"slices"
)

// fieldsPerCall keeps one read of a hash short.
const fieldsPerCall = 5000

// fields returns the values of a hash's fields; "" where there is none.
func (s *Service) fields(ctx context.Context, key string, names []string) ([]string, error) {
	values := make([]string, 0, len(names))
	for chunk := range slices.Chunk(names, fieldsPerCall) {
		replies, err := s.store.Client.HMGet(ctx, key, chunk...).Result()
		if err != nil {
			return nil, err
		}
		for _, reply := range replies {
			value, _ := reply.(string)
			values = append(values, value)
		}
	}
	return values, nil
}

// eachField calls fn for every field of a hash, perhaps twice for some.
func (s *Service) eachField(ctx context.Context, key string, fn func(name, value string)) error {
	for pairs, err := range s.store.ScanFields(ctx, key) {
		if err != nil {
			return err
		}
		for pair := range slices.Chunk(pairs, 2) {
			fn(pair[0], pair[1])
		}
	}
	return nil
}
