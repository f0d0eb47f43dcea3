package rank

import (
	"slices"
	"sync"
)

// memoSize is how many values a Memo holds before it starts again.
const memoSize = 1 << 18

// Memo remembers values by id. The zero value is ready, and safe for concurrent use.
type Memo[V any] struct {
	mu     sync.RWMutex
	values map[string]V
}

// Get returns the value of each id, and calls fetch once for those it does not know.
func (m *Memo[V]) Get(ids []string, fetch func(missing []string) ([]V, error)) ([]V, error) {
	values := make([]V, len(ids))
	var missing []string
	var places []int
	m.mu.RLock()
	for i, id := range ids {
		var known bool
		if values[i], known = m.values[id]; !known {
			missing, places = append(missing, id), append(places, i)
		}
	}
	m.mu.RUnlock()
	if len(missing) == 0 {
		return values, nil
	}
	fetched, err := fetch(slices.Clip(missing))
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil || len(m.values) > memoSize {
		m.values = make(map[string]V, len(missing))
	}
	for i, id := range missing {
		m.values[id], values[places[i]] = fetched[i], fetched[i]
	}
	return values, nil
}

// One is Get for a single id.
func (m *Memo[V]) One(id string, fetch func() (V, error)) (value V, err error) {
	values, err := m.Get([]string{id}, func([]string) ([]V, error) {
		value, err := fetch()
		return []V{value}, err
	})
	if err != nil {
		return value, err
	}
	return values[0], nil
}
