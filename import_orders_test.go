package venn_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

const (
	ordersHeader = "customer,order,item,quantity,price,date,category,Country\n"
	january      = ordersHeader +
		"ann,1,sencha,2,10.00,2024-01-05,Tea,France\n" +
		"ann,1,sencha,2,10.00,2024-01-05,Tea,France\n" +
		"bo,2,mug,1,30.00,2024-01-06,Kitchen,Spain\n" +
		"cy,3,mug,1,35.00,2024-01-07,Kitchen,Spain\n" +
		"di,4,pot,3,50.00,2024-01-08,Kitchen,Peru\n" +
		",5,pot,1,50.00,2024-01-09,Kitchen,Peru\n"
	february = ordersHeader +
		"ann,6,pot,1,50.00,2024-02-20,Kitchen,Italy\n" +
		"di,4,pot,-3,50.00,2024-02-01,Kitchen,Peru\n" +
		"ed,7,sencha,1,10.00,2024-02-10,Tea,Chile\n" +
		"flo,C8,mug,-1,30.00,2024-02-11,Kitchen,Chile\n"
)

var withCountry = options{TagFrom: []string{"Country"}}

func TestOrdersGiveTheSameTagsHoweverTheyArrive(t *testing.T) {
	for name, imports := range map[string][][]string{
		"together":    {{january, february}},
		"one file":    {{january + strings.TrimPrefix(february, ordersHeader)}},
		"repeated":    {{january}, {february}, {january}},
		"overlapping": {{february, january + strings.TrimPrefix(february, ordersHeader), january}},
	} {
		t.Run(name, func(t *testing.T) {
			eachShop(t, func(_ *testing.T, s shop) {
				for _, files := range imports {
					s.load("orders", withCountry, files...)
				}
				// Spend is 90, 30, 35, 0 and 10; only ann has two orders.
				s.has(
					`ann,,,"bought:kitchen, bought:tea, country:italy, frequency:5, monetary:5, recency:5, rfm:champions"`,
					`bo,,,"bought:kitchen, country:spain, frequency:1, monetary:3, recency:1, rfm:lost"`,
					`cy,,,"bought:kitchen, country:spain, frequency:1, monetary:4, recency:2, rfm:at-risk"`,
					`di,,,"bought:kitchen, country:peru, frequency:1, monetary:1, recency:3, rfm:needs-attention"`,
					`ed,,,"bought:tea, country:chile, frequency:1, monetary:2, recency:4, rfm:promising"`,
					`flo,,,"country:chile, rfm:no-purchases"`)
				s.matches("liked(mug)", "bo", "cy")
				s.matches("rfm:loyal")
			})
		})
	}
}

func TestOrdersReport(t *testing.T) {
	s := newShop(t)
	s.load("orders", options{}, january)
	report := s.load("orders", options{}, january, february)
	o := report.Orders
	expect.Equal(t, []int{report.Rows, report.Skipped, o.Guests, o.Orders, o.NewOrders, o.Returns, o.Customers}, []int{10, 1, 1, 7, 3, 2, 6})
	expect.Equal(t, o.AsOf, "2024-02-20")
}

func TestScoresAsOfAnEarlierDayLeaveOutLaterOrders(t *testing.T) {
	s := newShop(t)
	s.load("orders", options{}, january, february)
	s.load("orders", options{AsOf: "2024-01-08"}, ordersHeader)
	s.matches("rfm:*", "ann", "bo", "cy", "di")
	s.matches("monetary:4 AND recency:5", "di")
}

func TestOrdersFollowTheirCustomer(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		const header = "email,order,date,total\n"
		s.load("orders", options{}, header+"ann@example.com,1,2024-01-01,5\nbo@example.com,2,2024-01-02,6\ncy@example.com,3,2024-01-03,7\nd@example.com,5,2024-01-03,1\n")
		s.users("id,email\n1,ann@example.com\n")
		expect.Must(0, s.DeleteUser(t.Context(), "bo@example.com"))
		expect.Must(0, s.MergeUser(t.Context(), "d@example.com", "cy@example.com"))
		report := s.load("orders", options{}, header+"ann@example.com,4,2024-01-04,5\nann@example.com,1,2024-01-01,5\n")
		expect.Equal(t, []int{report.Orders.NewOrders, report.Orders.Customers}, []int{1, 2})
		s.matches("all()", "1", "cy@example.com")
		s.matches("frequency:1 AND monetary:3", "1")

		s.load("orders", options{}, "customer,email,order,date,total\n1,older@example.com,0,2020-01-01,1\n")
		s.mails("ann@example.com", "cy@example.com")
	})
}

