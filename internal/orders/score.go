package orders

import (
	"slices"
	"strconv"
)

const secondsPerDay = 24 * 60 * 60

// Standing sums up a customer's orders.
type Standing struct {
	// LastSeen is the time of the latest line, and LastOrder that of the latest purchase; 0 if there is none.
	LastSeen, LastOrder int64
	Orders              int64
	// Spend is net of returns, discounts and refunds.
	Spend int64
}

// Standing counts what happened up to and including a Unix time. Cancelled orders count for nothing.
func (a Account) Standing(asOf int64) (s Standing) {
	for _, order := range a {
		var sums [Refund + 1]int64
		bought := false
		for _, line := range order.Lines {
			if line.At > asOf {
				continue
			}
			sums[line.Kind] += line.Amount
			s.LastSeen = max(s.LastSeen, line.At)
			if line.Kind == Purchase && !order.Cancelled {
				bought, s.LastOrder = true, max(s.LastOrder, line.At)
			}
		}
		if bought {
			s.Orders++
		}
		if !order.Cancelled {
			// A refund can include tax and postage, which the lines do not.
			s.Spend += max(0, sums[Purchase]-sums[Discount]-sums[Refund]) - sums[Return]
		}
	}
	return s
}

// The named groups. Every customer is in exactly one.
const (
	champions      = "rfm:champions"
	loyal          = "rfm:loyal"
	promising      = "rfm:promising"
	newcomers      = "rfm:new"
	needsAttention = "rfm:needs-attention"
	atRisk         = "rfm:at-risk"
	hibernating    = "rfm:hibernating"
	lost           = "rfm:lost"
	noPurchases    = "rfm:no-purchases"
)

// groups gives the group for a recency score (down) and a value (across), which
// is the mean of the frequency and monetary scores, rounded up.
var groups = [5][5]string{
	{lost, lost, atRisk, atRisk, atRisk},
	{hibernating, hibernating, atRisk, atRisk, atRisk},
	{needsAttention, needsAttention, needsAttention, loyal, loyal},
	{newcomers, promising, promising, champions, champions},
	{newcomers, promising, promising, champions, champions},
}

var recencyTags, frequencyTags, monetaryTags = scoreTags("recency:"), scoreTags("frequency:"), scoreTags("monetary:")

func scoreTags(prefix string) (tags []string) {
	for score := 1; score <= 5; score++ {
		tags = append(tags, prefix+strconv.Itoa(score))
	}
	return tags
}

// Tags lists every tag that scoring gives, and so takes away again.
var Tags = slices.Concat(recencyTags, frequencyTags, monetaryTags,
	[]string{champions, loyal, promising, newcomers, needsAttention, atRisk, hibernating, lost, noPurchases})

// A Scale places a customer among all who bought.
type Scale struct{ recency, frequency, monetary []int64 }

// NewScale returns the scale that some customers make.
func NewScale(standings []Standing) Scale {
	var s Scale
	for _, standing := range standings {
		if standing.Orders > 0 {
			s.recency = append(s.recency, standing.LastOrder)
			s.frequency = append(s.frequency, standing.Orders)
			s.monetary = append(s.monetary, standing.Spend)
		}
	}
	slices.Sort(s.recency)
	slices.Sort(s.frequency)
	slices.Sort(s.monetary)
	return s
}

// Tags returns the group of one of the scale's customers, and then the three
// scores if the customer has bought. A customer not yet seen has no tags.
func (s Scale) Tags(standing Standing) []string {
	switch {
	case standing.LastSeen == 0:
		return nil
	case standing.Orders == 0:
		return []string{noPurchases}
	}
	r, f, m := quintile(s.recency, standing.LastOrder), quintile(s.frequency, standing.Orders), quintile(s.monetary, standing.Spend)
	// Nobody is more recent than those who bought in the last day of sales, however many they are.
	if s.recency[len(s.recency)-1]-standing.LastOrder < secondsPerDay {
		r = len(recencyTags) - 1
	}
	return []string{groups[r][(f+m+1)/2], recencyTags[r], frequencyTags[f], monetaryTags[m]}
}

// quintile counts from 0. It goes by the share of customers who are strictly
// lower, so equal customers score alike and a single order is always the lowest frequency.
func quintile(sorted []int64, value int64) int {
	lower, _ := slices.BinarySearch(sorted, value)
	return 5 * lower / len(sorted)
}
