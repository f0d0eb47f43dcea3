package web_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/web"
)

var privatePages = []string{"/", "/users", "/users/ann", "/tags", "/segments", "/items", "/import", "/jobs", "/lotteries", "/console", "/docs", "/check/user?q=ann"}

// browse sends "METHOD /path" with header names and values in turn, and follows no redirect.
func (s *site) browse(route, body string, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := s.request("", method, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	s.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s.do(request)
}

// logIn returns the value of a Cookie header.
func (s *site) logIn(token string) string {
	s.t.Helper()
	got := s.browse("POST /login", "token="+token)
	cookie, _, _ := strings.Cut(got.header.Get("Set-Cookie"), ";")
	if got.status != http.StatusSeeOther || cookie == "" {
		s.t.Fatalf("logging in: %d %s", got.status, got.body)
	}
	return cookie
}

func (s *site) expectStatus(status int, route, body string, headers ...string) answer {
	s.t.Helper()
	got := s.browse(route, body, headers...)
	if got.status != status {
		s.t.Errorf("%s with %q: status %d, want %d: %.300s", route, headers, got.status, status, got.body)
	}
	return got
}

func TestPagesTakeTheCookieOrEitherToken(t *testing.T) {
	s := newSite(t)
	s.play([]step{{"POST /users/ann/tags", `{"add":["tea"]}`, 200, ""}})
	cookie, inline := s.logIn(token), regexp.MustCompile(`<script>|<style|\s(style|on[a-z]+)=|\ssrc="(https?:)?//`)
	for _, path := range privatePages {
		route := "GET " + path
		if to := s.expectStatus(303, route, "").header.Get("Location"); !strings.HasPrefix(to, "/login") {
			t.Errorf("%s sends a stranger to %q", path, to)
		}
		s.expectStatus(200, route, "", "Authorization", "Bearer "+token)
		s.expectStatus(200, route, "", "Authorization", "Bearer "+readToken)
		got := s.expectStatus(200, route, "", "Cookie", cookie)
		policy := got.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		if found := inline.FindString(got.body); found != "" || strings.Contains(got.body, token) {
			t.Errorf("%s holds the token, or %q", path, found)
		}
	}
	s.expectStatus(401, "GET /", "", "Authorization", "Bearer wrong")
}

func TestTheSessionCookie(t *testing.T) {
	s := newSite(t)
	for proto, secure := range map[string]bool{"http": false, "https": true} {
		cookie, err := http.ParseSetCookie(s.browse("POST /login", "token="+token, "X-Forwarded-Proto", proto).header.Get("Set-Cookie"))
		if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != secure || strings.Contains(cookie.Value, token) {
			t.Errorf("over %s: %v, %v", proto, cookie, err)
		}
	}
	cookie, other := s.logIn(token), s.logIn(token)
	s.expectStatus(200, "POST /api/v1/users/ann/tags", `{"add":["tea"]}`, "Cookie", cookie)
	s.expectStatus(401, "GET /api/v1/tags", "", "Cookie", strings.Replace(cookie, "=", "=9", 1)) // a later expiry
	s.expectStatus(303, "POST /logout", "", "Cookie", cookie)
	s.expectStatus(401, "GET /api/v1/tags", "", "Cookie", cookie)
	s.expectStatus(200, "GET /api/v1/tags", "", "Cookie", other)
}

func TestLoggingOutHoldsOnEveryProcess(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		first, second := siteWith(t, target, web.Options{}), siteWith(t, target, web.Options{})
		before := stored(t, first.app)
		for _, token := range []string{token, readToken} {
			cookie := first.logIn(token)
			second.expectStatus(200, "GET /tags", "", "Cookie", second.own(cookie))
			first.expectStatus(303, "POST /logout", "", "Cookie", cookie)
			second.expectStatus(303, "GET /tags", "", "Cookie", second.own(cookie))
			second.expectStatus(401, "GET /api/v1/tags", "", "Cookie", second.own(cookie))
		}
		if after := stored(t, first.app); after != before {
			t.Errorf("a backup went from %+v to %+v", before, after)
		}
	})
}

// own gives another site's cookie the name that it has here.
func (s *site) own(cookie string) string {
	_, session, _ := strings.Cut(cookie, "=")
	return "venn_session" + s.URL[strings.LastIndex(s.URL, ":")+1:] + "=" + session
}

func TestLoginsWhileTheBackendIsAway(t *testing.T) {
	backend := storetest.OwnRedis(t, "--appendonly", "yes", "--appendfsync", "always")
	s := siteWith(t, storetest.Target{URL: backend.URL()}, web.Options{})
	ended, kept, leaving := s.logIn(token), s.logIn(token), s.logIn(token)
	s.expectStatus(303, "POST /logout", "", "Cookie", ended)
	key := strings.Trim(storetest.Do(t, backend, "KEYS", "*logout*"), "[]")
	if seconds, _ := strconv.Atoi(storetest.Do(t, backend, "TTL", key)); seconds < 14*86400 || seconds > 15*86400 {
		t.Errorf("%q is kept for %d seconds", key, seconds)
	}

	backend.Kill()
	for _, cookie := range []string{ended, kept} {
		for route, kind := range map[string]string{"GET /docs": "text/html", "GET /api/v1/openapi.json": "application/problem"} {
			got := s.expectStatus(503, route, "", "Cookie", cookie)
			if got.header.Get("Set-Cookie") != "" || !strings.HasPrefix(got.header.Get("Content-Type"), kind) {
				t.Errorf("%s: %v", route, got.header)
			}
		}
	}
	s.expectStatus(200, "GET /docs", "", "Authorization", "Bearer "+token)
	s.expectStatus(200, "GET /login", "", "Cookie", kept)
	fresh := s.logIn(token)
	got := s.expectStatus(503, "POST /logout", "", "Cookie", leaving)
	ticket := regexp.MustCompile(`name="ticket" value="(.+?)"`).FindStringSubmatch(got.body)
	if ticket == nil || !strings.Contains(got.header.Get("Set-Cookie"), "Max-Age=0") {
		t.Fatalf("logging out: %v %s", got.header, got.body)
	}
	s.expectStatus(401, "GET /api/v1/tags", "", "Cookie", s.own("="+ticket[1]))

	if err := backend.Restart(); err != nil {
		t.Fatal(err)
	}
	storetest.Eventually(t, func() error { return s.app.Ping(t.Context()) })
	s.expectStatus(303, "POST /logout", "ticket="+ticket[1])
	for cookie, status := range map[string]int{ended: 401, leaving: 401, kept: 200, fresh: 200} {
		s.expectStatus(status, "GET /api/v1/tags", "", "Cookie", cookie)
	}
}

