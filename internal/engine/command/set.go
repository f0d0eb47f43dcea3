package command

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/resp"
)

// maxRepeatedPicks bounds SRANDMEMBER with a negative count, whose reply the set's size does not bound.
const maxRepeatedPicks = 16 << 20

func sadd(c *call) error { return c.count(c.db.AddMembers(&c.key, c.args[2:])) }

func srem(c *call) error { return c.count(c.db.RemoveMembers(&c.key, c.args[2:])) }

func scard(c *call) error { return c.count(c.db.Set(&c.key).Len()) }

func (c *call) contains(s idset.Set, member []byte) bool {
	id, ok := c.db.ID(member)
	return ok && s.Contains(id)
}

func sismember(c *call) error { return c.truth(c.contains(c.db.Set(&c.key), c.args[2])) }

func smismember(c *call) error {
	s := c.db.Set(&c.key)
	c.w.Array(len(c.args) - 2)
	for _, member := range c.db.Prefetched(c.args[2:]) {
		_ = c.truth(c.contains(s, member))
	}
	return nil
}

func smembers(c *call) error {
	c.replySet(c.db.Set(&c.key), c.key.IsIntset())
	return nil
}

func (c *call) replySet(s idset.Set, intset bool) {
	c.w.Set(s.Len())
	if intset {
		c.members(c.inNumericOrder(s))
		return
	}
	for ids := range s.Chunks {
		c.members(ids)
	}
}

// inNumericOrder lists an intset as Redis does. It promises no order, but clients come to rely on this one.
func (c *call) inNumericOrder(s idset.Set) []uint32 {
	c.ids = s.Append(c.ids[:0])
	type member struct {
		value int64
		id    uint32
	}
	members := make([]member, 0, 64)
	for _, id := range c.ids {
		value, _ := resp.ParseInt(c.db.Member(id))
		members = append(members, member{value, id})
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.value, b.value) })
	for i, m := range members {
		c.ids[i] = m.id
	}
	return c.ids
}

func srandmember(c *call) error {
	if len(c.args) > 3 {
		return errSyntax
	}
	var count int64
	var err error
	if len(c.args) == 3 {
		if count, err = parseInt(c.args[2]); count == math.MinInt64 {
			err = errorf("ERR value is out of range, value must between %d and %d", int64(-math.MaxInt64), int64(math.MaxInt64))
		}
	}
	if err = cmp.Or(err, c.open(aSet)); err != nil {
		return err
	}
	switch s := c.db.Set(&c.key); {
	case len(c.args) == 2 && s.Len() == 0:
		c.w.Null()
	case len(c.args) == 2:
		c.w.Bulk(c.db.Member(s.Random()))
	case count >= 0 || s.Len() == 0:
		ids := s.Sample(nil, max(0, clamp(count)))
		c.w.Array(len(ids))
		c.members(ids)
	case -count > maxRepeatedPicks:
		return errorf("ERR value is out of range, at most %d members can be picked with repeats", maxRepeatedPicks)
	default:
		c.pickWithRepeats(s, int(-count))
	}
	return nil
}

func (c *call) pickWithRepeats(s idset.Set, count int) {
	pick := s.Random
	if count > s.Len()/128 {
		ids := s.Append(nil)
		pick = func() uint32 { return ids[rand.IntN(len(ids))] }
	}
	c.w.Array(count)
	for range count {
		c.w.Bulk(c.db.Member(pick()))
	}
}

func spop(c *call) error {
	if len(c.args) > 3 {
		return errSyntax
	}
	var count int
	var err error
	if len(c.args) == 3 {
		count, err = parseAtLeast(c.args[2], 0, errNotPositive)
	}
	if err = cmp.Or(err, c.open(aSet)); err != nil {
		return err
	}
	var ids []uint32
	switch s := c.db.Set(&c.key); {
	case len(c.args) == 3:
		ids = s.Sample(nil, count)
		c.w.Set(len(ids))
	case s.Len() == 0:
		return c.null()
	default:
		c.ids = append(c.ids[:0], s.Random())
		ids = c.ids
	}
	c.members(ids)
	slices.Sort(ids)
	c.db.RemoveIDs(&c.key, ids)
	return nil
}

func smove(c *call) error {
	if !c.key.Exists() {
		return c.count(0)
	}
	to := c.db.Find(c.args[2])
	if err := expect(&to, aSet); err != nil {
		return err
	}
	member := c.args[3:]
	present := c.contains(c.db.Set(&c.key), member[0])
	if present && string(c.args[1]) != string(c.args[2]) {
		c.db.RemoveMembers(&c.key, member)
		c.db.AddMembers(&to, member)
	}
	return c.truth(present)
}

func combineSets(op idset.Op) func(*call) error {
	return func(c *call) error {
		sources, err := c.openAll(c.args[1:], aSet, aSet)
		if err != nil {
			return err
		}
		result := idset.Combine(op, c.db.Sets(sources))
		c.replySet(result, c.db.FitsIntset(result))
		result.Release()
		return nil
	}
}

func storeSets(op idset.Op) func(*call) error {
	return func(c *call) error {
		sources, err := c.openAll(c.args[2:], aSet, aSet)
		if err != nil {
			return err
		}
		return c.count(c.db.StoreSet(c.args[1], op, sources))
	}
}

func sintercard(c *call) error {
	n, err := parseAtLeast(c.args[1], 1, "ERR numkeys should be greater than 0")
	if err != nil {
		return err
	}
	if n > len(c.args)-2 {
		return replyError("ERR Number of keys can't be greater than number of args")
	}
	limit, err := parseCardinalityLimit(c.args[2+n:])
	if err != nil {
		return err
	}
	sources, err := c.openAll(c.args[2:2+n], aSet, aSet)
	if err != nil {
		return err
	}
	return c.count(min(limit, idset.InterLen(c.db.Sets(sources))))
}

func parseCardinalityLimit(options [][]byte) (limit int, err error) {
	for ; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "limit") {
			return 0, errSyntax
		}
		if limit, err = parseAtLeast(options[1], 0, "ERR LIMIT can't be negative"); err != nil {
			return 0, err
		}
	}
	return cmp.Or(limit, math.MaxInt), nil
}
