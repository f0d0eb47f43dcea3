package importer

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
)

// A scorer turns the order history into tags.
type scorer struct {
	*run
	counts OrderCounts
	// standings holds the customers summed up so far. It is guarded like the report.
	standings map[string]orders.Standing
	asOf      int64
}

func (r *run) newScorer() *scorer {
	s := &scorer{run: r, standings: map[string]orders.Standing{}, asOf: math.MaxInt64}
	if last, _ := r.opts.lastMoment(); !last.IsZero() {
		s.asOf = last.Unix()
	}
	return s
}

// joinsCustomers reports whether one of the people has orders and absorbs a user who has too.
func (r *run) joinsCustomers(ctx context.Context, people []person) (bool, error) {
	var joining []person
	for _, p := range people {
		if len(p.absorbs) > 0 {
			joining = append(joining, p)
		}
	}
	ids, owners := identities(joining, true)
	accounts, err := r.Orders.Accounts(ctx, ids)
	customers := make([]int, len(joining))
	for i, account := range accounts {
		if len(account) > 0 {
			customers[owners[i]]++
		}
	}
	return slices.ContainsFunc(customers, func(n int) bool { return n > 1 }), err
}

// expectJoin reports whether absorbing will join customers, and then records that first, so
// that an import run again after an interruption scores them although it finds them joined.
func (r *run) expectJoin(ctx context.Context, people []person) (bool, error) {
	joins, err := r.joinsCustomers(ctx, people)
	if err != nil || !joins || r.opts.DryRun {
		return joins, err
	}
	return true, r.Orders.SetStale(ctx)
}

// rescore follows such a join, which leaves one customer with two sets of scores.
// The tags it changes are not the files', so the report does not count them.
func (r *run) rescore(ctx context.Context) error {
	r.report.Notes = append(r.report.Notes, "users who both had orders are joined, so all customers are scored again")
	if r.opts.DryRun {
		return nil
	}
	before := r.report
	defer func() { r.report = before }()
	return r.Store.WithLease(ctx, orders.Lease, r.scoreAgain)
}

// Rescore scores all customers again, as of the same day as the latest import of orders did. The caller holds orders.Lease.
func (im *Importer) Rescore(ctx context.Context) error {
	r := newRun("orders", Options{})
	r.Importer = im
	return r.scoreAgain(ctx)
}

func (r *run) scoreAgain(ctx context.Context) error {
	terms, err := r.Orders.Terms(ctx)
	if err != nil {
		return err
	}
	r.opts.AsOf = terms.AsOf
	return r.newScorer().score(ctx)
}

// score gives every customer in the history their scores and group, in place of the old ones.
func (s *scorer) score(ctx context.Context) error {
	s.begin(Scoring, 1)
	err := s.Orders.Each(ctx, func(user string) bool { _, met := s.standings[user]; return !met },
		func(user string, account orders.Account) { s.standings[user] = account.Standing(s.asOf) })
	if err != nil {
		return err
	}
	if err := s.announceScores(ctx); err != nil {
		return err
	}
	scale := orders.NewScale(slices.Collect(maps.Values(s.standings)))
	displaces := func(tag string) bool { return slices.Contains(orders.Tags, tag) }
	s.counts.Groups, s.counts.AsOf = map[string]int{}, s.opts.AsOf
	var latest int64
	s.begin(Scoring, int64(len(s.standings)))
	for users := range slices.Chunk(slices.Collect(maps.Keys(s.standings)), perCall) {
		exists, err := s.exist(ctx, store.Users, users)
		if err != nil {
			return err
		}
		var people []person
		for i, user := range users {
			tags := scale.Tags(s.standings[user])
			if latest = max(latest, s.standings[user].LastSeen); len(tags) > 0 {
				s.counts.Customers++
				s.counts.Groups[tags[0]]++
			}
			if exists[i] || s.opts.DryRun { // tagging would bring back a user deleted meanwhile
				people = append(people, person{Profile: tagging.Profile{ID: user}, tags: tags, displaces: displaces})
			}
		}
		if _, err := s.retag(ctx, people); err != nil {
			return err
		}
		s.advance(int64(len(users)))
	}
	if s.opts.AsOf == "" && latest > 0 {
		s.counts.AsOf = time.Unix(latest, 0).UTC().Format(time.DateOnly)
	}
	if s.opts.DryRun {
		return nil
	}
	return s.Orders.SetScored(ctx, s.opts.AsOf)
}

// announceScores makes the tags known, so that a query may name a group that is empty today.
func (s *scorer) announceScores(ctx context.Context) error {
	if s.opts.DryRun {
		return nil
	}
	for _, tag := range orders.Tags {
		if _, err := s.Tags.Create(ctx, tag); err != nil {
			return err
		}
	}
	return nil
}
