package keyspace

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vennkit/venn/internal/engine/idset"
)

// MaxString is the length of the longest string.
const MaxString = 512 << 20

// Replay applies a snapshot block or a log record. Call it before LogTo.
func (db *DB) Replay(record []byte) error { return db.replay(record, math.MaxUint32) }

// replay refuses an id or string offset above limit: those two cost memory in proportion to their value.
func (db *DB) replay(record []byte, limit uint64) error {
	if len(record) == 0 || record[0] != recordVersion {
		return errors.New("the record is in a format that this version does not know")
	}
	db.log.replaying = true
	d := decoder{rest: record[1:], limit: limit}
	for len(d.rest) > 0 {
		code := opcode(d.take(1)[0])
		db.apply(code, d.bytes(), &d)
	}
	db.log.replaying = false
	db.objects.settleAll()
	return d.err
}

func (db *DB) apply(code opcode, name []byte, d *decoder) {
	switch code {
	case opDefine:
		db.members.PutAt(uint32(d.number(d.limit)), name, nil)
		db.sweep.interned++
	case opFlush:
		db.Flush()
	case opDelete:
		k := db.Find(name)
		db.Delete(&k)
	case opDeadline:
		if k, deadline := db.Find(name), d.number(math.MaxInt64); k.Exists() {
			db.SetDeadline(&k, int64(deadline))
		}
	case opString:
		k := db.Find(name)
		db.SetString(&k, d.bytes())
	case opWrite:
		k := db.findAs(name, String)
		db.WriteString(&k, int(d.number(min(MaxString, d.limit))), d.bytes())
	case opAdd, opRemove, opBitmap:
		k := db.findAs(name, Set)
		db.applyToSet(code, &k, d)
	case opField:
		k := db.findAs(name, Hash)
		db.SetField(&k, d.bytes(), d.bytes())
	case opDeleteField:
		k := db.findAs(name, Hash)
		db.DeleteField(&k, d.bytes())
	case opScores:
		k := db.findAs(name, SortedSet)
		for range d.count() {
			db.SetScore(&k, d.id(), d.score())
		}
	case opDeleteScore:
		k := db.findAs(name, SortedSet)
		db.RemoveScore(&k, d.id())
	case opRename:
		if k, to := db.Find(name), d.bytes(); k.Exists() && string(to) != string(name) {
			db.Rename(&k, to)
		}
	case opStore:
		db.applyStore(name, d)
	default:
		d.fail(fmt.Errorf("unknown operation %d", code))
	}
}

// findAs deletes a key of another type. Such a key came from a snapshot that is
// ahead of the log, and the log will make it again.
func (db *DB) findAs(name []byte, t Type) Key {
	k := db.Find(name)
	if k.Type() != t {
		db.Delete(&k)
	}
	return k
}

func (db *DB) applyToSet(code opcode, k *Key, d *decoder) {
	if code == opRemove {
		db.ids = d.ids(db.ids[:0])
		db.RemoveIDs(k, db.ids)
		return
	}
	hashtable := d.flag()
	if code == opBitmap {
		if s := d.bitmap(); s.Len() > 0 {
			db.putSet(k, s, hashtable)
		}
		return
	}
	db.ids = d.ids(db.ids[:0])
	if !slices.IsSorted(db.ids) {
		d.fail(errMalformed)
		return
	}
	if db.addIDs(k, slices.Compact(db.ids)); k.Exists() {
		k.setFlag(notIntset, hashtable)
	}
}

func (db *DB) applyStore(name []byte, d *decoder) {
	hashtable, op := d.flag(), idset.Op(d.number(uint64(idset.Diff)))
	sources := make([]Key, d.count())
	for i := range sources {
		if sources[i] = db.Find(d.bytes()); sources[i].Exists() && sources[i].Type() != Set {
			d.fail(errMalformed)
		}
	}
	if d.err != nil || len(sources) == 0 {
		d.fail(errMalformed)
		return
	}
	if result := idset.Combine(op, db.Sets(sources)); result.Len() > 0 {
		db.log.replayWork += storeWork(len(sources), result.Len())
		k := db.Find(name)
		db.putSet(&k, result, hashtable)
		db.storeDeadline(&k, 0)
	}
}
