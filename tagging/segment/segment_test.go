package segment_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

func TestNotIsOverAllUsers(t *testing.T) {
	eachShop(t, func(_ *testing.T, sh *shop) {
		sh.expect("NOT gold", "b d")
		sh.expect("untagged()", "d")
		sh.untag("tea", "b")
		sh.expect("untagged()", "b d")
		sh.expect("atleast(2, gold, gold, tea)", "a c")
	})
}

func TestNamesStayExact(t *testing.T) {
	eachShop(t, func(_ *testing.T, sh *shop) {
		for _, tag := range []string{"c++/cli", "B&B", "x{y}", "and", "50%", `a "b" \c`, "5*", "all()", "tea club"} {
			sh.tag(tag, "d")
			sh.expect(query.Quote(tag), "d")
		}
		sh.expect(`"TEA "*`, "d")
		sh.tag("Crème", "a")
		sh.expect("cre\u0300me AND CRÈME AND CRÈ*", "a")
		sh.tag("ids", "9007199254740992", "9007199254740993", "007", "7")
		sh.expect("ids AND NOT gold", "007 7 9007199254740992 9007199254740993")
	})
}

func TestUnknownNamesAreMistakes(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		sh.tag("unsubscribed", "a")
		sh.tag("country:uk", "a")
		sh.save("lapsed", "tea")
		for _, c := range []struct {
			query, says string
			position    int
		}{
			{"NOT unsubscibed", `did you mean "unsubscribed"`, 5},
			{"all() OR glod", `did you mean "gold"`, 10},
			{"gold AND NOT gold AND tee", `did you mean "tea"`, 23},
			{"tea AND contry:*", `did you mean "country:"`, 9},
			{"segment(lapsd)", `did you mean "lapsed"`, 1},
			{`tea OR ""`, "cannot be empty", 8},
			{"tea AND", "the query ends", 8},
		} {
			for _, err := range []error{
				expect.ErrOf(sh.Count(t.Context(), c.query)),
				expect.ErrOf(sh.Freeze(t.Context(), c.query)),
				expect.ErrOf(sh.Users(t.Context(), c.query, store.Page{})),
				expect.ErrOf(sh.Preview(t.Context(), c.query, 1)),
				expect.ErrOf(sh.Explain(t.Context(), c.query)),
				expect.ErrOf(sh.Overlap(t.Context(), "gold", c.query)),
				expect.ErrOf(sh.Save(t.Context(), "new", c.query)),
			} {
				sh.refused(err, fault.ErrInvalid, c.says)
				if mistake, ok := errors.AsType[*fault.Error](err); ok && mistake.Position != c.position {
					t.Errorf("%s: position %d, want %d", c.query, mistake.Position, c.position)
				}
			}
		}
	})
}

func TestThousandsOfTags(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, these scripts outlast the time limit on a call")
	}
	eachShop(t, func(t *testing.T, sh *shop) {
		tags := numbered("t", segment.MaxTags-1)
		expect.Must(sh.store.Apply(t.Context(), store.Tags, []store.Change{{Subject: "a", Add: tags}}))
		sh.expect("t*", "a b c")
		sh.expect("untagged()", "d")
		sh.expect(strings.Join(tags[:6000], " AND "), "a")
		sh.expect("atleast(150, "+strings.Join(tags[:300], ",")+")", "a")
		sh.refused(expect.ErrOf(sh.Count(t.Context(), "t* OR gold")), fault.ErrInvalid, "10,000 tags")
	})
}

func TestScratchIsRemovedWhenAScriptFails(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		sh.tag("broken", "a")
		sh.ok(sh.store.Client.Set(t.Context(), sh.store.Reverse(store.Tags, sh.store.PartitionOf("a"), "broken"), "text", 0).Err())
		if _, err := sh.Count(t.Context(), "(gold AND NOT tea) OR broken"); err == nil || !strings.Contains(err.Error(), "WRONGTYPE") {
			t.Errorf("got %v", err)
		}
		if left := sh.keys("scratch"); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestAFrozenAudienceHoldsStill(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		audience, err := sh.Freeze(t.Context(), "gold")
		sh.untag("gold", "a")
		sh.tag("gold", "d")
		if got := sh.read(audience, err); !slices.Equal(got, []string{"a", "c"}) || audience.Size() != 2 {
			t.Errorf("got %v of %d", got, audience.Size())
		}

		audience = expect.Must(sh.Freeze(t.Context(), "gold"))
		defer audience.Close()
		if life := sh.store.Client.TTL(t.Context(), sh.keys("audience")[0]).Val(); life <= 0 {
			t.Errorf("a frozen set would outlive a crash: its life is %v", life)
		}
		sh.lose("audience")
		for _, err = range audience.Batches(t.Context()) {
			continue
		}
		sh.refused(err, fault.ErrUnavailable, "lost part")
	})
}

