package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/web"
)

func (s *site) request(bearer, method, path string, body io.Reader) *http.Request {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, body)
	if err != nil {
		s.t.Fatal(err)
	}
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	return request
}

func (s *site) expectAt(bearer, path string, status int, wants ...string) {
	s.t.Helper()
	got := s.do(s.request(bearer, http.MethodGet, path, nil))
	for _, want := range append(wants, "") {
		if got.status != status || !strings.Contains(got.body, want) {
			s.t.Fatalf("%s: got %d, want %d with %q:\n%s", path, got.status, status, want, got.body)
		}
	}
}

// awaitInFlight waits until the server has n requests in hand.
func (s *site) awaitInFlight(n int) {
	s.t.Helper()
	storetest.Eventually(s.t, func() error {
		if !strings.Contains(s.do(s.request(token, http.MethodGet, "/metrics", nil)).body, fmt.Sprintf("\nvenn_http_requests_in_flight %d\n", n)) {
			return fmt.Errorf("there are never %d requests in flight", n)
		}
		return nil
	})
}

// stall starts a POST whose body of the given size never comes, and returns a function that ends it.
func (s *site) stall(path string, size int64) (end func()) {
	body, sender := io.Pipe()
	request := s.request(token, http.MethodPost, "/api/v1"+path, body)
	request.ContentLength = size
	var done sync.WaitGroup
	done.Go(func() {
		if response, err := s.Client().Do(request); err == nil {
			_ = response.Body.Close()
		}
	})
	end = func() {
		_ = sender.Close()
		done.Wait()
	}
	s.t.Cleanup(end)
	return end
}

func TestReadTokenWorksOnEveryReadAndNoWrite(t *testing.T) {
	s := siteWith(t, storetest.On(t, "engine", 1), web.Options{})
	// Every kind of thing is called x, so that one value fits nearly every parameter.
	for _, call := range [][2]string{
		{"POST /users/x/tags", `{"add":["x"]}`}, {"POST /users/y/tags", `{"add":["x"]}`}, {"PUT /users/x/likes/x"}, {"PUT /users/x/following/y"},
		{"PUT /segments/x", `{"query":"x"}`}, {"PUT /jobs/x", `{"query":"x"}`}, {"POST /jobs/x/runs"},
		{"PUT /lotteries/x", `{"public":true,"prizes":[{"name":"x","count":1,"codes":["secret-voucher"]}]}`},
		{"POST /lotteries/x/entries", `{"users":["x"]}`}, {"POST /lotteries/x/close"}, {"POST /lotteries/x/draws"},
	} {
		if got := s.send(token, call[0], call[1]); got.status >= http.StatusMultipleChoices {
			t.Fatalf("%s: %s", call[0], got.body)
		}
	}
	s.expectAt(token, "/api/v1/lotteries/x/winners", http.StatusOK, "secret-voucher")
	before := stored(t, s.app)

	special := strings.NewReplacer("{other}", "y", "{run}", "1", "{part}", "audience", "{slot}", "1", "{entry}", strings.Repeat("0", 24))
	parameter := regexp.MustCompile(`\{[^}]+\}`)
	document := decode[struct {
		Paths map[string]map[string]json.RawMessage
	}](t, s.send(readToken, "GET /openapi.json", "").body)
	counts := map[bool]int{}
	for pattern, methods := range document.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + parameter.ReplaceAllString(special.Replace(pattern), "x") + "?q=x"
			reads, want := method == "get", http.StatusForbidden
			if counts[reads]++; reads {
				want = http.StatusOK
			}
			if got := s.send(readToken, route, ""); got.status != want || strings.Contains(got.body, "secret-voucher") {
				t.Errorf("%s with the read-only token: got %d, want %d: %s", route, got.status, want, got.body)
			}
			if got := s.send("", route, ""); got.status != http.StatusUnauthorized {
				t.Errorf("%s with no token: got %d", route, got.status)
			}
		}
	}
	if counts[true] < 30 || counts[false] < 30 {
		t.Errorf("the document lists only %d reads and %d writes", counts[true], counts[false])
	}
	if after := stored(t, s.app); after != before {
		t.Errorf("the store went from %+v to %+v", before, after)
	}
}

