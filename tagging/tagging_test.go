package tagging_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// each runs a test on every backend, and then checks both directions.
func each(t *testing.T, test func(*testing.T, *tagging.Service)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		test(t, tagging.New(s))
		storetest.Consistent(t, s)
	})
}

func list(values ...string) []string { return append([]string{}, values...) }

var first store.Page

func TestBothDirectionsChangeTogether(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		expect.Equal(t, expect.Must(tags.Update(ctx, "a", list("gold", "tea", "gold"), nil)), tagging.Changed{Added: 2})
		expect.Equal(t, expect.Must(tags.UpdateUsers(ctx, "tea", list("a", "b", "c"), nil)), tagging.Changed{Added: 2})
		expect.Equal(t, expect.Must(tags.Common(ctx, "a", "b", first)).Items, list("tea"))
		expect.Equal(t, expect.Must(tags.Update(ctx, "a", list("new"), list("tea", "absent"))), tagging.Changed{Added: 1, Removed: 1})
		expect.Equal(t, expect.Must(tags.UpdateUsers(ctx, "tea", list("d"), list("b", "stranger"))), tagging.Changed{Added: 1, Removed: 1})

		expect.Equal(t, expect.Must(tags.TagsOf(ctx, "a", first)).Items, list("gold", "new"))
		expect.Equal(t, expect.Must(tags.TagsOf(ctx, "b", first)).Items, list())
		expect.Equal(t, expect.Must(tags.UsersOf(ctx, "tea", first)).Items, list("c", "d"))
		expect.Equal(t, expect.Must(tags.Users(ctx, first)).Items, list("a", "b", "c", "d"))
		expect.Equal(t, expect.Must(tags.Common(ctx, "a", "c", first)).Items, list())
	})
}

func TestTagStaysKnownWithoutHolders(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		expect.Must(tags.UpdateUsers(ctx, "tea", list("a", "b", "c"), nil))
		expect.Must(tags.Update(ctx, "a", list("gone"), nil))
		expect.Must(tags.Update(ctx, "a", nil, list("gone", "never")))
		expect.Must(tags.Create(ctx, "Teapot"))
		expect.Equal(t, expect.Must(tags.List(ctx, "", first)).Items, []tagging.TagCount{{"gone", 0}, {"tea", 3}, {"teapot", 0}})
		expect.Equal(t, expect.Must(tags.ListByUsers(ctx, "", store.Page{Limit: 2})).Items, []tagging.TagCount{{"tea", 3}, {"gone", 0}})
		page := expect.Must(tags.List(ctx, "TEA", store.Page{Limit: 1}))
		expect.Equal(t, page.Total, 2)
		expect.Equal(t, expect.Must(tags.List(ctx, "TEA", store.Page{Cursor: *page.Next})).Items, []tagging.TagCount{{"teapot", 0}})
	})
}

func TestLaterPagesOfTagsDoNotReadTheWholeCatalog(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		const limit = 7
		ctx, tags := t.Context(), tagging.New(s)
		var want, got []tagging.TagCount
		for i := range 60 {
			tag := fmt.Sprintf("t%02d", i)
			expect.Must(tags.UpdateUsers(ctx, tag, list(fmt.Sprint("a", i%5), fmt.Sprint("b", i%3)), nil))
			want = append(want, tagging.TagCount{tag, 2})
		}
		expect.Must(tags.Update(ctx, "c", list("s", "u"), nil))

		page := expect.Must(tags.List(ctx, "t", store.Page{Limit: limit}))
		s.Client.AddHook(storetest.AfterReplies(func(cmd redis.Cmder) {
			if names, ok := cmd.(*redis.StringSliceCmd); ok && len(names.Val()) > limit+1 {
				t.Errorf("%v read %d names", cmd.Args(), len(names.Val()))
			}
		}))
		for {
			expect.Equal(t, page.Total, len(want))
			if got = append(got, page.Items...); page.Next == nil {
				break
			}
			page = expect.Must(tags.List(ctx, "t", store.Page{Limit: limit, Cursor: *page.Next}))
		}
		expect.Equal(t, got, want)
	})
}

