package keyspace

import (
	"encoding/binary"

	"github.com/vennkit/venn/internal/engine/dict"
	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/zset"
)

// An object is a value too large or complex to be kept in its key's record.
type object struct {
	set  *idset.Large // exactly one of these three is set, until the object is freed
	hash *dict.Dict
	zset *zset.ZSet

	size int    // bytes outside the arena, as last counted
	born uint64 // the transaction that made it, if any
}

type objects struct {
	all  []*object // by handle
	free []uint32
	size int64
	// Results of algebra stay in their roomy working form until the next
	// commit, by when most have been deleted.
	unsettled []*object
}

const maxUnsettled = 8

func (db *DB) object(k *Key) *object { return db.objects.all[k.handle()] }

// putObject replaces a key's value.
func (db *DB) putObject(k *Key, h header, o *object) {
	body := db.replace(k, h|isObject, 4)
	all := &db.objects
	handle := uint32(len(all.all))
	if last := len(all.free) - 1; last >= 0 {
		handle, all.free = all.free[last], all.free[:last]
		all.all[handle] = o
	} else {
		all.all = append(all.all, o)
	}
	binary.LittleEndian.PutUint32(body, handle)
	db.undo.noteBirth(o, handle)
	all.account(o)
}

func (db *DB) dropObject(handle uint32) {
	if db.undo.covers(db.objects.all[handle]) {
		db.undo.dropped = append(db.undo.dropped, handle)
		return
	}
	db.objects.release(handle)
}

func (all *objects) release(handle uint32) {
	o := all.all[handle]
	switch {
	case o.set != nil:
		o.set.Release()
	case o.zset != nil:
		o.zset.Release()
	default:
		o.hash.Free()
	}
	all.size -= int64(o.size)
	*o = object{}
	all.all[handle] = nil
	all.free = append(all.free, handle)
}

// account brings the memory figure up to date after o changed.
func (all *objects) account(o *object) {
	size := 200
	switch {
	case o.set != nil:
		size = o.set.Size()
	case o.zset != nil:
		size = o.zset.Size()
	}
	all.size += int64(size - o.size)
	o.size = size
}

func (all *objects) settleLater(o *object) {
	live := all.unsettled[:0]
	for _, other := range all.unsettled {
		if other.set != nil || other.zset != nil {
			live = append(live, other)
		}
	}
	if len(live) == maxUnsettled {
		all.settle(live[0])
		live = append(live[:0], live[1:]...)
	}
	all.unsettled = append(live, o)
}

func (all *objects) settleAll() {
	for _, o := range all.unsettled {
		all.settle(o)
	}
	all.unsettled = all.unsettled[:0]
}

func (all *objects) settle(o *object) {
	switch {
	case o.set != nil:
		o.set.Settle()
	case o.zset != nil:
		o.zset.Settle()
	default:
		return
	}
	all.account(o)
}
