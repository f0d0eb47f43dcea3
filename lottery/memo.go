package lottery

import (
	"fmt"
	"sync"
)

// A memo keeps what was worked out from a few lotteries, each until it changes.
type memo[T any] struct {
	room int

	mu   sync.Mutex
	kept map[string]versioned[T] // by lottery
}

type versioned[T any] struct {
	version string
	value   T
}

// of returns what build gave for this revision. Callers take turns, so a crowd shares one build.
func (m *memo[T]) of(h *head, build func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	version := fmt.Sprint(h.SeedHash, h.Revision)
	if kept := m.kept[h.id]; kept.version == version {
		return kept.value, nil
	}
	if delete(m.kept, h.id); m.kept == nil || len(m.kept) == m.room {
		m.kept = map[string]versioned[T]{}
	}
	value, err := build()
	if err == nil {
		m.kept[h.id] = versioned[T]{version, value}
	}
	return value, err
}
