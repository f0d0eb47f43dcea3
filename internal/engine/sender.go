package engine

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"time"
)

var errSlowReader = errors.New("too many unread replies")

const (
	maxStrangerOutput = 64 << 10
	// finishTimeout is how long a client that has hung up or quit has to read what is left.
	finishTimeout = time.Minute
)

// A sender writes replies without ever blocking. Many clients send a whole
// pipeline before they read, and would deadlock with a server that waited for them.
type sender struct {
	conn     net.Conn
	writeNow func([]byte) int // writes what the socket has room for
	limit    int

	mu      sync.Mutex
	queue   net.Buffers
	backlog int // bytes queued or being written; a goroutine drains them while there are any
	err     error
	drainer sync.WaitGroup
}

func newSender(conn net.Conn, limit int) *sender {
	return &sender{conn: conn, writeNow: nonBlockingWriter(conn), limit: limit}
}

// send does not keep replies. A stranger, who has not given the password, may leave little unread.
func (s *sender) send(replies []byte, stranger bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	idle := s.backlog == 0
	if idle && len(replies) > 0 {
		replies = replies[s.writeNow(replies):]
	}
	if s.err != nil || len(replies) == 0 {
		return s.err
	}
	if s.backlog > s.limit || stranger && s.backlog > maxStrangerOutput {
		return errSlowReader
	}
	s.queue = append(s.queue, bytes.Clone(replies))
	if s.backlog += len(replies); idle {
		s.drainer.Go(s.drain)
	}
	return nil
}

func (s *sender) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.backlog > 0 && s.err == nil {
		queue := s.queue
		s.queue = nil
		s.mu.Unlock()
		n, err := queue.WriteTo(s.conn)
		s.mu.Lock()
		s.backlog, s.err = s.backlog-int(n), err
	}
}

// finish waits for the backlog to be written.
func (s *sender) finish() {
	_ = s.conn.SetWriteDeadline(time.Now().Add(finishTimeout))
	s.drainer.Wait()
}
