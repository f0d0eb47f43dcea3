package store

import (
	"context"
	"sync"
	"time"
)

// A lane that has lately served a crowd of writers at once waits for half of them
// before its next call, though no longer than longestGather. Otherwise the first
// to come back would spend an fsync on itself alone, with the rest queued behind it.
const (
	smallestCrowd = 8
	longestGather = time.Millisecond
)

type laneID struct {
	rel       *Relation
	partition int
}

// A lane gathers concurrent small changes to one partition into shared script calls.
type lane struct {
	laneID
	mu      sync.Mutex
	waiting *batch
	driven  bool
	crowd   int
	filled  chan struct{} // if not nil, closed once half the crowd is waiting
}

// A batch is the changes that arrived while the one before it was being made.
type batch struct {
	changes  []Change
	outcomes []Outcome // of the changes that were made, which are the first
	err      error     // for the others
	done     chan struct{}
}

// ApplyOne makes one change. Concurrent calls share a script call, and so one
// round trip and one fsync; a lone writer does not wait for company.
func (s *Store) ApplyOne(ctx context.Context, rel *Relation, change Change) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	id := laneID{rel, s.PartitionOf(change.Subject)}
	entry, found := s.lanes.Load(id)
	if !found {
		entry, _ = s.lanes.LoadOrStore(id, &lane{laneID: id})
	}
	b, place := s.join(entry.(*lane), change)
	select {
	case <-b.done:
	case <-ctx.Done():
		return Outcome{}, markOutage(ctx.Err())
	}
	if place >= len(b.outcomes) {
		return Outcome{}, b.err
	}
	outcome := b.outcomes[place]
	outcome.NewSubjects = 0
	return outcome, nil
}

func (s *Store) join(l *lane, change Change) (b *batch, place int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == nil {
		l.waiting = &batch{done: make(chan struct{})}
	}
	if !l.driven {
		l.driven = true
		go s.drive(l)
	}
	l.waiting.changes = append(l.waiting.changes, change)
	if l.filled != nil && len(l.waiting.changes) >= l.crowd/2 {
		close(l.filled)
		l.filled = nil
	}
	return l.waiting, len(l.waiting.changes) - 1
}

func (s *Store) drive(l *lane) {
	for b := l.take(); b != nil; b = l.take() {
		for rest := b.changes; len(rest) > 0 && b.err == nil; rest = b.changes[len(b.outcomes):] {
			var outcomes []Outcome
			// The call serves many callers, so no one caller's context may cancel it.
			outcomes, b.err = s.relate(context.Background(), l.rel, l.partition, rest[:fitInCall(rest, s.callWeight(l.rel))])
			b.outcomes = append(b.outcomes, outcomes...)
		}
		filled := l.expect(len(b.changes))
		if close(b.done); filled != nil {
			select {
			case <-filled:
			case <-time.After(longestGather):
			}
		}
	}
}

// expect returns a channel that is closed when the next batch is worth a call, or nil if it is already.
func (l *lane) expect(served int) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := 0
	if l.waiting != nil {
		waiting = len(l.waiting.changes)
	}
	if l.crowd = max(l.crowd-1, served+waiting); l.crowd >= smallestCrowd && waiting < l.crowd/2 {
		l.filled = make(chan struct{})
	}
	return l.filled
}

// take returns the waiting batch, or retires the driver when there is none.
func (l *lane) take() *batch {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.filled != nil { // the crowd has gone
		l.filled, l.crowd = nil, 0
	}
	b := l.waiting
	l.waiting, l.driven = nil, b != nil
	return b
}
