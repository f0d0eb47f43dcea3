//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// launchOn runs serve on a data directory, with the token that it keeps there.
func launchOn(t *testing.T, dir string) *process {
	t.Helper()
	p := launch(t, "--data", dir, "--token", "")
	token, err := os.ReadFile(filepath.Join(dir, "token"))
	if err != nil {
		t.Fatal(err)
	}
	p.token = strings.TrimSpace(string(token))
	return p
}

func (p *process) want(t *testing.T, route, body, want string) {
	t.Helper()
	if got := p.mustCall(t, route, body); got != want {
		t.Errorf("%s: got %s, want %s", route, got, want)
	}
}

func TestWritesSurviveAKilledServer(t *testing.T) {
	dir := t.TempDir()
	server := launchOn(t, dir)
	server.want(t, "POST /tags/tea/users", `{"add":["a","b"]}`, `{"added":2,"removed":0}`)
	wantOutput(t, true, "", "user", "delete", "a", "--data", dir)
	wantOutput(t, true, "1\n", "count", "tea", "--data", dir)

	_ = server.cmd.Process.Kill()
	_ = server.cmd.Wait()
	wantOutput(t, true, "1\n", "count", "tea", "--data", dir)

	restarted := launchOn(t, dir)
	restarted.want(t, "GET /tags/tea/users", "", `{"items":["b"],"next":null,"total":1}`)
	if restarted.token != server.token {
		t.Error("the token changed")
	}
	_ = restarted.cmd.Process.Signal(os.Interrupt)
	if err := restarted.cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	wantOutput(t, true, "ok\n", "check", "--data", dir)
}

func TestServeGuardsWhatItOwns(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	server := launchOn(t, dir)
	server.want(t, "POST /users/a/tags", `{"add":["tea"]}`, `{"added":1,"removed":0}`)

	wantOutput(t, false, "choose another directory with --data", "serve", "--data", dir, "--http", "127.0.0.1:0", "--resp", "127.0.0.1:0")
	wantOutput(t, false, "choose another directory with --data", "engine", "--data", dir, "--resp", "127.0.0.1:0")
	wantOutput(t, false, "choose another address with --http", "serve", "--data", t.TempDir(), "--http", strings.TrimPrefix(server.url, "http://"), "--resp", "127.0.0.1:0")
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
