package keyspace

import "slices"

// Deadline returns when a key expires, in Unix milliseconds, or 0 if it does not.
func (db *DB) Deadline(k *Key) int64 {
	if !k.is(expires) {
		return 0
	}
	return db.deadlines[k.slot]
}

// SetDeadline sets when an existing key expires; 0 means never.
func (db *DB) SetDeadline(k *Key, deadline int64) {
	if deadline == 0 && !k.is(expires) {
		return
	}
	if db.edit(k) {
		db.log.op(opDeadline, k.Name).number(uint64(deadline))
	}
	db.storeDeadline(k, deadline)
}

func (db *DB) storeDeadline(k *Key, deadline int64) {
	if deadline != 0 {
		db.deadlines[k.slot] = deadline
	} else if k.is(expires) {
		delete(db.deadlines, k.slot)
	}
	k.setFlag(expires, deadline != 0)
}

// expired is false during replay, where every expiry is a logged deletion.
func (db *DB) expired(k *Key) bool {
	return k.is(expires) && !db.log.replaying && db.deadlines[k.slot] < db.Now()
}

// ExpireSome removes the expired keys among a random few of those with
// deadlines, and reports whether it found enough to be worth calling again.
func (db *DB) ExpireSome() bool {
	const sampleSize = 256
	seen, removed := 0, 0
	for slot, deadline := range db.deadlines {
		if deadline < db.Now() {
			db.Find(slices.Clone(db.keys.Name(slot)))
			removed++
		}
		if seen++; seen == sampleSize {
			break
		}
	}
	return removed > sampleSize/16
}
