// Package httpconn adjusts how net/http treats its connections.
package httpconn

import (
	"context"
	"net"
	"sync/atomic"
	"time"
)

// Listener drops a client that stops reading. http.Server's WriteTimeout would also cut long downloads.
type Listener struct {
	net.Listener
	// Stall is about how long one write may take.
	Stall time.Duration
}

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: accepted, stall: l.Stall, opened: time.Now()}, nil
}

type conn struct {
	net.Conn
	stall     time.Duration
	opened    time.Time
	renewAt   atomic.Int64 // the age at which the write deadline is next moved
	unwatched atomic.Bool
}

func (c *conn) Write(p []byte) (int, error) {
	if age := time.Since(c.opened); int64(age) >= c.renewAt.Load() {
		c.renewAt.Store(int64(age + c.stall/16))
		if err := c.Conn.SetWriteDeadline(c.opened.Add(age + c.stall)); err != nil {
			return 0, err
		}
	}
	return c.Conn.Write(p)
}

// SetWriteDeadline leaves the deadline to Write; net/http would clear it after each request.
func (c *conn) SetWriteDeadline(time.Time) error { return nil }

// Read comes back empty from the one-byte read with which net/http watches for a hang-up, if asked to.
func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 1 && c.unwatched.Swap(false) {
		return 0, nil
	}
	return c.Conn.Read(p)
}

type connKey struct{}

// Context is the ConnContext of an http.Server that serves a Listener.
func Context(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// IgnoreHangUp lets a short request with a body run to its end even if the client goes away,
// which saves a system call and two goroutine switches. Call it before reading the body.
// It does nothing on other connections than a Listener's own, such as those under TLS.
func IgnoreHangUp(request context.Context) {
	if c, ok := request.Value(connKey{}).(*conn); ok {
		c.unwatched.Store(true)
	}
}
