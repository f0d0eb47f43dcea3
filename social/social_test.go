package social_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/social"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// graph is the service on a new store.
type graph struct {
	*social.Service
	t     *testing.T
	store *store.Store
}

// eachGraph runs a test on every backend, and then checks the store.
func eachGraph(t *testing.T, test func(t *testing.T, g graph)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		g := graph{social.New(s), t, s}
		test(t, g)
		storetest.Consistent(t, s)
		equal(t, slices.Concat(must(g.Check(t.Context(), false)), must(s.CheckTargets(t.Context(), false))), nil)
	})
}

// follow adds follows between users with one-letter ids, each written as "ab".
func (g graph) follow(pairs ...string) {
	for _, pair := range pairs {
		must(g.Follow(g.t.Context(), pair[:1], pair[1:]))
	}
}

func (g graph) list(list func(context.Context, string, store.Page) (store.List[string], error), user string, want ...string) {
	g.t.Helper()
	equal(g.t, must(list(g.t.Context(), user, store.Page{})), store.List[string]{Items: append([]string{}, want...), Total: len(want)})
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

func TestRepeatsChangeNothing(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		for i := range 2 {
			equal(t, must(g.Follow(t.Context(), "a", "z")), i == 0)
			g.list(g.Followers, "z", "a")
			g.list(g.Following, "a", "z")
		}
		for i := range 3 {
			equal(t, must(g.Unfollow(t.Context(), "a", "z")), i == 0)
			g.list(g.Followers, "z")
			g.list(g.Following, "a")
		}
	})
}

func TestFriendsMutualsAndRelation(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		g.follow("ab", "ac", "ad", "ba", "bc", "bd", "da", "ea")
		g.list(g.Friends, "a", "b", "d")
		g.list(g.Friends, "c")
		equal(t, must(g.Mutual(t.Context(), "a", "b", store.Page{})).Items, []string{"c", "d"})
		equal(t, must(g.Relation(t.Context(), "a", "b")), social.Relation{Following: true, FollowedBy: true, Friends: true})
		equal(t, must(g.Relation(t.Context(), "a", "e")), social.Relation{FollowedBy: true})
		_, err := g.Followers(t.Context(), "nobody", store.Page{})
		refused(t, err, fault.ErrNotFound)
	})
}

func TestFollowAll(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		_, _, err := g.FollowAll(t.Context(), []social.Follow{{"x", "y"}, {"Ann@example.com", " ann@example.com"}})
		refused(t, err, fault.ErrInvalid)
		refused(t, g.store.Require(t.Context(), store.Users, "x"), fault.ErrNotFound)

		ok(g.Block(t.Context(), "star", "7"))
		var follows []social.Follow
		for i := range 2500 {
			follows = append(follows, social.Follow{Follower: fmt.Sprint(i), Followed: "star"}, social.Follow{Follower: "fan", Followed: fmt.Sprint(i)})
		}
		added, blocked, err := g.FollowAll(t.Context(), append(follows, follows[0]))
		ok(err)
		equal(t, []int{added, blocked}, []int{4999, 1})
		equal(t, must(g.Followers(t.Context(), "star", store.Page{})).Total, 2499)
		equal(t, must(g.store.Leaders(t.Context(), store.Follows, 1)), []store.Scored{{ID: "star", Score: 2499}})
	})
}

func TestBlock(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		ctx := t.Context()
		g.follow("ab", "ba", "ac")
		ok(g.Block(ctx, "a", "b"))
		ok(g.Block(ctx, "b", "a"))
		g.list(g.Following, "a", "c")
		g.list(g.Followers, "a")
		g.list(g.Blocks, "a", "b")
		equal(t, must(g.store.Leaders(ctx, store.Follows, 5)), []store.Scored{{ID: "c", Score: 1}})

		ok(g.Unblock(ctx, "b", "a"))
		equal(t, must(g.Relation(ctx, "b", "a")), social.Relation{BlockedBy: true})
		for _, pair := range []string{"ab", "ba"} {
			_, err := g.Follow(ctx, pair[:1], pair[1:])
			refused(t, err, fault.ErrConflict)
		}
		ok(g.Unblock(ctx, "a", "b"))
		g.follow("ab", "ba")
		g.list(g.Friends, "a", "b")
		refused(t, g.Block(ctx, "a", "a"), fault.ErrInvalid)
	})
}

func TestBlockWinsARaceWithFollows(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		for i := range 20 {
			a, b := fmt.Sprint("a", i), fmt.Sprint("b", i)
			var group sync.WaitGroup
			for _, pair := range [][2]string{{a, b}, {b, a}} {
				group.Go(func() {
					for range 4 {
						if _, err := g.Follow(t.Context(), pair[0], pair[1]); err != nil {
							refused(t, err, fault.ErrConflict)
						}
					}
				})
			}
			ok(g.Block(t.Context(), a, b))
			group.Wait()
			equal(t, must(g.Relation(t.Context(), a, b)), social.Relation{Blocking: true})
		}
	})
}

// outage fails every command after a number of them.
type outage struct{ left atomic.Int64 }

func (o *outage) DialHook(next redis.DialHook) redis.DialHook { return next }

func (o *outage) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		// Releasing the lease stands in for its lapse, ten seconds after a crash.
		if o.left.Add(-1) < 0 && !slices.Contains(cmd.Args(), "release") {
			return errors.New("outage")
		}
		return next(ctx, cmd)
	}
}

func (o *outage) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func TestInterruptedBlockIsFinished(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		ctx, fail, resumed := t.Context(), &outage{}, 0
		g.store.Client.AddHook(fail)
		for step, err := int64(0), errors.New("not tried"); err != nil; step++ {
			a, b := fmt.Sprint("a", step), fmt.Sprint("b", step)
			fail.left.Store(1 << 30)
			_, _, err = g.FollowAll(ctx, []social.Follow{{a, b}, {b, a}})
			ok(err)
			fail.left.Store(step)
			err = g.Block(ctx, a, b)
			fail.left.Store(1 << 30)
			ok(g.store.Resume(ctx))
			switch got := must(g.Relation(ctx, a, b)); {
			case got == social.Relation{Blocking: true}:
				resumed++
			case err == nil || got != social.Relation{Following: true, FollowedBy: true, Friends: true}:
				t.Fatalf("after %d commands and %v: %+v", step, err, got)
			}
		}
		if resumed < 3 {
			t.Errorf("only %d blocks took effect, so none was interrupted midway", resumed)
		}
	})
}

func TestCheckFindsAndRepairsDamage(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		ctx, s := t.Context(), g.store
		g.follow("ba", "ez")
		must(s.Link(ctx, store.Blocks, store.Pair{Subject: "a", Target: "b"}))
		ok(g.Block(ctx, "c", "d"))
		ok(s.Client.SAdd(ctx, s.Forward(store.Follows, "d"), "c").Err())
		ok(s.Client.SRem(ctx, s.Roster(store.Users, s.PartitionOf("z")), "z").Err())
		for _, repair := range []bool{false, true} {
			equal(t, must(g.Check(ctx, repair)), []store.Problem{
				{Relation: "blocks", Subject: "a", Target: "b", Detail: "stored for only one of the two users"},
				{Relation: "blocks", Subject: "c", Target: "d", Detail: "one of the two users still follows the other"},
			})
			equal(t, len(must(s.CheckTargets(ctx, repair))), 1)
		}
		g.list(g.Following, "b")
		g.list(g.Followers, "z", "e")
	})
}