func stored(t *testing.T, app *venn.App) venn.BackupSummary {
	t.Helper()
	summary, err := app.Backup(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestMonitoringFollowsTheBackend(t *testing.T) {
	backend := storetest.OwnRedis(t)
	s := siteWith(t, storetest.Target{URL: backend.URL()}, web.Options{})
	s.play([]step{{"POST /users/ann/tags", `{"add":["tea"]}`, http.StatusOK, ""}})
	s.expectAt("", "/readyz", http.StatusOK)
	s.expectAt("", "/metrics", http.StatusUnauthorized)
	s.expectAt(readToken, "/metrics", http.StatusOK, "\nvenn_backend_up 1\n", "\nvenn_users 1\n",
		`venn_http_request_duration_seconds_count{method="POST",route="/api/v1/users/:id/tags",status="200"} 1`)

	backend.Stop()
	s.expectAt("", "/healthz", http.StatusOK)
	s.expectAt("", "/readyz", http.StatusServiceUnavailable)
	s.expectAt(readToken, "/metrics", http.StatusOK, "\nvenn_backend_up 0\n")
	s.play([]step{
		{"GET /query/count?q=tea", "", http.StatusServiceUnavailable, "backend"},
		{"POST /users/ann/tags", `{"add":["tea"]}`, http.StatusServiceUnavailable, "backend"},
	})
}

func TestTooManyRequestsAreRefusedWhileProbesAnswer(t *testing.T) {
	s := siteWith(t, storetest.On(t, "engine", 1), web.Options{MaxRequests: 2})
	s.stall("/tags/tea/users", 10)
	end := s.stall("/tags/tea/users", 10)
	s.awaitInFlight(2)
	if got := s.send(token, "GET /tags", ""); got.status != http.StatusServiceUnavailable || got.header.Get("Retry-After") == "" {
		t.Errorf("got %+v", got)
	}
	s.expectAt("", "/readyz", http.StatusOK)
	end()
	s.awaitInFlight(1)
	s.expectAt(token, "/api/v1/tags", http.StatusOK)
}

func TestLargeBodiesShareABudget(t *testing.T) {
	s := siteWith(t, storetest.On(t, "engine", 1), web.Options{})
	var end func()
	for range 4 {
		end = s.stall("/tags/tea/users", 32<<20)
	}
	s.awaitInFlight(4)
	const small = `{"add":["ann"]}`
	post := func(body string, chunked bool) int {
		request := s.request(token, http.MethodPost, "/api/v1/tags/tea/users", strings.NewReader(body))
		if chunked {
			request.ContentLength = -1
		}
		return s.do(request).status
	}
	large := small + strings.Repeat(" ", 70_000)
	for _, chunked := range []bool{false, true} {
		if ofSmall, ofLarge := post(small, chunked), post(large, chunked); ofSmall != http.StatusOK || ofLarge != http.StatusServiceUnavailable {
			t.Errorf("chunked %v: a small body got %d and a large one %d", chunked, ofSmall, ofLarge)
		}
	}
	end()
	s.awaitInFlight(3)
	if status := post(large, true); status != http.StatusOK {
		t.Errorf("with room for it, a large body got %d", status)
	}
}

func TestFewFilesMoveAtOnce(t *testing.T) {
	s := newSite(t)
	var end func()
	for range 64 {
		end = s.stall("/imports/users", 10)
	}
	const export = "/api/v1/query/export?q=all()"
	s.awaitInFlight(64)
	s.expectAt(token, export, http.StatusServiceUnavailable, "imports and downloads")
	s.expectAt(token, "/api/v1/query/count?q=all()", http.StatusOK)
	end()
	s.awaitInFlight(63)
	s.expectAt(token, export, http.StatusOK)
}

func TestOnlyReadsTimeOut(t *testing.T) {
	s := siteWith(t, storetest.On(t, "engine", 1), web.Options{ReadTimeout: time.Nanosecond})
	s.play([]step{
		{"POST /users/ann/tags", `{"add":["tea"]}`, http.StatusOK, ""},
		{"POST /tags/tea/rename", `{"to":"chai"}`, http.StatusOK, ""},
		{"GET /query/count?q=chai", "", http.StatusServiceUnavailable, "longer than"},
	})
	s.expectAt(token, "/api/v1/query/export?q=chai&format=ids", http.StatusOK, "ann")
}

func TestLogBelievesOnlyTrustedProxiesAndHoldsNoUserData(t *testing.T) {
	for client, proxies := range map[string][]string{"127.0.0.1": nil, "192.0.2.7": {"127.0.0.0/8"}} {
		var log bytes.Buffer
		logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		s := siteWith(t, storetest.On(t, "engine", 1), web.Options{TrustedProxies: proxies, Logger: logger})
		request := s.request(token, http.MethodGet, "/api/v1/users/private/tags?cursor=private", nil)
		request.Header.Set("X-Forwarded-For", "192.0.2.7")
		s.do(request)
		s.Close()
		if text := log.String(); !strings.Contains(text, "client="+client) || strings.Contains(text, "private") || strings.Contains(text, token) {
			t.Errorf("trusting %v, the log is: %s", proxies, text)
		}
	}
}