func TestJoiningTwoCustomersScoresThemAsOne(t *testing.T) {
	const (
		customers = "id,email\n1,ann@example.com\n"
		orders    = "customer,email,order,date,total\n1,,1,2024-01-01,5\n2,,2,2024-01-02,7\n,ann@example.com,3,2024-01-03,5\n"
	)
	first, last := newShop(t), newShop(t)
	first.users(customers)
	first.load("orders", options{}, orders)
	last.load("orders", options{}, orders)
	last.users(customers)
	expect.Equal(t, last.everyone(), first.everyone())
}

func TestMergingTwoCustomersScoresThemAsOne(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		const orders = "customer,order,date,total\nold,1,2023-01-01,5\nbo,2,2024-01-02,7\nann,3,2024-01-03,5\n"
		s.load("orders", options{}, orders)
		expect.Must(0, s.MergeUser(t.Context(), "old", "ann"))
		asOne := newShop(t)
		asOne.load("orders", options{}, strings.Replace(orders, "old", "ann", 1))
		expect.Equal(t, s.everyone(), asOne.everyone())
	})
}

func TestLaterCancellationsAndRefundsHoldHoweverFilesArrive(t *testing.T) {
	const (
		header = "customer,order,item,category,date,amount,status,refunded amount\n"
		placed = header + "ann,1,pot,Kitchen,2024-01-01,5,paid,0\nann,1,sencha,Tea,2024-01-01,5,paid,0\nann,2,sencha,Tea,2024-01-02,5,paid,0\n" +
			"bo,3,mug,Kitchen,2024-01-03,10,paid,1\n"
		undone = header + "ann,1,pot,Kitchen,2024-01-01,5,cancelled,0\nbo,3,mug,Kitchen,2024-01-03,10,paid,8\n"
	)
	for name, imports := range map[string][][]string{"together": {{placed, undone}}, "repeated": {{placed}, {undone}, {placed}}} {
		t.Run(name, func(t *testing.T) {
			eachShop(t, func(_ *testing.T, s shop) {
				for _, files := range imports {
					s.load("orders", options{}, files...)
				}
				s.matches("bought:kitchen OR liked(pot)", "bo")
				s.matches("bought:tea AND liked(sencha)", "ann")
				s.matches("monetary:1", "bo")
			})
		})
	}
}

func TestShopifyOrders(t *testing.T) {
	s := newShop(t)
	s.users(shopifyFile)
	s.load("orders", options{},
		"Name,Email,Financial Status,Accepts Marketing,Total,Discount Amount,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Cancelled at,Refunded Amount,Id,Tags\n"+
			"#1001,ann@example.com,paid,no,45,5.00,2024-03-01 10:00:00 +0100,2,Sencha,20.00,S1,,0.00,91,rush\n"+
			"#1001,,,,,,,1,Gift wrap,10.00,,,,,\n"+
			"#1002,bo@example.com,partially_refunded,no,60,0,2024-03-02 10:00:00 +0100,3,Sencha,20.00,S1,,16.00,92,\n"+
			"#1003,cy@example.com,paid,yes,46,0,2024-03-03 10:00:00 +0100,1,Pot,46.00,P1,,0.00,93,\n"+
			"#1004,di@example.com,paid,yes,99,0,2024-03-04 10:00:00 +0100,1,Pot,99.00,P1,2024-03-05 09:00:00 +0100,0.00,94,\n")
	s.matches("monetary:1", "7300000000002")  // 44
	s.matches("monetary:2", "7300000000001")  // 45
	s.matches("monetary:4", "cy@example.com") // 46
	s.matches("rfm:no-purchases AND NOT liked(P1)", "di@example.com")
	s.matches(`liked("Gift wrap") AND NOT unsubscribed`, "7300000000001")
	expect.Equal(t, expect.Must(s.Recommend.Item(t.Context(), "S1")).Title, "Sencha")
}

