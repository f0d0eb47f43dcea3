package keyspace

import (
	"slices"

	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/resp"
)

// Set returns a view of a set. A missing key is empty.
func (db *DB) Set(k *Key) idset.Set {
	switch {
	case !k.Exists():
		return idset.Set{}
	case k.is(isObject):
		return idset.Set{Large: db.object(k).set}
	}
	return idset.Set{Packed: k.packed()}
}

// IsIntset reports whether Redis would hold this set as an intset.
func (k *Key) IsIntset() bool { return !k.is(notIntset) }

func (k *Key) packed() idset.Packed {
	return idset.Packed{Data: k.body(), Width: int(header(k.value[0])&widthMask>>widthShift) + 1}
}

// membersOf returns the ids that a key of any type holds.
func (db *DB) membersOf(k *Key) idset.Set {
	switch k.Type() {
	case Set:
		return db.Set(k)
	case SortedSet:
		return db.SortedSet(k).Members()
	}
	return idset.Set{}
}

// AddMembers adds to a set, creating it if need be, and returns how many were new.
func (db *DB) AddMembers(k *Key, members [][]byte) int {
	integers := k.IsIntset()
	db.ids = db.ids[:0]
	for _, member := range db.Prefetched(members) {
		db.ids = append(db.ids, db.Intern(member))
		integers = integers && isInteger(member)
	}
	slices.Sort(db.ids)
	ids := db.addIDs(k, slices.Compact(db.ids))
	if len(ids) == 0 {
		return 0
	}
	hashtable := !integers || db.Set(k).Len() > db.MaxIntset
	k.setFlag(notIntset, hashtable)
	if db.logged(k) {
		db.log.op(opAdd, k.Name).flag(hashtable).ids(ids)
	}
	return len(ids)
}

// addIDs adds sorted, distinct ids to a set, and returns those that it lacked.
// It overwrites ids. The caller sets the intset flag and logs the change.
func (db *DB) addIDs(k *Key, ids []uint32) []uint32 {
	switch {
	case len(ids) == 0:
	case !k.Exists():
		db.putIDs(k, ids)
	case k.is(isObject):
		// Adding before announcing saves a search. All that edit keeps of an object is its handle.
		o := db.object(k)
		if ids = o.set.AddAll(ids); len(ids) > 0 {
			db.edit(k)
			db.undo.saveMembers(o, ids, false)
			db.objects.account(o)
		}
	default:
		if ids = slices.DeleteFunc(ids, db.Set(k).Contains); len(ids) > 0 {
			db.edit(k)
			db.addToPacked(k, ids)
		}
	}
	return ids
}

func (db *DB) addToPacked(k *Key, ids []uint32) {
	p := k.packed()
	if p.Len()+len(ids) <= idset.MaxPacked && idset.WidthOf(ids[len(ids)-1]) <= p.Width {
		data := db.resize(k, len(p.Data)+len(ids)*p.Width)
		for _, id := range ids {
			p.Data = data[:len(p.Data)+p.Width]
			p.Insert(id)
		}
		return
	}
	db.merged = append(db.Set(k).Append(db.merged[:0]), ids...)
	slices.Sort(db.merged)
	db.putIDs(k, db.merged)
	db.sweep.dropped -= p.Len()
}

// putIDs replaces a key's value with a set of sorted, distinct ids.
func (db *DB) putIDs(k *Key, ids []uint32) {
	if len(ids) > idset.MaxPacked {
		db.putObject(k, header(Set), &object{set: idset.NewLarge(ids)})
		return
	}
	width := idset.WidthOf(ids[len(ids)-1])
	body := db.replace(k, header(Set)|header(width-1)<<widthShift, width*len(ids))
	idset.Packed{Data: body, Width: width}.Fill(ids)
}

// putSet replaces a key's value with a set that is not empty, and takes that set over.
func (db *DB) putSet(k *Key, s idset.Set, hashtable bool) {
	db.sweep.keep(s)
	if s.Len() > idset.MaxPacked {
		o := &object{set: s.Large}
		db.putObject(k, header(Set), o)
		db.objects.settleLater(o)
	} else {
		db.ids = s.Append(db.ids[:0])
		s.Release()
		db.putIDs(k, db.ids)
	}
	k.setFlag(notIntset, hashtable)
}

// RemoveMembers takes members out of a set and returns how many were in it.
func (db *DB) RemoveMembers(k *Key, members [][]byte) int {
	db.ids = db.ids[:0]
	for _, member := range db.Prefetched(members) {
		if id, ok := db.ID(member); ok {
			db.ids = append(db.ids, id)
		}
	}
	return db.RemoveIDs(k, db.ids)
}

// RemoveIDs is RemoveMembers by id. It overwrites ids.
func (db *DB) RemoveIDs(k *Key, ids []uint32) int {
	if !slices.ContainsFunc(ids, db.Set(k).Contains) {
		return 0
	}
	logged := db.edit(k)
	if k.is(isObject) {
		o := db.object(k)
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return !o.set.Remove(id) })
		db.undo.saveMembers(o, ids, true)
		o.set.Settle()
		db.objects.account(o)
	} else {
		p := k.packed()
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return !p.Remove(id) })
		db.resize(k, len(p.Data))
	}
	if logged {
		db.log.op(opRemove, k.Name).ids(ids)
	}
	db.sweep.dropped += len(ids)
	db.dropIfEmpty(k, db.Set(k).Len())
	return len(ids)
}

// Sets returns the members of each set or sorted set, in a slice that the next call reuses.
func (db *DB) Sets(keys []Key) []idset.Set {
	db.sets = db.sets[:0]
	for i := range keys {
		db.sets = append(db.sets, db.membersOf(&keys[i]))
	}
	return db.sets
}

// StoreSet replaces the named key with a combination of sets, and returns its size.
func (db *DB) StoreSet(name []byte, op idset.Op, sources []Key) int {
	result := idset.Combine(op, db.Sets(sources))
	size := result.Len()
	// Replay can compute a large result in less time than it takes to write it
	// down, provided that it will see the same sources.
	recompute := size > max(idset.MaxPacked, 16*len(sources)) && db.log.exact() &&
		!slices.ContainsFunc(sources, func(k Key) bool { return k.is(scratch) })

	k := db.Find(name)
	if size == 0 {
		result.Release()
		db.Delete(&k)
		return 0
	}
	db.putSet(&k, result, !db.FitsIntset(result))
	db.storeDeadline(&k, 0)
	if recompute && db.logged(&k) {
		db.log.store(&k, op, sources, size)
	} else {
		db.logValue(&k)
	}
	return size
}

// FitsIntset reports whether Redis would make an intset of these members.
func (db *DB) FitsIntset(s idset.Set) bool {
	if s.Len() > db.MaxIntset {
		return false
	}
	for ids := range s.Chunks {
		if slices.ContainsFunc(ids, func(id uint32) bool { return !isInteger(db.Member(id)) }) {
			return false
		}
	}
	return true
}

func isInteger(member []byte) bool {
	_, ok := resp.ParseInt(member)
	return ok
}
