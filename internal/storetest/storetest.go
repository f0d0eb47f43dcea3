// Package storetest runs a test on every backend, with one partition and with
// several. A package that uses it has
//
//	func TestMain(m *testing.M) { storetest.Main(m) }
//
// A backend that is not installed is skipped, or fails the test when CI is set.
// VENN_TEST_BACKENDS, a list such as "engine,redis", narrows a run.
package storetest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vennkit/venn/internal/store"
)

// Target is an empty store, not yet created, on a running backend.
type Target struct {
	// Backend is "miniredis", "engine", "redis", "valkey" or "cluster".
	Backend    string
	URL        string
	Prefix     string
	Partitions int
}

// A backend is started on first use and shared by a package's tests, each under its own key prefix.
type backend struct {
	name       string
	partitions []int
	start      func() (url string, stop func(), err error)

	once sync.Once
	url  string
	stop func()
	err  error
}

var prefixes atomic.Int64

// Main runs a package's tests and then stops the servers they used.
func Main(m *testing.M) {
	defer Stop()
	m.Run()
}

// Stop stops the servers, for a TestMain that cannot call Main.
func Stop() {
	for _, b := range backends {
		if b.stop != nil {
			b.stop()
		}
	}
}

// Each runs test on a new store on every backend.
func Each(t *testing.T, test func(t *testing.T, s *store.Store)) {
	t.Helper()
	EachTarget(t, func(t *testing.T, target Target) { test(t, target.Open(t)) })
}

// EachTarget is Each for tests that open the store themselves, perhaps more than once.
func EachTarget(t *testing.T, test func(t *testing.T, target Target)) {
	t.Helper()
	only := os.Getenv("VENN_TEST_BACKENDS")
	for _, b := range backends {
		if only != "" && !slices.Contains(strings.Split(only, ","), b.name) {
			continue
		}
		for _, partitions := range b.partitions {
			t.Run(fmt.Sprintf("%s-%d", b.name, partitions), func(t *testing.T) { test(t, On(t, b.name, partitions)) })
		}
	}
}

// On returns a target on one backend, for tests to which the backend makes no difference.
func On(t testing.TB, name string, partitions int) Target {
	t.Helper()
	b := backends[slices.IndexFunc(backends, func(b *backend) bool { return b.name == name })]
	b.once.Do(func() { b.url, b.stop, b.err = b.start() })
	requireStarted(t, b.err)
	return Target{Backend: name, URL: b.url, Prefix: fmt.Sprintf("test%d", prefixes.Add(1)), Partitions: partitions}
}

// Missing skips a test that needs a program which is not installed, or fails it when CI is set.
func Missing(t testing.TB, err error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("nothing may be skipped in CI: %v", err)
	}
	t.Skip(err)
}

// Open opens the target's store until the test ends.
func (target Target) Open(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), store.Options{URL: target.URL, Prefix: target.Prefix, Partitions: target.Partitions})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// Consistent fails the test unless both directions of every relation agree.
func Consistent(t testing.TB, s *store.Store) {
	t.Helper()
	report, err := s.Check(t.Context(), false)
	if err != nil || len(report.Problems) > 0 {
		t.Fatalf("check: %v, problems: %v", err, report.Problems)
	}
}
