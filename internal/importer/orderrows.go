package importer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
)

const (
	guestLine = leftOut("a guest's line, with no customer")
	// maxAmount keeps a customer's total far from overflow.
	maxAmount = 1e11
	// required, as the fallback for a number, makes an empty cell an error.
	required = -1.0

	convertHint = "convert them to one currency, or give --currency-column - if the amounts already are"
)

// The words, as table.Key gives them, for no customer and for an order that never happened.
var (
	guestWords     = strings.Fields("guest anonymous unknown none na nan null")
	cancelledWords = strings.Fields("cancelled canceled voided void failed expired wccancelled wcfailed")
	refundedWords  = strings.Fields("refunded wcrefunded")
)

// An orderRow is a checked row. Each pair holds a value under both of its spelling's readings.
type orderRow struct {
	order, item, category string
	table                 int64
	// The flags are 0 or 1.
	returned, cancelled, refunded, unsubscribed int64
	at, amount, discount, refund                [2]int64
}

func (o *orderRow) numbers() [13]*int64 {
	return [...]*int64{
		&o.table, &o.returned, &o.cancelled, &o.refunded, &o.unsubscribed,
		&o.at[0], &o.at[1], &o.amount[0], &o.amount[1], &o.discount[0], &o.discount[1], &o.refund[0], &o.refund[1],
	}
}

// pack returns the row as a record's values, and unpackOrderRow undoes that.
func (o *orderRow) pack() []string {
	packed := make([]byte, 0, 64)
	for _, number := range o.numbers() {
		packed = binary.AppendUvarint(packed, uint64(*number))
	}
	return []string{o.order, o.item, o.category, string(packed)}
}

func unpackOrderRow(values []string) orderRow {
	o, packed := orderRow{order: values[0], item: values[1], category: values[2]}, decoder{data: values[3]}
	for _, number := range o.numbers() {
		*number = int64(packed.number())
	}
	return o
}

// orderSheet reads the rows of one table of order lines.
type orderSheet struct {
	*sheet
	loader         *orderLoader
	index          int
	dates, numbers *spelling
	tags           *tagColumns
	consent        consent
	// money is the field that gives a line's worth: "price", "amount" or "total".
	money string
	// opening is the first row of the latest order. Shopify leaves the order's own cells empty on its other rows.
	opening table.Row
}

func (l *orderLoader) open(s *sheet) (func(table.Row) error, error) {
	o := &orderSheet{sheet: s, loader: l, index: len(l.dates), dates: dateSpelling(l.opts), numbers: numberSpelling(s.Table, l.opts)}
	l.dates, l.numbers = append(l.dates, o.dates), append(l.numbers, o.numbers)
	if err := o.chooseColumns(); err != nil {
		return nil, err
	}
	var err error
	if o.tags, err = l.tagColumns(s); err != nil {
		return nil, err
	}
	l.prefixes = o.tags.prefixes()
	o.consent = consent{sheet: s, marketing: s.column("marketing"), unsubscribed: noColumn, status: noColumn}
	return o.take, nil
}

func (o *orderSheet) chooseColumns() error {
	has := func(field string) bool { return o.column(field) != noColumn }
	named := func(field string) bool { return has(field) && o.loader.opts.Columns[field] != "" }
	if at := o.column("order"); !named("order") && table.Key(o.Header[at]) == "name" && !o.isShopifyOrders() {
		// Outside Shopify, a name is a person's or a product's.
		if o.drop("order"); !o.has("id") {
			return o.refuse("found no column for the order; name it with --order-column")
		}
		at = columnNamed(o.Header, "id")
		o.fields["order"], o.uses[at] = at, "order"
	}
	switch {
	case named("amount"):
		o.money = "amount"
	case named("total"):
		o.money = "total"
	case has("price") && has("quantity"):
		o.money = "price"
	case has("amount"):
		o.money = "amount"
	case has("price"):
		return o.refuse("found no column for the quantity; name it with --quantity-column, or use --amount-column if the price is for the whole line")
	case has("item") || has("title"):
		return o.refuse("%q could be for the line or for the whole order; name it with --amount-column or --total-column", o.Header[o.column("total")])
	default:
		o.money = "total"
	}
	for _, field := range []string{"price", "amount", "total"} {
		if field != o.money {
			o.drop(field)
		}
	}
	// Only Shopify's discount is known to be for the whole order and not yet taken off.
	if !named("discount") && !o.isShopifyOrders() {
		o.drop("discount")
	}
	return nil
}

