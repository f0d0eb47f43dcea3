package command

import (
	"cmp"
	"math"

	"github.com/vennkit/venn/internal/engine/zset"
)

const (
	ascending  = false
	descending = true
)

type zaddOptions struct{ nx, xx, gt, lt, ch, incr bool }

// parseZadd returns the options and the pairs of score and member that follow them.
func parseZadd(args [][]byte, incr bool) (o zaddOptions, pairs [][]byte, err error) {
	o.incr = incr
options:
	for pairs = args; len(pairs) > 0; pairs = pairs[1:] {
		switch word := pairs[0]; {
		case is(word, "nx"):
			o.nx = true
		case is(word, "xx"):
			o.xx = true
		case is(word, "gt"):
			o.gt = true
		case is(word, "lt"):
			o.lt = true
		case is(word, "ch"):
			o.ch = true
		case is(word, "incr"):
			o.incr = true
		default:
			break options
		}
	}
	switch {
	case len(pairs) == 0 || len(pairs)%2 != 0:
		return o, nil, errSyntax
	case o.nx && o.xx:
		return o, nil, replyError("ERR XX and NX options at the same time are not compatible")
	case o.nx && (o.gt || o.lt) || o.gt && o.lt:
		return o, nil, replyError("ERR GT, LT, and/or NX options at the same time are not compatible")
	case o.incr && len(pairs) > 2:
		return o, nil, replyError("ERR INCR option supports a single increment-element pair")
	}
	for i := 0; i < len(pairs); i += 2 {
		if _, ok := parseFloat(pairs[i]); !ok {
			return o, nil, errNotFloat
		}
	}
	return o, pairs, nil
}

func zadd(c *call) error {
	o, pairs, err := parseZadd(c.args[2:], c.cmd.name == "zincrby")
	if err = cmp.Or(err, c.open(aZSet)); err != nil {
		return err
	}
	counted := 0
	for i, word := range c.db.Prefetched(pairs) {
		if i%2 == 0 {
			continue
		}
		score, _ := parseFloat(pairs[i-1])
		old, found := c.score(word)
		if found && o.nx || !found && o.xx {
			continue
		}
		if found && o.incr {
			if score += old; math.IsNaN(score) {
				return replyError("ERR resulting score is not a number (NaN)")
			}
		}
		if found && (o.gt && score <= old || o.lt && score >= old) {
			continue
		}
		if !found || score != old {
			c.db.SetScore(&c.key, c.db.Intern(word), score)
			if !found || o.ch {
				counted++
			}
		}
		if o.incr {
			c.w.Double(score)
			return nil
		}
	}
	if o.incr {
		return c.null()
	}
	return c.count(counted)
}

func (c *call) score(member []byte) (float64, bool) {
	id, ok := c.db.ID(member)
	if !ok || !c.key.Exists() {
		return 0, false
	}
	return c.db.SortedSet(&c.key).Score(id)
}

func (c *call) replyScore(member []byte) {
	if score, found := c.score(member); found {
		c.w.Double(score)
	} else {
		c.w.Null()
	}
}

func zscore(c *call) error {
	c.replyScore(c.args[2])
	return nil
}

func zmscore(c *call) error {
	c.w.Array(len(c.args) - 2)
	for _, member := range c.db.Prefetched(c.args[2:]) {
		c.replyScore(member)
	}
	return nil
}

func zcard(c *call) error { return c.count(c.db.SortedSet(&c.key).Len()) }

func zrem(c *call) error {
	removed := 0
	for _, member := range c.args[2:] {
		if id, ok := c.db.ID(member); ok && c.db.RemoveScore(&c.key, id) {
			removed++
		}
	}
	return c.count(removed)
}

func zrank(reverse bool) func(*call) error {
	return func(c *call) error {
		z := c.db.SortedSet(&c.key)
		id, ok := c.db.ID(c.args[2])
		switch {
		case !ok || !z.Members().Contains(id):
			return c.null()
		case reverse:
			return c.count(z.Len() - 1 - z.Rank(id))
		}
		return c.count(z.Rank(id))
	}
}

func zpop(reverse bool) func(*call) error {
	return func(c *call) (err error) {
		count := 1
		switch {
		case len(c.args) > 3:
			return errSyntax
		case len(c.args) == 3:
			count, err = parseAtLeast(c.args[2], 0, errNotPositive)
		}
		if err = cmp.Or(err, c.open(aZSet)); err != nil {
			return err
		}
		var entries []zset.Entry
		if c.key.Exists() {
			entries = c.db.SortedSet(&c.key).ByRank(zset.Page{Count: count, Reverse: reverse})
		}
		if len(c.args) == 2 && len(entries) == 1 {
			c.w.Array(2)
			c.replyEntry(entries[0])
		} else {
			c.replyEntries(entries, true)
		}
		c.removeEntries(entries)
		return nil
	}
}

func (c *call) removeEntries(entries []zset.Entry) {
	for _, e := range entries {
		c.db.RemoveScore(&c.key, e.ID)
	}
}

func (c *call) replyEntry(e zset.Entry) {
	c.w.Bulk(c.db.Member(e.ID))
	c.w.Double(e.Score)
}

func (c *call) replyEntries(entries []zset.Entry, withScores bool) {
	nested := c.w.RESP3()
	if withScores && !nested {
		c.w.Array(2 * len(entries))
	} else {
		c.w.Array(len(entries))
	}
	for _, e := range entries {
		if !withScores {
			c.w.Bulk(c.db.Member(e.ID))
			continue
		}
		if nested {
			c.w.Array(2)
		}
		c.replyEntry(e)
	}
}
