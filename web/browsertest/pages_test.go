package browsertest

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/demo"
	"github.com/vennkit/venn/internal/storetest"
)

type screen struct {
	name          string
	width, height int64
}

var (
	desktop = screen{"desktop", 1280, 860}
	phone   = screen{"phone", 375, 740}
)

// screenshots names a folder in which to save each page that is inspected, on both screens, light and dark.
var screenshots = os.Getenv("VENN_SCREENSHOTS")

var controls = []string{`"button"`, `"link"`, `"textbox"`, `"searchbox"`, `"combobox"`, `"checkbox"`, `"radio"`, `"spinbutton"`, `"dialog"`, `"image"`}

// inspect checks that the page fits a phone and a desktop, and that a screen reader has a name for every control.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, s := range []screen{phone, desktop} {
		b.do(chromedp.EmulateViewport(s.width, s.height))
		if width := await[int64](b, `() => document.documentElement.scrollWidth`); width > s.width {
			b.t.Errorf("%s is %d pixels wide on a %s", name, width, s.name)
		}
		if screenshots != "" {
			b.photograph(name + "-" + s.name)
		}
	}
	tree, err := chromedp.Call(b.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	check(b.t, err)
	for _, node := range tree.Nodes {
		if !node.Ignored && slices.Contains(controls, string(node.Role.Value)) && (node.Name == nil || len(node.Name.Value) <= len(`""`)) {
			b.t.Errorf("%s has a %s with no name", name, node.Role.Value)
		}
	}
}

func (b *tab) photograph(name string) {
	b.t.Helper()
	check(b.t, os.MkdirAll(screenshots, 0o750))
	for _, colours := range []string{"dark", "light"} {
		b.prefer(colours, "reduce")
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		check(b.t, err)
		check(b.t, os.WriteFile(filepath.Join(screenshots, name+"-"+colours+".png"), picture, 0o600))
	}
}

type page struct{ name, path, shows string }

func (b *tab) tour(pages []page) {
	b.t.Helper()
	for _, p := range pages {
		b.visit(p.path)
		b.expect("body", p.shows)
		b.inspect(p.name)
	}
}

func audience(query string) string { return "/segments?q=" + url.QueryEscape(query) }

func TestEveryPageOfTheDemo(t *testing.T) {
	customers := 400
	if screenshots != "" {
		customers = demo.Customers
	}
	demoSite(t, customers).owner("/").tour([]page{
		{"home", "/", "Top tags"},
		{"segments-start", "/segments", "Start from a tag"},
		{"segments", audience("gold AND (tea OR coffee)"), "What sets them apart"},
		{"segments-saved", "/segments?segment=tea+club+prospects", "Count after each condition"},
		{"users", "/users", "@example.com"},
		{"user", "/users/10007?compare=10008", "In common"},
		{"tags", "/tags", "newsletter"},
		{"items", "/items", "sku-101"},
		{"item", "/items/sku-103", "Cast-iron teapot"},
		{"jobs", "/jobs", "tea club members"},
		{"job", "/jobs/tea club members", "Size over time"},
		{"lotteries", "/lotteries", "Ready to draw"},
		{"lottery-open", "/lotteries/bakers’ raffle", "Close entries"},
		{"lottery-drawn", "/lotteries/winter hamper draw", "DEMO-"},
		{"lottery-setup", "/new-lottery?q=gold", "users match"},
		{"stage-ready", "/lotteries/tea club giveaway/stage", "Draw a winner"},
		{"stage", "/lotteries/winter hamper draw/stage?slot=1", "Replace"},
		{"draw", "/draws/winter hamper draw", "Winning entries"},
		{"import", "/import", "Drop files here"},
		{"console", "/console", "From intset to hashtable"},
		{"docs", "/docs", "/query/count"},
	})
}

func TestEveryPageOfAnEmptyStore(t *testing.T) {
	b := emptySite(t).owner("/")
	b.press("Import a file")
	b.expect("h1", "Import")
	b.mayRefuse("/users/nobody$|/nowhere$")
	b.tour([]page{
		{"empty-home", "/", "Welcome to Venn"},
		{"empty-segments", "/segments", "Nothing to draw yet"},
		{"empty-users", "/users", "No users yet"},
		{"empty-tags", "/tags", "No tags yet"},
		{"empty-items", "/items", "No items yet"},
		{"empty-jobs", "/jobs", "No jobs yet"},
		{"empty-lotteries", "/lotteries", "No lotteries yet"},
		{"no-user", "/users/nobody", "Nothing here"},
		{"no-page", "/nowhere", "Nothing here"},
	})
}

func TestLogInAndOut(t *testing.T) {
	b := smallSite(t).stranger()
	b.mayRefuse("/login$")
	b.visit(audience("tea"))
	b.keysInto("[name=token]", "a wrong token\r")
	b.expect("[role=alert]", "That is not the token")
	b.inspect("login")
	b.keysInto("[name=token]", token+"\r")
	b.expectExactly("#count", "6")

	b.press("Switch between light and dark")
	b.press("Tags")
	b.expect("html[data-theme=dark] h1", "Tags")
	b.press("Log out")
	b.expect("[name=token]")
	b.visit("/users")
	b.expect("[name=token]")
}

func TestTheReadOnlyTokenIsOfferedNoChanges(t *testing.T) {
	b := demoSite(t, 200).stranger()
	b.visit("/login")
	b.keysInto("[name=token]", readToken+"\r")
	for _, path := range []string{"", audience("tea"), "/users/10001", "/tags", "/items/sku-101", "/jobs/tea club members", "/lotteries/bakers’ raffle", "/import", "/console"} {
		if path != "" {
			b.visit(path)
		}
		b.expect(".account", "Read-only")
		b.expectNo("form[data-api], #import, #prompt")
	}
}

func TestPagesSayWhenTheStoreIsAway(t *testing.T) {
	backend := storetest.OwnRedis(t)
	s := siteOn(t, venn.Options{RedisURL: "redis://" + backend.Addr, Partitions: 1})
	s.tag("tea", "ann")
	b := s.owner("/users/ann")
	b.mayRefuse("/users/ann")
	b.fill("#add-tag input", "gold")
	backend.Stop()
	b.mayRefuse(`/tags\?`)
	b.keys(kb.Enter)
	b.expect("#add-tag [role=alert]")
	b.expectExactly("#add-tag input", "gold")
	b.tour([]page{{"store-away", "/users/ann", "The store is not answering"}})
}
