// Package segment answers queries over users' tags, and keeps saved segments and scheduled jobs.
// Package query, below it, has the syntax.
//
// Answers are exact and live. Each partition of the store works out its share of a query in one
// script, so a user is always judged by the tags held at one moment.
package segment

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment/query"
)

// Service runs queries. Get one from venn.Open.
type Service struct {
	store    *store.Store
	tags     *tagging.Service
	sources  map[query.Kind]Source
	patience time.Duration
	lastBook atomic.Pointer[book]
	retire   store.Intent[retirement]
}

// New returns the service for a store.
func New(s *store.Store, tags *tagging.Service) *Service {
	service := &Service{store: s, tags: tags, patience: patience, sources: map[query.Kind]Source{}}
	service.retire = store.NewIntent(s, "retire-tag", func(ctx context.Context, r retirement) error {
		return s.WithLease(ctx, store.RetireLease, func(ctx context.Context) error { return service.runRetirement(ctx, r) })
	})
	return service
}

// Source finds the users that a query function such as followers(name) stands for. It gets the name
// as typed. For a name it does not know it returns a refusal, such as Unknown's.
type Source func(ctx context.Context, name string) (Members, error)

// Members is a set of users from a Source, in one of two forms.
type Members struct {
	// Key names the set's share in each partition. It must hold only existing users of that partition.
	Key func(partition int) string
	// IDs, used when Key is nil, yields ids in batches. Repeats and ids that are no user's are ignored.
	IDs iter.Seq2[[]string, error]
	// Unsplit, if not empty, is the key of one set that holds more such ids.
	Unsplit string
}

// Register gives a query function its source, before the service is shared between goroutines.
func (s *Service) Register(function query.Kind, source Source) { s.sources[function] = source }

// Unknown is the error for a name that is not among known, with the nearest that is. What says what
// was looked for, as in "lottery".
func Unknown(what, name string, known []string) error {
	if nearest := query.Nearest(name, known); nearest != "" {
		return fault.NotFound("there is no %s %q; did you mean %q?", what, name, nearest)
	}
	return fault.NotFound("there is no %s %q", what, name)
}

// Count returns how many users a query matches.
func (s *Service) Count(ctx context.Context, text string) (count int, err error) {
	err = s.evaluate(ctx, func(e *evaluation) error {
		set, err := e.resolve(ctx, text)
		if err != nil {
			return err
		}
		counts, err := e.count(ctx, set)
		if err == nil {
			count = counts[0]
		}
		return err
	})
	return count, err
}
