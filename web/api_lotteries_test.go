package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

func (s *site) drawWithKey(route, body, key string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+"/api/v1"+route, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Idempotency-Key", key)
	got := s.do(request)
	if got.status != http.StatusOK {
		s.t.Fatalf("%s: %d %s", route, got.status, got.body)
	}
	return got.body
}

func TestLotteryRoutes(t *testing.T) {
	s := newSite(t)
	const x = "/lotteries/c++%2Fcli"
	s.play([]step{
		{"POST /tags/gold/users", `{"add": ["ann", "bo", "cy"]}`, 200, ""},
		{"PUT " + x, `{"prizes": [{"name": "mug"}]}`, 422, "count"},
		{"PUT " + x, `{"prizes": [{"name": "mug", "count": 100001}]}`, 413, "100,000"},
		{"PUT " + x, `{"prizes": [{"name": "mug", "count": 1}], "closes_at": "2999-01-01T12:00:00+02:00"}`, 200, ""},
		{"PUT " + x, `{"prizes": [{"name": "mug", "count": 3}], "repeat_winners": false, "closes_at": null}`, 200, ""},
		{"POST " + x + "/entries", `{}`, 400, "either users or a query"},
		{"POST " + x + "/entries", `{"users": ["ann"], "tickets": 0}`, 422, "tickets"},
		{"POST " + x + "/entries", `{"query": "glod"}`, 400, "gold"},
		{"POST " + x + "/entries", `{"users": ["ann", 9007199254740993, "a/b"], "tickets": 2}`, 200, `{"added": 3}`},
		{"POST " + x + "/entries", `{"query": "gold"}`, 200, `{"added": 2}`},
		{"DELETE " + x + "/entries/a%2Fb", "", 204, ""},
		{"GET " + x + "/entries/a%2Fb", "", 404, "not entered"},
		{"GET " + x + "/entries/9007199254740993", "", 200, ""},
		{"POST " + x + "/draws", "", 409, "still open"},
		{"GET " + x + "/receipt", "", 409, "first draw"},
		{"GET " + x + "/winners", "", 200, `{"items": [], "next": null, "total": 0}`},
		{"POST " + x + "/rehearsal", "", 200, ""},
		{"POST " + x + "-rehearsal/draws", "", 200, ""},
		{"DELETE " + x + "-rehearsal", "", 204, ""},
		{"GET /lotteries/nope/entry-codes", "", 404, "no lottery"},
		{"POST " + x + "/close", `{"randomness_source": "beacon"}`, 200, ""},
		{"POST " + x + "/entries", `{"users": ["late"]}`, 409, "closed"},
		{"POST " + x + "/draws", `{}`, 400, "beacon"},
		{"POST " + x + "/draws", `{"count": 0, "randomness": "42"}`, 422, "count"},
	})
	commitment := decode[lottery.Lottery](t, s.send(token, "POST "+x+"/close", "").body).Commitment
	drawn := s.drawWithKey(x+"/draws", `{"count": 2, "randomness": "42"}`, "k")
	if again := s.drawWithKey(x+"/draws", `{"count": 2, "randomness": "42"}`, "k"); again != drawn {
		t.Errorf("the repeat gave %s, not %s", again, drawn)
	}
	loser := decode[venn.List[lottery.Winner]](t, drawn).Items[1].Entry
	s.play([]step{
		{"GET " + x + "/winners", "", 200, drawn},
		{"POST " + x + "/winners/2/replace", fmt.Sprintf(`{"entry": %q}`, loser), 200, ""},
		{"GET " + x + "/public/entries/" + loser, "", 404, "no lottery"},
		{"PUT " + x + "/public", "", 200, ""},
		{"GET " + x + "/public/entries/" + loser, "", 200, ""},
		{"DELETE " + x + "/public", "", 200, ""},
		{"GET " + x + "/public", "", 404, "no lottery"},
		{"DELETE " + x, "", 409, "stays on record"},
	})
	receipt, err := lottery.ReadReceipt(strings.NewReader(s.send(readToken, "GET "+x+"/receipt", "").body))
	if err != nil {
		t.Fatal(err)
	}
	if verdict, err := receipt.Verify(lottery.Published{Commitment: commitment, Randomness: "42"}); err != nil || verdict.Tickets != 6 || len(receipt.Forfeits) != 1 {
		t.Errorf("verdict %+v, error %v, forfeits %v", verdict, err, receipt.Forfeits)
	}

	quick := s.drawWithKey("/quick-draws", `{"query": "gold"}`, "k")
	if again := s.drawWithKey("/quick-draws", `{"query": "gold"}`, "k"); again != quick || len(decode[lottery.QuickResult](t, quick).Winners) != 1 {
		t.Errorf("a quick draw gave %s and then %s", quick, again)
	}
	s.play([]step{{"POST /quick-draws", `{"query": "gold AND"}`, 400, ""}})
	if total := decode[venn.List[lottery.Lottery]](t, s.send(token, "GET /lotteries", "").body).Total; total != 2 {
		t.Errorf("%d lotteries, want 2", total)
	}
}

func TestTheReadTokenSeesNoLotterySecrets(t *testing.T) {
	s := newSite(t)
	s.play([]step{
		{"PUT /lotteries/x", `{"prizes": [{"name": "coupon", "count": 1, "codes": ["SECRET1", "SECRET2"]}], "public": true}`, 200, ""},
		{"POST /lotteries/x/entries", `{"users": ["ann", "bo"]}`, 200, ""},
		{"POST /lotteries/x/close", "", 200, ""},
	})
	entry := decode[venn.List[lottery.Winner]](t, s.send(token, "POST /lotteries/x/draws", "").body).Items[0].Entry
	s.play([]step{{"POST /lotteries/x/winners/1/replace", fmt.Sprintf(`{"entry": %q}`, entry), 200, ""}})
	salt := decode[lottery.Entrant](t, s.send(token, "GET /lotteries/x/entries/ann", "").body).Salt

	// Taking the routes from the API's own description covers any added later.
	paths := decode[struct{ Paths map[string]map[string]any }](t, s.send(token, "GET /openapi.json", "").body).Paths
	withSecrets := 0
	for path, methods := range paths {
		if !strings.HasPrefix(path, "/lotteries") || methods["get"] == nil {
			continue
		}
		route := "GET " + strings.NewReplacer("{id}", "x", "{user}", "ann", "{entry}", entry).Replace(path)
		holdsSecret := func(bearer string) bool {
			got := s.send(bearer, route, "")
			if got.status != http.StatusOK {
				t.Errorf("%s: %d %s", route, got.status, got.body)
			}
			return strings.Contains(got.body, "SECRET") || strings.Contains(got.body, salt)
		}
		if holdsSecret(token) {
			withSecrets++
		}
		if holdsSecret(readToken) {
			t.Errorf("%s shows the read-only token a secret", route)
		}
	}
	if withSecrets != 5 {
		t.Errorf("%d routes show the organiser a secret, want winners, forfeits and the three of entries", withSecrets)
	}
}
