package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/tagging"
)

type userLoader struct {
	*run
	prefixes     []string
	knowsConsent bool
}

func (l *userLoader) open(s *sheet) (func(table.Row) error, error) {
	if s.isShopifyOrders() && l.opts.Columns["id"] == "" {
		return nil, fault.Invalid("%s: this is a list of orders, whose ids, names and tags are not its customers'; use `venn import orders`", s.Name)
	}
	columns, err := l.tagColumns(s)
	if err == nil {
		err = columns.findFlags()
	}
	if err != nil {
		return nil, err
	}
	if columns.empty() && l.opts.Replace {
		return nil, s.refuse("--replace would take every tag away, as no column holds tags; name it with --tags-column")
	}
	consent := consentOf(s)
	l.prefixes, l.knowsConsent = columns.prefixes(), l.knowsConsent || consent.stated()
	idAt, emailAt := s.column("id"), s.column("email")
	names := nameColumns{s, s.column("name"), s.column("first-name"), s.column("last-name")}

	return func(row table.Row) error {
		id, err := s.id(row, idAt)
		if err != nil {
			return err
		}
		var r record
		if r.contact, err = s.address(row, emailAt); err != nil {
			return err
		}
		if id == "" && r.contact == "" {
			return s.blame(max(idAt, emailAt), errEmpty)
		}
		if r.name, err = names.read(row); err != nil {
			return err
		}
		if r.values, err = columns.tags(row); err != nil {
			return err
		}
		if r.sets, err = columns.sets(row); err != nil {
			return err
		}
		refused, err := consent.refused(row)
		if err != nil {
			return err
		}
		if refused {
			r.values = append(r.values, tagging.Unsubscribed)
		}
		l.filePerson(id, r, slices.Contains(r.values, tagging.Unsubscribed))
		return nil
	}, nil
}

// address returns the clean e-mail address in a column; "" if there is none.
func (s *sheet) address(row table.Row, at int) (string, error) {
	cell := s.text(row, at)
	if cell == "" {
		return "", nil
	}
	profile, err := tagging.Profile{ID: "any", Email: cell}.Clean()
	return profile.Email, s.blame(at, err)
}

type nameColumns struct {
	sheet              *sheet
	whole, first, last int
}

func (c nameColumns) read(row table.Row) (string, error) {
	at, name := c.whole, c.sheet.text(row, c.whole)
	if name == "" && max(c.first, c.last) != noColumn {
		at, name = max(c.first, c.last), c.sheet.text(row, c.first)+" "+c.sheet.text(row, c.last)
	}
	if name == "" {
		return "", nil
	}
	profile, err := tagging.Profile{ID: "any", Name: name}.Clean()
	return profile.Name, c.sheet.blame(at, err)
}

func (l *userLoader) write(ctx context.Context) error {
	if err := l.resolveAddresses(ctx); err != nil {
		return err
	}
	// So that NOT unsubscribed is a valid query even while everyone consents.
	if l.knowsConsent && !l.opts.DryRun {
		if _, err := l.Tags.Create(ctx, tagging.Unsubscribed); err != nil {
			return err
		}
	}
	terms, err := l.Orders.Terms(ctx)
	if err != nil {
		return err
	}
	var joinedCustomers atomic.Bool
	joinedCustomers.Store(terms.Stale)
	err = l.writeBatches(ctx, func(ctx context.Context, groups []group) error {
		people := make([]person, len(groups))
		for i, g := range groups {
			people[i] = l.identify(g)
			l.collectTags(&people[i], g.records)
		}
		if joins, err := l.expectJoin(ctx, people); err != nil {
			return err
		} else if joins {
			joinedCustomers.Store(true)
		}
		if err := l.absorb(ctx, people); err != nil {
			return err
		}
		return l.writePeople(ctx, people)
	})
	if err != nil || !joinedCustomers.Load() {
		return err
	}
	return l.rescore(ctx)
}

func (l *userLoader) collectTags(p *person, records []record) {
	p.tags = union(records)
	sets := make([]string, len(l.prefixes))
	for _, r := range records {
		for i, tag := range r.sets {
			sets[i] = cmp.Or(tag, sets[i])
		}
	}
	p.set(l.prefixes, sets)
	if l.opts.Replace {
		p.displaces = func(string) bool { return true }
	}
}

