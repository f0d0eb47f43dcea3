package lottery

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// eachBackend runs a test once on every backend. A lottery's keys are in no
// partition, so one number of partitions is enough.
func eachBackend(t *testing.T, test func(*testing.T, storetest.Target)) {
	t.Helper()
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		if target.Partitions > 1 {
			test(t, target)
		}
	})
}

func eachService(t *testing.T, test func(*testing.T, *Service)) {
	t.Helper()
	eachBackend(t, func(t *testing.T, target storetest.Target) { test(t, New(target.Open(t))) })
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(prefix string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = prefix + strconv.Itoa(i)
	}
	return list
}

func mugs(count int) Terms { return Terms{Prizes: []Prize{{Name: "mug", Count: count}}} }

func audienceOf(users ...string) Audience {
	return func(yield func([]string, error) bool) { yield(users, nil) }
}

// opened makes a lottery whose entrants are user0, user1 and so on.
func opened(t *testing.T, s *Service, id string, terms Terms, entrants int) {
	t.Helper()
	expect.Must(s.Put(t.Context(), id, terms))
	expect.Equal(t, expect.Must(s.Enter(t.Context(), id, names("user", entrants), 0)), entrants)
}

func closed(t *testing.T, s *Service, id string, terms Terms, entrants int) Lottery {
	t.Helper()
	opened(t, s, id, terms, entrants)
	return expect.Must(s.Close(t.Context(), id, ""))
}

// verified returns a lottery's receipt, having checked its JSON against the store's commitment and winners.
func verified(t *testing.T, s *Service, id string) *Receipt {
	t.Helper()
	r := expect.Must(ReadReceipt(bytes.NewReader(encode(expect.Must(s.Receipt(t.Context(), id))))))
	_, err := r.Verify(Published{Commitment: expect.Must(s.Get(t.Context(), id)).Commitment})
	succeeds(t, err)
	expect.Equal(t, r.Winners, anonymous(expect.Must(s.AllWinners(t.Context(), id))))
	return r
}

func encode(r *Receipt) []byte {
	var out bytes.Buffer
	expect.Must(0, r.Write(&out))
	return out.Bytes()
}

func distinct[T any](values []T, key func(T) string) int {
	seen := map[string]bool{}
	for _, v := range values {
		seen[key(v)] = true
	}
	return len(seen)
}

func userOf(w Winner) string { return w.User }
func codeOf(w Winner) string { return w.Code }

// keysOf returns the keys of every lottery in the store.
func keysOf(t *testing.T, s *Service) []string {
	t.Helper()
	var found []string
	succeeds(t, s.store.EachKey(t.Context(), func(keys []store.Key) error {
		for _, key := range keys {
			if key.Placement == store.GlobalKey && strings.Contains(key.Name, "lotter") {
				found = append(found, key.Full)
			}
		}
		return nil
	}))
	return found
}
