package recommend_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/recommend"
)

var ten = store.Page{Limit: 10}

// lines returns each entry as "id reason because...".
func lines(list store.List[recommend.Ranked], err error) (lines []string) {
	for _, entry := range expect.Must(list, err).Items {
		lines = append(lines, strings.Join(append([]string{entry.ID, string(entry.Reason)}, entry.Because...), " "))
	}
	return lines
}

func itemLines(list store.List[recommend.RankedItem], err error) []string {
	var entries []recommend.Ranked
	for _, item := range list.Items {
		entries = append(entries, item.Ranked)
	}
	return lines(store.WithItems(list, entries), err)
}

func (s shop) itemsFor(user, tag string) []string {
	return itemLines(s.RecommendedItems(s.t.Context(), user, tag, ten))
}

// holders is the audience of a tag.
type holders func(int) string

func (h holders) Key(partition int) string { return h(partition) }

func TestRareTagsWeighMore(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.relate(store.Tags, "me common rare", "a common", "b common", "c common", "x rare", "y rare common", "z other", "none")
		s.relate(store.BlockedBy, "me b")
		list := expect.Must(s.SimilarUsers(t.Context(), "me", ten))
		expect.Equal(t, lines(list, nil), []string{"y shared_tags rare common", "x shared_tags rare", "a shared_tags common", "c shared_tags common"})
		expect.Equal(t, list.Items[0].Score, 1)
		expect.Equal(t, lines(s.SimilarUsers(t.Context(), "none", ten)), nil)
	})
}

func TestRecommendedTags(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.relate(store.Tags, "me tea country:fr likes:a", "a tea scones unsubscribed country:uk", "b tea scones likes:b likes:c",
			"c beer", "d beer", "e beer", "none")
		expect.Equal(t, lines(s.RecommendedTags(t.Context(), "me", ten)),
			[]string{"scones related_tags tea", "likes:b related_tags tea", "likes:c related_tags tea", "beer popular"})
		expect.Equal(t, lines(s.RecommendedTags(t.Context(), "none", store.Page{Limit: 2})), []string{"beer popular", "tea popular"})
	})
}

func TestLikesThenTagsThenPopularity(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.relate(store.Likes, "a pot cup", "b pot cup", "c hit", "d hit", "e hit", "f phone")
		s.relate(store.ItemTags, "new gadgets", "phone gadgets", "cup china", "pot china", "plate china")
		s.relate(store.Tags, "me", "geek gadgets gold")
		expect.Equal(t, s.itemsFor("me", ""), []string{"hit popular", "cup popular", "pot popular", "phone popular"})
		expect.Equal(t, s.itemsFor("geek", "")[:3], []string{"phone shared_tags gadgets", "new shared_tags gadgets", "hit popular"})

		expect.Must(s.Like(t.Context(), "me", "pot"))
		expect.Equal(t, s.itemsFor("me", ""), []string{"cup liked_items pot", "plate shared_tags china", "hit popular", "phone popular"})
		expect.Equal(t, s.itemsFor("me", "Gadgets"), []string{"phone popular", "new popular"})
		expect.Must(s.Dismiss(t.Context(), "me", "cup"))
		expect.Equal(t, s.itemsFor("me", "china"), []string{"plate shared_tags china"})
		expect.Must(s.Undismiss(t.Context(), "me", "cup"))
		expect.OK(s.FillItems(t.Context(), []recommend.Item{{ID: "cup", Title: "Cup", URL: "/cup"}}, false))
		best := expect.Must(s.RecommendedItems(t.Context(), "me", "", ten)).Items[0]
		expect.Equal(t, []string{best.ID, best.Title, best.URL}, []string{"cup", "Cup", "/cup"})
	})
}

func TestWithheldItemsAreDroppedBeforeTheLimit(t *testing.T) {
	// More are withheld than any first read of the store returns.
	const withheld = 600
	past, future := time.Now().Add(-time.Second), time.Now().Add(time.Hour)
	items, all := make([]recommend.Item, withheld+10), ""
	for i := range items {
		items[i] = recommend.Item{ID: fmt.Sprintf("i%03d", i), Tags: []string{"news"}, Expires: &future}
		if all += " " + items[i].ID; i >= 5 && i < withheld {
			items[i].Hidden = i%2 == 0
			if !items[i].Hidden {
				items[i].Expires = &past
			}
		}
	}
	eachShop(t, func(t *testing.T, s shop) {
		expect.OK(s.FillItems(t.Context(), items, false))
		s.relate(store.Likes, "reader"+all, "me i000 i001 i002")
		s.relate(store.Tags, "tagged news")
		s.relate(store.Dismissed, "me i003 i004", "tagged i000 i001 i002 i003 i004", "nothing i000 i001 i002 i003 i004")
		for user, why := range map[string]string{"me": "liked_items i000 i001 i002", "tagged": "shared_tags news", "nothing": "popular"} {
			var want []string
			for _, item := range items[withheld:] {
				want = append(want, item.ID+" "+why)
			}
			expect.Equal(t, s.itemsFor(user, ""), want)
		}
	})
}

