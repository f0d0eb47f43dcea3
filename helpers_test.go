package venn_test

import (
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func optionsFor(target storetest.Target) venn.Options {
	return venn.Options{RedisURL: target.URL, Prefix: target.Prefix, Partitions: target.Partitions}
}

func openApp(t *testing.T, target storetest.Target) *venn.App {
	t.Helper()
	app, err := venn.Open(t.Context(), optionsFor(target))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = app.Close() })
	return app
}

// eachApp runs a test on a new store on every backend, and then checks the store.
func eachApp(t *testing.T, test func(*testing.T, *venn.App)) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		app := openApp(t, target)
		test(t, app)
		if report := expect.Must(app.Check(t.Context(), false)); len(report.Problems) > 0 {
			t.Errorf("check: %v", report.Problems)
		}
	})
}
