package browsertest

import (
	"fmt"
	"strings"
	"testing"
)

func TestCorrectColumnsThenImport(t *testing.T) {
	b := emptySite(t).owner("/import")
	b.drop("#drop", "customers.csv", "Kunde;Name;Hobbies;Country\n007;Ann Lee;tea, gold;France\n8;Bo;tea;Peru\n9;Cy;;France\n")
	b.expect("#columns [role=alert]", "no column for the user id", "Choose it in the menu")
	b.expect("#dry-run:disabled")
	b.choose(`[aria-label="Read “Kunde” as"]`, "id")
	b.choose(`[aria-label="Read “Hobbies” as"]`, "tags")
	b.choose(`[aria-label="Read “Country” as"]`, "tag_from")
	b.choose(`[aria-label="Read “Name” as"]`, "")
	b.press("See what would change")
	b.expect("#report-step", "This would change", "3 new", "Tags added\n6")
	b.inspect("import-dry-run")
	b.expectCount("all()", 0)

	b.click("#commit button")
	b.expectExactly("#report-title", "Imported")
	b.expectCount("tea AND country:france", 1)
	if profile, err := b.app.Tags.Profile(t.Context(), "007"); err != nil || profile.Name != "" {
		t.Errorf("the name was to be left out: %+v, %v", profile, err)
	}
}

func TestImportWithBadRowsAndReplacement(t *testing.T) {
	b := smallSite(t).owner("/import")
	b.drop("#drop", "tags.csv", "user,tags\nu6,new\n7.3E+12,new\n")
	b.press("See what would change")
	b.expect("#report [role=alert]", "7.3E+12", "the option “Skip bad rows”")
	b.click("[name=skip_bad_rows]")
	b.expectNo("#report-step")
	b.click("[name=replace]")
	b.press("See what would change")
	b.expect("#report", "1 skipped", "Tags removed\n3")
	b.click("#commit button")
	b.expect("#confirm", "remove 3 tags")
	b.click("#confirm-yes")
	b.expectExactly("#report-title", "Imported")
	b.expectCount("new AND NOT customer", 1)
}

func TestImportInAnotherEncoding(t *testing.T) {
	b := emptySite(t).owner("/import")
	b.drop("#drop", "old.csv", "user;tags\n1;cr\xe8me\n")
	b.press("See what would change")
	b.expect("#report [role=alert]", "the option “Encoding”")
	b.keysInto("[name=encoding]", "windows-1252\t")
	b.expect("#columns", "crème")
}

func TestImportOrdersLargerThanThePreview(t *testing.T) {
	var file strings.Builder
	file.WriteString("CustomerID,InvoiceNo,StockCode,Description,Quantity,UnitPrice,InvoiceDate\n")
	for n := range 3000 {
		fmt.Fprintf(&file, "%d,%d,sku%d,\"A pot,\n%s\",1,%d.50,2024-%02d-14\n", n*n%500, n, n%7, strings.Repeat("é", 100), n%40, 1+n%12)
	}
	b := emptySite(t).owner("/import")
	b.drop("#drop", "orders.csv", file.String())
	b.expectExactly(`[aria-label="Read “InvoiceNo” as"]`, "")
	b.click("[value=orders]")
	b.expectExactly(`[aria-label="Read “InvoiceNo” as"]`, "order")
	b.press("See what would change")
	b.click("#commit button")
	b.expect("#report-step", "Imported", "3,000 new", "scored as of 2024-12-14")
	b.inspect("import-orders")
}
