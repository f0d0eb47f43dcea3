package engine

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/vennkit/venn/internal/engine/command"
)

// Dial returns a connection inside the process, which needs no password. It has
// the signature of a go-redis dialer, and ignores the network and address.
func (e *Engine) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c := &localConn{engine: e, session: e.server.NewSession(localAddr{}.String(), command.Access{})}
	c.in = newPipeline(c.session, &c.written)
	c.changed.L = &c.mu
	if err := e.track(c, nil); err != nil {
		c.session.Close()
		return nil, &net.OpError{Op: "dial", Net: localAddr{}.Network(), Err: err}
	}
	return c, nil
}

// A localConn has no goroutine: Write runs commands, and Read waits for them to
// be durable. A round trip thus costs no switch of goroutines, and a pipeline
// has no buffer to fill. Deadlines apply only to waiting for a Write.
type localConn struct {
	engine *Engine

	mu       sync.Mutex
	changed  sync.Cond
	session  *command.Session
	in       *pipeline
	written  bytes.Reader
	unread   []byte // points into the session's buffer
	deadline time.Time
	closed   bool
}

func (c *localConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || c.session.Ending() {
		return 0, io.ErrClosedPipe
	}
	defer c.changed.Broadcast()
	c.unread = bytes.Clone(c.unread)
	for c.written.Reset(p); c.written.Len() > 0 && !c.session.Ending(); {
		_ = c.in.Fill() // cannot fail while there are bytes to read
		if !c.in.execute(c.engine.options.MaxOutput) && !c.session.Ending() {
			c.session.Refuse(errSlowReader)
		}
	}
	c.written.Reset(nil)
	return len(p), nil
}

func (c *localConn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.unread) == 0 {
		switch {
		case c.closed:
			return 0, io.EOF
		case c.session.Buffered() > 0:
			c.unread = c.session.Replies()
		case c.session.Ending():
			return 0, io.EOF
		case c.deadline.IsZero():
			c.changed.Wait()
		case time.Now().Before(c.deadline):
			alarm := time.AfterFunc(time.Until(c.deadline), c.wake)
			c.changed.Wait()
			alarm.Stop()
		default:
			return 0, os.ErrDeadlineExceeded
		}
	}
	n := copy(p, c.unread)
	if c.unread = c.unread[n:]; len(c.unread) == 0 {
		c.unread = nil
	}
	return n, nil
}

func (c *localConn) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed.Broadcast()
}

func (c *localConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.closed = true
		c.session.Close()
		c.engine.forget(c)
		c.changed.Broadcast()
	}
	return nil
}

func (c *localConn) SetReadDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = t
	c.changed.Broadcast()
	return nil
}

func (c *localConn) SetDeadline(t time.Time) error { return c.SetReadDeadline(t) }

func (c *localConn) SetWriteDeadline(time.Time) error { return nil }

func (c *localConn) LocalAddr() net.Addr { return localAddr{} }

func (c *localConn) RemoteAddr() net.Addr { return localAddr{} }

type localAddr struct{}

func (localAddr) Network() string { return "local" }

func (localAddr) String() string { return "in-process" }