func TestTheLoginLinkWorksOnceAndStaysOnTheSite(t *testing.T) {
	s := newSite(t)
	handler := s.Config.Handler.(*web.Server)
	for next, want := range map[string]string{
		"/segments?q=a+b": "/segments?q=a+b", "https://other.example/": "/", "//other.example": "/", `/\other.example`: "/%5Cother.example",
	} {
		route := "GET " + handler.LoginLink("") + "&next=" + url.QueryEscape(next)
		if got := s.expectStatus(303, route, ""); got.header.Get("Location") != want || got.header.Get("Set-Cookie") == "" {
			t.Errorf("next=%s: %v, want a login and %s", next, got.header, want)
		}
		if again := s.expectStatus(200, route, ""); again.header.Get("Set-Cookie") != "" || !strings.Contains(again.body, "has been used") {
			t.Errorf("the link worked twice: %v", again.header)
		}
	}
}

func TestOtherSitesCannotUseALogin(t *testing.T) {
	s := siteWith(t, storetest.On(t, "engine", 1), web.Options{PublicURL: "https://venn.example"})
	cookie := s.logIn(token)
	const route, body = "POST /api/v1/users/ann/tags", `{"add":["tea"]}`
	for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}} {
		s.expectStatus(403, route, body, "Cookie", cookie, from[0], from[1])
		s.expectStatus(403, "POST /logout", "", "Cookie", cookie, from[0], from[1])
		s.expectStatus(403, "POST /login", "token="+token, from[0], from[1])
	}
	s.expectStatus(404, "GET /api/v1/users/ann", "", "Cookie", cookie)
	for _, from := range [][2]string{{"Sec-Fetch-Site", "same-origin"}, {"Origin", s.URL}, {"Origin", "https://venn.example"}} {
		s.expectStatus(200, route, body, "Cookie", cookie, from[0], from[1])
	}
}

func TestFailedLoginsAreLimitedAndNoTokenIsLogged(t *testing.T) {
	var log bytes.Buffer
	s := siteWith(t, storetest.On(t, "engine", 1), web.Options{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	const mistyped = token + "x"
	for n := range 10 {
		// The header is believed only from a trusted proxy, so it buys no more tries.
		s.expectStatus(401, "POST /login", "token="+mistyped, "X-Forwarded-For", "192.0.2."+strconv.Itoa(n))
	}
	if got := s.expectStatus(429, "POST /login", "token="+mistyped); strings.Contains(got.body, token) {
		t.Error("the page repeats what was typed")
	}
	s.expectStatus(429, "GET /api/v1/tags", "", "Authorization", "Bearer "+mistyped)
	cookie := s.logIn(token) // the owner is never locked out
	s.expectStatus(200, "GET /?token="+token, "", "Cookie", cookie)
	link := s.Config.Handler.(*web.Server).LoginLink("")
	s.expectStatus(303, "GET "+link, "")
	s.Close()
	_, code, _ := strings.Cut(link, "=")
	_, session, _ := strings.Cut(cookie, "=")
	if text := log.String(); !strings.Contains(text, "status=429") || strings.Contains(text, token) || strings.Contains(text, code) || strings.Contains(text, session) {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestAReadOnlyLoginChangesNothingAndSeesNoVouchers(t *testing.T) {
	s := newSite(t)
	s.play([]step{
		{"PUT /lotteries/spring", `{"prizes":[{"name":"Mug","count":1,"codes":["VOUCHER-1"]}]}`, 200, ""},
		{"POST /lotteries/spring/entries", `{"users":["ann"]}`, 200, ""},
		{"POST /lotteries/spring/close", "", 200, ""},
		{"POST /lotteries/spring/draws", "", 200, ""},
	})
	reader := s.logIn(readToken)
	s.expectStatus(403, "POST /api/v1/users/ann/tags", `{"add":["tea"]}`, "Cookie", reader)
	s.expectStatus(403, "POST /api/v1/console", `{"command":"PING"}`, "Cookie", reader)
	s.expectAt(token, "/lotteries/spring", 200, "VOUCHER-1")
	for _, path := range []string{"", "/stage?slot=1", "/terms"} {
		if got := s.expectStatus(200, "GET /lotteries/spring"+path, "", "Cookie", reader); strings.Contains(got.body, "VOUCHER") {
			t.Errorf("/lotteries/spring%s shows the voucher", path)
		}
	}
	for _, path := range []string{"/draws/spring", "/draws/spring/receipt"} {
		s.expectStatus(404, "GET "+path, "") // it is not published
	}
}
