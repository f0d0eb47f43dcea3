package store_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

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

func TestAChangeTooHeavyForOneCall(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		tags := make([]string, 9000)
		for i := range tags {
			tags[i] = fmt.Sprintf("t%04d", i)
		}
		if got, want := apply(t, s, store.Tags, adding("ann", tags...)), (store.Outcome{Added: 9000, NewSubjects: 1}); got != want {
			t.Errorf("adding gave %+v, want %+v", got, want)
		}
		got := apply(t, s, store.Tags, store.Change{Subject: "ann", Remove: tags, Add: tags[8998:]})
		if want := (store.Outcome{Added: 2, Removed: 9000}); got != want {
			t.Errorf("replacing gave %+v, want %+v", got, want)
		}
		wantMembers(t, s, []string{s.Forward(store.Tags, "ann")}, tags[8998:]...)
	})
}

func TestWritersShareCallsAndGetTheirOwnOutcomes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var writers sync.WaitGroup
		for n := range 40 {
			writers.Go(func() {
				tags := []string{"a", "b", "c"}[:1+n%3]
				for range 5 {
					added, err := s.ApplyOne(t.Context(), store.Tags, adding(strconv.Itoa(n), tags...))
					removed, again := s.ApplyOne(t.Context(), store.Tags, store.Change{Subject: strconv.Itoa(n), Remove: tags})
					if err != nil || again != nil || added != (store.Outcome{Added: len(tags)}) || removed != (store.Outcome{Removed: len(tags)}) {
						t.Errorf("writer %d got %+v, %v and %+v, %v", n, added, err, removed, again)
					}
				}
			})
		}
		writers.Wait()
		if _, err := s.ApplyOne(t.Context(), store.Tags, adding("last", "a")); err != nil {
			t.Fatal(err)
		}
		wantMembers(t, s, s.Reverses(store.Tags, "a"), "last")
	})
}

func TestSlowQueriesDoNotPileUpInALoneServer(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var inFlight atomic.Int64
		seen := make([]int64, s.Partitions())
		err := s.QueryPartitions(t.Context(), func(_ context.Context, partition int) error {
			defer inFlight.Add(-1)
			if seen[partition] += inFlight.Add(1); partition == 0 {
				time.Sleep(50 * time.Millisecond)
			}
			time.Sleep(time.Millisecond)
			return nil
		})
		_, clustered := s.Client.(*redis.ClusterClient)
		if err != nil || slices.Min(seen) == 0 || !clustered && slices.Max(seen) > 2 {
			t.Errorf("calls in flight at each partition: %v, %v", seen, err)
		}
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
