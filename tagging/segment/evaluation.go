package segment

import (
	"context"
	"errors"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// attempts is how often a query is started before giving up on a store that keeps changing under it.
const attempts = 5

var errUnsettled = fault.Unavailable("what the query depends on changed while it ran; try again", nil)

// keyFunc names a set's share in each partition.
type keyFunc = func(partition int) string

// An input is a stored set that a program reads.
type input struct {
	key keyFunc
	// floor, for a set that can expire, is the least it must hold in each partition.
	floor []int
}

// An evaluation is one attempt at answering: the queries resolved so far and all that they read.
type evaluation struct {
	*Service
	*plan.Graph
	inputs []input
	users  plan.Set
	// scope holds the users who may be in the answer: with a sample, those it has been worked out for.
	scope []plan.Set

	tags     map[string]plan.Set
	mentions []mention // tags that still have to prove known
	leaves   map[leaf]plan.Set
	samples  []string
	trail    []string // the segments being resolved, outermost first

	book      *book
	consulted []string // the fields of the book that the answer depends on
	// checkOnly resolves names without preparing any set.
	checkOnly bool
	temporary []*Audience
}

func (s *Service) newEvaluation() *evaluation {
	e := &evaluation{Service: s, Graph: plan.NewGraph(), tags: map[string]plan.Set{}, leaves: map[leaf]plan.Set{}}
	e.users = e.input(s.store.RosterOf(store.Users), nil)
	return e
}

func (e *evaluation) input(key keyFunc, floor []int) plan.Set {
	e.inputs = append(e.inputs, input{key, floor})
	return e.Input()
}

// evaluate calls answer until it has run against definitions and temporary sets that held still.
func (s *Service) evaluate(ctx context.Context, answer func(*evaluation) error) error {
	for range attempts {
		e := s.newEvaluation()
		err := answer(e)
		for _, set := range e.temporary {
			set.Close()
		}
		if err == nil || fault.IsRefusal(err) {
			if stale := e.confirmBook(ctx); stale != nil {
				err = stale
			}
		}
		if !errors.Is(err, errUnsettled) {
			return err
		}
	}
	return errUnsettled
}

// consult returns the book, and notes that the answer depends on one of its fields.
func (e *evaluation) consult(ctx context.Context, field string) (_ *book, err error) {
	if e.book == nil {
		e.book, err = e.currentBook(ctx)
		e.consulted = []string{renamedField}
	}
	e.consulted = append(e.consulted, field)
	return e.book, err
}

// confirmBook catches a rename that emptied a tag after a saved query naming it was read.
func (e *evaluation) confirmBook(ctx context.Context) error {
	if e.book == nil {
		return nil
	}
	now, err := e.currentBook(ctx)
	if err == nil && slices.ContainsFunc(e.consulted, func(field string) bool { return now.fields[field] != e.book.fields[field] }) {
		return errUnsettled
	}
	return err
}

func (e *evaluation) inScope(set plan.Set) plan.Set {
	if len(e.scope) == 0 {
		return set
	}
	return e.And(set, e.And(e.scope...))
}
