package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
)

// A person is what an import says about one user.
type person struct {
	tagging.Profile
	tags []string
	// displaces, if set, says which of the user's other tags are to go.
	displaces func(tag string) bool
	// absorbs are users known only by an address that turned out to be this one's.
	absorbs []string
}

// filePerson files a record under its user, or under its address if that is
// all it has. The address of a user with an id is filed as a claim to it.
func (r *run) filePerson(id string, rec record, unsubscribed bool) {
	r.records++
	rec.place = r.records
	if unsubscribed {
		r.report.Unsubscribed++
	}
	address := rec.contact
	if id == "" || id == address || address == "" && store.IsAddress(id) {
		id, address, rec.contact = "", cmp.Or(address, id), ""
		r.addresses.add(address, rec)
	} else {
		r.subjects.add(id, rec)
	}
	if address != "" && (id != "" || unsubscribed) {
		c := record{place: rec.place, role: claim, name: id}
		if unsubscribed {
			c.values = []string{tagging.Unsubscribed}
		}
		r.addresses.add(address, c)
	}
}

// resolveAddresses moves the records that wait under an address to its user.
func (r *run) resolveAddresses(ctx context.Context) error {
	for part := range r.addresses.parts() {
		groups, err := part.read()
		if err == nil {
			err = r.resolve(ctx, groups)
		}
		if err != nil {
			return err
		}
	}
	return r.subjects.err
}

func (r *run) resolve(ctx context.Context, groups []group) error {
	addresses := keysOf(groups)
	owners, err := r.Tags.UsersByAddress(ctx, addresses)
	if err != nil {
		return err
	}
	isUser, err := r.exist(ctx, store.Users, addresses)
	if err != nil {
		return err
	}
	var unsubscribed []string
	var shared []tagging.Profile
	for i, g := range groups {
		user, contested := r.userOf(g, owners[i])
		if contested && user != owners[i] {
			shared = append(shared, tagging.Profile{ID: user, Email: g.key})
		}
		if isUser[i] && user != g.key {
			r.subjects.add(user, record{role: absorption, contact: g.key})
		}
		for _, rec := range g.records {
			if rec.role != claim {
				r.subjects.add(user, rec)
			} else if len(rec.values) > 0 {
				unsubscribed = append(unsubscribed, g.key)
			}
		}
	}
	if r.opts.DryRun {
		return nil
	}
	// The address is barred before anything else is written, so that neither an
	// interruption nor a later row that gives its user another address lets it be mailed.
	if err := r.Tags.Suppress(ctx, unsubscribed); err != nil {
		return err
	}
	return r.seat(ctx, shared)
}

// userOf decides who an address belongs to: its present owner, unless the
// files give it only to others, and then the first of those. It also reports
// whether the files give it to several.
func (r *run) userOf(g group, owner string) (user string, contested bool) {
	var other string
	for _, rec := range g.records {
		switch {
		case rec.role != claim || rec.name == "" || rec.name == user:
		case user == "" || rec.name == owner:
			user, other = rec.name, cmp.Or(other, user)
		default:
			other = cmp.Or(other, rec.name)
		}
	}
	contested = other != ""
	if user != "" && owner != user && owner != g.key {
		other = cmp.Or(other, owner)
	}
	if other != "" {
		r.conflict("users share an address; they stay apart, and rows with only the address go to the first", "%s: %s and %s", g.key, user, other)
	}
	return cmp.Or(user, owner, g.key), contested
}

// seat gives shared addresses to the users chosen for them ahead of the others,
// since the store finds an address's first owner and batches come in no order.
func (r *run) seat(ctx context.Context, profiles []tagging.Profile) error {
	changes := make([]store.Change, len(profiles))
	for i, p := range profiles {
		changes[i].Subject = p.ID
	}
	outcome, err := r.Store.Apply(ctx, store.Tags, changes)
	if err != nil {
		return err
	}
	r.report.NewUsers += outcome.NewSubjects
	return r.Tags.FillProfiles(ctx, profiles)
}

// identify returns a group's user. Of several names or addresses, the last counts.
func (r *run) identify(g group) person {
	p := person{Profile: tagging.Profile{ID: g.key}}
	var earlier string
	for _, rec := range g.records {
		if rec.role == absorption {
			p.absorbs = append(p.absorbs, rec.contact)
			continue
		}
		if rec.contact != "" && rec.contact != p.Email {
			earlier, p.Email = p.Email, rec.contact
		}
		p.Name = cmp.Or(rec.name, p.Name)
	}
	if earlier != "" {
		r.conflict("a user has several addresses; the last is kept", "%s: %s and %s", p.ID, earlier, p.Email)
	}
	return p
}

// absorb merges into people the users who were known by their addresses.
func (r *run) absorb(ctx context.Context, people []person) error {
	var from, into []string
	for _, p := range people {
		for _, address := range p.absorbs {
			from, into = append(from, address), append(into, p.ID)
		}
	}
	r.count(func(report *Report) { report.Merged += len(from) })
	if len(from) == 0 || r.opts.DryRun {
		return nil
	}
	if _, err := r.Store.Apply(ctx, store.Tags, store.ChangeEach(into, nil, nil)); err != nil {
		return err
	}
	return r.Merge(ctx, from, into)
}

// identities returns people's ids and, if withAbsorbed, then those of the users
// they absorb. For each id it gives the place of its person.
func identities(people []person, withAbsorbed bool) (ids []string, owners []int) {
	for i, p := range people {
		ids, owners = append(ids, p.ID), append(owners, i)
	}
	for i := 0; withAbsorbed && i < len(people); i++ {
		for _, address := range people[i].absorbs {
			ids, owners = append(ids, address), append(owners, i)
		}
	}
	return ids, owners
}

// toUsers replaces each id that is some user's address by that user's id.
func (im *Importer) toUsers(ctx context.Context, ids []*string) error {
	ids = slices.DeleteFunc(ids, func(id *string) bool { return !store.IsAddress(*id) })
	addresses := make([]string, len(ids))
	for i, id := range ids {
		addresses[i] = *id
	}
	owners, err := im.Tags.UsersByAddress(ctx, addresses)
	for i, owner := range owners {
		*ids[i] = cmp.Or(owner, *ids[i])
	}
	return err
}

func keysOf(groups []group) []string {
	keys := make([]string, len(groups))
	for i, g := range groups {
		keys[i] = g.key
	}
	return keys
}
