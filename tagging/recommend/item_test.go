package recommend_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/recommend"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// shop is the service on a new store.
type shop struct {
	*recommend.Service
	t     *testing.T
	store *store.Store
}

// eachShop runs a test on every backend, and then checks the store.
func eachShop(t *testing.T, test func(t *testing.T, s shop)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		test(t, shop{recommend.New(s), t, s})
		storetest.Consistent(t, s)
		expect.OK(s.EachKey(t.Context(), func(keys []store.Key) error {
			for _, key := range keys {
				if strings.Contains(key.Full, "tmp:vote") {
					t.Errorf("%s was left behind", key.Full)
				}
			}
			return nil
		}))
	})
}

// relate adds edges, from lines that each have a subject and its targets.
func (s shop) relate(rel *store.Relation, lines ...string) {
	var changes []store.Change
	var pairs []store.Pair
	for _, line := range lines {
		words := strings.Fields(line)
		changes = append(changes, store.Change{Subject: words[0], Add: words[1:]})
		for _, target := range words[1:] {
			pairs = append(pairs, store.Pair{Subject: words[0], Target: target})
		}
	}
	if rel.Targets == "" {
		expect.Must(s.store.Apply(s.t.Context(), rel, changes))
	} else {
		expect.Must(s.store.Link(s.t.Context(), rel, pairs...))
	}
}

func TestPutReplacesAndFillKeeps(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		ctx, expires := t.Context(), time.Date(2031, 5, 4, 3, 2, 1, 0, time.UTC)
		s.relate(store.Likes, "a pot")
		want := recommend.Item{ID: "pot", Title: "Tea pot", URL: "https://example.com/pot", Tags: []string{"china", "tea"}, Hidden: true, Expires: &expires, Likes: 1}
		typed := want
		typed.ID, typed.Title, typed.Tags = " pot ", "Tea\n pot", []string{"Tea", "china", "TEA"}
		expect.Equal(t, expect.Must(s.PutItem(ctx, typed)), want)

		expect.OK(s.FillItems(ctx, []recommend.Item{{ID: "pot", Title: "Teapot", Tags: []string{"blue"}}}, false))
		want.Title, want.Tags = "Teapot", []string{"blue", "china", "tea"}
		expect.Equal(t, expect.Must(s.Item(ctx, "pot")), want)

		expect.Equal(t, expect.Must(s.PutItem(ctx, recommend.Item{ID: "pot"})), recommend.Item{ID: "pot", Tags: []string{}, Likes: 1})
	})
}

func TestBadItemsAreRefusedWhole(t *testing.T) {
	s := recommend.New(storetest.On(t, "miniredis", 1).Open(t))
	for _, bad := range []recommend.Item{
		{ID: ""}, {ID: "x", URL: " JavaScript:alert(1)"}, {ID: "x", URL: "java\tscript:alert(1)"},
		{ID: "x", Tags: []string{" "}}, {ID: "x", Title: strings.Repeat("x", 1001)},
	} {
		expect.Refused(t, s.FillItems(t.Context(), []recommend.Item{{ID: "good", Title: "Good"}, bad}, false), fault.ErrInvalid)
	}
	expect.Equal(t, expect.Must(s.Items(t.Context(), recommend.Filter{}, store.Page{})).Total, 0)
}

func TestDeletedItemLeavesNothing(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		ctx := t.Context()
		expect.Must(s.PutItem(ctx, recommend.Item{ID: "pot", Title: "Pot", Tags: []string{"tea"}, Hidden: true}))
		expect.Equal(t, expect.Must(s.LikeAll(ctx, []recommend.Like{{"a", "pot"}, {"a", "cup"}, {"b", "pot"}, {"b", "pot"}})), 3)
		expect.Must(s.Dismiss(ctx, "c", "pot"))
		expect.Equal(t, expect.Must(s.Likers(ctx, "pot", store.Page{})).Items, []string{"a", "b"})
		expect.OK(s.DeleteItem(ctx, "pot"))
		expect.Refused(t, s.DeleteItem(ctx, "pot"), fault.ErrNotFound)
		expect.Equal(t, expect.Must(s.Likes(ctx, "a", store.Page{})).Items, []string{"cup"})
		expect.Equal(t, expect.Must(s.Dismissed(ctx, "c", store.Page{})).Total, 0)
		expect.Equal(t, s.itemsFor("c", ""), []string{"cup popular"})
		expect.Must(s.Like(ctx, "a", "pot"))
		expect.Equal(t, expect.Must(s.Item(ctx, "pot")), recommend.Item{ID: "pot", Tags: []string{}, Likes: 1})
	})
}

func TestSearch(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		expect.OK(s.FillItems(t.Context(), []recommend.Item{
			{ID: "A1", Title: "Crème pot", Tags: []string{"food"}}, {ID: "B2", Title: "Tea POT", Tags: []string{"china"}}, {ID: "pot3"},
		}, false))
		for filter, want := range map[recommend.Filter][]string{
			{}: {"A1", "B2", "pot3"}, {Search: "Pot"}: {"A1", "B2", "pot3"}, {Search: "pot CRÈME"}: {"A1"},
			{Search: "b2"}: {"B2"}, {Search: "pot", Tag: "China"}: {"B2"}, {Search: "*"}: nil,
		} {
			var got []string
			for _, item := range expect.Must(s.Items(t.Context(), filter, store.Page{})).Items {
				got = append(got, item.ID)
			}
			expect.Equal(t, got, want)
		}
		_, err := s.Items(t.Context(), recommend.Filter{Tag: "chian"}, store.Page{})
		expect.Refused(t, err, fault.ErrNotFound)
	})
}
