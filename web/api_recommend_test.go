package web_test

import (
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/recommend"
)

func TestGraphRoutes(t *testing.T) {
	newSite(t).play([]step{
		{"PUT /users/a/following/b", "", 200, `{"changed":true}`},
		{"PUT /users/a/following/b", "", 200, `{"changed":false}`},
		{"PUT /users/b/following/a", "", 200, ""},
		{"PUT /users/b/following/c%2Fd", "", 200, ""},
		{"PUT /users/a/following/a", "", 400, "cannot follow themselves"},
		{"GET /users/a/friends", "", 200, `{"items":["b"],"next":null,"total":1}`},
		{"GET /users/c%2Fd/followers", "", 200, `{"items":["b"],"next":null,"total":1}`},
		{"GET /users/a/mutual/b", "", 200, `{"items":[],"next":null,"total":0}`},
		{"PUT /users/a/blocks/c%2Fd", "", 204, ""},
		{"GET /users/a/blocks", "", 200, `{"items":["c/d"],"next":null,"total":1}`},
		{"GET /users/a/who-to-follow", "", 200, `{"items":[],"next":null,"total":0}`},
		{"PUT /users/c%2Fd/following/a", "", 409, "blocks"},
		{"DELETE /users/a/blocks/c%2Fd", "", 204, ""},
		{"DELETE /users/a/following/b", "", 200, `{"changed":true}`},
		{"GET /users/a/relation/b", "", 200, `{"following":false,"followed_by":true,"friends":false,"blocking":false,"blocked_by":false}`},
		{"DELETE /users/a", "", 204, ""},
		{"GET /users/b/following", "", 200, `{"items":["c/d"],"next":null,"total":1}`},
		{"GET /users/a/who-to-follow", "", 404, `no user "a"`},
	})
}

func TestItemAndRankingRoutes(t *testing.T) {
	const cup = `{"id":"cup","title":"Cup","url":"https://example.com/cup","tags":["tea"],"hidden":false,"expires":null,"likes":0}`
	site := newSite(t)
	site.play([]step{
		{"PUT /items/cup", cup, 200, cup},
		{"GET /items?search=CU&tag=tea", "", 200, `{"items":[` + cup + `],"next":null,"total":1}`},
		{"PUT /items/old", `{"tags":["tea"],"expires":"2001-01-01T01:00:00+01:00"}`, 200, ""},
		{"GET /items/old", "", 200, `{"id":"old","title":"","url":"","tags":["tea"],"hidden":false,"expires":"2001-01-01T00:00:00Z","likes":0}`},
		{"PATCH /items/old", `{"hidden":true}`, 200, `{"id":"old","title":"","url":"","tags":["tea"],"hidden":true,"expires":"2001-01-01T00:00:00Z","likes":0}`},
		{"PATCH /items/old", `{"title":"Old","expires":null}`, 200, `{"id":"old","title":"Old","url":"","tags":["tea"],"hidden":true,"expires":null,"likes":0}`},
		{"PATCH /items/old", `{"tags":[]}`, 200, `{"id":"old","title":"Old","url":"","tags":[],"hidden":true,"expires":null,"likes":0}`},
		{"PATCH /items/odl", `{"hidden":true}`, 404, `no item "odl"`},
		{"PUT /items/bad", `{"url":"javascript:alert(1)"}`, 400, "not an http or https link"},
		{"PUT /items/bad", `{"expires":"soon"}`, 422, "expires"},
		{"GET /item-tags", "", 200, `{"items":["tea"],"next":null,"total":1}`},
		{"POST /tags/tea/users", `{"add":["a","b"]}`, 200, ""},
		{"POST /tags/jam/users", `{"add":["b"]}`, 200, ""},
		{"GET /users/a/similar", "", 200, `{"items":[{"id":"b","score":1,"reason":"shared_tags","because":["tea"]}],"next":null,"total":1}`},
		{"PUT /users/b/likes/cup", "", 200, `{"changed":true}`},
		{"PUT /segments/fans", `{"query":"liked(cup)"}`, 200, ""},
		{"GET /segments/nobody/recommended-items", "", 404, "nobody"},
		{"PUT /users/b/likes/pot", "", 200, ""},
		{"GET /items/pot/likers", "", 200, `{"items":["b"],"next":null,"total":1}`},
		{"GET /users/a/recommended-items?tag=tae", "", 404, `no item has the tag "tae"`},
		{"GET /users/a/recommended-items?cursor=x", "", 400, "cursor"},
	})
	for route, want := range map[string]string{
		"GET /users/a/recommended-tags": "jam", "GET /users/a/recommended-items": "cup", "GET /items/pot/similar?limit=1": "cup",
		"GET /query/recommended-items?q=jam": "cup", "GET /segments/fans/recommended-items?tag=tea": "cup",
	} {
		got := site.send(readToken, route, "")
		if list := decode[venn.List[recommend.Ranked]](t, got.body); len(list.Items) == 0 || list.Items[0].ID != want || len(list.Items[0].Because) == 0 {
			t.Errorf("%s: got %s, want %s first, explained", route, got.body, want)
		}
	}
	site.play([]step{
		{"PUT /users/a/dismissed/cup", "", 200, `{"changed":true}`},
		{"GET /users/a/dismissed", "", 200, `{"items":["cup"],"next":null,"total":1}`},
		{"GET /users/a/recommended-items?tag=tea", "", 200, `{"items":[],"next":null,"total":0}`},
		{"DELETE /users/a/dismissed/cup", "", 200, `{"changed":true}`},
		{"DELETE /users/b/likes/cup", "", 200, `{"changed":true}`},
		{"DELETE /items/pot", "", 204, ""},
		{"GET /users/b/likes", "", 200, `{"items":[],"next":null,"total":0}`},
	})
}
