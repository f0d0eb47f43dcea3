package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging"
)

func TestSetUpStageAndVerifyALottery(t *testing.T) {
	s := emptySite(t)
	for n := range 6 {
		id := fmt.Sprint("secret-id-", n)
		s.tag("gold", id)
		check(t, s.app.Tags.FillProfiles(t.Context(), []tagging.Profile{{ID: id, Name: "Name of " + id, Email: id + "@secret.example"}}))
	}
	b := s.owner(audience("gold"))
	b.press("Lottery")
	b.expect("#entrant-count", "6 users match")
	b.fill("#lottery-name", "spring")
	b.fill(".prize [name=name]", "Teapot")
	b.press("Another prize")
	b.keys("Voucher")
	b.fill(".prize:last-child [name=count]", "2")
	b.click(".prize:last-child summary")
	b.fill(".prize:last-child [name=codes]", "secret-code-1\nsecret-code-2\nsecret-code-3")
	b.click("[name=public]")
	b.press("Create the lottery")
	b.expect(".journey", "6 entrants")
	b.press("Close entries")
	b.press("Close entries")
	commitment := b.text("#commitment")

	b.press("Open the stage")
	b.expect("#spotlight", "Voucher", "2 winners")
	b.prefer("dark", "no-preference")
	b.keys(" ")
	b.expect("#wall", "1 of 3 drawn")
	b.prefer("light", "reduce")
	first := b.text("#spotlight .code")
	b.press("Replace")
	b.click("#confirm-yes")
	b.expectNo(fmt.Sprintf("form:has([value=%q])", first))
	b.keys(kb.PageDown)
	b.expect("#wall", "2 of 3 drawn")
	b.press("Draw the next")
	b.expect("#wall", "3 of 3 drawn", commitment)
	winners, err := s.app.Lotteries.Winners(t.Context(), "spring", venn.Page{})
	check(t, err)
	for _, winner := range winners.Items {
		b.expect("#wall", "Name of "+winner.User)
	}
	checkPublicPage(s.stranger(), commitment, first, winners.Items)
}

func checkPublicPage(b *tab, commitment, replaced string, winners []lottery.Winner) {
	b.visit("/draws/spring")
	for _, winner := range winners {
		b.expect("#winners", winner.Entry)
	}
	for entry, want := range map[string]string{winners[0].Entry: "It won: " + winners[0].Prize, replaced: "was replaced", "secret-id-1": "not among the entries"} {
		b.fill("[name=entry]", entry)
		b.keys(kb.Enter)
		b.expect("#lookup-result", want)
		if page := await[string](b, `() => document.documentElement.outerHTML`); strings.Contains(page, "secret") {
			b.t.Errorf("the public page tells a secret:\n%s", page)
		}
	}
	entrant, err := b.app.Lotteries.Entrant(b.t.Context(), "spring", winners[1].User)
	check(b.t, err)
	b.press("Check that a code is really yours")
	b.fill("#own-id", entrant.User)
	b.fill("#own-salt", entrant.Salt)
	b.keys(kb.Enter)
	b.expect(fmt.Sprintf("section:has([value=%q]) #lookup-result", entrant.Entry), "It won")

	b.fill("#posted", strings.Repeat("0", len(commitment)))
	b.press("Verify in this browser")
	b.expect("#verdict", "does not verify")
	b.fill("#posted", commitment)
	b.press("Verify in this browser")
	b.expect("#verdict", "Verified.", "6 entries", "3 winners")
	b.inspect("draw-verified")

	await[string](b, `() => document.querySelector("#winners [data-slot]").dataset.entry = "forged"`)
	b.press("Verify in this browser")
	b.expect("#verdict", "differ from the receipt")

	b.press("Receipt")
	if receipt := b.downloaded("spring-receipt.json"); strings.Contains(receipt, "secret") || !strings.Contains(receipt, commitment) {
		b.t.Errorf("the receipt is %s", receipt)
	}
}

func TestManageALottery(t *testing.T) {
	s := smallSite(t)
	_, err := s.app.Lotteries.Put(t.Context(), "fair", lottery.Terms{Prizes: []lottery.Prize{{Name: "Mug", Count: 1, Codes: []string{"CODE-1", "CODE-2", "CODE-3"}}}})
	check(t, err)
	b := s.owner("/lotteries/fair")
	b.press("Enter an audience")
	b.fill("#enter-query [name=query]", "gold OR coffee")
	b.press("Enter them")
	b.press("Enter users")
	b.fill("#enter-users [name=users]", "u1\nu2")
	b.fill("#enter-users [name=tickets]", "3")
	b.press("Enter them")
	b.press("Remove u2")
	b.click("#confirm-yes")
	b.expect(".journey", "7 entrants")

	b.press("Edit")
	b.fill("[name=count]", "2")
	b.press("Save")
	b.expect("#terms", "3 voucher codes", "× 2")
	b.press("Rehearse")
	b.press("Draw all 2")
	b.expect("#stage", "Rehearsal", "2 of 2 drawn")

	b.visit("/lotteries/fair")
	b.press("Close entries")
	b.fill("#close [name=randomness_source]", "Saturday's numbers")
	b.press("Close entries")
	b.expect(".journey", "holding 9 tickets", "0 of 2 prizes drawn")
	b.press("Draw all now")
	b.fill("#draw-all [name=randomness]", "4 8 15")
	b.press("Draw")
	b.expect(".winners", "CODE-")
	b.click(".winners button")
	b.click("#confirm-yes")
	b.expect("#terms", "was replaced by", "4 8 15")
	b.press("Publish")
	b.press("Public page")
	b.press("Verify in this browser")
	b.expect("#verdict", "Verified.", "Check the public value")
}
