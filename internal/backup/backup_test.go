package backup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func ids(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = "u" + strconv.Itoa(i)
	}
	return list
}

// fill gives a store a key of every placement and type.
func fill(t *testing.T, s *store.Store, users []string) {
	t.Helper()
	ctx, client := t.Context(), s.Client
	apply := func(rel *store.Relation, subjects []string, targets ...string) error {
		_, err := s.Apply(ctx, rel, store.ChangeEach(subjects, targets, nil))
		return err
	}
	check(t,
		apply(store.Tags, users, "tea", "x{y}"),
		apply(store.Tags, []string{"untagged", "rival"}),
		apply(store.ItemTags, []string{"pot"}, "china"),
		apply(store.Likes, users[:2], "pot"),
		apply(store.Follows, []string{"fan"}, users...),
		apply(store.Blocks, users[:1], "rival"),
		apply(store.BlockedBy, []string{"rival"}, users[0]),
		client.Do(ctx, "ZADD", s.Catalog(store.Tags, 0), 0, "held by nobody").Err(),
		s.Scatter(ctx, "HSET", s.SplitKey("names"), users, users),
		s.Scatter(ctx, "SADD", s.SplitKey("chosen"), users[1:], nil),
		client.Do(ctx, "ZADD", s.Split(s.PartitionOf("u0"), "scores"), "0.1", "u0").Err(),
		client.HSet(ctx, s.Meta("basket"), "pot", 2).Err(),
		client.Set(ctx, s.Meta("bytes"), "\x00\xff\r\n", time.Hour).Err(),
		client.SAdd(ctx, s.Group("thing", "a}b", "members"), "007", "7").Err(),
		client.SAdd(ctx, s.Temp(0, "scratch"), "left out").Err(),
	)
}

// contents reads a one-partition store without the package under test.
func contents(t *testing.T, s *store.Store) map[string][]string {
	t.Helper()
	ctx, all := t.Context(), map[string][]string{}
	check(t, s.EachKey(ctx, func(keys []store.Key) error {
		for _, key := range keys {
			if key.Placement == store.TempKey || s.IsStructure(key) {
				continue
			}
			var items []string
			switch s.Client.Type(ctx, key.Full).Val() {
			case "set":
				items = s.Client.SMembers(ctx, key.Full).Val()
			case "string":
				items = []string{s.Client.Get(ctx, key.Full).Val()}
			case "hash":
				items = []string{fmt.Sprint(s.Client.HGetAll(ctx, key.Full).Val())}
			default:
				items = []string{fmt.Sprint(s.Client.ZRangeWithScores(ctx, key.Full, 0, -1).Val())}
			}
			slices.Sort(items)
			_, name, _ := strings.Cut(key.Full, ":")
			all[name] = append(items, fmt.Sprint("expires: ", s.Client.TTL(ctx, key.Full).Val() > 0))
		}
		return nil
	}))
	return all
}

func take(t *testing.T, s *store.Store) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), s, &file)
	check(t, err)
	return file.Bytes()
}

func restore(ctx context.Context, target storetest.Target, in io.Reader) error {
	file, err := backup.Open(in)
	if err != nil {
		return err
	}
	s, err := store.Open(ctx, store.Options{URL: target.URL, Prefix: target.Prefix, Partitions: target.Partitions, Restoring: true})
	if err != nil {
		return err
	}
	defer s.Close()
	_, err = file.Restore(ctx, s, s.Erase)
	return err
}

func small(t *testing.T) *store.Store {
	t.Helper()
	s := storetest.On(t, "miniredis", 1).Open(t)
	fill(t, s, ids(3))
	return s
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error about %q", err, want)
	}
}

func TestEveryKeySurvivesEveryBackend(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) { moveThrough(t, target, 50) })
}

func TestLargeKeysSurvive64Partitions(t *testing.T) {
	moveThrough(t, storetest.On(t, "cluster", 64), 5500)
}

// moveThrough moves a store to the target and back, and compares it with the original.
func moveThrough(t *testing.T, target storetest.Target, users int) {
	source := storetest.On(t, "engine", 1).Open(t)
	fill(t, source, ids(users))
	check(t, restore(t.Context(), target, bytes.NewReader(take(t, source))))
	s := target.Open(t)
	storetest.Consistent(t, s)
	names, err := s.Fields(t.Context(), s.SplitKey("names"), ids(50))
	if err != nil || !slices.Equal(names, ids(50)) {
		t.Errorf("keys are not where their owners are: %q, %v", names, err)
	}
	back := storetest.On(t, "engine", 1)
	check(t, restore(t.Context(), back, bytes.NewReader(take(t, s))))
	if diff := cmp.Diff(contents(t, source), contents(t, back.Open(t))); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	file := take(t, small(t))
	refused := func(what string, data []byte) {
		if _, err := backup.Open(bytes.NewReader(data)); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		refused(fmt.Sprint("a bit flipped in byte ", i), flipped)
		refused(fmt.Sprint("cut at ", i), file[:i])
	}
	refused("a byte added", append(slices.Clone(file), 0))

	_, err := backup.Open(bytes.NewReader(bytes.Replace(file, []byte(" 1\n"), []byte(" 2\n"), 1)))
	wantError(t, err, "use a newer venn")
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte(backup.Magic + "1\n\x00\x00\x00\x01x1234"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := backup.Open(bytes.NewReader(data)); err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Error(err)
		}
	})
}

