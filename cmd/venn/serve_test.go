//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/storetest"
)

func TestServeOverTLSFinishesRequestsAtShutdown(t *testing.T) {
	cert, key := storetest.Certificate(t)
	p := launch(t, "--tls-cert", cert, "--tls-key", key)
	pem, err := os.ReadFile(cert)
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(pem) {
		t.Fatal(err)
	}
	p.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ExpectContinueTimeout: time.Minute}

	body, sender := io.Pipe()
	replies := make(chan string)
	go func() {
		_, reply := p.call("POST /users/ann/tags", body, "Expect", "100-continue")
		_ = body.Close()
		replies <- reply
	}()
	// Past its first byte, the body is read only once the handler has asked for it.
	for _, part := range []string{"{", `"add":`} {
		_, _ = io.WriteString(sender, part)
	}
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	storetest.Eventually(t, func() error {
		if conn, err := net.Dial("tcp", strings.TrimPrefix(p.url, "https://")); err == nil {
			return errors.Join(errors.New("the port is still open"), conn.Close())
		}
		return nil
	})
	_, _ = io.WriteString(sender, `["tea"]}`)
	_ = sender.Close()
	if reply := <-replies; !strings.Contains(reply, `"added":1`) {
		t.Errorf("the request in flight got %s", reply)
	}
	if err := p.cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, &p.log)
	}
}

func TestLogIsJSONAndKeepsSecrets(t *testing.T) {
	backend := storetest.OwnRedis(t, "--requirepass", "s3cret")
	p := launch(t, "--redis", "redis://:s3cret@"+backend.Addr, "--log-format", "json", "--log-level", "debug")
	backend.Stop()
	if status, reply := p.call("GET /tags", nil); status != http.StatusServiceUnavailable {
		t.Errorf("with the backend away: %d %s", status, reply)
	}
	if err := errors.Join(p.cmd.Process.Signal(syscall.SIGTERM), p.cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	log := p.log.String()
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "s3cret") || strings.Contains(line, processToken) {
			t.Errorf("logged: %s", line)
		}
	}
	if !strings.Contains(log, `"source":"go-redis"`) || !strings.Contains(log, `"status":503`) {
		t.Errorf("the log lacks the client's message or the request:\n%s", log)
	}
}