func (o *orderSheet) take(row table.Row) error {
	continues := o.carryOver(row)
	id, address, err := o.customer(row)
	if errors.Is(err, guestLine) {
		o.loader.counts.Guests++
	}
	if err != nil {
		return err
	}
	line := orderRow{table: int64(o.index)}
	if line.order, err = o.requiredID(row, o.column("order")); err != nil {
		return err
	}
	if line.at, err = o.date(row); err != nil {
		return err
	}
	if err := o.readMoney(row, &line); err != nil {
		return err
	}
	if err := o.checkCurrency(row); err != nil {
		return err
	}
	if at := o.column("total"); continues && at != noColumn && row.Cells[at] == o.opening.Cells[at] {
		line.amount = [2]int64{} // the order's total again
	}
	status := table.Key(o.text(row, o.column("status")))
	line.cancelled = flag(slices.Contains(cancelledWords, status) || happened(o.text(row, o.column("cancelled"))))
	line.refunded = flag(slices.Contains(refundedWords, status))
	refused, err := o.consent.refused(row)
	if err != nil {
		return err
	}
	line.unsubscribed = flag(refused)
	sets, err := o.tags.sets(row)
	if err != nil {
		return err
	}
	if err := o.readItem(row, &line); err != nil {
		return err
	}
	o.loader.counts.Returns += int(line.returned)
	o.loader.filePerson(id, record{contact: address, values: line.pack(), sets: sets}, refused)
	return nil
}

