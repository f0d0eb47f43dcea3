package keyspace

type watched struct {
	version  uint64
	watchers int
}

// Watch notices changes to one key. Give it to Unwatch when done.
type Watch struct {
	name    string
	version uint64
}

// Watch starts watching a key.
func (db *DB) Watch(name []byte) Watch {
	db.Find(name) // a key that has already expired must not count as changing later
	w := db.watches[string(name)]
	if w == nil {
		w = new(watched)
		db.watches[string(name)] = w
	}
	w.watchers++
	return Watch{string(name), w.version}
}

// Changed reports whether the key was written or has expired since Watch.
func (db *DB) Changed(w Watch) bool {
	db.Find([]byte(w.name))
	return db.watches[w.name].version != w.version
}

// Unwatch ends a watch.
func (db *DB) Unwatch(w Watch) {
	shared := db.watches[w.name]
	if shared.watchers--; shared.watchers == 0 {
		delete(db.watches, w.name)
	}
}
