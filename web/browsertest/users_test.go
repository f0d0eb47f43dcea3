package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/vennkit/venn/tagging/recommend"
)

func TestFindTagAndCompareAUser(t *testing.T) {
	b := smallSite(t).owner("/users")
	b.keysInto("[name=q]", "u2"+kb.Enter)
	b.expectExactly("h1", "u2")
	b.keysInto("#add-tag input", "Tea Club"+kb.Enter)
	b.expect("#tags", "tea club")
	b.press("Remove tea")
	b.expectNo(`#tags [value=tea] + a`)
	b.expectCount(`"tea club" AND NOT tea`, 1)

	b.fill("[name=compare]", "u3")
	b.expect(".comparison .both", "customer")
	b.expect(".comparison .ink-1", "gold")

	b.press("Follow or block")
	b.keysInto("#relate [name=other]", "u3"+kb.Enter)
	b.expect("#follows", "Follows 1")
	b.expect(".graph")
	b.expectCount("followers(u3)", 1)

	b.press("Delete")
	b.expect("#confirm", "Delete u2?")
	b.inspect("confirm")
	b.keys(kb.Enter) // the safe answer has the focus
	b.expectNo("#confirm")
	b.expectCount("all()", 12)
	b.press("Delete")
	b.click("#confirm-yes")
	b.expectExactly("h1", "Users")
	b.expectCount("all()", 11)
}

func TestCreateEditAndMergeAUser(t *testing.T) {
	b := smallSite(t).owner("/tags")
	b.press("New tag")
	b.keys("vip" + kb.Enter)
	b.press("Add or remove users of vip")
	b.fill("#tag-users [name=add]", "ann\nu3")
	b.press("Apply")
	b.expectExactly("#tags td.numeric", "2")

	b.press("Users")
	b.press("New user")
	b.keys("ann\tAnn" + kb.Enter)
	b.expect("#confirm", "Replace the profile of “ann”?")
	b.click("#confirm-yes")
	b.expectExactly("h1", "Ann")
	b.press("Edit")
	b.fill("#edit-user [name=email]", "Ann@Example.com")
	b.press("Save")
	b.expect("#profile", "Ann", "ann@example.com")
	b.press("Merge")
	b.keys("u2" + kb.Enter)
	b.click("#confirm-yes")
	b.expect("#tags", "vip", "tea")
	b.expectCount("all()", 12)
}

func TestLikeAndDismissRecommendations(t *testing.T) {
	s := smallSite(t)
	check(t, s.app.Recommend.FillItems(t.Context(), []recommend.Item{{ID: "pot", Title: "Teapot"}, {ID: "mug", Title: "Mug"}, {ID: "tin", Title: "Tin"}}, false))
	_, err := s.app.Recommend.LikeAll(t.Context(), []recommend.Like{{User: "u1", Item: "pot"}, {User: "u2", Item: "pot"}, {User: "u2", Item: "mug"}, {User: "u2", Item: "tin"}})
	check(t, err)
	b := s.owner("/users/u1")
	b.expect("#recommendations", "Mug", "Goes with Teapot")
	b.press("Like Mug")
	b.expect("#likes", "Mug")
	b.expectCount("liked(mug)", 2)
	b.press("Dismiss Tin")
	b.expectNo(`[aria-label="Like Tin"]`)
	b.press("Restore Tin")
	b.expect(`[aria-label="Like Tin"]`)

	b.visit(audience("tea"))
	b.press("Items to offer them")
	b.expect("#offers", "Tin")
}

func TestRenameMergeAndDeleteTags(t *testing.T) {
	b := smallSite(t).owner("/tags")
	b.press("Rename or merge tea")
	b.fill("#rename-tag [name=to]", "chai")
	b.keys(kb.Enter)
	b.press("Rename or merge gold")
	b.fill("#rename-tag [name=to]", "chai")
	b.keys(kb.Enter)
	b.expect("#confirm", "Merge “gold” into “chai”?")
	b.click("#confirm-yes")
	b.expectNo(`[aria-label="Delete gold"]`)
	b.expectCount("chai", 8)

	b.fill("[name=q]", "cof")
	b.expectNo(`[aria-label="Delete chai"]`)
	b.press("Delete coffee")
	b.expect("#confirm", "3 users will lose it")
	b.click("#confirm-yes")
	b.expect("#tags", "No such tag")
}

func TestCreateAndEditAnItem(t *testing.T) {
	b := emptySite(t).owner("/items")
	b.press("New item")
	b.fill("[name=item]", "pot")
	b.fill("[name=title]", "Teapot")
	b.fill("[name=tags]", "tea\ngifts, small")
	b.press("Create")
	b.expectExactly("h1", "Teapot")
	b.press("Edit")
	b.click("[name=hidden]")
	b.press("Save")
	b.expect("#item", "Teapot", "Hidden", "gifts, small")
}
