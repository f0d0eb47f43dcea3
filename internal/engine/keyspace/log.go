package keyspace

import "github.com/vennkit/venn/internal/engine/idset"

// Log takes records in order. Append returns 1 for the first, 2 for the next
// and so on, and does not keep the slice.
type Log interface {
	Append(record []byte) uint64
}

// A changeLog builds the next record, and tracks which records a reader has seen.
type changeLog struct {
	out Log
	encoder
	// Ids given out since the last record. They go ahead of its operations, are
	// not taken back with them, and are no reason to write a record.
	definitions encoder
	flushed     bool

	replaying    bool
	snapshotting bool
	replayWork   int64

	position uint64 // of the last record
	seen     uint64 // the latest record whose effects were read since the last commit
	// stamps has, by hash of the key, the latest record to change it.
	stamps [1 << 13]uint64
}

// LogTo has every later change logged.
func (db *DB) LogTo(out Log) { db.log.out = out }

// Commit ends a run of commands, whose changes become one record. It returns
// the position that must be durable before their replies are sent: that of
// the latest record they wrote or could have read.
func (db *DB) Commit() uint64 {
	db.objects.settleAll()
	clear(db.sets)
	db.Tick()
	l := &db.log
	const maxDefinitions = 1 << 20
	if len(l.buf) > 0 || l.flushed {
		l.write()
		l.seen = l.position
	} else if len(l.definitions.buf) > maxDefinitions {
		l.write()
	}
	seen := min(l.seen, l.position) // a rolled-back write leaves a stamp but no record
	l.seen = 0
	return seen
}

// ReplayWork returns how much longer the log since the last snapshot takes to
// replay than its size suggests, in bytes of ordinary log.
func (db *DB) ReplayWork() int64 { return db.log.replayWork }

func (l *changeLog) write() {
	record := l.buf
	if len(l.definitions.buf) > 0 {
		l.definitions.buf = append(l.definitions.buf, record[min(1, len(record)):]...)
		record = l.definitions.buf
	}
	if len(record) > 0 {
		l.position = l.out.Append(record)
	}
	l.reset()
	l.definitions.reset()
	l.flushed = false
}

func (l *changeLog) enabled() bool { return l.out != nil }

// exact reports whether replay will reach this point with this very state.
func (l *changeLog) exact() bool { return !l.snapshotting }

func (l *changeLog) read(hash uint64) { l.seen = max(l.seen, l.stamps[hash%uint64(len(l.stamps))]) }

func (l *changeLog) readAll() { l.seen = l.position }

func (l *changeLog) wrote(hash uint64) { l.stamps[hash%uint64(len(l.stamps))] = l.position + 1 }

func (l *changeLog) define(id uint32, member []byte) {
	if l.enabled() {
		l.definitions.op(opDefine, member).number(uint64(id))
	}
}

func (l *changeLog) flush() {
	if !l.enabled() {
		return
	}
	l.reset()
	l.definitions.reset()
	l.definitions.op(opFlush, nil)
	l.flushed = true
	for i := range l.stamps {
		l.stamps[i] = l.position + 1
	}
}

func (l *changeLog) store(k *Key, op idset.Op, sources []Key, size int) {
	l.op(opStore, k.Name).flag(k.is(notIntset)).number(uint64(op)).number(uint64(len(sources)))
	for _, source := range sources {
		l.bytes(source.Name)
	}
	l.replayWork += storeWork(len(sources), size)
}

func storeWork(sources, size int) int64 { return int64(sources) * int64(1024+size/256) }

// logValue logs the whole of a key, unless it is scratch.
func (db *DB) logValue(k *Key) {
	if !db.logged(k) {
		return
	}
	db.log.op(opDelete, k.Name)
	for cursor := db.encode(&db.log.encoder, k, 0); cursor != 0; {
		cursor = db.encode(&db.log.encoder, k, cursor)
	}
}

// encode writes operations that build a key. A hash or sorted set takes several
// calls: start with cursor 0, and go on until that is returned.
func (db *DB) encode(e *encoder, k *Key, cursor uint64) (next uint64) {
	const batch = 512
	switch k.Type() {
	case String:
		e.op(opString, k.Name).bytes(k.body())
	case Set:
		if s := db.Set(k); s.Large != nil {
			e.buf = s.Large.AppendEncoded(e.op(opBitmap, k.Name).flag(k.is(notIntset)).buf)
		} else {
			e.scratch = s.Append(e.scratch[:0])
			e.op(opAdd, k.Name).flag(k.is(notIntset)).ids(e.scratch)
		}
	case Hash:
		next = db.Hash(k).Scan(cursor, batch, func(field, value []byte) {
			e.op(opField, k.Name).bytes(field).bytes(value)
		})
	default:
		z := db.SortedSet(k)
		ids := z.Members().AppendFrom(make([]uint32, 0, batch), uint32(cursor), batch)
		e.op(opScores, k.Name).number(uint64(len(ids)))
		for _, id := range ids {
			score, _ := z.Score(id)
			e.entry(id, score)
		}
		if len(ids) == batch {
			next = uint64(ids[batch-1]) + 1
		}
	}
	if next == 0 && k.is(expires) {
		e.op(opDeadline, k.Name).number(uint64(db.Deadline(k)))
	}
	return next
}
