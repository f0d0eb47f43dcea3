package web

import (
	"net/netip"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	freeFailures  = 10
	failureMemory = time.Minute
	failureDelay  = 500 * time.Millisecond
	mostAddresses = 10_000
	// unguessableLength is the size from which a token is taken to be random. A generated one is longer.
	unguessableLength = 20
)

// noteAttempt records that a request's credential gave it a role, and reports whether to answer 429.
//
// Refusing an address outright would let anyone behind the same proxy lock the owner out, so the
// right token always passes. Past the limit, answers are slow instead. That goes for a short right
// token too, or a guesser would learn enough by not waiting.
func (s *Server) noteAttempt(c *gin.Context, found role) (limited bool) {
	if found != stranger && len(s.tokenOf(found)) >= unguessableLength {
		return false
	}
	if s.failures.note(networkOf(c.ClientIP()), found) <= freeFailures {
		return false
	}
	// While it waits it must not count as work in flight, or a guesser could make the server look full.
	s.inFlight.Add(-1)
	defer s.inFlight.Add(1)
	select {
	case <-time.After(failureDelay):
	case <-c.Request.Context().Done():
	}
	return found == stranger
}

// networkOf returns the caller's address, or for IPv6 its /64, which one machine may own whole.
func networkOf(ip string) netip.Prefix {
	addr, _ := netip.ParseAddr(ip) // callers with no address share the zero value
	addr = addr.Unmap()
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return network
}

// failureLog counts recent failures by network.
type failureLog struct {
	mu      sync.Mutex
	streaks map[netip.Prefix]streak
}

type streak struct {
	count int
	last  time.Time
}

// note returns the network's failures, this attempt included. Only the main token wipes
// them: the holder of the read-only one must not be free to guess at it.
func (l *failureLog) note(network netip.Prefix, found role) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	current := l.streaks[network]
	if time.Since(current.last) > failureMemory {
		current.count = 0
	}
	switch found {
	case writer:
		delete(l.streaks, network)
	case stranger:
		if l.streaks == nil || len(l.streaks) >= mostAddresses {
			l.streaks = map[netip.Prefix]streak{}
		}
		current = streak{current.count + 1, time.Now()}
		l.streaks[network] = current
	}
	return current.count
}
