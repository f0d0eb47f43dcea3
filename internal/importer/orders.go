package importer

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
)

const (
	// boughtPrefix starts the tag of a category that a customer has bought from.
	boughtPrefix = "bought:"
	// perCall is how many items or scored customers are written at a time.
	perCall = 20_000
)

type orderLoader struct {
	*run
	dates, numbers []*spelling // one for each table
	prefixes       []string
	items          map[string]*boughtItem
	counts         OrderCounts

	// standings holds the customers summed up so far. It is guarded like the report.
	standings map[string]orders.Standing
	asOf      int64
}

type boughtItem struct {
	title      string
	categories []string
}

func (l *orderLoader) write(ctx context.Context) error {
	for _, spellings := range [][]*spelling{l.dates, l.numbers} {
		if err := settle(spellings); err != nil {
			return err
		}
	}
	l.report.Orders, l.standings, l.asOf = &l.counts, map[string]orders.Standing{}, math.MaxInt64
	if last, _ := l.opts.lastMoment(); !last.IsZero() {
		l.asOf = last.Unix()
	}
	// Accounts are read, changed and written back, and scores depend on them all.
	return l.Store.WithLease(ctx, "orders", func(ctx context.Context) error {
		if err := l.resolveAddresses(ctx); err != nil {
			return err
		}
		if err := l.writeItems(ctx); err != nil {
			return err
		}
		if err := l.writeBatches(ctx, l.writeCustomers); err != nil {
			return err
		}
		return l.score(ctx)
	})
}

// writeItems adds what was bought to the catalog, leaving titles that it has already.
func (l *orderLoader) writeItems(ctx context.Context) error {
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(l.items)), perCall) {
		known, err := l.Items.Describe(ctx, ids)
		if err != nil {
			return err
		}
		items := make([]recommend.Item, len(ids))
		for i, id := range ids {
			if items[i] = (recommend.Item{ID: id, Tags: l.items[id].categories}); known[i].Title == "" {
				items[i].Title = l.items[id].title
			}
		}
		if _, err := l.fillItems(ctx, items); err != nil {
			return err
		}
	}
	return nil
}

func (l *orderLoader) writeCustomers(ctx context.Context, groups []group) error {
	people := make([]person, len(groups))
	for i, g := range groups {
		people[i] = l.identify(g)
	}
	if err := l.absorb(ctx, people); err != nil {
		return err
	}
	ids, owners := identities(people, l.opts.DryRun)
	profiles, err := l.Tags.Profiles(ctx, ids[:len(people)])
	if err != nil {
		return err
	}
	for i, profile := range profiles {
		if profile.Email != "" {
			people[i].Email = "" // an old order must not bring back an old address
		}
	}
	accounts, err := l.Orders.Accounts(ctx, ids)
	if err != nil {
		return err
	}
	for i := len(people); i < len(ids); i++ {
		accounts[owners[i]].Update(accounts[i])
	}
	var read, added int
	likes := make([]store.Change, len(people))
	for i, g := range groups {
		later := l.account(g.records)
		read, added = read+len(later), added+accounts[i].Update(later)
		likes[i] = store.Change{Subject: g.key, Add: l.describe(&people[i], g.records, accounts[i])}
	}
	l.count(func(*Report) {
		l.counts.Orders += read
		l.counts.NewOrders += added
		for i, id := range ids {
			var standing orders.Standing // of an absorbed user, none
			if i < len(people) {
				standing = accounts[i].Standing(l.asOf)
			}
			l.standings[strings.Clone(id)] = standing
		}
	})
	if err := l.writePeople(ctx, people); err != nil || l.opts.DryRun {
		return err
	}
	if err := l.Orders.Save(ctx, ids, accounts); err != nil {
		return err
	}
	_, err = l.link(ctx, store.Likes, likes)
	return err
}

// account turns a customer's rows into orders. Within a table rows add up; a
// later table corrects an earlier one, so files may overlap.
func (l *orderLoader) account(records []record) orders.Account {
	account, ofTable, table := orders.Account{}, orders.Account{}, int64(0)
	closeTable := func() {
		for id, order := range ofTable {
			order.AddUp()
			ofTable[id] = order
		}
		account.Update(ofTable)
		clear(ofTable)
	}
	for _, r := range records {
		if r.role != statement {
			continue
		}
		row := unpackOrderRow(r.values)
		if row.table != table {
			closeTable()
			table = row.table
		}
		order := ofTable[row.order]
		l.addRow(&order, row, r.sets)
		ofTable[row.order] = order
	}
	closeTable()
	return account
}