func TestSimilarItemsAndAudienceItems(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		ctx := t.Context()
		s.relate(store.Likes, "a pot cup hit", "b pot cup gone", "c hit", "d hit", "e hit phone")
		s.relate(store.ItemTags, "pot china", "plate china", "caddy tea")
		s.relate(store.Tags, "a tea", "b tea")
		expect.Must(s.PutItem(ctx, recommend.Item{ID: "gone", Hidden: true}))
		expect.Equal(t, itemLines(s.SimilarItems(ctx, "pot", "", ten)), []string{"cup liked_by a b", "hit liked_by a", "plate shared_tags china"})
		expect.Equal(t, itemLines(s.SimilarItems(ctx, "plate", "china", ten)), []string{"pot shared_tags china"})
		expect.Equal(t, itemLines(s.AudienceItems(ctx, holders(s.store.ReverseOf(store.Tags, "tea")), "", ten)),
			[]string{"cup liked_by a b", "pot liked_by a b", "hit liked_by a", "caddy shared_tags tea", "phone popular"})
		expect.Equal(t, itemLines(s.AudienceItems(ctx, holders(s.store.ReverseOf(store.Tags, "empty")), "", ten)), nil)
	})
}

func TestASampleOnlyNominates(t *testing.T) {
	var likes []string
	for i := range 700 {
		// The sample is the first 500, where "late" is all but missing.
		line := fmt.Sprintf("u%03d hit", i)
		if i < 100 {
			line += " early"
		} else if i > 497 {
			line += " late"
		}
		likes = append(likes, line)
	}
	eachShop(t, func(t *testing.T, s shop) {
		s.relate(store.Likes, likes...)
		capped, exact := expect.Must(s.SimilarItems(t.Context(), "hit", "", ten)), expect.Must(s.Exact().SimilarItems(t.Context(), "hit", "", ten))
		for i, id := range []string{"late", "early"} {
			expect.Equal(t, capped.Items[i].ID, id)
			expect.Equal(t, capped.Items[i].Score, exact.Items[i].Score)
		}
	})
}

func TestListsAreTheSameEverywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generate := func(subject, target string, subjects, targets, each int) (lines []string) {
		for i := range subjects {
			line := fmt.Sprint(subject, i)
			for range random.IntN(each) {
				line += fmt.Sprint(" ", target, random.IntN(1+random.IntN(targets)))
			}
			lines = append(lines, line)
		}
		return lines
	}
	likes, tags, itemTags := generate("u", "i", 250, 300, 14), generate("u", "t", 250, 30, 5), generate("i", "t", 300, 30, 4)
	users := []string{"u1", "u2", "u3", "u4"}
	var want []any
	eachShop(t, func(t *testing.T, s shop) {
		ctx, all := t.Context(), store.Page{Limit: store.MaxLimit}
		s.relate(store.Likes, likes...)
		s.relate(store.Tags, tags...)
		s.relate(store.ItemTags, itemTags...)
		batch := expect.Must(expect.Must(s.NewBatch(ctx, 3, "")).TopItems(ctx, slices.Concat(users, users)))
		got := []any{expect.Must(s.SimilarItems(ctx, "i3", "", all))}
		for i, user := range users {
			items := expect.Must(s.RecommendedItems(ctx, user, "", all))
			got = append(got, items, expect.Must(s.SimilarUsers(ctx, user, all)), expect.Must(s.RecommendedTags(ctx, user, all)))
			expect.Equal(t, batch[i], items.Items[:3])
			expect.Equal(t, batch[len(users)+i], items.Items[:3])
			first := expect.Must(s.RecommendedItems(ctx, user, "", ten))
			second := expect.Must(s.RecommendedItems(ctx, user, "", store.Page{Limit: 10, Cursor: *first.Next}))
			expect.Equal(t, append(first.Items, second.Items...), items.Items[:20])
		}
		if want == nil {
			want = got
		}
		expect.Equal(t, got, want)
	})
}

func TestPagesNeitherRepeatNorSkipWhenLikesReorderTheList(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.relate(store.Likes, "a 1 2 3 4 5 6", "b 1 2 3", "c 1 6", "d 7 8", "e 8")
		s.relate(store.Tags, "me")
		var shown []string
		for page := (store.Page{Limit: 2}); ; {
			list := expect.Must(s.RecommendedItems(t.Context(), "me", "", page))
			for _, item := range list.Items {
				shown = append(shown, item.ID)
			}
			if list.Next == nil {
				break
			}
			page.Cursor = *list.Next
			expect.Must(s.Like(t.Context(), "me", list.Items[0].ID))
			expect.Must(s.Like(t.Context(), "fan of "+list.Items[0].ID, "7"))
		}
		slices.Sort(shown)
		expect.Equal(t, shown, strings.Fields("1 2 3 4 5 6 7 8"))
		for _, cursor := range []string{"x", "AAAAAA", "AAAAAAAAAAA"} {
			_, err := s.RecommendedItems(t.Context(), "me", "", store.Page{Cursor: cursor})
			expect.Refused(t, err, fault.ErrInvalid)
		}
	})
}
