//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// served is a running `venn serve`.
type served struct {
	*exec.Cmd
	t                 *testing.T
	http, resp, token string
}

func startServe(t *testing.T, dir string) *served {
	t.Helper()
	s := &served{Cmd: exec.CommandContext(t.Context(), "venn", "serve", "--data", dir, "--http", "127.0.0.1:0", "--resp", "127.0.0.1:0"), t: t}
	stdout, err := s.StdoutPipe()
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Wait() })
	for lines := bufio.NewScanner(stdout); s.http == "" && lines.Scan(); {
		switch label, value, _ := strings.Cut(lines.Text(), ":"); label {
		case "Redis protocol":
			s.resp = strings.TrimSpace(value)
		case "Log in":
			link, _ := url.Parse(strings.TrimSpace(value))
			s.http = link.Host
		}
	}
	token, err := os.ReadFile(filepath.Join(dir, "token"))
	if err != nil || s.http == "" {
		t.Fatalf("serve did not start: %v", err)
	}
	s.token = strings.TrimSpace(string(token))
	return s
}

func (s *served) want(method, path, body, want string) {
	s.t.Helper()
	request, _ := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.http+"/api/v1"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); strings.TrimSpace(string(got)) != want {
		s.t.Errorf("%s %s: got %s, want %s", method, path, got, want)
	}
}

func wantOutput(t *testing.T, succeeds bool, want string, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "venn", args...).CombinedOutput()
	if (err == nil) != succeeds || !strings.Contains(string(output), want) {
		t.Errorf("venn %s: got %q and %v, want %q", args, output, err, want)
	}
}

func TestWritesSurviveAKilledServer(t *testing.T) {
	dir := t.TempDir()
	server := startServe(t, dir)
	server.want("POST", "/tags/tea/users", `{"add":["a","b"]}`, `{"added":2,"removed":0}`)
	wantOutput(t, true, "", "user", "delete", "a", "--data", dir)
	wantOutput(t, true, "1\n", "count", "tea", "--data", dir)

	_ = server.Process.Kill()
	_ = server.Wait()
	wantOutput(t, true, "1\n", "count", "tea", "--data", dir)

	restarted := startServe(t, dir)
	restarted.want("GET", "/tags/tea/users", "", `{"items":["b"],"next":null,"total":1}`)
	if restarted.token != server.token {
		t.Error("the token changed")
	}
	_ = restarted.Process.Signal(os.Interrupt)
	if err := restarted.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	wantOutput(t, true, "ok\n", "check", "--data", dir)
}

func TestServeGuardsWhatItOwns(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	server := startServe(t, dir)
	server.want("POST", "/users/a/tags", `{"add":["tea"]}`, `{"added":1,"removed":0}`)

	wantOutput(t, false, "choose another directory with --data", "serve", "--data", dir, "--http", "127.0.0.1:0", "--resp", "127.0.0.1:0")
	wantOutput(t, false, "choose another directory with --data", "engine", "--data", dir, "--resp", "127.0.0.1:0")
	wantOutput(t, false, "choose another address with --http", "serve", "--data", t.TempDir(), "--http", server.http, "--resp", "127.0.0.1:0")
	wantOutput(t, false, "choose another address with --resp", "engine", "--data", t.TempDir(), "--resp", server.resp)

	stranger := redis.NewClient(&redis.Options{Addr: server.resp})
	defer stranger.Close()
	if err := stranger.DBSize(ctx).Err(); !redis.IsAuthError(err) {
		t.Errorf("without the token: got %v", err)
	}
	owner := redis.NewClient(&redis.Options{Addr: server.resp, Password: server.token})
	defer owner.Close()
	if owner.FlushAll(ctx).Err() == nil || !owner.SIsMember(ctx, "venn:{0}:tag:tea:users", "a").Val() {
		t.Error("FLUSHALL was accepted, or the tag's set is not there")
	}

	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", file.Name(), info.Mode())
		}
	}
}
