package command

import (
	"cmp"
	"math"
	"strconv"

	"github.com/vennkit/venn/internal/engine/resp"
)

func hset(c *call) error {
	if len(c.args)%2 != 0 {
		return wrongArity(c.cmd.name)
	}
	if err := c.open(aHash); err != nil {
		return err
	}
	added := 0
	for i := 2; i < len(c.args); i += 2 {
		if c.db.SetField(&c.key, c.args[i], c.args[i+1]) {
			added++
		}
	}
	if c.cmd.name == "hmset" {
		return c.ok()
	}
	return c.count(added)
}

func (c *call) field() ([]byte, bool) { return c.db.Hash(&c.key).Get(c.args[2]) }

func hsetnx(c *call) error {
	_, found := c.field()
	return c.truth(!found && c.db.SetField(&c.key, c.args[2], c.args[3]))
}

func hget(c *call) error { return c.bulkOrNull(c.field()) }

func hexists(c *call) error {
	_, found := c.field()
	return c.truth(found)
}

func hstrlen(c *call) error {
	value, _ := c.field()
	return c.count(len(value))
}

func hlen(c *call) error { return c.count(c.db.Hash(&c.key).Len()) }

func hmget(c *call) error {
	fields := c.db.Hash(&c.key)
	c.w.Array(len(c.args) - 2)
	for _, field := range c.args[2:] {
		_ = c.bulkOrNull(fields.Get(field))
	}
	return nil
}

func hdel(c *call) error {
	deleted := 0
	for _, field := range c.args[2:] {
		if c.db.DeleteField(&c.key, field) {
			deleted++
		}
	}
	return c.count(deleted)
}

func (c *call) replyHash(announce func(int), each func(field, value []byte)) error {
	fields := c.db.Hash(&c.key)
	announce(fields.Len())
	fields.Scan(0, math.MaxInt, each)
	return nil
}

func hgetall(c *call) error {
	return c.replyHash(c.w.Map, func(field, value []byte) {
		c.w.Bulk(field)
		c.w.Bulk(value)
	})
}

func hkeys(c *call) error { return c.replyHash(c.w.Array, func(field, _ []byte) { c.w.Bulk(field) }) }

func hvals(c *call) error { return c.replyHash(c.w.Array, func(_, value []byte) { c.w.Bulk(value) }) }

// numberInField returns the field that the call names, or zero if it is missing.
func (c *call) numberInField() []byte {
	if value, found := c.field(); found {
		return value
	}
	return []byte("0")
}

func hincrby(c *call) error {
	step, err := parseInt(c.args[3])
	if err = cmp.Or(err, c.open(aHash)); err != nil {
		return err
	}
	n, ok := resp.ParseInt(c.numberInField())
	if !ok {
		return replyError("ERR hash value is not an integer")
	}
	if n, err = addInts(n, step); err != nil {
		return err
	}
	var text [20]byte
	c.db.SetField(&c.key, c.args[2], strconv.AppendInt(text[:0], n, 10))
	c.w.Int(n)
	return nil
}

func hincrbyfloat(c *call) error {
	step := parseLongDouble(c.args[3])
	switch {
	case step == nil:
		return errNotFloat
	case step.IsInf():
		return replyError("ERR value is NaN or Infinity")
	}
	if err := c.open(aHash); err != nil {
		return err
	}
	old := parseLongDouble(c.numberInField())
	if old == nil {
		return replyError("ERR hash value is not a float")
	}
	sum, err := addLongDoubles(old, step)
	if err == nil {
		c.db.SetField(&c.key, c.args[2], sum)
		c.w.Bulk(sum)
	}
	return err
}