// union returns the values of all records, some perhaps more than once.
func union(records []record) []string {
	if len(records) == 1 {
		return records[0].values
	}
	var values []string
	for _, r := range records {
		values = append(values, r.values...)
	}
	return distinct(values)
}

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// set gives the person each tag that is not "", in place of others with the prefix at the same place.
func (p *person) set(prefixes, tags []string) {
	var displaced []string
	for i, tag := range tags {
		if tag != "" {
			p.tags, displaced = append(p.tags, tag), append(displaced, prefixes[i])
		}
	}
	if displaced != nil {
		p.displaces = func(tag string) bool {
			return slices.ContainsFunc(displaced, func(prefix string) bool { return strings.HasPrefix(tag, prefix) })
		}
	}
}

// alsoDisplace takes some tags from the person, besides those displaced already.
func (p *person) alsoDisplace(tags []string) {
	if earlier := p.displaces; len(tags) > 0 {
		p.displaces = func(tag string) bool { return slices.Contains(tags, tag) || earlier != nil && earlier(tag) }
	}
}

// writePeople stores people's tags and then their profiles.
func (r *run) writePeople(ctx context.Context, people []person) error {
	outcome, err := r.retag(ctx, people)
	if err != nil {
		return err
	}
	r.count(func(report *Report) {
		report.Users += len(people)
		report.NewUsers += outcome.NewSubjects
	})
	var profiles []tagging.Profile
	for _, p := range people {
		if p.Name != "" || p.Address() != "" {
			profiles = append(profiles, p.Profile)
		}
	}
	if r.opts.DryRun || len(profiles) == 0 {
		return nil
	}
	return r.Tags.FillProfiles(ctx, profiles)
}

// retag gives people their tags and takes away those that these displace,
// which unsubscribed never is.
func (r *run) retag(ctx context.Context, people []person) (store.Outcome, error) {
	changes := make([]store.Change, len(people))
	for i, p := range people {
		changes[i] = store.Change{Subject: p.ID, Add: p.tags}
	}
	var outcome store.Outcome
	if r.opts.DryRun || slices.ContainsFunc(people, func(p person) bool { return p.displaces != nil }) {
		held, exists, err := r.heldTags(ctx, people)
		if err != nil {
			return outcome, err
		}
		needed := changes[:0]
		for i, p := range people {
			change := p.changeFrom(held[i])
			outcome.Include(foreseen(change, exists[i]))
			if !exists[i] || len(change.Add)+len(change.Remove) > 0 {
				needed = append(needed, change)
			}
		}
		changes = needed
	}
	var err error
	if !r.opts.DryRun {
		outcome, err = r.Store.Apply(ctx, store.Tags, changes)
	}
	r.count(func(report *Report) {
		report.Assignments += outcome.Added
		report.Removed += outcome.Removed
	})
	return outcome, err
}

// heldTags returns people's sorted tags and whether each exists, as they are once any merges are made.
func (r *run) heldTags(ctx context.Context, people []person) ([][]string, []bool, error) {
	ids, owners := identities(people, r.opts.DryRun)
	sets, found, err := r.targetsOf(ctx, store.Tags, ids)
	if err != nil {
		return nil, nil, err
	}
	for i := len(people); i < len(ids); i++ {
		sets[owners[i]], found[owners[i]] = distinct(append(sets[owners[i]], sets[i]...)), true
	}
	return sets, found, nil
}

func (p person) changeFrom(held []string) store.Change {
	tags := distinct(p.tags)
	change := store.Change{Subject: p.ID, Add: without(tags, held)}
	if p.displaces != nil {
		change.Remove = slices.DeleteFunc(without(held, tags), func(tag string) bool {
			return tag == tagging.Unsubscribed || !p.displaces(tag)
		})
	}
	return change
}

// without returns the values that are not in sorted.
func without(values, sorted []string) (rest []string) {
	for _, value := range values {
		if _, found := slices.BinarySearch(sorted, value); !found {
			rest = append(rest, value)
		}
	}
	return rest
}
