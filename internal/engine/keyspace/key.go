package keyspace

import (
	"encoding/binary"

	"github.com/vennkit/venn/internal/engine/dict"
)

// Type is the kind of value that a key holds.
type Type byte

// The types. None is that of a missing key.
const (
	String Type = iota
	Set
	Hash
	SortedSet
	None
)

// String returns the name that TYPE gives.
func (t Type) String() string { return [...]string{"string", "set", "hash", "zset", "none"}[t] }

// A header is the first byte of a key's value. The body after it is a string,
// a packed set, or the handle of an object.
type header byte

const (
	typeMask   header = 3
	widthShift        = 2 // two bits: the width of a packed set, less one
	widthMask  header = 3 << widthShift
	isObject   header = 1 << 4
	notIntset  header = 1 << 5
	expires    header = 1 << 6
	scratch    header = 1 << 7

	keyFlags = expires | scratch // these describe the key rather than its value
)

// Key is a name that has been looked up. It goes stale when that key is
// changed through another Key. Methods for one type take a Key that is of
// that type or missing.
type Key struct {
	Name  []byte
	value []byte // nil if the key is missing
	hash  uint64
	slot  uint32
}

// Exists reports whether the key holds a value.
func (k Key) Exists() bool { return k.value != nil }

// Type returns the type of the value.
func (k *Key) Type() Type {
	if k.value == nil {
		return None
	}
	return Type(header(k.value[0]) & typeMask)
}

func (k *Key) is(flag header) bool { return k.value != nil && header(k.value[0])&flag != 0 }

func (k *Key) setFlag(flag header, on bool) {
	k.value[0] &^= byte(flag)
	if on {
		k.value[0] |= byte(flag)
	}
}

func (k *Key) body() []byte { return k.value[1:] }

func (k *Key) handle() uint32 { return binary.LittleEndian.Uint32(k.body()) }

// Find looks a key up, removing it first if it has expired.
func (db *DB) Find(name []byte) Key {
	k := Key{Name: name, hash: dict.Hash(name)}
	k.slot, k.value, _ = db.keys.Find(name, k.hash)
	db.log.read(k.hash)
	if k.is(expires) && db.expired(&k) {
		db.Delete(&k)
	}
	return k
}

// keyAt returns a Key whose Name points into the keyspace.
func (db *DB) keyAt(slot uint32) Key {
	name, value := db.keys.Entry(slot)
	return Key{Name: name, value: value, hash: dict.Hash(name), slot: slot}
}

// Delete removes a key and reports whether it existed.
func (db *DB) Delete(k *Key) bool {
	if !k.Exists() {
		return false
	}
	if db.announce(k) {
		db.log.op(opDelete, k.Name)
	}
	db.dropValue(k)
	db.unlink(k)
	return true
}

// Rename moves the value and deadline of an existing key to another name.
func (db *DB) Rename(from *Key, name []byte) {
	to := db.Find(name)
	db.Delete(&to)
	deadline := db.Deadline(from)
	wasLogged := db.announce(from)
	if !from.is(scratch) {
		defer db.suspendScratch()()
	}
	db.bytes = append(db.bytes[:0], from.value...)
	db.unlink(from)

	copy(db.replace(&to, header(db.bytes[0])&^keyFlags, len(db.bytes)-1), db.bytes[1:])
	db.storeDeadline(&to, deadline)
	db.sweep.keep(db.membersOf(&to))
	switch {
	case wasLogged && db.log.exact():
		db.log.op(opRename, from.Name).bytes(name)
	case db.logged(&to):
		db.log.op(opDelete, from.Name)
		db.logValue(&to)
	}
}

// Copy replaces another key with a copy of an existing one, deadline included.
func (db *DB) Copy(from, to *Key) {
	db.Delete(to)
	switch from.Type() {
	case String:
		db.SetString(to, db.String(from))
	case Set:
		db.putSet(to, db.Set(from).Clone(), from.is(notIntset))
		db.logValue(to)
	case Hash:
		db.Hash(from).Scan(0, db.Hash(from).Len(), func(field, value []byte) { db.SetField(to, field, value) })
	default:
		z := db.SortedSet(from)
		for ids := range z.Members().Chunks {
			for _, id := range ids {
				score, _ := z.Score(id)
				db.SetScore(to, id, score)
			}
		}
		db.sweep.keep(z.Members())
	}
	db.SetDeadline(to, db.Deadline(from))
}

// Size estimates the bytes that an existing key occupies, apart from the
// members' names, which all sets share.
func (db *DB) Size(k *Key) int {
	size := db.keys.Size(k.slot)
	if !k.is(isObject) {
		return size
	}
	o := db.object(k)
	if o.hash != nil {
		scanSlots(o.hash, 0, o.hash.Len(), func(slot uint32) { size += o.hash.Size(slot) })
	}
	return size + o.size
}

func (db *DB) suspendScratch() (restore func()) {
	was := db.Scratch
	db.Scratch = false
	return func() { db.Scratch = was }
}

func (db *DB) logged(k *Key) bool { return db.log.enabled() && !k.is(scratch) }

// announce comes before every change to an existing key. It reports whether
// the change must be logged.
func (db *DB) announce(k *Key) bool {
	db.undo.saveKey(db, k)
	return db.notify(k)
}

func (db *DB) notify(k *Key) bool {
	if len(db.watches) > 0 {
		if w := db.watches[string(k.Name)]; w != nil {
			w.version++
		}
	}
	if !db.logged(k) {
		return false
	}
	db.log.wrote(k.hash)
	return true
}

// edit is announce for a change that builds on the key's value.
func (db *DB) edit(k *Key) bool {
	db.undo.saveKey(db, k)
	if k.is(scratch) && !db.Scratch {
		k.setFlag(scratch, false)
		db.logValue(k)
	}
	return db.notify(k)
}

// replace gives a key, present or not, a new header and a body of size bytes
// for the caller to fill and log. The key keeps its deadline.
func (db *DB) replace(k *Key, h header, size int) []byte {
	if k.Exists() {
		db.undo.saveKey(db, k)
		db.dropValue(k)
		h |= header(k.value[0]) & keyFlags
		k.value = db.keys.Resize(k.slot, 1+size)
	} else {
		k.slot, k.value = db.keys.Add(k.Name, k.hash, 1+size)
		db.undo.saveVacancy(k.slot)
		h |= scratch
	}
	if !db.Scratch {
		h &^= scratch
	}
	k.value[0] = byte(h)
	db.notify(k)
	return k.body()
}

func (db *DB) resize(k *Key, size int) []byte {
	k.value = db.keys.Resize(k.slot, 1+size)
	return k.body()
}

func (db *DB) dropValue(k *Key) {
	db.sweep.drop(db.membersOf(k).Len(), k.is(scratch))
	if k.is(isObject) {
		db.dropObject(k.handle())
	}
}

func (db *DB) unlink(k *Key) {
	if k.is(expires) {
		delete(db.deadlines, k.slot)
	}
	db.keys.Delete(k.slot)
	k.value = nil
}

// dropIfEmpty deletes a collection that has lost its last element. Replay
// waits for the logged deletion instead: over a snapshot that is ahead of the
// log, a collection can pass through an emptiness that never happened.
func (db *DB) dropIfEmpty(k *Key, size int) {
	if size == 0 && !db.log.replaying {
		db.Delete(k)
	}
}
