package store

import (
	"context"
	"sync"
)

// callsPerLane is small so that changes pile up while a call waits for the disk.
const callsPerLane = 2

type laneID struct {
	rel       *Relation
	partition int
}

// A lane gathers concurrent small changes to one partition into shared script calls.
type lane struct {
	laneID
	mu      sync.Mutex
	changes []Change
	waiters []chan laneResult
	drivers int
}

type laneResult struct {
	outcome Outcome
	err     error
}

// ApplyOne makes one change. Concurrent calls share a script call, and so one
// round trip and one fsync; none waits for company.
func (s *Store) ApplyOne(ctx context.Context, rel *Relation, change Change) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	id := laneID{rel, s.PartitionOf(change.Subject)}
	entry, found := s.lanes.Load(id)
	if !found {
		entry, _ = s.lanes.LoadOrStore(id, &lane{laneID: id})
	}
	l, done := entry.(*lane), make(chan laneResult, 1)

	l.mu.Lock()
	l.changes, l.waiters = append(l.changes, change), append(l.waiters, done)
	if l.drivers < callsPerLane {
		l.drivers++
		go s.drive(l)
	}
	l.mu.Unlock()

	select {
	case result := <-done:
		return result.outcome, result.err
	case <-ctx.Done():
		return Outcome{}, markOutage(ctx.Err())
	}
}

func (s *Store) drive(l *lane) {
	for {
		changes, waiters := l.take(s.callWeight(l.rel))
		if len(changes) == 0 {
			return
		}
		// The call serves many callers, so no one caller's context may cancel it.
		outcomes, err := s.relate(context.Background(), l.rel, l.partition, changes)
		for i, done := range waiters {
			result := laneResult{err: err}
			if err == nil {
				result.outcome = outcomes[i]
				result.outcome.NewSubjects = 0
			}
			done <- result
		}
	}
}

// take returns the next call's changes, or retires the driver when there are none.
func (l *lane) take(maxWeight int) ([]Change, []chan laneResult) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.changes) == 0 {
		l.drivers--
		return nil, nil
	}
	n := fitInCall(l.changes, maxWeight)
	changes, waiters := l.changes[:n:n], l.waiters[:n:n]
	l.changes, l.waiters = l.changes[n:], l.waiters[n:]
	return changes, waiters
}
