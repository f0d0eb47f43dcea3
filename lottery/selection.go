package lottery

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// number returns the ticket, below total, that a slot draws at a rank: 0 for its
// first winner, 1 for its first reserve and so on. Values past total are thrown
// away rather than folded back, which would favour the low tickets.
func number(key string, slot, rank int, total uint64) uint64 {
	mask := uint64(1)<<bits.Len64(total-1) - 1
	var buf [128]byte
	for attempt := 0; ; attempt++ {
		sum := sha256.Sum256(fmt.Appendf(buf[:0], "%s %d %d %d\n", key, slot, rank, attempt))
		if n := binary.BigEndian.Uint64(sum[:]) & mask; n < total {
			return n
		}
	}
}

// An urn holds the tickets still in play as a Fenwick tree, so that finding a
// ticket's owner and taking an entry out both take logarithmic time.
type urn struct {
	entries []ReceiptEntry
	tree    []uint64
	total   uint64
	// gone, in a fork, is what the fork has taken out of the tree it shares.
	gone map[int]uint64
}

func newUrn(entries []ReceiptEntry) *urn {
	u := &urn{entries: entries, tree: make([]uint64, len(entries)+1)}
	for i, e := range entries {
		node := i + 1
		u.total += uint64(e.Tickets)
		u.tree[node] += uint64(e.Tickets)
		if parent := node + node&-node; parent < len(u.tree) {
			u.tree[parent] += u.tree[node]
		}
	}
	return u
}

// fork returns an urn with the same tickets, whose removals leave u as it is.
func (u *urn) fork() *urn {
	return &urn{entries: u.entries, tree: u.tree, total: u.total, gone: map[int]uint64{}}
}

// owner returns the index of the entry that holds a ticket.
func (u *urn) owner(ticket uint64) int {
	index := 0
	for step := 1 << bits.Len(uint(len(u.entries))); step > 0; step >>= 1 {
		if node := index + step; node < len(u.tree) {
			if below := u.tree[node] - u.gone[node]; below <= ticket {
				index, ticket = node, ticket-below
			}
		}
	}
	return index
}

func (u *urn) remove(index int) {
	tickets := uint64(u.entries[index].Tickets)
	u.total -= tickets
	for node := index + 1; node < len(u.tree); node += node & -node {
		if u.gone != nil {
			u.gone[node] += tickets
		} else {
			u.tree[node] -= tickets
		}
	}
}

// A selection is the outcome of a lottery: each slot's first winner and its
// order of reserves. Entries are named by their index, and slots count from 1.
type selection struct {
	key     string
	repeats bool
	first   []int // by slot; shorter than the prize list when entrants ran out
	rest    *urn  // what every slot's reserves are drawn from
	queues  map[int]*reserveQueue
	// promoted holds the reserves that have been given a slot.
	promoted map[int]bool
}

type reserveQueue struct {
	urn  *urn
	rank int
}

func selectWinners(r *Receipt) *selection {
	s := &selection{
		key: r.drawKey(), repeats: r.RepeatWinners, rest: newUrn(r.Entries),
		queues: map[int]*reserveQueue{}, promoted: map[int]bool{},
	}
	for slot, slots := 1, countSlots(r.Prizes); slot <= slots && s.rest.total > 0; slot++ {
		winner := s.rest.owner(number(s.key, slot, 0, s.rest.total))
		s.first = append(s.first, winner)
		if !s.repeats {
			s.rest.remove(winner)
		}
	}
	return s
}

// promote returns the next reserve of a slot, or false when nobody is left.
// Each slot has an order of its own, so forfeits elsewhere can take a reserve
// out of it but never reshuffle it.
func (s *selection) promote(slot int) (int, bool) {
	q := s.queues[slot]
	if q == nil {
		q = &reserveQueue{urn: s.rest.fork()}
		if s.repeats {
			q.urn.remove(s.first[slot-1])
		}
		s.queues[slot] = q
	}
	for q.urn.total > 0 {
		q.rank++
		reserve := q.urn.owner(number(s.key, slot, q.rank, q.urn.total))
		q.urn.remove(reserve)
		if s.repeats || !s.promoted[reserve] {
			s.promoted[reserve] = true
			return reserve, true
		}
	}
	return 0, false
}
