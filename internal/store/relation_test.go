package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func apply(t *testing.T, s *store.Store, rel *store.Relation, changes ...store.Change) store.Outcome {
	t.Helper()
	outcome, err := s.Apply(t.Context(), rel, changes)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func adding(subject string, targets ...string) store.Change {
	return store.Change{Subject: subject, Add: targets}
}

func wantMembers(t *testing.T, s *store.Store, keys []string, want ...string) {
	t.Helper()
	if got, err := s.Members(t.Context(), keys...); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %q, %v; want %q", keys[0], got, err, want)
	}
}

func TestApplyMatchesAModel(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		random := rand.New(rand.NewPCG(1, 2))
		some := func() (tags []string) {
			for range random.IntN(3) {
				tags = append(tags, fmt.Sprint("t", random.IntN(6)))
			}
			return tags
		}
		model := map[string]map[string]bool{}
		var changes []store.Change
		var want store.Outcome
		for range 300 {
			change := store.Change{Subject: fmt.Sprint("u", random.IntN(40)), Add: some(), Remove: some()}
			changes = append(changes, change)
			if model[change.Subject] == nil && (len(change.Add) > 0 || len(change.Remove) == 0) {
				model[change.Subject] = map[string]bool{}
				want.NewSubjects++
			}
			held := model[change.Subject]
			before := len(held)
			for _, tag := range change.Remove {
				delete(held, tag)
			}
			want.Removed += before - len(held)
			before = len(held)
			for _, tag := range change.Add {
				held[tag] = true
			}
			want.Added += len(held) - before
		}
		if got := apply(t, s, store.Tags, changes...); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		for user, held := range model {
			wantMembers(t, s, []string{s.Forward(store.Tags, user)}, slices.Sorted(maps.Keys(held))...)
		}
		storetest.Consistent(t, s)
	})
}

func TestBarringRelation(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		apply(t, s, store.Follows, adding("a", "b"))
		apply(t, s, store.Blocks, adding("a", "b"))
		if got := apply(t, s, store.Follows, adding("a", "b", "c")); got.Added != 1 || got.Barred != 1 {
			t.Errorf("got %+v", got)
		}
		wantMembers(t, s, []string{s.Forward(store.Follows, "a")}, "c")
		wantMembers(t, s, s.Reverses(store.Follows, "b"))
	})
}

func TestCheckFindsAndMendsEachKindOfDamage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		ctx := t.Context()
		apply(t, s, store.Tags, adding("a", "one"), adding("b", "two"), adding("c", "three"), adding("d", "four"))
		s.Client.Del(ctx, s.Forward(store.Tags, "a"))
		s.Client.SRem(ctx, s.Reverse(store.Tags, s.PartitionOf("b"), "two"), "b")
		s.Client.SRem(ctx, s.Roster(store.Users, s.PartitionOf("c")), "c")
		s.Client.ZRem(ctx, s.Catalog(store.Tags, s.PartitionOf("d")), "four")
		s.Client.SAdd(ctx, s.Reverse(store.Tags, s.PartitionOf("ghost"), "one"), "ghost")

		for _, repair := range []bool{false, true} {
			report, err := s.Check(ctx, repair)
			var subjects []string
			for _, problem := range report.Problems {
				subjects = append(subjects, problem.Subject)
			}
			if err != nil || !slices.Equal(subjects, []string{"a", "b", "c", "d", "ghost"}) {
				t.Fatalf("repair %v: got %v, %v", repair, report.Problems, err)
			}
		}
		storetest.Consistent(t, s)
		wantMembers(t, s, s.Reverses(store.Tags, "one"), "a")
		wantMembers(t, s, s.Rosters(store.Users), "a", "b", "c", "d")
	})
}

func TestPagesMissNobodyWhileTheSetChanges(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		if target.Backend == "miniredis" {
			return // its cursors are offsets
		}
		s, unseen := target.Open(t), map[string]bool{}
		for i := range 3000 {
			unseen[strconv.Itoa(i)] = true
		}
		apply(t, s, store.Tags, store.ChangeEach(slices.Collect(maps.Keys(unseen)), []string{"t"}, nil)...)
		for page, n := (store.Page{Limit: 97}), 0; ; n++ {
			list, err := s.PageOfSets(t.Context(), s.Reverses(store.Tags, "t"), page)
			if err != nil || len(list.Items) > page.Limit {
				t.Fatalf("%d items, %v", len(list.Items), err)
			}
			for _, user := range list.Items {
				delete(unseen, user)
			}
			if list.Next == nil {
				break
			}
			page.Cursor = *list.Next
			apply(t, s, store.Tags, store.ChangeEach(list.Items[:10], nil, []string{"t"})...)
			apply(t, s, store.Tags, adding(fmt.Sprint("late", n), "t"))
		}
		if len(unseen) > 0 {
			t.Errorf("%d users were missed", len(unseen))
		}
	})
}

func TestScriptsSurviveAFlushedCache(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		apply(t, s, store.Tags, adding("a", "t"))
		if err := s.Client.ScriptFlush(t.Context()).Err(); err != nil {
			t.Fatal(err)
		}
		apply(t, s, store.Tags, adding("b", "t"))
		wantMembers(t, s, s.Reverses(store.Tags, "t"), "a", "b")
	})
}
