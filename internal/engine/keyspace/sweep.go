package keyspace

import "github.com/vennkit/venn/internal/engine/idset"

// A sweep reclaims the ids of members that no set holds any more. Counting
// references instead would make storing or deleting a set cost a step per member.
//
// It marks the ids in every key and then frees the rest, a step at a time.
// Between steps, whatever puts an id into a set marks it too.
type sweep struct {
	marks    *idset.Marks // nil unless a sweep is under way
	key      uint32       // the next slot to mark
	member   uint32       // ids below this are yet to be checked
	interned int          // new ids since the last sweep began
	dropped  int          // removals from sets since then
}

func (s *sweep) keep(members idset.Set) {
	if s.marks != nil {
		s.marks.MarkAll(members)
	}
}

// drop notes a set's deletion. Scratch mostly holds ids that other sets hold
// too, so queries alone must not bring on sweep after sweep.
func (s *sweep) drop(members int, scratch bool) {
	if scratch {
		members = min(members, max(0, s.interned-s.dropped))
	}
	s.dropped += members
}

// SweepDue reports whether a sweep would be worth its cost. New members make
// one urgent, as they could have had the reclaimed ids; removals alone make one
// due only if the caller has time to spare.
func (db *DB) SweepDue(spareTime bool) bool {
	s := &db.sweep
	worthwhile := 1024 + (db.members.Len()+db.keys.Len()/4)/4
	return s.dropped >= worthwhile && s.interned >= worthwhile || spareTime && s.dropped >= worthwhile/4
}

// BeginSweep starts a sweep. Call SweepSome until it is over.
func (db *DB) BeginSweep() {
	db.sweep = sweep{marks: new(idset.Marks), member: db.members.Slots()}
}

// SweepSome does a short step of the sweep and reports whether more remain.
func (db *DB) SweepSome() bool {
	s := &db.sweep
	if s.marks == nil {
		return false
	}
	work := 1 << 12
	for ; s.key < db.keys.Slots() && work > 0; s.key++ {
		if work--; db.keys.Has(s.key) {
			_, value := db.keys.Entry(s.key)
			members := db.membersOf(&Key{value: value})
			s.marks.MarkAll(members)
			work -= members.Len() / 32
		}
	}
	// Going down leaves the lowest ids to be reused first, which keeps bitmaps dense.
	for ; s.member > 0 && work > 0; work-- {
		if s.member--; db.members.Has(s.member) && !s.marks.Marked(s.member) {
			db.members.Delete(s.member)
		}
	}
	if s.member == 0 {
		s.marks = nil
	}
	return s.marks != nil
}
