package importer

import (
	"maps"
	"slices"
	"strings"
)

// A Field is something that a column can stand for.
type Field struct {
	Name  string `json:"name"`
	Label string `json:"label"`

	// headers are the names that its column goes by, as table.Key gives them, likeliest first.
	headers []string
}

func field(name, label, headers string) Field { return Field{name, label, strings.Fields(headers)} }

// A kind of import says which columns it looks for. Earlier fields choose first.
type kind struct {
	fields []Field
	// needs lists groups of fields; a table must have one of each group.
	needs  [][]string
	bare   []string
	loader func(*run) loader
}

const (
	userHeaders  = "customerid userid user customer customerno customernumber clientid memberid contactid subscriberid uid"
	emailHeaders = "email emailaddress customeremail billingemail contactemail useremail primaryemail mail"
	itemHeaders  = "itemid item productid stockcode sku lineitemsku variantsku productcode itemcode movieid articleid bookid"
)

var kinds = map[string]*kind{
	"users": {
		fields: []Field{
			field("id", "User id", userHeaders+" id"),
			field("email", "E-mail address", emailHeaders),
			field("name", "Name", "name fullname customername displayname"),
			field("first-name", "First name", "firstname givenname fname"),
			field("last-name", "Last name", "lastname surname familyname lname"),
			field("tags", "List of tags", "tags taglist customertags labels interests"),
			field("tag", "One tag", "tag tagname label interest"),
			field("marketing", "Accepts marketing", "acceptsemailmarketing acceptsmarketing emailmarketingconsent emailmarketingstatus emailsubscriptionstatus subscriptionstatus marketingconsent subscribed emailmarketing marketingoptin emailoptin emailconsent optin optedin marketing"),
			field("unsubscribed", "Unsubscribed", "unsubscribed unsubtime cleantime unsubscribedat optout optedout unsubscribedfromallemail unsubscribe emailoptout marketingoptout donotemail donotmail donotcontact"),
			field("status", "Mailing status", "emailstatus memberstatus subscriberstatus status"),
		},
		needs:  [][]string{{"id", "email"}},
		loader: func(r *run) loader { return &userLoader{run: r} },
	},
	"items": {
		fields: []Field{
			field("item", "Item id", itemHeaders+" id handle"),
			field("title", "Title", "title name productname itemname description"),
			field("url", "Link", "url link producturl permalink"),
			field("tags", "List of tags", "tags genres categories"),
			field("tag", "One tag", "tag category genre"),
		},
		needs:  [][]string{{"item"}},
		loader: func(r *run) loader { return itemLoader{r} },
	},
	"likes": {
		fields: []Field{
			field("id", "User", userHeaders+" "+emailHeaders),
			field("item", "Item id", itemHeaders+" product"),
			field("rating", "Rating", "rating stars score"),
		},
		needs:  [][]string{{"id"}, {"item"}},
		loader: func(r *run) loader { return likeLoader{r} },
	},
	"follows": {
		fields: []Field{
			field("follower", "Follower", "follower followerid from fromid fromuser fromnodeid source src userid user"),
			field("followed", "Followed", "followed followedid followee followeeid following followingid follows to toid touser tonodeid target dst"),
		},
		needs:  [][]string{{"follower"}, {"followed"}},
		bare:   []string{"follower", "followed"},
		loader: func(r *run) loader { return followLoader{r} },
	},
	"orders": {
		fields: []Field{
			field("id", "Customer id", userHeaders),
			field("email", "E-mail address", emailHeaders),
			// Shopify calls the order's number its name.
			field("order", "Order", "orderid order ordernumber orderno ordername invoiceno invoice invoicenumber invoiceid transactionid name id"),
			field("item", "Item id", itemHeaders+" product"),
			field("title", "Item title", "description lineitemname productname itemname producttitle title"),
			field("category", "Category", "category productcategory itemcategory producttype department"),
			field("quantity", "Quantity", "quantity qty lineitemquantity quantityordered units"),
			field("price", "Unit price", "unitprice price lineitemprice itemprice priceeach itemcost"),
			field("amount", "Line amount", "linetotal lineamount amount sales revenue"),
			field("total", "Order total", "ordertotal grandtotal total"),
			field("date", "Date", "orderdate invoicedate date createdat purchasedate transactiondate orderedat datecreated datetime timestamp"),
			field("discount", "Order discount", "discountamount"),
			field("refund", "Order refund", "refundedamount refundamount"),
			field("status", "Order status", "financialstatus orderstatus status"),
			field("cancelled", "Cancelled at", "cancelledat canceledat cancelled canceled iscancelled iscanceled"),
			field("currency", "Currency", "currency currencycode ordercurrency"),
			// An order's answer may be years out of date, and unsubscribing is for good, so this is never assumed.
			field("marketing", "Accepts marketing", ""),
		},
		needs:  [][]string{{"id", "email"}, {"order"}, {"date"}, {"price", "amount", "total"}},
		loader: func(r *run) loader { return &orderLoader{scorer: r.newScorer(), items: map[string]*boughtItem{}} },
	},
}

// Kinds returns the kinds of file that can be imported.
func Kinds() []string { return slices.Sorted(maps.Keys(kinds)) }

// FieldNames returns every name that Options.Columns takes for some kind.
func FieldNames() []string {
	var names []string
	for _, kind := range kinds {
		for _, field := range kind.fields {
			names = append(names, field.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// field returns a field by name, or nil. "id" is also the first field of any kind.
func (k *kind) field(name string) *Field {
	if name == "id" {
		return &k.fields[0]
	}
	if i := slices.IndexFunc(k.fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &k.fields[i]
	}
	return nil
}
