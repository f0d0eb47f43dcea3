package web_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/web"
)

const (
	token     = "write-token-for-tests"
	readToken = "read-token-for-tests"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// site is the web app on a new store.
type site struct {
	*httptest.Server
	t   *testing.T
	app *venn.App
}

func newSite(t *testing.T) *site {
	t.Helper()
	return siteWith(t, storetest.On(t, "engine", 2), web.Options{})
}

// siteWith is newSite with options, on a given store.
func siteWith(t *testing.T, target storetest.Target, opts web.Options) *site {
	t.Helper()
	app, err := venn.Open(t.Context(), venn.Options{RedisURL: target.URL, Prefix: target.Prefix, Partitions: target.Partitions})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = app.Close() })
	opts.Token, opts.ReadToken = token, readToken
	handler, err := web.New(app, opts)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &site{Server: server, t: t, app: app}
}

// answer is a whole reply.
type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request given as "METHOD /path", with the path under /api/v1.
func (s *site) send(bearer, route, body string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	return s.do(request)
}

func (s *site) do(request *http.Request) answer {
	s.t.Helper()
	response, err := s.Client().Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(data)}
}

// step is a request and its reply. For a success, want is the whole JSON body
// ("" to ignore it); for a failure, it is part of the problem's detail.
type step struct {
	route, body string
	status      int
	want        string
}

func (s *site) play(steps []step) {
	s.t.Helper()
	for _, step := range steps {
		got := s.send(token, step.route, step.body)
		if got.status != step.status {
			s.t.Fatalf("%s: status %d, want %d: %s", step.route, got.status, step.status, got.body)
		}
		if step.status >= http.StatusBadRequest {
			problem := decode[web.Problem](s.t, got.body)
			if got.header.Get("Content-Type") != "application/problem+json" || !strings.Contains(problem.Detail, step.want) {
				s.t.Errorf("%s: got %s %s, want a problem about %q", step.route, got.header.Get("Content-Type"), got.body, step.want)
			}
		} else if step.want != "" {
			if diff := cmp.Diff(decode[any](s.t, step.want), decode[any](s.t, got.body)); diff != "" {
				s.t.Errorf("%s (-want +got):\n%s", step.route, diff)
			}
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}