func TestPagesGiveEachUserOnce(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		for _, size := range []int{0, 1500, 2600} {
			users := numbered("u", size)
			expect.Must(sh.tags.Create(t.Context(), "crowd"))
			sh.tag("crowd", users...)
			var got []string
			for page := (store.Page{Limit: 700}); ; {
				list := expect.Must(sh.Users(t.Context(), "crowd AND NOT gold", page))
				if got = append(got, list.Items...); list.Total != size || list.Items == nil {
					t.Fatalf("total %d, want %d", list.Total, size)
				}
				if list.Next == nil {
					break
				}
				page.Cursor = *list.Next
			}
			slices.Sort(got)
			if slices.Sort(users); !slices.Equal(got, users) {
				t.Errorf("got %d users, want these %d", len(got), size)
			}
		}
		first := expect.Must(sh.Users(t.Context(), "crowd", store.Page{Limit: 10}))
		sh.lose("page")
		sh.refused(expect.ErrOf(sh.Users(t.Context(), "crowd", store.Page{Cursor: *first.Next})), fault.ErrInvalid, "lapsed")
	})
}

func TestAFirstPageLeavesNoCopyOfTheAudience(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		sh.tag("crowd", numbered("u", 2600)...)
		first := expect.Must(sh.Users(t.Context(), "crowd", store.Page{Limit: 10}))
		expect.Equal(t, expect.Must(sh.store.Size(t.Context(), sh.keys("tmp:page")...)), len(first.Items))
	})
}

func TestPreview(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		seen := map[string]bool{}
		for i := 0; len(seen) < 3 && i < 200; i++ {
			list := expect.Must(sh.Preview(t.Context(), "gold OR tea", 2))
			if list.Total != 3 || len(list.Items) != 2 || list.Items[0] == list.Items[1] {
				t.Fatalf("got %+v", list)
			}
			seen[list.Items[0]] = true
		}
		if !seen["a"] || !seen["b"] || !seen["c"] {
			t.Errorf("saw only %v", seen)
		}
		if list := expect.Must(sh.Preview(t.Context(), "gold AND untagged()", 5)); list.Total != 0 || len(list.Items) != 0 {
			t.Errorf("got %+v", list)
		}
	})
}

func TestTraits(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		sh.tag("rich", "a", "c")
		sh.tag("rare", "a")
		var got []string
		for _, trait := range expect.Must(sh.Traits(t.Context(), "gold", store.Page{})).Items {
			got = append(got, fmt.Sprint(trait.Tag, " ", trait.Users, trait.Total, trait.Share, trait.Lift))
		}
		if diff := cmp.Diff([]string{"rich 2 2 1 2", "rare 1 1 0.5 2"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSamples(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		sh := openShop(t, s)
		sh.tag("crowd", numbered("", 6000)...)
		tenth := sh.members("sample(10%, holdout)")
		// Changing the hash would move people in and out of every holdout there is.
		if len(tenth) != 576 {
			t.Errorf("the sample has %d users", len(tenth))
		}
		sh.expect("sample(10%, holdout) AND NOT sample(10.5%, holdout)", "")
		if both := sh.count("sample(10%, holdout) AND sample(10%, other)"); both < 30 || both > 90 {
			t.Errorf("two labels share %d users, where chance gives 60", both)
		}
		sh.lose("picked")
		sh.expect("sample(10%, HOLDOUT)", strings.Join(tenth, " "))

		sh.tag("late", numbered("late", 300)...)
		if in, out := sh.count("late AND sample(10%, holdout)"), sh.count("late AND NOT sample(10%, holdout)"); in < 10 || in+out != 300 {
			t.Errorf("of 300 new users, %d are in and %d out", in, out)
		}
		sh.ok(s.Erase(t.Context(), store.Users, tenth[0]))
		sh.expect("sample(10%, holdout) AND NOT late", strings.Join(tenth[1:], " "))
	})
}

func TestSamplesTakeBoundedRoom(t *testing.T) {
	sh := oneShop(t)
	var calls []string
	for _, label := range numbered("label", segment.MaxSamples+5) {
		calls = append(calls, "sample(50%, "+label+")")
		sh.count(calls[len(calls)-1])
	}
	if kept := len(sh.keys(":seen:")); kept != segment.MaxSamples*sh.store.Partitions() {
		t.Errorf("%d sets are kept", kept)
	}
	sh.expect(strings.Join(calls[:segment.MaxSamples], " OR "), "a b c d")
	sh.refused(expect.ErrOf(sh.Count(t.Context(), strings.Join(calls, " OR "))), fault.ErrInvalid, "20 different samples")
}
