package command

import (
	"slices"
	"time"

	"github.com/vennkit/venn/internal/engine/resp"
)

// Access says what a session may do.
type Access struct {
	Password string // empty means none is needed
	NoFlush  bool
}

// Session is one client's state. Call Execute for each command that has
// arrived, then Release, and then Replies. It is not safe for concurrent use.
type Session struct {
	server        *Server
	access        Access
	authenticated bool
	ending        bool
	label         label

	out      output
	answered int    // commands whose replies are in out
	waitFor  uint64 // the log position that those replies depend on
	held     int    // commands run since the server's lock was taken, if it is held

	direct call // commands from the client
	host   scriptHost
	tx     transaction

	upcoming struct{ keys, members [][]byte } // reused by Prefetch
}

// A long pipeline lets other clients in after this many commands.
const maxHeld = 128

// NewSession starts a session for the client at addr. Close it when done.
func (s *Server) NewSession(addr string, access Access) *Session {
	session := &Session{
		server: s, access: access, authenticated: access.Password == "",
		label: label{id: s.lastID.Add(1), addr: addr, since: time.Now()},
		out:   output{limit: s.config.MaxReply},
	}
	session.direct = call{Session: session, db: s.config.DB}
	session.host.call = session.direct
	s.sessionsMu.Lock()
	defer s.sessionsMu.Unlock()
	s.sessions[session] = true
	return session
}

// Close ends the session.
func (s *Session) Close() {
	if len(s.tx.watches) > 0 {
		s.lock()
		s.endTransaction()
	}
	s.Release()
	s.server.sessionsMu.Lock()
	defer s.server.sessionsMu.Unlock()
	delete(s.server.sessions, s)
}

// Authenticated reports whether the client has given the password, or needs none.
func (s *Session) Authenticated() bool { return s.authenticated }

// Ending reports whether the connection should be closed once its replies are sent.
func (s *Session) Ending() bool { return s.ending }

// Buffered returns the size of the replies that are yet to be taken.
func (s *Session) Buffered() int { return len(s.out.Buf) }

// Refuse answers input that is not a command, and ends the session.
func (s *Session) Refuse(err error) {
	s.out.Error("ERR " + err.Error())
	s.answered++
	s.ending = true
}

// Execute runs one command. It may keep the server's lock until Release.
func (s *Session) Execute(args [][]byte) {
	cmd, err := s.direct.resolve(args)
	// A web page can make a browser post commands to a local port.
	if cmd == nil && (is(args[0], "post") || is(args[0], "host:")) {
		s.ending = true
		return
	}
	s.answered++
	if err == nil {
		err = s.prepare(cmd)
	}
	start := len(s.out.Buf)
	switch {
	case err != nil:
		s.reject(cmd, err)
	case s.tx.open && !cmd.has(noQueue):
		s.enqueue(cmd, args)
	default:
		s.direct.run(cmd, args, &s.out)
	}
	if s.out.overflowed {
		s.out.Buf, s.out.overflowed = s.out.Buf[:start], false
		s.out.Error(errorf("ERR the reply is over the limit of %d bytes; read it in parts", s.out.limit).Error())
	}
	if s.held >= maxHeld {
		s.Release()
	}
}

func (s *Session) prepare(cmd *command) error {
	switch {
	case !s.authenticated && !cmd.has(noAuth):
		return replyError("NOAUTH Authentication required.")
	case s.tx.open && cmd.has(noMulti):
		return replyError("ERR Command not allowed inside a transaction")
	case cmd.has(lockFree):
		return nil
	}
	s.lock()
	if s.server.stopped.Load() {
		s.ending = true
		return replyError("ERR the engine is shutting down")
	}
	s.server.executed++
	s.direct.db.Tick()
	return s.server.admit(cmd.flags)
}

func (s *Session) lock() {
	if s.held == 0 {
		s.server.mu.Lock()
	}
	s.held++
}

// Release logs the changes made so far and lets other sessions run.
func (s *Session) Release() {
	if s.held > 0 {
		s.waitFor = max(s.waitFor, s.direct.db.Commit())
		s.held = 0
		s.server.mu.Unlock()
	}
}

// Replies waits until the replies so far can no longer be made false by a
// crash, and returns them. They are valid until the next Execute or Refuse.
func (s *Session) Replies() []byte {
	if s.waitFor > 0 {
		if err := s.server.config.Storage.Wait(s.waitFor); err != nil {
			s.out.Buf = s.out.Buf[:0]
			for range s.answered {
				s.out.Error(notDurable(err).Error())
			}
		}
	}
	replies := s.out.Buf
	s.out.Buf, s.answered, s.waitFor = replies[:0], 0, 0
	if cap(replies) > 1<<20 {
		s.out.Buf = nil
	}
	return replies
}

// output stops taking strings past a limit, since a short command can ask for
// the same long one any number of times.
type output struct {
	resp.Encoder
	limit      int
	overflowed bool
}

// Bulk implements resp.Writer.
func (o *output) Bulk(b []byte) {
	if len(o.Buf)+len(b) > o.limit {
		o.overflowed = true
		return
	}
	if cap(o.Buf)-len(o.Buf) < len(b)+32 {
		o.Buf = slices.Grow(o.Buf, len(o.Buf)+len(b)+32) // append alone would copy a long reply five times over
	}
	o.Encoder.Bulk(b)
}
