package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestUsersAndTags(t *testing.T) {
	newSite(t).play([]step{
		{"POST /users/a/tags", `{"add":["Gold"," tea  club "]}`, 200, `{"added":2,"removed":0}`},
		{"POST /tags/gold/users", `{"add":["a","b",9007199254740993]}`, 200, `{"added":2,"removed":0}`},
		{"GET /tags/gold/users", "", 200, `{"items":["9007199254740993","a","b"],"next":null,"total":3}`},
		{"GET /users/a/common/b", "", 200, `{"items":["gold"],"next":null,"total":1}`},
		{"POST /users/b/tags", `{"remove":["gold"]}`, 200, `{"added":0,"removed":1}`},
		{"GET /users/b/tags", "", 200, `{"items":[],"next":null,"total":0}`},
		{"PUT /tags/new", "", 200, `{"tag":"new","users":0}`},
		{"GET /tags?prefix=TE", "", 200, `{"items":[{"tag":"tea club","users":1}],"next":null,"total":1}`},
		{"GET /tags?prefix=zz&sort=users", "", 200, `{"items":[],"next":null,"total":0}`},
		{"PUT /users/c", "", 200, `{"id":"c"}`},
		{"PUT /users/a", `{"email":"Ann@Example.com","name":"Ann"}`, 200, `{"id":"a","email":"ann@example.com","name":"Ann"}`},
		{"POST /users/a/merge", `{"into":"b"}`, 200, `{"id":"b","email":"ann@example.com","name":"Ann"}`},
		{"GET /users/b/tags", "", 200, `{"items":["gold","tea club"],"next":null,"total":2}`},
		{"DELETE /users/b", "", 204, ""},
		{"GET /users", "", 200, `{"items":["9007199254740993","c"],"next":null,"total":2}`},
	})
}

func TestMistakesAreProblemDocuments(t *testing.T) {
	newSite(t).play([]step{
		{"GET /users/nobody", "", 404, `no user "nobody"`},
		{"GET /tags/nothing/users", "", 404, `no tag "nothing"`},
		{"GET /nowhere", "", 404, "no such route"},
		{"PATCH /users/a", "", 405, "PATCH"},
		{"POST /users/a/tags", `{"add":[""]}`, 400, "cannot be empty"},
		{"POST /users/a/tags", `{"add":["x"],"remove":["X"]}`, 400, "both add and remove"},
		{"POST /users/a/tags", `{"add":"x"}`, 422, "body.add"},
		{"POST /users/a/tags", `{"ad":["x"]}`, 422, "body.ad"},
		{"POST /users/a/tags", `{"a_dd":["x"]}`, 422, "body.a_dd"},
		{"POST /users/a/tags", `{"add":`, 400, "body"},
		{"POST /users/a/tags", ``, 400, "body"},
		{"POST /users/a/tags", `{"add":["x"]} {"add":["y"]}`, 400, "more follows"},
		{"POST /users/a/tags", `["x"]`, 422, "body: unexpected array"},
		{"POST /users/a/tags", `{"add":["` + strings.Repeat("x", 32<<20) + `"]}`, 413, "too large"},
		{"POST /tags/x/users", `{"add":[7.3e12]}`, 422, "send ids as strings"},
		{"POST /users/a/tags", `{"add":["x"` + strings.Repeat(`,"x"`, 1000) + `]}`, 413, "1,000 tags"},
		{"GET /tags?limit=1001", "", 422, "1000"},
		{"GET /tags?cursor=!", "", 400, "cursor"},
		{"GET /users", "", 200, `{"items":[],"next":null,"total":0}`},
	})
}

func TestNamesSurviveURLs(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"c++/cli", "b&b", "x{y}", "and", "50%", "a%2fb", "crème brûlée", "?#"} {
		escaped := url.PathEscape(name)
		list := fmt.Sprintf(`{"items":[%q],"next":null,"total":1}`, name)
		s.play([]step{
			{"POST /users/" + escaped + "/tags", fmt.Sprintf(`{"add":[%q]}`, name), 200, `{"added":1,"removed":0}`},
			{"GET /tags/" + escaped + "/users", "", 200, list},
			{"GET /users/" + escaped + "/tags", "", 200, list},
		})
	}
}

func TestNoParameterIsDroppedForItsSpelling(t *testing.T) {
	s := newSite(t)
	if got := s.do(s.request(token, "GET", "/segments?q=sample(10%,test)", nil)); got.status != http.StatusBadRequest {
		t.Errorf("a page whose query has a bare %% gave status %d", got.status)
	}
	s.play([]step{
		{"POST /imports/users?tag_separator=;", "user,tags\na,\"salt, sea;tea\"\nb,\"oil, olive\"\n", 200, ""},
		{"GET /users/b/tags", "", 200, `{"items":["oil, olive"],"next":null,"total":1}`},
		{"GET /tags?prefix=tea;", "", 200, `{"items":[],"next":null,"total":0}`},
		{"GET /tags?prefix=50%", "", 400, "%25"},
		{"GET /query/export?q=tea&mailing=true;format=ids", "", 400, "mailing"},
	})
}

func TestBodyAsCurlSendsIt(t *testing.T) {
	s := newSite(t)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/api/v1/users/a/tags", strings.NewReader(`{"add":["tea"]}`))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if got := s.do(request); got.status != http.StatusOK || got.header.Get("Content-Type") != "application/json" {
		t.Errorf("got %+v", got)
	}
}
