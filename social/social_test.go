package social_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/expect"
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
		expect.Equal(t, slices.Concat(expect.Must(g.Check(t.Context(), false)), expect.Must(s.CheckTargets(t.Context(), false))), nil)
	})
}

// follow adds follows between users with one-letter ids, each written as "ab".
func (g graph) follow(pairs ...string) {
	for _, pair := range pairs {
		expect.Must(g.Follow(g.t.Context(), pair[:1], pair[1:]))
	}
}

func (g graph) list(list func(context.Context, string, store.Page) (store.List[string], error), user string, want ...string) {
	g.t.Helper()
	expect.Equal(g.t, expect.Must(list(g.t.Context(), user, store.Page{})), store.List[string]{Items: append([]string{}, want...), Total: len(want)})
}

func TestRepeatsChangeNothing(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		for i := range 2 {
			expect.Equal(t, expect.Must(g.Follow(t.Context(), "a", "z")), i == 0)
			g.list(g.Followers, "z", "a")
			g.list(g.Following, "a", "z")
		}
		for i := range 3 {
			expect.Equal(t, expect.Must(g.Unfollow(t.Context(), "a", "z")), i == 0)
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
		expect.Equal(t, expect.Must(g.Mutual(t.Context(), "a", "b", store.Page{})).Items, []string{"c", "d"})
		expect.Equal(t, expect.Must(g.Relation(t.Context(), "a", "b")), social.Relation{Following: true, FollowedBy: true, Friends: true})
		expect.Equal(t, expect.Must(g.Relation(t.Context(), "a", "e")), social.Relation{FollowedBy: true})
		_, err := g.Followers(t.Context(), "nobody", store.Page{})
		expect.Refused(t, err, fault.ErrNotFound)
	})
}

func TestFollowAll(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		_, _, err := g.FollowAll(t.Context(), []social.Follow{{"x", "y"}, {"Ann@example.com", " ann@example.com"}})
		expect.Refused(t, err, fault.ErrInvalid)
		expect.Refused(t, g.store.Require(t.Context(), store.Users, "x"), fault.ErrNotFound)

		expect.OK(g.Block(t.Context(), "star", "7"))
		var follows []social.Follow
		for i := range 2500 {
			follows = append(follows, social.Follow{Follower: fmt.Sprint(i), Followed: "star"}, social.Follow{Follower: "fan", Followed: fmt.Sprint(i)})
		}
		added, blocked, err := g.FollowAll(t.Context(), append(follows, follows[0]))
		expect.OK(err)
		expect.Equal(t, []int{added, blocked}, []int{4999, 1})
		expect.Equal(t, expect.Must(g.Followers(t.Context(), "star", store.Page{})).Total, 2499)
		expect.Equal(t, expect.Must(g.store.Leaders(t.Context(), store.Follows, 1)), []store.Scored{{ID: "star", Score: 2499}})
	})
}

func TestBlock(t *testing.T) {
	eachGraph(t, func(t *testing.T, g graph) {
		ctx := t.Context()
		g.follow("ab", "ba", "ac")
		expect.OK(g.Block(ctx, "a", "b"))
		expect.OK(g.Block(ctx, "b", "a"))
		g.list(g.Following, "a", "c")
		g.list(g.Followers, "a")
		g.list(g.Blocks, "a", "b")
		expect.Equal(t, expect.Must(g.store.Leaders(ctx, store.Follows, 5)), []store.Scored{{ID: "c", Score: 1}})

		expect.OK(g.Unblock(ctx, "b", "a"))
		expect.Equal(t, expect.Must(g.Relation(ctx, "b", "a")), social.Relation{BlockedBy: true})
		for _, pair := range []string{"ab", "ba"} {
			_, err := g.Follow(ctx, pair[:1], pair[1:])
			expect.Refused(t, err, fault.ErrConflict)
		}
		expect.OK(g.Unblock(ctx, "a", "b"))
		g.follow("ab", "ba")
		g.list(g.Friends, "a", "b")
		expect.Refused(t, g.Block(ctx, "a", "a"), fault.ErrInvalid)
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
							expect.Refused(t, err, fault.ErrConflict)
						}
					}
				})
			}
			expect.OK(g.Block(t.Context(), a, b))
			group.Wait()
			expect.Equal(t, expect.Must(g.Relation(t.Context(), a, b)), social.Relation{Blocking: true})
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
			expect.OK(err)
			fail.left.Store(step)
			err = g.Block(ctx, a, b)
			fail.left.Store(1 << 30)
			expect.OK(g.store.Resume(ctx))
			switch got := expect.Must(g.Relation(ctx, a, b)); {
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
		expect.Must(s.Link(ctx, store.Blocks, store.Pair{Subject: "a", Target: "b"}))
		expect.OK(g.Block(ctx, "c", "d"))
		expect.OK(s.Client.SAdd(ctx, s.Forward(store.Follows, "d"), "c").Err())
		expect.OK(s.Client.SRem(ctx, s.Roster(store.Users, s.PartitionOf("z")), "z").Err())
		for _, repair := range []bool{false, true} {
			expect.Equal(t, expect.Must(g.Check(ctx, repair)), []store.Problem{
				{Relation: "blocks", Subject: "a", Target: "b", Detail: "stored for only one of the two users"},
				{Relation: "blocks", Subject: "c", Target: "d", Detail: "one of the two users still follows the other"},
			})
			expect.Equal(t, len(expect.Must(s.CheckTargets(ctx, repair))), 1)
		}
		g.list(g.Following, "b")
		g.list(g.Followers, "z", "e")
	})
}
