package segment_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// shop is the services on a store.
type shop struct {
	*segment.Service
	t     *testing.T
	store *store.Store
	tags  *tagging.Service
	jobs  *segment.Jobs
}

func openShop(t *testing.T, s *store.Store) *shop {
	tags := tagging.New(s)
	queries := segment.New(s, tags)
	return &shop{queries, t, s, tags, segment.NewJobs(queries)}
}

// smallShop has the users a {gold}, b {tea}, c {gold, tea} and d {}.
func smallShop(t *testing.T, s *store.Store) *shop {
	sh := openShop(t, s)
	sh.tag("gold", "a", "c")
	sh.tag("tea", "b", "c")
	expect.Must(sh.tags.Update(t.Context(), "d", nil, nil))
	return sh
}

func eachShop(t *testing.T, test func(t *testing.T, sh *shop)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) { test(t, smallShop(t, s)) })
}

// oneShop is for tests to which the backend makes no difference.
func oneShop(t *testing.T) *shop { return smallShop(t, storetest.On(t, "miniredis", 2).Open(t)) }

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

func (sh *shop) tag(tag string, users ...string) {
	expect.Must(sh.tags.UpdateUsers(sh.t.Context(), tag, users, nil))
}

func (sh *shop) untag(tag string, users ...string) {
	expect.Must(sh.tags.UpdateUsers(sh.t.Context(), tag, nil, users))
}

func (sh *shop) save(name, query string) { expect.Must(sh.Save(sh.t.Context(), name, query)) }

func (sh *shop) count(query string) int { return expect.Must(sh.Count(sh.t.Context(), query)) }

func (sh *shop) read(audience *segment.Audience, err error) (users []string) {
	defer expect.Must(audience, err).Close()
	for batch, err := range audience.Batches(sh.t.Context()) {
		users = append(users, expect.Must(batch, err)...)
	}
	slices.Sort(users)
	return users
}

func (sh *shop) members(query string) []string { return sh.read(sh.Freeze(sh.t.Context(), query)) }

// expect checks a query's users, given in order with spaces between, and its count.
func (sh *shop) expect(query, want string) {
	sh.t.Helper()
	users := sh.members(query)
	if got, count := strings.Join(users, " "), sh.count(query); got != want || count != len(users) {
		sh.t.Errorf("%.100s: got %q and a count of %d, want %q", query, got, count, want)
	}
}

func (sh *shop) ok(err error) {
	sh.t.Helper()
	if err != nil {
		sh.t.Fatal(err)
	}
}

func (sh *shop) refused(err, kind error, says string) {
	sh.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), says) {
		sh.t.Errorf("got %v, want an error (%v) that says %s", err, kind, says)
	}
}

// keys returns the store's keys that have part in their name.
func (sh *shop) keys(part string) (names []string) {
	sh.ok(sh.store.EachKey(sh.t.Context(), func(keys []store.Key) error {
		for _, key := range keys {
			if strings.Contains(key.Full, part) {
				names = append(names, key.Full)
			}
		}
		return nil
	}))
	return names
}

func (sh *shop) lose(part string) {
	for _, key := range sh.keys(part) {
		sh.ok(sh.store.Client.Del(sh.t.Context(), key).Err())
	}
}
