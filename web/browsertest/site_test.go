// Package browsertest drives the pages in headless Chromium, as a user would.
package browsertest

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/demo"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/web"
)

const (
	token     = "write-token-for-browser-tests"
	readToken = "read-token-for-browser-tests"
)

var stopChromium = func() {}

func TestMain(m *testing.M) {
	defer func() { stopChromium() }()
	storetest.Main(m)
}

// chromium starts the one browser that all the tests share.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true))...)
	ctx, cancel := chromedp.NewContext(ctx)
	stopChromium = func() { cancel(); stop() }
	return ctx, chromedp.Do(ctx)
})

// site is the web app on a new store.
type site struct {
	*httptest.Server
	t       *testing.T
	app     *venn.App
	handler *web.Server
}

func emptySite(t *testing.T) *site {
	t.Helper()
	target := storetest.On(t, "engine", 1)
	return siteOn(t, venn.Options{RedisURL: target.URL, Prefix: target.Prefix, Partitions: target.Partitions})
}

func siteOn(t *testing.T, store venn.Options) *site {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		storetest.Missing(t, err)
	}
	app, err := venn.Open(t.Context(), store)
	check(t, err)
	t.Cleanup(func() { _ = app.Close() })
	handler, err := web.New(app, web.Options{Token: token, ReadToken: readToken})
	check(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &site{server, t, app, handler}
}

func demoSite(t *testing.T, customers int) *site {
	t.Helper()
	s := emptySite(t)
	check(t, demo.Fill(t.Context(), s.app, customers))
	return s
}

// smallSite has twelve users, u1 to u12. The even ones hold tea, multiples of 3 gold, and multiples of 4 coffee.
func smallSite(t *testing.T) *site {
	t.Helper()
	s := emptySite(t)
	for tag, step := range map[string]int{"customer": 1, "tea": 2, "gold": 3, "coffee": 4} {
		for n := step; n <= 12; n += step {
			s.tag(tag, fmt.Sprint("u", n))
		}
	}
	return s
}

func (s *site) tag(tag string, users ...string) {
	s.t.Helper()
	_, err := s.app.Tags.UpdateUsers(s.t.Context(), tag, users, nil)
	check(s.t, err)
}

// expectCount holds the store itself, rather than a page, to a count.
func (s *site) expectCount(query string, want int) {
	s.t.Helper()
	if got, err := s.app.Segments.Count(s.t.Context(), query); err != nil || got != want {
		s.t.Fatalf("%s counts %d (%v), want %d", query, got, err, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
