package social_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/social"
)

// suggested returns each suggestion as "id reason because...".
func (g graph) suggested(user string, limit int) []string {
	var lines []string
	for _, entry := range expect.Must(g.WhoToFollow(g.t.Context(), user, store.Page{Limit: limit})).Items {
		lines = append(lines, strings.Join(append([]string{entry.ID, string(entry.Reason)}, entry.Because...), " "))
	}
	return lines
}

func TestBlockedUsersAreNeverSuggested(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		g.follow("ab", "bc", "cb", "ba")
		expect.Equal(t, g.suggested("a", 10), []string{"c followed_by b"})
		expect.Equal(t, g.suggested("c", 10), []string{"a followed_by b"})
		expect.OK(g.Block(t.Context(), "a", "c"))
		expect.Equal(t, g.suggested("a", 10), nil)
		expect.Equal(t, g.suggested("c", 10), nil)
	})
}

func TestEachKindOfEvidence(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		g.follow("ab", "ac", "bd", "cd", "ce", "xb", "xs", "fa", "1p", "2p", "3p")
		expect.Equal(t, g.suggested("a", 10), []string{"d followed_by b c", "f follows_you", "e followed_by c", "s similar_follows b", "p popular"})
		g.follow("af", "ad")
		expect.Equal(t, g.suggested("a", 1), []string{"e followed_by c"})
		expect.Equal(t, g.suggested("s", 3), []string{"b followed_by x", "x follows_you", "d popular"})
	})
}

func TestSuggestionsAreTheSameEverywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var follows []social.Follow
	for range 1200 {
		a := random.IntN(300)
		follows = append(follows, social.Follow{Follower: fmt.Sprint(a), Followed: fmt.Sprint((a + 1 + random.IntN(40)*random.IntN(6)) % 300)})
	}
	var want []social.Ranked
	eachGraph(t, func(t *testing.T, g graph) {
		_, _, err := g.FollowAll(t.Context(), follows)
		expect.OK(err)
		whole := expect.Must(g.WhoToFollow(t.Context(), "7", store.Page{Limit: 1000})).Items
		if want == nil {
			want = whole
		}
		expect.Equal(t, whole, want)
		first := expect.Must(g.WhoToFollow(t.Context(), "7", store.Page{Limit: 20}))
		second := expect.Must(g.WhoToFollow(t.Context(), "7", store.Page{Limit: 20, Cursor: *first.Next}))
		expect.Equal(t, append(first.Items, second.Items...), want[:40])
	})
}

func TestAnAccountWithTooManyFollowersToRead(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		follows := []social.Follow{{"star", "b"}, {"b", "17"}, {"b", "c"}}
		for i := range 5001 {
			follows = append(follows, social.Follow{Follower: fmt.Sprint(i), Followed: "star"})
		}
		_, _, err := g.FollowAll(t.Context(), follows)
		expect.OK(err)
		expect.Equal(t, g.suggested("star", 5), []string{"17 follows_you b", "c followed_by b"})
	})
}
