package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestConsoleShowsAnEncodingChange(t *testing.T) {
	b := smallSite(t).owner("/console")
	b.keysInto("#command", "SADD ids 1 2 3"+kb.Enter)
	b.expect("#keys", "3 members", "intset")
	b.keys(kb.ArrowUp + " ann" + kb.Enter)
	b.expect("#keys", "4 members", "hashtable")
	b.click(`[data-commands*="513"]`)
	b.expect("#keys", "513 members")
	b.expect("#transcript", "(integer) 512\n", "intset")
	b.inspect("console-used")
}

func TestTryARouteInTheReference(t *testing.T) {
	const route = `[data-path="/query/count"]`
	b := smallSite(t).owner("/docs")
	b.fill("#route-filter", "query/count")
	b.click(".routes summary")
	b.fill(route+" [name=q]", "tea AND gold")
	b.keys(kb.Enter)
	b.expect(route, `"count": 2`, "curl", "q=tea+AND+gold")
	b.inspect("docs-tried")
}
