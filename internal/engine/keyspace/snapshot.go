package keyspace

// Snapshot walks the keyspace a block at a time while writes go on between
// blocks. Its blocks, followed by every record logged since it began, rebuild
// the keyspace; the blocks alone do not.
type Snapshot struct {
	db     *DB
	block  encoder
	member uint32
	key    uint32
	// Later slots were first filled after the snapshot began, so the log has them.
	members, keys uint32
	// The object in slot key, if it is partly written.
	partial *object
	cursor  uint64
}

const snapshotStep = 32 << 10 // bytes

// BeginSnapshot starts a snapshot. Call it straight after Commit, and End it
// before starting another or sweeping.
func (db *DB) BeginSnapshot() *Snapshot {
	db.log.write()
	db.log.snapshotting, db.log.replayWork = true, 0
	return &Snapshot{db: db, members: db.members.Slots(), keys: db.keys.Slots()}
}

// Advance adds a little to the current block and reports whether more remains.
func (s *Snapshot) Advance() bool {
	db := s.db
	full := len(s.block.buf) + snapshotStep
	for ; s.member < s.members && len(s.block.buf) < full; s.member++ {
		if db.members.Has(s.member) {
			s.block.op(opDefine, db.Member(s.member)).number(uint64(s.member))
		}
	}
	for s.key < s.keys && len(s.block.buf) < full {
		if s.writeKey(); s.cursor == 0 {
			s.key++
		}
	}
	return len(s.block.buf) >= full
}

// Take returns the current block, which may be empty and is valid until the
// next Advance. It does not touch the keyspace.
func (s *Snapshot) Take() []byte {
	block := s.block.buf
	s.block.reset()
	return block
}

// End finishes or abandons the snapshot. It returns the position that must be
// durable before the snapshot may be relied on.
func (s *Snapshot) End() uint64 {
	l := &s.db.log
	l.write()
	l.snapshotting = false
	return l.position
}

func (s *Snapshot) writeKey() {
	db, cursor := s.db, s.cursor
	s.cursor = 0
	if !db.keys.Has(s.key) {
		return
	}
	k := db.keyAt(s.key)
	// A value that replaced the partly written one is in the log.
	if k.is(scratch) || cursor != 0 && (!k.is(isObject) || db.object(&k) != s.partial) {
		return
	}
	if s.cursor = db.encode(&s.block, &k, cursor); s.cursor != 0 {
		s.partial = db.object(&k)
	}
}
