package httpconn_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/httpconn"
)

func connect(t *testing.T, stall time.Duration, handler http.HandlerFunc) net.Conn {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Listener, server.Config.ConnContext = httpconn.Listener{Listener: server.Listener, Stall: stall}, httpconn.Context
	server.Start()
	t.Cleanup(server.Close)
	client, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func post(client net.Conn, path, body string) {
	fmt.Fprintf(client, "POST %s HTTP/1.1\r\nHost: venn\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

func readReply(t *testing.T, replies *bufio.Reader) string {
	t.Helper()
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	ended := make(chan error, 1)
	client := connect(t, 200*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
		for chunk := make([]byte, 1<<20); r.URL.Path == "/endless"; {
			if _, err := w.Write(chunk); err != nil {
				ended <- err
				return
			}
		}
	})
	post(client, "/first", "") // after which net/http clears the deadline
	post(client, "/endless", "")
	if err := <-ended; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the download ended with %v", err)
	}
}

func TestOnlyTheRequestThatAsksIgnoresAHangUp(t *testing.T) {
	noticed := make(chan struct{})
	client := connect(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/short" {
			httpconn.IgnoreHangUp(r.Context())
		}
		if _, _ = io.Copy(w, r.Body); r.URL.Path == "/long" {
			<-r.Context().Done()
			close(noticed)
		}
	})
	replies := bufio.NewReader(client)
	for _, body := range []string{"a", "", "tea"} {
		post(client, "/short", body)
		if got := readReply(t, replies); got != body {
			t.Errorf("sent %q and got back %q", body, got)
		}
	}
	post(client, "/long", "x")
	_ = client.Close()
	<-noticed
}

func TestAHangUpIsIgnored(t *testing.T) {
	client := connect(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		httpconn.IgnoreHangUp(r.Context())
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case <-r.Context().Done():
			fmt.Fprint(w, "cancelled")
		case <-time.After(100 * time.Millisecond):
			fmt.Fprint(w, "finished")
		}
	})
	post(client, "/", "x")
	_ = client.(*net.TCPConn).CloseWrite()
	if got := readReply(t, bufio.NewReader(client)); got != "finished" {
		t.Errorf("the request was %s", got)
	}
}
