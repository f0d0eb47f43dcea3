package command

import (
	"math"
	"slices"
	"strconv"

	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/resp"
)

// Redis returns a collection this small whole, whatever COUNT says.
const (
	maxListpack      = 128
	maxListpackValue = 64
)

type scanRequest struct {
	cursor   uint64
	count    int
	pattern  []byte // nil matches everything
	typeName []byte
}

func (r *scanRequest) matches(name []byte) bool { return r.pattern == nil || glob(r.pattern, name) }

// parseScan reads SCAN's arguments if t is None, and otherwise opens a key of that type.
func (c *call) parseScan(t keyspace.Type) (r scanRequest, err error) {
	args := c.args[1:]
	if t != keyspace.None {
		args = args[1:]
	}
	if r.cursor, err = strconv.ParseUint(string(args[0]), 10, 64); err != nil {
		return r, replyError("ERR invalid cursor")
	}
	if t != keyspace.None {
		if err := c.open(t); err != nil || !c.key.Exists() {
			return r, err
		}
	}
	r.count = 10
	for args = args[1:]; len(args) > 0; args = args[2:] {
		switch {
		case len(args) < 2:
			return r, errSyntax
		case is(args[0], "count"):
			count, err := parseInt(args[1])
			if err != nil {
				return r, err
			}
			if r.count = clamp(count); count < 1 {
				return r, errSyntax
			}
		case is(args[0], "match"):
			r.pattern = args[1]
		case is(args[0], "type") && t == keyspace.None:
			r.typeName = args[1]
		default:
			return r, errSyntax
		}
	}
	return r, nil
}

func (c *call) beginScanReply(next uint64, elements int) {
	c.w.Array(2)
	c.w.BulkString(strconv.FormatUint(next, 10))
	c.w.Array(elements)
}

func (c *call) bulks(all [][]byte) error {
	for _, b := range all {
		c.w.Bulk(b)
	}
	return nil
}

func (c *call) scanKeys(r scanRequest) (names [][]byte, next uint64) {
	next = c.db.Scan(r.cursor, r.count, func(k keyspace.Key) {
		if (r.typeName == nil || is(r.typeName, k.Type().String())) && r.matches(k.Name) {
			names = append(names, k.Name)
		}
	})
	return names, next
}

func keys(c *call) error {
	names, _ := c.scanKeys(scanRequest{count: math.MaxInt, pattern: c.args[1]})
	c.w.Array(len(names))
	return c.bulks(names)
}

func scan(c *call) error {
	r, err := c.parseScan(keyspace.None)
	if err != nil {
		return err
	}
	names, next := c.scanKeys(r)
	c.beginScanReply(next, len(names))
	return c.bulks(names)
}

func hscan(c *call) error {
	r, err := c.parseScan(aHash)
	if err != nil {
		return err
	}
	fields := c.db.Hash(&c.key)
	if r.count < maxListpack && fitsListpack(fields) {
		r.count = maxListpack
	}
	found := make([][]byte, 0, 2*min(r.count, fields.Len()))
	next := fields.Scan(r.cursor, r.count, func(field, value []byte) {
		if r.matches(field) {
			found = append(found, field, value)
		}
	})
	c.beginScanReply(next, len(found))
	return c.bulks(found)
}

func fitsListpack(fields keyspace.Fields) bool {
	if fields.Len() > maxListpack {
		return false
	}
	longest := 0
	fields.Scan(0, maxListpack, func(field, value []byte) { longest = max(longest, len(field), len(value)) })
	return longest <= maxListpackValue
}

// scanMembers uses ids as cursors: a member keeps its id while any set holds it.
func (c *call) scanMembers(s idset.Set, r scanRequest) (ids []uint32, next uint64) {
	if r.cursor > math.MaxUint32 {
		return nil, 0
	}
	ids = s.AppendFrom(make([]uint32, 0, min(r.count+1, s.Len())), uint32(r.cursor), r.count+1)
	if len(ids) > r.count {
		ids, next = ids[:r.count], uint64(ids[r.count])
	}
	return c.matching(ids, r), next
}

func (c *call) matching(ids []uint32, r scanRequest) []uint32 {
	if r.pattern == nil {
		return ids
	}
	return slices.DeleteFunc(ids, func(id uint32) bool { return !r.matches(c.db.Member(id)) })
}

func sscan(c *call) error {
	r, err := c.parseScan(aSet)
	if err != nil {
		return err
	}
	var ids []uint32
	var next uint64
	if s := c.db.Set(&c.key); c.key.IsIntset() && r.cursor == 0 {
		ids = c.matching(c.inNumericOrder(s), r)
	} else {
		ids, next = c.scanMembers(s, r)
	}
	c.beginScanReply(next, len(ids))
	c.members(ids)
	return nil
}

func zscan(c *call) error {
	r, err := c.parseScan(aZSet)
	if err != nil {
		return err
	}
	z := c.db.SortedSet(&c.key)
	if z.Len() <= maxListpack {
		r.count = maxListpack
	}
	ids, next := c.scanMembers(z.Members(), r)
	c.beginScanReply(next, 2*len(ids))
	var text []byte
	for _, id := range ids {
		score, _ := z.Score(id)
		text = resp.AppendDouble(text[:0], score)
		c.w.Bulk(c.db.Member(id))
		c.w.Bulk(text)
	}
	return nil
}
