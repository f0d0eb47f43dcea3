package web_test

import (
	"net/url"
	"testing"

	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/web"
)

func siteWithGoldAndTea(t *testing.T) *site {
	s := newSite(t)
	s.play([]step{
		{"POST /tags/gold/users", `{"add":["a","c"]}`, 200, ""},
		{"POST /tags/tea/users", `{"add":["b","c"]}`, 200, ""},
		{"PUT /users/d", `{}`, 200, ""},
	})
	return s
}

func TestQueryRoutes(t *testing.T) {
	s := siteWithGoldAndTea(t)
	s.play([]step{
		{"GET /query/count?q=NOT+gold", "", 200, `{"count":2}`},
		{"GET /query/users?q=NOT+gold", "", 200, `{"items":["b","d"],"next":null,"total":2}`},
		{"GET /query/sample?q=untagged()", "", 200, `{"items":["d"],"next":null,"total":1}`},
		{"GET /query/tags?q=all()", "", 200, `{"items":[],"next":null,"total":0}`},
		{"GET /query/explain?q=gold+and+not+tea", "", 200, `{"kind":"and","query":"gold AND NOT tea","count":1,"running":[2,1],"operands":[
			{"kind":"tag","name":"gold","query":"gold","count":2},
			{"kind":"not","query":"NOT tea","count":2,"operands":[{"kind":"tag","name":"tea","query":"tea","count":2}]}]}`},
		{"GET /query/overlap?q=atleast(1,gold,tea)&q=tea", "", 200, `{
			"queries":[{"query":"atleast(1, gold, tea)","count":3},{"query":"tea","count":2}],
			"regions":[
				{"in":[false,false],"query":"NOT atleast(1, gold, tea) AND NOT tea","count":1},
				{"in":[true,false],"query":"atleast(1, gold, tea) AND NOT tea","count":1},
				{"in":[false,true],"query":"tea AND NOT atleast(1, gold, tea)","count":0},
				{"in":[true,true],"query":"atleast(1, gold, tea) AND tea","count":2}]}`},
		{"GET /query/overlap?q=tea&q=tea&q=tea&q=tea", "", 400, "one to three"},
		{"GET /query/count?q=glod", "", 400, `did you mean "gold"`},
		{"GET /query/users?q=gold&cursor=x", "", 400, "cursor"},
		{"POST /query/tags", `{"query":"untagged()","add":["c++/cli"]}`, 200, `{"matched":1,"added":1,"removed":0}`},
		{"POST /tags/c++%2Fcli/rename", `{"to":"B&B"}`, 200, `{"tag":"b&b","users":1}`},
		{"PUT /segments/x%7By%7D", `{"query":"b&b OR gold"}`, 200, ""},
		{"GET /query/count?q=" + url.QueryEscape("segment(x{y})"), "", 200, `{"count":3}`},
		{"DELETE /tags/gold", "", 409, `segment "x{y}"`},
		{"DELETE /segments/x%7By%7D", "", 204, ""},
		{"GET /segments", "", 200, `{"items":[],"next":null,"total":0}`},
		{"DELETE /tags/gold", "", 204, ""},
		{"GET /tags/gold", "", 404, "no tag"},
	})
	if got := decode[web.Problem](t, s.send(token, "GET /query/count?q="+url.QueryEscape("thé OR )"), "").body); got.Position != 8 {
		t.Errorf("got %+v, want position 8", got)
	}
}

func TestJobRoutes(t *testing.T) {
	s := siteWithGoldAndTea(t)
	s.play([]step{
		{"PUT /jobs/night", `{"query":"gold","tag":"vip"}`, 200, `{"name":"night","query":"gold","timezone":"UTC","tag":"vip","keep":7}`},
		{"PUT /jobs/bad", `{"query":"gold","schedule":"at night"}`, 400, "not valid"},
		{"GET /jobs/night/runs/latest/audience", "", 404, "no successful run"},
		{"POST /jobs/night/runs", "", 200, ""},
		{"POST /tags/gold/users", `{"add":["d"],"remove":["a"]}`, 200, ""},
		{"POST /jobs/night/runs", "", 200, ""},
		{"GET /tags/vip/users", "", 200, `{"items":["c","d"],"next":null,"total":2}`},
		{"GET /jobs/night/runs/2/stayed", "", 400, "joined"},
	})
	if run := decode[segment.Run](t, s.send(token, "GET /jobs/night/runs/latest", "").body); run.ID != 2 || run.Size != 2 || run.Left != 1 {
		t.Errorf("got %+v", run)
	}
	for part, want := range map[string]string{"joined": "d\n", "left": "a\n"} {
		if got := s.send(readToken, "GET /jobs/night/runs/2/"+part+"?format=ids", ""); got.body != want {
			t.Errorf("%s: got %q, want %q", part, got.body, want)
		}
	}
	s.play([]step{
		{"DELETE /jobs/night", "", 204, ""},
		{"GET /jobs/night/runs", "", 404, "no job"},
	})
}