// checkCurrency stops an import that would add pounds to yen. Skipping such rows would lose orders, so it is not a bad row.
func (o *orderSheet) checkCurrency(row table.Row) error {
	named := strings.TrimSuffix(o.text(row, o.column("currency")), ".")
	if named == "" && o.loader.opts.Columns["currency"] != none {
		named = table.Unit(o.text(row, o.column(o.money)))
	}
	currency, same := o.loader.currency.Join(orders.Currency(named))
	if !same {
		return fault.Invalid("%s, line %d: the orders are in both %.20q and %.20q; %s", o.Name, row.Line, o.loader.currency, named, convertHint)
	}
	o.loader.currency = currency
	return nil
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// carryOver reports whether a row continues the order before it, and then fills in who and when.
func (o *orderSheet) carryOver(row table.Row) bool {
	if at := o.column("order"); o.opening.Cells == nil || o.opening.Cells[at] != row.Cells[at] {
		o.opening = row
		return false
	}
	for _, field := range []string{"id", "email", "date"} {
		if at := o.column(field); at != noColumn && row.Cells[at] == "" {
			row.Cells[at] = o.opening.Cells[at]
		}
	}
	return true
}

func (o *orderSheet) customer(row table.Row) (id, address string, err error) {
	at := o.column("id")
	// WooCommerce gives every guest the customer id 0, beside an address.
	cell := o.text(row, at)
	if cell != "" && cell != "-" && (cell != "0" || o.column("email") == noColumn) && (isNumber(cell) || !slices.Contains(guestWords, table.Key(cell))) {
		if id, err = o.id(row, at); err != nil {
			return "", "", err
		}
	}
	if address, err = o.address(row, o.column("email")); err == nil && id == "" && address == "" {
		err = guestLine
	}
	return id, address, err
}

func (o *orderSheet) date(row table.Row) ([2]int64, error) {
	at := o.column("date")
	cell := o.text(row, at)
	moments, err := readBoth(o.dates, witness{o.Name, row.Line, cell}, func(order table.Reading) (time.Time, table.Reading, error) {
		return table.Date(cell, order, o.Epoch1904)
	})
	return [2]int64{moments[0].Unix(), moments[1].Unix()}, o.blame(at, err)
}

// amount reads a numeric field; where it is missing, the value is the fallback, unless that is required.
func (o *orderSheet) amount(row table.Row, field string, fallback float64) ([2]float64, error) {
	at := o.column(field)
	cell := o.text(row, at)
	if cell == "" && fallback != required {
		return [2]float64{fallback, fallback}, nil
	}
	values, err := readBoth(o.numbers, witness{o.Name, row.Line, cell}, func(mark table.Reading) (float64, table.Reading, error) {
		return o.number(row, at, mark)
	})
	return values, o.blame(at, err)
}

func (o *orderSheet) readMoney(row table.Row, line *orderRow) error {
	// An order's total may be on its first row only, and only a price needs a quantity.
	noWorth, noQuantity := required, 1.0
	switch o.money {
	case "price":
		noQuantity = required
	case "total":
		noWorth = 0
	}
	quantity, badQuantity := o.amount(row, "quantity", noQuantity)
	worth, badWorth := o.amount(row, o.money, noWorth)
	discount, badDiscount := o.amount(row, "discount", 0)
	refund, badRefund := o.amount(row, "refund", 0)
	if err := cmp.Or(badQuantity, badWorth, badDiscount, badRefund); err != nil {
		return err
	}
	line.returned = flag(quantity[0] < 0 || worth[0] < 0)
	units := func(amount float64) int64 { return int64(math.Round(math.Abs(amount) * orders.UnitsPerCurrency)) }
	for i := range worth {
		if o.money == "price" {
			worth[i] *= quantity[i]
		}
		if math.Abs(worth[i]) > maxAmount {
			return o.blame(o.column(o.money), errors.New("the line's amount is too large to be real"))
		}
		line.amount[i], line.discount[i], line.refund[i] = units(worth[i]), units(discount[i]), units(refund[i])
	}
	return nil
}

// readItem comes last, since it adds to the catalog. An item with no id goes by its title.
func (o *orderSheet) readItem(row table.Row, line *orderRow) (err error) {
	titleAt, categoryAt := o.column("title"), o.column("category")
	title := o.text(row, titleAt)
	if line.item, err = o.id(row, o.column("item")); err == nil && line.item == "" && title != "" {
		line.item, err = store.CleanID(strings.Join(strings.Fields(title), " "))
		err = o.blame(titleAt, err)
	}
	if err != nil {
		return err
	}
	if category := o.text(row, categoryAt); category != "" {
		if line.category, err = o.loader.cleanTag(boughtPrefix + category); err != nil {
			return o.blame(categoryAt, err)
		}
	}
	if line.item == "" || line.returned == 1 {
		return nil
	}
	item := o.loader.items[line.item]
	if item == nil {
		item = new(boughtItem)
	}
	if item.title == "" && title != "" {
		titled, err := recommend.Item{ID: line.item, Title: title}.Clean()
		if err != nil {
			return o.blame(titleAt, err)
		}
		item.title = strings.Clone(titled.Title)
	}
	if category := strings.TrimPrefix(line.category, boughtPrefix); category != "" && !slices.Contains(item.categories, category) {
		item.categories = append(item.categories, category)
	}
	if o.loader.items[line.item] == nil {
		o.loader.items[strings.Clone(line.item)] = item
	}
	return nil
}

// tags returns the tags that a row gives its customer.
func (o orderRow) tags(bought bool) (tags []string) {
	if bought && o.category != "" {
		tags = append(tags, o.category)
	}
	if o.unsubscribed == 1 {
		tags = append(tags, tagging.Unsubscribed)
	}
	return tags
}
