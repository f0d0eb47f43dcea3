package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/redisproc"
)

const processToken = "token-for-process-tests"

// A process is a running `venn serve`. TestMain puts venn on the PATH.
type process struct {
	cmd              *exec.Cmd
	url, resp, token string
	client           *http.Client
	log              bytes.Buffer // safe to read once cmd has ended
}

func launch(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{token: processToken, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
	p.cmd = exec.CommandContext(t.Context(), "venn", append([]string{"serve", "--http", "127.0.0.1:0", "--resp", "127.0.0.1:0"}, args...)...)
	redisproc.EndWithParent(p.cmd)
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr = t.TempDir(), append(os.Environ(), "VENN_TOKEN="+processToken), &p.log
	out, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.cmd.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if addr, found := strings.CutPrefix(lines.Text(), "Redis protocol:"); found {
			p.resp = strings.TrimSpace(addr)
		}
		if link, found := strings.CutPrefix(lines.Text(), "Log in:"); found {
			p.url, _, _ = strings.Cut(strings.TrimSpace(link), "/login")
			return p
		}
	}
	t.Fatalf("serve ended: %v\n%s", p.cmd.Wait(), &p.log)
	return nil
}

// call sends "METHOD /path" to the API, with header names and values in turn. A failure to reach it is status 0.
func (p *process) call(route string, body io.Reader, headers ...string) (status int, reply string) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, p.url+"/api/v1"+path, body)
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := p.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, strings.TrimSpace(string(data))
}

func (p *process) mustCall(t *testing.T, route, body string) string {
	t.Helper()
	status, reply := p.call(route, strings.NewReader(body))
	if status/100 != 2 {
		t.Fatalf("%s: %d %s", route, status, reply)
	}
	return reply
}

func wantOutput(t *testing.T, succeeds bool, want string, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "venn", args...).CombinedOutput()
	if (err == nil) != succeeds || !strings.Contains(string(output), want) {
		t.Errorf("venn %s: got %q and %v, want %q", args, output, err, want)
	}
}
