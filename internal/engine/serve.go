package engine

import (
	"errors"
	"io"
	"net"
	"time"

	"github.com/vennkit/venn/internal/engine/command"
)

const (
	// Replies are sent once there are this many bytes, even in the middle of a pipeline.
	sendAt = 256 << 10
	// authTimeout keeps strangers from holding every place for a connection.
	authTimeout = time.Minute
)

// Serve answers the connections that listener accepts, and closes it. It may
// run on several listeners at once, and returns nil after Close.
func (e *Engine) Serve(listener net.Listener, access Access) error {
	defer listener.Close()
	if e.track(listener, nil) != nil {
		return nil
	}
	defer e.forget(listener)
	for {
		conn, err := listener.Accept()
		var temporary interface{ Temporary() bool }
		switch {
		case err == nil:
			if e.track(conn, func() { e.serveConn(conn, access) }) != nil {
				_ = conn.Close()
			}
		case e.closing():
			return nil
		case errors.As(err, &temporary) && temporary.Temporary(): // out of file descriptors, for one
			e.options.Logger.Warn("cannot accept a connection", "error", err)
			e.pause(100 * time.Millisecond)
		default:
			return err
		}
	}
}

func (e *Engine) serveConn(conn net.Conn, access Access) {
	defer e.forget(conn)
	defer conn.Close()
	defer e.clients.Add(-1)
	if e.clients.Add(1) > int64(e.options.MaxClients) {
		_, _ = io.WriteString(conn, "-ERR max number of clients reached\r\n")
		return
	}
	session := e.server.NewSession(conn.RemoteAddr().String(), command.Access(access))
	defer session.Close()
	out := newSender(conn, e.options.MaxOutput)
	defer out.finish()

	stranger := !session.Authenticated()
	if stranger {
		_ = conn.SetReadDeadline(time.Now().Add(authTimeout))
	}
	for in, drained := newPipeline(session, conn), true; !session.Ending(); {
		if drained && in.Fill() != nil {
			return
		}
		drained = in.execute(sendAt)
		if stranger && session.Authenticated() {
			stranger = false
			_ = conn.SetReadDeadline(time.Time{})
		}
		if err := out.send(session.Replies(), stranger); err != nil {
			if errors.Is(err, errSlowReader) {
				e.options.Logger.Warn("dropped a client that does not read its replies", "client", conn.RemoteAddr())
			}
			_ = conn.Close()
			return
		}
	}
}
