// Package orders keeps each customer's orders and scores customers by how
// recently, how often and for how much they bought.
package orders

import (
	"cmp"
	"slices"
	"strings"
)

// UnitsPerCurrency is how many units of an amount make a pound, euro or dollar.
// Amounts are whole numbers so that sums do not depend on their order.
const UnitsPerCurrency = 10_000

// WholeOrder is the amount of a refund that is known only to cover everything.
const WholeOrder = 1 << 52

// A Kind says what a line of an order is. The numbers are part of the stored format.
type Kind int

// The kinds of line. A discount and a refund are for the whole order.
const (
	Purchase Kind = iota
	Return
	Discount
	Refund
)

// A Line is all of one item bought in an order, or returned at one time.
type Line struct {
	Kind Kind   `json:"k,omitempty"`
	Item string `json:"i,omitempty"`
	// At is in Unix seconds.
	At int64 `json:"t"`
	// Amount is never negative; the kind gives the sign.
	Amount int64 `json:"a"`
}

// compare is zero for two accounts of the same line.
func (l Line) compare(other Line) int {
	order := cmp.Or(cmp.Compare(l.Kind, other.Kind), strings.Compare(l.Item, other.Item))
	if order == 0 && l.Kind == Return {
		return cmp.Compare(l.At, other.At)
	}
	return order
}

// An Order is what is known of one order.
type Order struct {
	Lines     []Line `json:"l"`
	Cancelled bool   `json:"c,omitempty"`
	// Categories are the sorted tags that its purchases give, kept so that a cancellation can take them back.
	Categories []string `json:"b,omitempty"`
	// Tags describe the customer at the time of the order, by prefix.
	Tags map[string]string `json:"s,omitempty"`
}

// SetTag records a tag that describes the customer.
func (o *Order) SetTag(prefix, tag string) {
	if o.Tags == nil {
		o.Tags = map[string]string{}
	}
	o.Tags[prefix] = tag
}

// AddCategory records a tag that one of its purchases gives.
func (o *Order) AddCategory(tag string) {
	if at, found := slices.BinarySearch(o.Categories, tag); !found {
		o.Categories = slices.Insert(o.Categories, at, tag)
	}
}

// AddUp turns an order's rows, as one file lists them, into its lines.
func (o *Order) AddUp() {
	o.fold(func(kept *Line, next Line) {
		kept.At = min(kept.At, next.At)
		if kept.Kind == Discount || kept.Kind == Refund {
			kept.Amount = max(kept.Amount, next.Amount) // some files repeat it on each row
		} else {
			kept.Amount += next.Amount
		}
	})
}

// Update takes in a later account of the order. Lines that both have are
// corrected and not counted twice; the others are kept, so an order may be
// spread over files.
func (o *Order) Update(later Order) {
	o.Lines = append(o.Lines, later.Lines...)
	o.fold(func(kept *Line, next Line) {
		// Refunds only grow, so a smaller one comes from an older file.
		if kept.Kind != Refund || next.Amount > kept.Amount {
			*kept = next
		}
	})
	for _, tag := range later.Categories {
		o.AddCategory(tag)
	}
	o.Cancelled = o.Cancelled || later.Cancelled
	for prefix, tag := range later.Tags {
		o.SetTag(prefix, tag)
	}
}

func (o *Order) fold(combine func(kept *Line, next Line)) {
	slices.SortStableFunc(o.Lines, Line.compare)
	kept := o.Lines[:0]
	for _, line := range o.Lines {
		if len(kept) > 0 && kept[len(kept)-1].compare(line) == 0 {
			combine(&kept[len(kept)-1], line)
		} else {
			kept = append(kept, line)
		}
	}
	o.Lines = kept
}

func (o Order) items() (bought []string) {
	for _, line := range o.Lines {
		if line.Kind == Purchase && line.Item != "" {
			bought = append(bought, line.Item)
		}
	}
	return bought
}

func (o Order) latest() (at int64) {
	for _, line := range o.Lines {
		at = max(at, line.At)
	}
	return at
}

// An Account is one customer's orders, by order id.
type Account map[string]Order

// Update takes in later accounts of some orders, and returns how many are new.
func (a Account) Update(later Account) (added int) {
	for id, order := range later {
		kept, known := a[id]
		if !known {
			added++
		}
		kept.Update(order)
		a[id] = kept
	}
	return added
}

// CancelledBy returns the items and categories of the orders that stand now and that later cancels.
func (a Account) CancelledBy(later Account) (items, categories []string) {
	for id, order := range later {
		if kept := a[id]; order.Cancelled && !kept.Cancelled {
			items, categories = append(items, kept.items()...), append(categories, kept.Categories...)
		}
	}
	return items, categories
}

// NotBought returns those of some items and categories that are in no order that stands.
func (a Account) NotBought(items, categories []string) (_, _ []string) {
	if len(items)+len(categories) == 0 {
		return nil, nil
	}
	hasItem, hasCategory := map[string]bool{}, map[string]bool{}
	for _, order := range a {
		if order.Cancelled {
			continue
		}
		for _, item := range order.items() {
			hasItem[item] = true
		}
		for _, tag := range order.Categories {
			hasCategory[tag] = true
		}
	}
	return lacking(items, hasItem), lacking(categories, hasCategory)
}

func lacking(names []string, has map[string]bool) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return has[name] })
}

// LatestTag returns the tag with a prefix from the latest order that has one, or "".
func (a Account) LatestTag(prefix string) (tag string) {
	var at int64
	var from string
	for id, order := range a {
		if latest := order.latest(); order.Tags[prefix] != "" && (tag == "" || latest > at || latest == at && id > from) {
			tag, at, from = order.Tags[prefix], latest, id
		}
	}
	return tag
}
