package keyspace

// String returns a string's bytes, or nil for a missing key.
func (db *DB) String(k *Key) []byte {
	if !k.Exists() {
		return nil
	}
	return k.body()
}

// SetString replaces a value of any type. The key keeps its deadline.
func (db *DB) SetString(k *Key, value []byte) {
	wasScratch := k.is(scratch)
	copy(db.replace(k, header(String), len(value)), value)
	if wasScratch {
		db.logValue(k)
	} else if db.logged(k) {
		db.log.op(opString, k.Name).bytes(value)
	}
}

// WriteString writes data into a string at offset, creating the string or
// padding it with zeros as needed, and returns the new length.
func (db *DB) WriteString(k *Key, offset int, data []byte) int {
	if !k.Exists() {
		db.replace(k, header(String), 0)
	}
	if db.edit(k) {
		db.log.op(opWrite, k.Name).number(uint64(offset)).bytes(data)
	}
	old := len(k.body())
	body := db.resize(k, max(old, offset+len(data)))
	clear(body[old:])
	copy(body[offset:], data)
	return len(body)
}