func TestDatesAndNumbersAreSettledByTheFilesOrRefused(t *testing.T) {
	file := func(datesAndPrices ...string) string {
		content := "customer;order;quantity;date;price\n"
		for _, cells := range datesAndPrices {
			content += fmt.Sprintf("c%[1]s;%[1]s;1;%s\n", cells[:2], cells)
		}
		return content
	}
	doubtful := file("01/02/2024;1.500", "02/01/2024;2")
	for name, c := range map[string]struct {
		files []string
		opts  options
		best  string
	}{
		"options":      {[]string{doubtful}, options{DateOrder: "mdy", DecimalMark: "."}, "c02"},
		"same file":    {[]string{file("01/02/2024;1.500", "02/01/2024;2", "13/01/2023;0,5")}, options{}, "c01"},
		"another file": {[]string{doubtful, file("03/13/2023;0.5")}, options{}, "c02"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.load("orders", c.opts, c.files...)
			s.matches("recency:5 AND (monetary:3 OR monetary:4)", c.best)
		})
	}
	s := newShop(t)
	s.refuses("orders", options{}, `line 2: "01/02/2024" could be day-first or month-first`, doubtful)
	s.refuses("orders", options{DateOrder: "dmy"}, `"1.500" could be thousands or a fraction`, doubtful)
	s.refuses("orders", options{}, "opposite ways", file("01/02/2024;1", "13/01/2024;1", "02/13/2024;1"))
	s.refuses("orders", options{DateOrder: "dmy"}, "does not fit", file("02/13/2024;1"))
	s.refuses("orders", options{}, "--quantity-column", "customer,order,date,price,Menge\n")
	s.refuses("orders", options{}, "--order-column", "customer,name,date,total\n")
}

func TestOrdersInTwoCurrenciesAreRefused(t *testing.T) {
	const header = "customer,order,date,total,Currency\n"
	files := []string{header + "ann,1,2024-01-01,50,GBP\nann,2,2024-01-01,5,\nann,3,2024-01-01,5,gbp\n", header + "bo,4,2024-01-02,900,JPY\n"}
	s := newShop(t)
	s.refuses("orders", options{SkipBadRows: true}, `2.csv, line 2: the orders are in both "GBP" and "JPY"`, files...)
	s.load("orders", options{Columns: map[string]string{"currency": "-"}}, files...)
	s.matches("rfm:*", "ann", "bo")
}

func TestACancelledColumnMaySayYesOrNo(t *testing.T) {
	s := newShop(t)
	s.load("orders", options{}, "customer,order,date,total,Cancelled\nann,1,2024-01-01,5,no\nbo,2,2024-01-01,5,yes\ncy,3,2024-01-01,5,2024-01-02\ndi,4,2024-01-01,5,\n")
	s.matches("rfm:no-purchases", "bo", "cy")
}

func TestTheCurrencyHoldsAcrossImports(t *testing.T) {
	const header = "customer,order,date,total,Currency\n"
	eachShop(t, func(t *testing.T, s shop) {
		s.load("orders", options{}, header+"ann,1,2024-01-01,$50,\n")
		s.refuses("orders", options{}, `in "€" and the earlier ones in "$"`, header+"bo,2,2024-01-02,9 €,\n")
		s.load("orders", options{}, header+"ann,2,2024-01-02,5,USD\n")
		s.load("orders", options{}, header+"ann,3,2024-01-02,5,\n")
		canadian := header + "bo,4,2024-01-02,$9,CAD\n"
		s.refuses("orders", options{}, `in "CAD" and the earlier ones in "USD"`, canadian)
		s.refuses("orders", options{DryRun: true}, "earlier ones", canadian)

		expect.Must(0, s.DeleteUser(t.Context(), "ann"))
		s.load("orders", options{}, canadian)
	})
}

func TestCurrencySignsInAmountsMustAgree(t *testing.T) {
	const file = "customer,order,date,total\nann,1,2024-01-01,£50\nann,2,2024-01-01,(5.00 GBP)\nbo,3,2024-01-01,¥900\n"
	s := newShop(t)
	s.refuses("orders", options{}, `line 4: the orders are in both "GBP" and "¥"`, file)
	s.load("orders", options{Columns: map[string]string{"currency": "-"}}, file)
}

