package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/recommend"
)

const (
	// boughtPrefix starts the tag of a category that a customer has bought from.
	boughtPrefix = "bought:"
	// perCall is how many items or scored customers are written at a time.
	perCall = 20_000
)

type orderLoader struct {
	*scorer
	// currency is the one that the rows name.
	currency orders.Currency
	prefixes []string
	items    map[string]*boughtItem
}

type boughtItem struct {
	title      string
	categories []string
}

func (l *orderLoader) write(ctx context.Context) error {
	l.report.Orders = &l.counts
	return l.Store.WithLease(ctx, orders.Lease, func(ctx context.Context) error {
		if err := l.keepCurrency(ctx); err != nil {
			return err
		}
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

// keepCurrency refuses files in another currency than the history's, and otherwise records theirs.
func (l *orderLoader) keepCurrency(ctx context.Context) error {
	terms, err := l.Orders.Terms(ctx)
	if err != nil {
		return err
	}
	if empty, err := l.Orders.Empty(ctx); err != nil {
		return err
	} else if empty {
		terms.Currency = ""
	}
	currency, same := terms.Currency.Join(l.currency)
	if !same {
		return fault.Invalid("these orders are in %.20q and the earlier ones in %.20q; %s", l.currency, terms.Currency, convertHint)
	}
	if l.opts.DryRun {
		return nil
	}
	return l.Orders.SetCurrency(ctx, currency)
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
	var likes, unlikes []store.Pair
	for i, g := range groups {
		later := l.account(g.records)
		items, categories := accounts[i].CancelledBy(later)
		read, added = read+len(later), added+accounts[i].Update(later)
		likes = append(likes, orders.Likes(g.key, l.describe(&people[i], g.records, accounts[i]))...)
		items, categories = accounts[i].NotBought(items, categories)
		people[i].alsoDisplace(categories)
		unlikes = append(unlikes, orders.Likes(g.key, items)...)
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
	// Before the accounts are saved, since afterwards a cancellation is no longer news.
	if err := l.Orders.TakeBackLikes(ctx, unlikes); err != nil {
		return err
	}
	if err := l.Orders.Save(ctx, ids, accounts); err != nil {
		return err
	}
	return l.Orders.GiveLikes(ctx, likes)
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
	} else if row.category != "" {
		order.AddCategory(row.category)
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
