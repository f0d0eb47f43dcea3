package keyspace

import "github.com/vennkit/venn/internal/engine/dict"

// Fields is a read-only view of a hash. The zero value is empty.
type Fields struct{ d *dict.Dict }

// Hash returns a view of a hash. A missing key is empty.
func (db *DB) Hash(k *Key) Fields {
	if !k.Exists() {
		return Fields{}
	}
	return Fields{db.object(k).hash}
}

// Len returns the number of fields.
func (f Fields) Len() int {
	if f.d == nil {
		return 0
	}
	return f.d.Len()
}

// Get returns a field's value.
func (f Fields) Get(field []byte) (value []byte, ok bool) {
	if f.d == nil {
		return nil, false
	}
	_, value, ok = f.d.Find(field, dict.Hash(field))
	return value, ok
}

// Scan is DB.Scan for fields.
func (f Fields) Scan(cursor uint64, count int, visit func(field, value []byte)) uint64 {
	if f.d == nil {
		return 0
	}
	return scanSlots(f.d, cursor, count, func(slot uint32) { visit(f.d.Entry(slot)) })
}

// SetField sets a field, creating the hash if need be, and reports whether the field is new.
func (db *DB) SetField(k *Key, field, value []byte) bool {
	if !k.Exists() {
		db.putObject(k, header(Hash), &object{hash: dict.New(db.arena)})
	}
	if db.edit(k) {
		db.log.op(opField, k.Name).bytes(field).bytes(value)
	}
	o, hash := db.object(k), dict.Hash(field)
	slot, _, found := o.hash.Find(field, hash)
	var room []byte
	if found {
		db.undo.saveField(o, slot, true)
		room = o.hash.Resize(slot, len(value))
	} else {
		slot, room = o.hash.Add(field, hash, len(value))
		db.undo.saveField(o, slot, false)
	}
	copy(room, value)
	return !found
}

// DeleteField removes a field and reports whether it existed.
func (db *DB) DeleteField(k *Key, field []byte) bool {
	if !k.Exists() {
		return false
	}
	o := db.object(k)
	slot, _, found := o.hash.Find(field, dict.Hash(field))
	if !found {
		return false
	}
	if db.edit(k) {
		db.log.op(opDeleteField, k.Name).bytes(field)
	}
	db.undo.saveField(o, slot, true)
	o.hash.Delete(slot)
	db.dropIfEmpty(k, o.hash.Len())
	return true
}
