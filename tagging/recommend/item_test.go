package recommend_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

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
		ok(s.EachKey(t.Context(), func(keys []store.Key) error {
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
		must(s.store.Apply(s.t.Context(), rel, changes))
	} else {
		must(s.store.Link(s.t.Context(), rel, pairs...))
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refused(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got %v, want %v", err, kind)
	}
}

func TestPutReplacesAndFillKeeps(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		ctx, expires := t.Context(), time.Date(2031, 5, 4, 3, 2, 1, 0, time.UTC)
		s.relate(store.Likes, "a pot")
		want := recommend.Item{ID: "pot", Title: "Tea pot", URL: "https://example.com/pot", Tags: []string{"china", "tea"}, Hidden: true, Expires: &expires, Likes: 1}
		typed := want
		typed.ID, typed.Title, typed.Tags = " pot ", "Tea\n pot", []string{"Tea", "china", "TEA"}
		equal(t, must(s.PutItem(ctx, typed)), want)

		ok(s.FillItems(ctx, []recommend.Item{{ID: "pot", Title: "Teapot", Tags: []string{"blue"}}}, false))
		want.Title, want.Tags = "Teapot", []string{"blue", "china", "tea"}
		equal(t, must(s.Item(ctx, "pot")), want)

		equal(t, must(s.PutItem(ctx, recommend.Item{ID: "pot"})), recommend.Item{ID: "pot", Tags: []string{}, Likes: 1})
	})
}

func TestBadItemsAreRefusedWhole(t *testing.T) {
	s := recommend.New(storetest.On(t, "miniredis", 1).Open(t))
	for _, bad := range []recommend.Item{
		{ID: ""}, {ID: "x", URL: " JavaScript:alert(1)"}, {ID: "x", URL: "java\tscript:alert(1)"},
		{ID: "x", Tags: []string{" "}}, {ID: "x", Title: strings.Repeat("x", 1001)},
	} {
		refused(t, s.FillItems(t.Context(), []recommend.Item{{ID: "good", Title: "Good"}, bad}, false), fault.ErrInvalid)
	}
	equal(t, must(s.Items(t.Context(), recommend.Filter{}, store.Page{})).Total, 0)
}

func TestDeletedItemLeavesNothing(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		ctx := t.Context()
		must(s.PutItem(ctx, recommend.Item{ID: "pot", Title: "Pot", Tags: []string{"tea"}, Hidden: true}))
		equal(t, must(s.LikeAll(ctx, []recommend.Like{{"a", "pot"}, {"a", "cup"}, {"b", "pot"}, {"b", "pot"}})), 3)
		must(s.Dismiss(ctx, "c", "pot"))
		equal(t, must(s.Likers(ctx, "pot", store.Page{})).Items, []string{"a", "b"})
		ok(s.DeleteItem(ctx, "pot"))
		refused(t, s.DeleteItem(ctx, "pot"), fault.ErrNotFound)
		equal(t, must(s.Likes(ctx, "a", store.Page{})).Items, []string{"cup"})
		equal(t, must(s.Dismissed(ctx, "c", store.Page{})).Total, 0)
		equal(t, s.itemsFor("c", ""), []string{"cup popular"})
		must(s.Like(ctx, "a", "pot"))
		equal(t, must(s.Item(ctx, "pot")), recommend.Item{ID: "pot", Tags: []string{}, Likes: 1})
	})
}

func TestSearch(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		ok(s.FillItems(t.Context(), []recommend.Item{
			{ID: "A1", Title: "Crème pot", Tags: []string{"food"}}, {ID: "B2", Title: "Tea POT", Tags: []string{"china"}}, {ID: "pot3"},
		}, false))
		for filter, want := range map[recommend.Filter][]string{
			{}: {"A1", "B2", "pot3"}, {Search: "Pot"}: {"A1", "B2", "pot3"}, {Search: "pot CRÈME"}: {"A1"},
			{Search: "b2"}: {"B2"}, {Search: "pot", Tag: "China"}: {"B2"}, {Search: "*"}: nil,
		} {
			var got []string
			for _, item := range must(s.Items(t.Context(), filter, store.Page{})).Items {
				got = append(got, item.ID)
			}
			equal(t, got, want)
		}
		_, err := s.Items(t.Context(), recommend.Filter{Tag: "chian"}, store.Page{})
		refused(t, err, fault.ErrNotFound)
	})
}
