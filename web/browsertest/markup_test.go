package browsertest

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

// markup has what is special to HTML, URLs, queries, templates and the forms' placeholders, and is too long to fit.
var markup = `"'></textarea><img id=broke src=x>{tag}{{.}}&amp;/?#%2f+\` + strings.Repeat("w", 40)

func markupSite(t *testing.T) *site {
	t.Helper()
	s, ctx := emptySite(t), t.Context()
	must := func(_ any, err error) { t.Helper(); check(t, err) }
	s.tag(markup, markup, "ann")
	s.tag("tea", "ann", "bo")
	check(t, s.app.Tags.FillProfiles(ctx, []tagging.Profile{{ID: markup, Name: markup}, {ID: "ann", Name: markup}}))
	check(t, s.app.Recommend.FillItems(ctx, []recommend.Item{{ID: markup, Title: markup, Tags: []string{markup}}}, false))
	must(s.app.Recommend.LikeAll(ctx, []recommend.Like{{User: markup, Item: markup}}))
	_, _, err := s.app.Social.FollowAll(ctx, []social.Follow{{Follower: "ann", Followed: markup}, {Follower: "bo", Followed: "ann"}})
	check(t, err)
	must(s.app.Segments.Save(ctx, markup, query.Quote(markup)))
	must(s.app.Jobs.Save(ctx, markup, segment.JobSettings{Query: query.Quote(markup)}))
	must(s.app.Lotteries.Put(ctx, markup, lottery.Terms{Prizes: []lottery.Prize{{Name: markup, Count: 1, Codes: []string{markup}}}, Public: true}))
	must(s.app.EnterQuery(ctx, markup, query.Quote(markup), 0))
	must(s.app.Lotteries.Close(ctx, markup, ""))
	return s
}

func TestMarkupStaysText(t *testing.T) {
	b, name := markupSite(t).owner("/"), url.PathEscape(markup)
	// Each action sends the name back to the server through a script.
	b.visit("/jobs/" + name)
	b.press("Run now")
	b.expectExactly(".figure b", "2")
	b.visit("/lotteries/" + name + "/stage")
	b.press("Draw a winner")
	b.expectExactly("#winner", markup)
	b.visit("/draws/" + name)
	b.press("Verify in this browser")
	b.expect("#verdict", "Verified.")

	for _, p := range [][2]string{
		{"home", "/"}, {"users", "/users"}, {"user", "/users/" + name + "?compare=ann"}, {"other-user", "/users/bo"}, {"tags", "/tags"},
		{"items", "/items"}, {"item", "/items/" + name}, {"segments", "/segments?segment=" + url.QueryEscape(markup)},
		{"jobs", "/jobs"}, {"job", "/jobs/" + name}, {"lotteries", "/lotteries"}, {"lottery", "/lotteries/" + name},
		{"stage", "/lotteries/" + name + "/stage?slot=1"}, {"draw", "/draws/" + name},
	} {
		b.tour([]page{{"markup-" + p[0], p[1], markup}})
		b.expectNo("#broke")
	}

	b.visit("/segments")
	b.fill(".condition .combo input", markup[:3])
	b.expect(".condition [role=option]", markup)
	b.keys(kb.ArrowDown + kb.Enter)
	b.expectExactly("#query", query.Quote(markup))
	b.expectExactly("#count", "2")

	b.visit("/import")
	cell := `"` + strings.ReplaceAll(markup, `"`, `""`) + `"`
	b.drop("#drop", "<b>.csv", "user,"+cell+"\n"+cell+",x\n")
	b.expect("#columns", "<b>.csv", markup)

	b.visit("/users/" + name)
	b.press("Remove " + markup)
	b.expect("#tags", "No tags yet")
	b.visit("/tags")
	b.press("Rename or merge " + markup)
	b.fill("#rename-tag [name=to]", "tea")
	b.keys(kb.Enter)
	b.expectExactly("#confirm-title", "Merge “"+markup+"” into “tea”?")
	b.press("Cancel")
	b.visit("/lotteries/" + name)
	b.press("Replace " + markup)
	b.expectExactly("#confirm-title", "Replace "+markup+"?")
	b.visit("/items/" + name)
	b.press("Delete")
	b.click("#confirm-yes")
	b.expect("#items", "No items yet")
}

func TestDotsAreNamesNotPaths(t *testing.T) {
	s := emptySite(t)
	s.tag("..", ".")
	b := s.owner("/users")
	b.click("a.person")
	b.expectExactly("h1", ".")
	b.press("Tags")
	b.press("Rename or merge ..")
	b.fill("#rename-tag [name=to]", "dots")
	b.keys(kb.Enter)
	b.expect("#tags", "dots")
	b.expectCount("dots", 1)
}
