package browsertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestTypeAQuery(t *testing.T) {
	b := smallSite(t).owner("/segments")
	b.keysInto("#query", "go")
	b.expectExactly(".query-box [role=listbox]", "gold4")
	b.keys(kb.ArrowDown + kb.Enter)
	b.expectExactly("#query", "gold")
	b.expectExactly("#count", "4")

	b.keys("AND NOT cofee")
	b.expect("#mistake", "Use coffee")
	b.expectExactly(".mirror .wrong", "cofee")
	b.expect("#audience-actions button:disabled", "Save", "Export")
	b.expect("#results > [inert]")
	b.expectNo("textarea[role], textarea[aria-expanded]")
	b.inspect("segments-mistake")
	b.press("Use coffee")
	b.expectExactly("#count", "3")
	b.expect(".steps", "gold", "NOT coffee", "−1")
	b.expect(".members", "u3", "u6", "u9")
	b.expectNo("#results > [inert]")

	b.do(chromedp.Reload())
	b.expectExactly("#query", "gold AND NOT coffee")
}

func TestTheBuilderAndTheBoxStayInStep(t *testing.T) {
	b := smallSite(t).owner(audience("tea"))
	b.expectExactly(".condition .combo input", "tea")
	b.press("Condition")
	b.keys("gold\t")
	b.expectExactly("#query", "tea AND gold")
	b.expectExactly("#count", "2")
	b.choose(".condition:last-child .direction", "not")
	b.expectExactly("#query", "tea AND NOT gold")
	b.expectExactly("#count", "4")
	b.press("Remove this condition")
	b.expectExactly("#count", "8")

	b.fill("#query", "gold OR coffee")
	b.expectExactly("#count", "6")
	b.expectExactly("#builder select", "or")
	b.expectExactly(".condition:last-child .combo input", "coffee")
}

func TestSelectARegion(t *testing.T) {
	b := smallSite(t).owner(audience("gold AND (tea OR coffee)"))
	for region, want := range map[string]string{"0": "4", "1": "2", "2": "2", "3": "1", "4": "0", "5": "0", "6": "2", "7": "1"} {
		b.expectExactly("#region-"+region+" .size", want)
	}
	b.expectExactly("#region-7 title", "gold AND tea AND coffee: 1 (8.3%), selected")
	b.click("#region-7 .size")
	b.expectExactly("#count", "1")
	b.expectExactly("#query", "gold AND tea AND coffee")
	b.expect(".members", "u12")

	await[bool](b, `() => !document.querySelector("#region-6").focus()`)
	b.keys(kb.Enter)
	b.expect(".members", "u4", "u8")
	await[bool](b, `() => !history.back()`)
	b.expectExactly("#count", "1")
	b.press("Back to the whole query")
	b.expectExactly("#query", "gold AND (tea OR coffee)")
}

func TestSaveExportAndTagAnAudience(t *testing.T) {
	b := smallSite(t).owner(audience("tea AND gold"))
	b.press("Save")
	b.fill("#save [name=name]", "best")
	b.inspect("segments-save")
	b.keys(kb.Enter)
	b.expect("h1", "best")
	b.expectCount("segment(best)", 2)

	b.press("Save")
	b.keys(kb.Enter)
	b.expect("#confirm", "Replace the segment “best”?")
	b.keys(kb.Escape)
	b.expectNo("#confirm")
	b.press("Cancel")

	b.press("Export")
	b.choose("#export [name=format]", "ids")
	b.press("Download")
	if ids := slices.Sorted(strings.FieldsSeq(b.downloaded("audience.txt"))); !slices.Equal(ids, []string{"u12", "u6"}) {
		t.Errorf("exported %q", ids)
	}

	b.press("Tag all")
	b.fill("#tag-all [name=add]", "vip")
	b.keys(kb.Enter)
	b.expect(".members", "vip")
	b.expectCount("vip", 2)

	b.press("Delete best")
	b.press("Cancel")
	b.expectCount("segment(best)", 2)
	b.press("Delete best")
	b.press("Delete")
	b.expect("#saved", "No saved segments")
}

func TestScheduleAndRunAJob(t *testing.T) {
	b := smallSite(t).owner(audience("gold"))
	b.mayRefuse(`/api/v1/jobs/daily$`)
	b.press("Schedule")
	b.fill("#new-job [name=name]", "daily")
	b.fill("#new-job [name=schedule]", "whenever")
	b.press("Create job")
	b.expect("#new-job [role=alert]", "whenever")
	b.inspect("segments-schedule")
	b.press("Mondays at 06:00")
	b.press("Create job")
	b.expect("main", "Mondays at 06:00", "No runs yet")

	b.press("Run now")
	b.expectExactly(".figure b", "4")
	b.tag("gold", "u1")
	b.press("Run now")
	b.expectExactly(".figure b", "5")
	b.expect(".chart")
	b.click("[data-dialog=download]")
	b.choose("#download [name=part]", "joined")
	b.choose("#download [name=format]", "ids")
	b.press("Download")
	if joined := b.downloaded("*.txt"); strings.TrimSpace(joined) != "u1" {
		t.Errorf("joined: %q", joined)
	}

	b.press("Edit")
	b.fill("#edit-job [name=tag]", "mirrored")
	b.press("Save")
	b.press("Run now")
	b.expect(".figures", "Mondays at 06:00", "mirrored")
	b.expectCount("mirrored", 5)
}
