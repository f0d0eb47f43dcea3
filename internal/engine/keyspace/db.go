// Package keyspace holds the engine's keys and values. It knows nothing of the
// protocol: it describes its changes as log records, replays them, and can
// take back the changes of a transaction.
//
// A DB is not safe for concurrent use. Bytes and views that it returns are
// valid until the next change.
package keyspace

import (
	"iter"
	"time"

	"github.com/vennkit/venn/internal/engine/arena"
	"github.com/vennkit/venn/internal/engine/dict"
	"github.com/vennkit/venn/internal/engine/idset"
)

// DB is a keyspace.
type DB struct {
	// MaxIntset is the most members a set can have and still be called an intset.
	MaxIntset int
	// Scratch keeps keys created from now on out of the log and snapshots. Such
	// a key becomes durable when it is changed with Scratch off; a durable key
	// never becomes scratch.
	Scratch bool

	contents
	log     changeLog
	undo    undoLog
	watches map[string]*watched
	now     int64

	ids, merged []uint32 // reused by single operations
	bytes       []byte
	sets        []idset.Set
}

// contents is what a flush discards.
type contents struct {
	arena     *arena.Arena
	keys      *dict.Dict // values are a header and a body
	members   *dict.Dict // a member's slot is its id
	deadlines map[uint32]int64
	objects   objects
	sweep     sweep
}

// New returns an empty keyspace.
func New() *DB {
	return &DB{MaxIntset: 512, contents: newContents(), watches: map[string]*watched{}}
}

func newContents() contents {
	a := new(arena.Arena)
	return contents{arena: a, keys: dict.New(a), members: dict.New(a), deadlines: map[uint32]int64{}}
}

// Close gives back the memory that the garbage collector does not manage.
func (db *DB) Close() {
	db.keys.FreeTables()
	db.members.FreeTables()
	for _, o := range db.objects.all {
		if o != nil && o.hash != nil {
			o.hash.FreeTables()
		}
	}
	db.arena.Close()
	db.contents = newContents()
}

// Flush deletes every key.
func (db *DB) Flush() {
	if db.undo.active {
		for slot := range db.keys.Slots() {
			if db.keys.Has(slot) {
				k := db.keyAt(slot)
				db.Delete(&k)
			}
		}
		return
	}
	for name, w := range db.watches {
		if db.Find([]byte(name)).Exists() {
			w.version++
		}
	}
	db.Close()
	db.log.flush()
}

// Now returns the time in Unix milliseconds. It stands still until Tick, so
// that no key expires in the middle of a command or script.
func (db *DB) Now() int64 {
	if db.now == 0 {
		db.now = time.Now().UnixMilli()
	}
	return db.now
}

// Tick lets time move on.
func (db *DB) Tick() { db.now = 0 }

// Len returns the number of keys, expired ones that are yet to be removed included.
func (db *DB) Len() int {
	db.log.readAll()
	return db.keys.Len()
}

// Stats describes a keyspace's size.
type Stats struct {
	Keys, Expiring, Members int
}

// Stats returns the current figures.
func (db *DB) Stats() Stats {
	return Stats{Keys: db.keys.Len(), Expiring: len(db.deadlines), Members: db.members.Len()}
}

// Memory estimates the bytes that the data occupies.
func (db *DB) Memory() int64 {
	const perDeadline = 32
	return db.arena.Used() + db.objects.size + perDeadline*int64(len(db.deadlines))
}

// ID returns a member's id. A member without one is in no set.
func (db *DB) ID(member []byte) (uint32, bool) {
	id, _, ok := db.members.Find(member, dict.Hash(member))
	return id, ok
}

// PrefetchKeys speeds up finding keys that are about to be used.
func (db *DB) PrefetchKeys(names [][]byte) { db.keys.Prefetch(names) }

// PrefetchMembers does the same for members' ids.
func (db *DB) PrefetchMembers(members [][]byte) { db.members.Prefetch(members) }

// Prefetched yields members in order, each prefetched a little before its turn.
func (db *DB) Prefetched(members [][]byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i, member := range members {
			if i%dict.PrefetchWidth == 0 {
				db.PrefetchMembers(members[i:min(i+dict.PrefetchWidth, len(members))])
			}
			if !yield(i, member) {
				return
			}
		}
	}
}

// Member returns the bytes of a member.
func (db *DB) Member(id uint32) []byte { return db.members.Name(id) }

// Members yields the bytes of each member, sooner than Member would.
func (db *DB) Members(ids []uint32) iter.Seq2[int, []byte] { return db.members.Names(ids) }

// Intern returns a member's id, giving it one if need be. An id that no set
// holds may be reclaimed after the next Commit.
func (db *DB) Intern(member []byte) uint32 {
	hash := dict.Hash(member)
	id, _, ok := db.members.Find(member, hash)
	if !ok {
		id, _ = db.members.Add(member, hash, 0)
		db.sweep.interned++
		db.log.define(id, member)
	}
	if db.sweep.marks != nil {
		db.sweep.marks.Mark(id)
	}
	return id
}

// Scan calls visit for up to count keys from cursor on, and returns the cursor
// to go on from, which is 0 at the end. A key that exists throughout a scan is
// visited exactly once.
func (db *DB) Scan(cursor uint64, count int, visit func(Key)) uint64 {
	db.log.readAll()
	return scanSlots(db.keys, cursor, count, func(slot uint32) {
		if k := db.keyAt(slot); !db.expired(&k) {
			visit(k)
		}
	})
}

func scanSlots(d *dict.Dict, cursor uint64, count int, visit func(slot uint32)) uint64 {
	for ; cursor < uint64(d.Slots()); cursor++ {
		if !d.Has(uint32(cursor)) {
			continue
		}
		if count--; count < 0 {
			return cursor
		}
		visit(uint32(cursor))
	}
	return 0
}
