package keyspace

import "slices"

// An undoLog holds what is needed to take back a transaction. Keys and fields
// go back to the very slots they had, or a scan or snapshot in progress could
// miss them.
type undoLog struct {
	active      bool
	transaction uint64
	logLength   int
	steps       []undoStep
	bytes       []byte
	ids         []uint32
	born        []uint32 // handles of objects made, some perhaps freed since
	dropped     []uint32 // handles of older objects to free at the end
	// saved remembers some slots whose keys are already in steps.
	saved [256]struct {
		transaction uint64
		slot        uint32
	}
}

// An undoStep restores a key's record if object is nil, and otherwise part of that object.
type undoStep struct {
	object            *object
	start, split, end int // a name and value in bytes, or a run of ids
	deadline          int64
	score             float64
	slot              uint32 // or a sorted set's member
	existed           bool
}

// Begin starts a transaction, which End keeps or Rollback takes back.
func (db *DB) Begin() {
	u := &db.undo
	u.active, u.logLength = true, len(db.log.buf)
	u.transaction++
}

// End keeps the changes made since Begin.
func (db *DB) End() {
	for _, handle := range db.undo.dropped {
		db.objects.release(handle)
	}
	db.undo.reset()
}

// Rollback takes back every change made since Begin.
func (db *DB) Rollback() {
	u := &db.undo
	for _, step := range slices.Backward(u.steps) {
		if step.object == nil {
			db.restoreKey(step)
		} else {
			u.restoreObject(step)
			db.objects.account(step.object)
		}
	}
	for _, handle := range u.born {
		if o := db.objects.all[handle]; o != nil && o.born == u.transaction {
			db.objects.release(handle)
		}
	}
	db.sweep.dropped += len(u.steps) + len(u.ids)
	db.log.buf = db.log.buf[:u.logLength]
	u.reset()
}

func (db *DB) restoreKey(step undoStep) {
	delete(db.deadlines, step.slot)
	if !step.existed {
		if db.keys.Has(step.slot) {
			db.keys.Delete(step.slot)
		}
		return
	}
	db.keys.PutAt(step.slot, db.undo.bytes[step.start:step.split], db.undo.bytes[step.split:step.end])
	if step.deadline != 0 {
		db.deadlines[step.slot] = step.deadline
	}
}

func (u *undoLog) restoreObject(step undoStep) {
	switch o := step.object; {
	case o.set != nil:
		for _, id := range u.ids[step.start:step.end] {
			if step.existed {
				o.set.Add(id)
			} else {
				o.set.Remove(id)
			}
		}
	case o.zset != nil && step.existed:
		o.zset.Put(step.slot, step.score)
	case o.zset != nil:
		o.zset.Remove(step.slot)
	case step.existed:
		o.hash.PutAt(step.slot, u.bytes[step.start:step.split], u.bytes[step.split:step.end])
	default:
		o.hash.Delete(step.slot)
	}
}

func (u *undoLog) reset() {
	clear(u.steps)
	u.active = false
	u.steps, u.bytes, u.ids = emptied(u.steps, 1<<14), emptied(u.bytes, 1<<20), emptied(u.ids, 1<<18)
	u.born, u.dropped = emptied(u.born, 1<<14), emptied(u.dropped, 1<<14)
}

// emptied keeps a slice's memory for reuse, unless it has grown past limit.
func emptied[T any](s []T, limit int) []T {
	if cap(s) > limit {
		return nil
	}
	return s[:0]
}

// covers reports whether changes to o must be saved. One made in this
// transaction is simply freed.
func (u *undoLog) covers(o *object) bool { return u.active && o.born != u.transaction }

func (u *undoLog) noteBirth(o *object, handle uint32) {
	if u.active {
		o.born = u.transaction
		u.born = append(u.born, handle)
	}
}

// needs reports whether a slot should be saved now. Saving it twice is harmless.
func (u *undoLog) needs(slot uint32) bool {
	saved := &u.saved[slot%uint32(len(u.saved))]
	if !u.active || saved.transaction == u.transaction && saved.slot == slot {
		return false
	}
	saved.transaction, saved.slot = u.transaction, slot
	return true
}

func (u *undoLog) saveKey(db *DB, k *Key) {
	if u.needs(k.slot) {
		u.saveEntry(undoStep{slot: k.slot, deadline: db.Deadline(k)}, k.Name, k.value)
	}
}

func (u *undoLog) saveVacancy(slot uint32) {
	if u.needs(slot) {
		u.steps = append(u.steps, undoStep{slot: slot})
	}
}

func (u *undoLog) saveEntry(step undoStep, name, value []byte) {
	step.existed, step.start, step.split = true, len(u.bytes), len(u.bytes)+len(name)
	u.bytes = append(append(u.bytes, name...), value...)
	step.end = len(u.bytes)
	u.steps = append(u.steps, step)
}

func (u *undoLog) saveField(o *object, slot uint32, existed bool) {
	switch step := (undoStep{object: o, slot: slot}); {
	case !u.covers(o):
	case existed:
		name, value := o.hash.Entry(slot)
		u.saveEntry(step, name, value)
	default:
		u.steps = append(u.steps, step)
	}
}

func (u *undoLog) saveMembers(o *object, ids []uint32, existed bool) {
	if u.covers(o) {
		u.steps = append(u.steps, undoStep{object: o, start: len(u.ids), end: len(u.ids) + len(ids), existed: existed})
		u.ids = append(u.ids, ids...)
	}
}

func (u *undoLog) saveScore(o *object, id uint32) {
	if u.covers(o) {
		score, existed := o.zset.Score(id)
		u.steps = append(u.steps, undoStep{object: o, slot: id, score: score, existed: existed})
	}
}