func TestACancellationLeavesLikesThatTheCustomerMade(t *testing.T) {
	orders := func(status string, customers ...string) string {
		file := "customer,order,item,date,amount,status\n"
		for _, customer := range customers {
			file += fmt.Sprintf("%[1]s,%[1]s,pot,2024-01-01,5,%s\n", customer, status)
		}
		return file
	}
	eachShop(t, func(t *testing.T, s shop) {
		ctx := t.Context()
		buyers := []string{"before", "after", "again", "file", "heir", "merged", "plain", "a@example.com", "b@example.com"}
		for _, user := range []string{"before", "fan", "fan2", "b"} {
			expect.Must(s.Recommend.Like(ctx, user, "pot"))
		}
		s.load("orders", options{}, orders("paid", buyers...))
		expect.Must(s.Recommend.Like(ctx, "after", "pot"))
		expect.Must(s.Recommend.Unlike(ctx, "again", "pot"))
		expect.Must(s.Recommend.Like(ctx, "again", "pot"))
		s.load("likes", options{}, "user,item\nfile,pot\n")
		s.load("orders", options{}, orders("paid", buyers...))
		expect.Must(0, s.MergeUser(ctx, "fan", "heir"))
		expect.Must(0, s.MergeUser(ctx, "merged", "fan2"))
		s.users("id,email\na,a@example.com\nb,b@example.com\n")
		s.matches("liked(pot) AND NOT rfm:*")
		s.matches("NOT liked(pot)")

		s.load("orders", options{}, strings.Replace(orders("cancelled", buyers...), "merged,", "fan2,", 1))
		s.matches("liked(pot)", "after", "again", "b", "before", "fan2", "file", "heir")
		s.matches("NOT rfm:no-purchases")
	})
}

func TestThoseWhoBoughtLastAreNotLost(t *testing.T) {
	const header = "customer,order,date,total\n"
	s := newShop(t)
	s.load("orders", options{}, header+"ann,1,2024-03-01 09:00,5\n")
	s.matches("rfm:new AND recency:5", "ann")
	s.load("orders", options{}, header+"bo,2,2024-03-01 09:00,5\ncy,3,2024-03-01 17:00,5\ndi,4,2024-02-29 17:00,5\n")
	s.matches("recency:5", "ann", "bo", "cy")
	s.matches("recency:1", "di")
}

func TestAMergeScoresAsOfTheDayThatTheImportGave(t *testing.T) {
	s := newShop(t)
	s.load("orders", options{AsOf: "2024-01-31"}, january, february)
	expect.Must(0, s.MergeUser(t.Context(), "bo", "cy"))
	s.matches("rfm:*", "ann", "cy", "di")
	s.matches("frequency:4", "cy")
}

func TestLowRatingsAreNotTakenForLikes(t *testing.T) {
	const good, mixed = "user,item,rating\nann,pot,5\nbo,pot,3.5\ncy,pot,\n", "user,item,rating\nann,mug,5\nbo,mug,1\n"
	s := newShop(t)
	s.load("likes", options{}, good)
	s.matches("liked(pot)", "ann", "bo", "cy")
	s.refuses("likes", options{SkipBadRows: true}, "line 3: the ratings run from 1 to 5", mixed)
	s.load("likes", options{Columns: map[string]string{"rating": "-"}}, mixed)
	s.matches("liked(mug)", "ann", "bo")
}

func TestARestoredStoreKnowsItsCurrencyAndWhichLikesPurchasesGave(t *testing.T) {
	const placed = "customer,order,item,date,amount,status,currency\nann,1,pot,2024-01-01,5,paid,EUR\nbo,2,pot,2024-01-01,5,paid,EUR\n"
	old, target := newShop(t), storetest.On(t, "engine", 5)
	old.load("orders", options{}, placed)
	expect.Must(old.Recommend.Like(t.Context(), "bo", "pot"))
	var file bytes.Buffer
	expect.Must(old.Backup(t.Context(), &file))
	expect.Must(venn.Restore(t.Context(), optionsFor(target), &file))

	s := shop{openApp(t, target), t}
	s.refuses("orders", options{}, "earlier ones", strings.ReplaceAll(placed, "EUR", "USD"))
	s.load("orders", options{}, strings.ReplaceAll(placed, "paid", "cancelled"))
	s.matches("liked(pot)", "bo")
}