func (l *orderLoader) addRow(order *orders.Order, row orderRow, sets []string) {
	at, mark := row.at[l.dates[row.table].chosen], l.numbers[row.table].chosen
	line := orders.Line{Kind: orders.Purchase, Item: row.item, At: at, Amount: row.amount[mark]}
	if row.returned == 1 {
		line.Kind = orders.Return
	}
	order.Lines = append(order.Lines, line)
	if row.refunded == 1 && row.refund[mark] == 0 {
		row.refund[mark] = orders.WholeOrder
	}
	for _, deduction := range []orders.Line{{Kind: orders.Discount, At: at, Amount: row.discount[mark]}, {Kind: orders.Refund, At: at, Amount: row.refund[mark]}} {
		if deduction.Amount > 0 {
			order.Lines = append(order.Lines, deduction)
		}
	}
	order.Cancelled = order.Cancelled || row.cancelled == 1
	for i, tag := range sets {
		if tag != "" {
			order.SetTag(l.prefixes[i], tag)
		}
	}
}

// describe gives a person the tags that their rows and whole account call for, and returns the items bought.
func (l *orderLoader) describe(p *person, records []record, account orders.Account) (items []string) {
	for _, r := range records {
		if r.role != statement {
			continue
		}
		row := unpackOrderRow(r.values)
		bought := row.returned == 0 && !account[row.order].Cancelled
		if p.tags = append(p.tags, row.tags(bought)...); bought && row.item != "" {
			items = append(items, row.item)
		}
	}
	p.tags = distinct(p.tags)
	sets := make([]string, len(l.prefixes))
	for i, prefix := range l.prefixes {
		sets[i] = account.LatestTag(prefix)
	}
	p.set(l.prefixes, sets)
	return distinct(items)
}

// score gives every customer in the history their scores and group, in place of the old ones.
func (l *orderLoader) score(ctx context.Context) error {
	l.begin(Scoring, 1)
	err := l.Orders.Each(ctx, func(user string) bool { _, met := l.standings[user]; return !met },
		func(user string, account orders.Account) { l.standings[user] = account.Standing(l.asOf) })
	if err != nil {
		return err
	}
	if err := l.announceScores(ctx); err != nil {
		return err
	}
	scale := orders.NewScale(slices.Collect(maps.Values(l.standings)))
	displaces := func(tag string) bool { return slices.Contains(orders.Tags, tag) }
	l.counts.Groups, l.counts.AsOf = map[string]int{}, l.opts.AsOf
	var latest int64
	l.begin(Scoring, int64(len(l.standings)))
	for users := range slices.Chunk(slices.Collect(maps.Keys(l.standings)), perCall) {
		exists, err := l.exist(ctx, store.Users, users)
		if err != nil {
			return err
		}
		var people []person
		for i, user := range users {
			tags := scale.Tags(l.standings[user])
			if latest = max(latest, l.standings[user].LastSeen); len(tags) > 0 {
				l.counts.Customers++
				l.counts.Groups[tags[0]]++
			}
			if exists[i] || l.opts.DryRun { // tagging would bring back a user deleted meanwhile
				people = append(people, person{Profile: tagging.Profile{ID: user}, tags: tags, displaces: displaces})
			}
		}
		if _, err := l.retag(ctx, people); err != nil {
			return err
		}
		l.advance(int64(len(users)))
	}
	if l.opts.AsOf == "" && latest > 0 {
		l.counts.AsOf = time.Unix(latest, 0).UTC().Format(time.DateOnly)
	}
	return nil
}

// announceScores makes the tags known, so that a query may name a group that is empty today.
func (l *orderLoader) announceScores(ctx context.Context) error {
	if l.opts.DryRun {
		return nil
	}
	for _, tag := range orders.Tags {
		if _, err := l.Tags.Create(ctx, tag); err != nil {
			return err
		}
	}
	return nil
}
