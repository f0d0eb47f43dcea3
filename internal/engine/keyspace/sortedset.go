package keyspace

import (
	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/zset"
)

// SortedSet returns a sorted set for reading, or nil for a missing key.
func (db *DB) SortedSet(k *Key) *zset.ZSet {
	if !k.Exists() {
		return nil
	}
	return db.object(k).zset
}

// SetScore adds a member or changes its score, creating the set if need be.
func (db *DB) SetScore(k *Key, id uint32, score float64) {
	if !k.Exists() {
		db.putObject(k, header(SortedSet), &object{zset: db.NewSortedSet()})
	}
	if db.edit(k) {
		db.log.op(opScores, k.Name).number(1).entry(id, score)
	}
	o := db.object(k)
	db.undo.saveScore(o, id)
	o.zset.Put(id, score)
	db.objects.account(o)
}

// RemoveScore takes a member out of a sorted set and reports whether it was there.
func (db *DB) RemoveScore(k *Key, id uint32) bool {
	if !db.SortedSet(k).Members().Contains(id) {
		return false
	}
	if db.edit(k) {
		db.log.op(opDeleteScore, k.Name).number(uint64(id))
	}
	o := db.object(k)
	db.undo.saveScore(o, id)
	o.zset.Remove(id)
	db.objects.account(o)
	db.sweep.dropped++
	db.dropIfEmpty(k, o.zset.Len())
	return true
}

// NewSortedSet returns an empty set of this keyspace's members.
func (db *DB) NewSortedSet() *zset.ZSet { return zset.New(db.members) }

// CombineSorted combines sets and sorted sets. Pass the result to
// StoreSortedSet, or release it.
func (db *DB) CombineSorted(op idset.Op, aggregate zset.Aggregate, sources []Key, weights []float64) *zset.ZSet {
	operands := make([]zset.Operand, len(sources))
	for i := range sources {
		k := &sources[i]
		operands[i] = zset.Operand{Members: db.membersOf(k), Weight: weights[i]}
		if k.Type() == SortedSet {
			operands[i].Scores = db.SortedSet(k)
		}
	}
	return zset.Combine(db.members, db.members.Slots(), op, aggregate, operands)
}

// StoreSortedSet replaces the named key with z, which it takes over, and returns its size.
func (db *DB) StoreSortedSet(name []byte, z *zset.ZSet) int {
	k := db.Find(name)
	if z.Len() == 0 {
		z.Release()
		db.Delete(&k)
		return 0
	}
	db.sweep.keep(z.Members())
	o := &object{zset: z}
	db.putObject(&k, header(SortedSet), o)
	db.objects.settleLater(o)
	db.storeDeadline(&k, 0)
	db.logValue(&k)
	return z.Len()
}