func TestNames(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		expect.Equal(t, expect.Must(tags.Update(ctx, "a", list("Cr\u00e8me", "Cre\u0300me", "CR\u00c8ME"), nil)).Added, 1)

		ids := list("007", "7", "9007199254740992", "9007199254740993", "a:tags", "{1}", "}x{")
		for _, tag := range list("c++/cli", "B&B", "x{y}", "and", "50%", "x:users") {
			expect.Must(tags.UpdateUsers(ctx, tag, ids, nil))
			expect.Equal(t, expect.Must(tags.UsersOf(ctx, tag, first)).Items, ids)
		}
		expect.Equal(t, expect.Must(tags.TagsOf(ctx, " 007 ", first)).Items, list("50%", "and", "b&b", "c++/cli", "x:users", "x{y}"))

		expect.Must(tags.Update(ctx, "Ann@Example.com", list("one"), nil))
		expect.Equal(t, expect.Must(tags.UsersOf(ctx, "one", first)).Items, list("ann@example.com"))
	})
}

func TestBadInputChangesNothing(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		ctx := t.Context()
		for _, bad := range list("", " ", "a\x00b", "\xff", strings.Repeat("x", 257)) {
			_, asTag := tags.Update(ctx, "a", list("fine", bad), nil)
			_, asUser := tags.UpdateUsers(ctx, "fine", list("a", bad), nil)
			if !errors.Is(asTag, fault.ErrInvalid) || !errors.Is(asUser, fault.ErrInvalid) {
				t.Errorf("%q: got %v and %v", bad, asTag, asUser)
			}
		}
		if _, err := tags.UpdateUsers(ctx, "fine", make([]string, tagging.MaxUsers+1), nil); !errors.Is(err, fault.ErrTooLarge) {
			t.Errorf("too many users: got %v", err)
		}
		expect.Equal(t, expect.Must(tags.Users(ctx, first)).Total, 0)
		expect.Equal(t, expect.Must(tags.List(ctx, "", first)).Total, 0)
	})
}

func TestManyUsersInOneCall(t *testing.T) {
	users := make([]string, 25_000)
	for i := range users {
		users[i] = strconv.Itoa(i)
	}
	slices.Sort(users)
	each(t, func(t *testing.T, tags *tagging.Service) {
		expect.Equal(t, expect.Must(tags.UpdateUsers(t.Context(), "big", users, nil)).Added, len(users))
		var got []string
		for page := (store.Page{Limit: 1000}); ; {
			part := expect.Must(tags.UsersOf(t.Context(), "big", page))
			if got = append(got, part.Items...); len(part.Items) != 1000 || part.Total != len(users) {
				t.Fatalf("a page of %d with a total of %d", len(part.Items), part.Total)
			}
			if part.Next == nil {
				break
			}
			page.Cursor = *part.Next
		}
		if slices.Sort(got); !slices.Equal(got, users) {
			t.Errorf("the pages hold %d users, and not the ones tagged", len(got))
		}
	})
}

// Each swap leaves exactly one of two tags, so any other state shows that shared script calls mixed two requests.
func TestConcurrentUpdatesStayAtomic(t *testing.T) {
	each(t, func(t *testing.T, tags *tagging.Service) {
		var balance atomic.Int64
		var writers sync.WaitGroup
		for w := range 16 {
			writers.Go(func() {
				sides := list("left", "right")
				for i := range 20 {
					user := fmt.Sprint("u", i%2)
					changed := expect.Must(tags.Update(t.Context(), user, sides[w%2:][:1], sides[1-w%2:][:1]))
					balance.Add(int64(changed.Added - changed.Removed))
					if held := expect.Must(tags.TagsOf(t.Context(), user, first)).Items; len(held) != 1 {
						t.Errorf("%s holds %v", user, held)
					}
				}
			})
		}
		writers.Wait()
		expect.Equal(t, balance.Load(), 2)
	})
}