func TestUnknownKeysAreAnError(t *testing.T) {
	s := small(t)
	stray := s.Global("{0}:novelty")
	check(t, s.Client.Set(t.Context(), stray, 1, 0).Err())
	_, err := backup.Write(t.Context(), s, io.Discard)
	wantError(t, err, stray)

	check(t, s.Client.Del(t.Context(), stray).Err(), s.Client.RPush(t.Context(), s.Meta("queue"), 1).Err())
	_, err = backup.Write(t.Context(), s, io.Discard)
	wantError(t, err, "of type list")
}

func TestRestoreLeavesAStoreWithDataAlone(t *testing.T) {
	file := take(t, small(t))
	for _, formatLost := range []bool{false, true} {
		target := storetest.On(t, "miniredis", 1)
		s := target.Open(t)
		fill(t, s, ids(5))
		if formatLost {
			check(t, s.Client.Del(t.Context(), s.Meta("format")).Err())
		}
		want := contents(t, s)
		for range 2 {
			wantError(t, restore(t.Context(), target, bytes.NewReader(file)), "not empty")
		}
		if diff := cmp.Diff(want, contents(t, target.Open(t))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestInterruptedRestoreIsNotServed(t *testing.T) {
	large := storetest.On(t, "engine", 1).Open(t)
	check(t, large.Scatter(t.Context(), "HSET", large.SplitKey("notes"), ids(6000), slices.Repeat([]string{strings.Repeat("x", 500)}, 6000)))
	file := take(t, large)

	target := storetest.On(t, "engine", 1)
	running := target.Open(t)
	go running.Watch(t.Context())
	count := func() error { return running.Client.SCard(t.Context(), running.Roster(store.Users, 0)).Err() }

	// A buffer cannot seek, as a pipe cannot.
	wantError(t, restore(t.Context(), target, bytes.NewBuffer(file[:len(file)-1])), "cut short")
	_, err := store.Open(t.Context(), store.Options{URL: target.URL, Prefix: target.Prefix})
	wantError(t, err, "restore was interrupted")
	storetest.Eventually(t, func() error {
		if !errors.Is(count(), fault.ErrUnavailable) {
			return errors.New("a running app serves half a store")
		}
		return nil
	})

	source := small(t)
	check(t, restore(t.Context(), target, bytes.NewReader(take(t, source))))
	storetest.Eventually(t, count)
	if diff := cmp.Diff(contents(t, source), contents(t, running)); diff != "" {
		t.Error(diff)
	}
}

func TestFullServerCanBeBackedUp(t *testing.T) {
	server := storetest.OwnRedis(t)
	s := storetest.Target{URL: server.URL(), Partitions: 2}.Open(t)
	fill(t, s, ids(3))
	_, err := server.Do("CONFIG", "SET", "maxmemory", 1)
	check(t, err)
	full := storetest.Target{URL: server.URL()}.Open(t)
	if summary, err := backup.Write(t.Context(), full, io.Discard); err != nil || summary.Users != 6 {
		t.Errorf("got %+v, %v", summary, err)
	}
}

// meddler runs a function in the middle of a backup, when its first block is full.
type meddler struct {
	bytes.Buffer
	writes int
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	if m.writes++; m.writes == 2 {
		m.meddle()
	}
	return m.Buffer.Write(p)
}

func TestUserDeletedDuringTheBackupLeavesNothing(t *testing.T) {
	s := storetest.On(t, "engine", 1).Open(t)
	fill(t, s, ids(3))
	// Global keys are copied after the edges.
	check(t, s.Client.Set(t.Context(), s.Meta("large"), strings.Repeat("x", 3<<20), 0).Err())
	file := &meddler{meddle: func() { check(t, s.Erase(t.Context(), store.Users, "u1")) }}
	_, err := backup.Write(t.Context(), s, file)
	target := storetest.On(t, "engine", 1)
	check(t, err, restore(t.Context(), target, file))
	if diff := cmp.Diff(contents(t, s), contents(t, target.Open(t))); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}
