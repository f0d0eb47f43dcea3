package command

import (
	"bytes"
	"cmp"
	"math"

	"github.com/vennkit/venn/internal/engine/zset"
)

// A rangeKind says what a range's bounds are.
type rangeKind int

const (
	byOption rangeKind = iota // ranks, unless BYSCORE or BYLEX is given
	byRank
	byScore
	byName
)

type rangeRequest struct {
	kind        rangeKind
	first, last int
	scores      zset.ScoreRange
	low, high   zset.Bound
	page        zset.Page
	withScores  bool
}

func (r *rangeRequest) parseBounds(low, high []byte) error {
	var lowOK, highOK bool
	switch r.kind {
	case byScore:
		r.scores.Min, r.scores.MinOpen, lowOK = parseScoreBound(low)
		r.scores.Max, r.scores.MaxOpen, highOK = parseScoreBound(high)
		if !lowOK || !highOK {
			return replyError("ERR min or max is not a float")
		}
	case byName:
		r.low, lowOK = parseNameBound(low)
		r.high, highOK = parseNameBound(high)
		if !lowOK || !highOK {
			return replyError("ERR min or max not valid string range item")
		}
	default:
		first, firstErr := parseInt(low)
		last, lastErr := parseInt(high)
		r.first, r.last = clamp(first), clamp(last)
		return cmp.Or(firstErr, lastErr)
	}
	return nil
}

func parseScoreBound(arg []byte) (score float64, open, ok bool) {
	arg, open = bytes.CutPrefix(arg, []byte("("))
	score, ok = parseFloat(arg)
	return score, open, ok || len(arg) == 0 // Redis reads nothing as zero
}

func parseNameBound(arg []byte) (zset.Bound, bool) {
	switch {
	case string(arg) == "-":
		return zset.Bound{Infinite: -1}, true
	case string(arg) == "+":
		return zset.Bound{Infinite: 1}, true
	case len(arg) > 0 && (arg[0] == '(' || arg[0] == '['):
		return zset.Bound{Name: arg[1:], Open: arg[0] == '('}, true
	}
	return zset.Bound{}, false
}

// parseRange reads two bounds and the options after them.
func parseRange(args [][]byte, kind rangeKind, reverse, storing bool) (r rangeRequest, err error) {
	r.kind, r.page.Reverse = kind, reverse
	var offset, count int64 = 0, -1
	for options := args[2:]; len(options) > 0; options = options[1:] {
		switch word := options[0]; {
		case is(word, "withscores") && !storing:
			r.withScores = true
		case is(word, "limit") && len(options) > 2:
			if offset, err = parseInt(options[1]); err == nil {
				count, err = parseInt(options[2])
			}
			if options = options[2:]; err != nil {
				return r, err
			}
		case is(word, "rev") && kind == byOption && !r.page.Reverse:
			r.page.Reverse = true
		case is(word, "byscore") && r.kind == byOption:
			r.kind = byScore
		case is(word, "bylex") && r.kind == byOption:
			r.kind = byName
		default:
			return r, errSyntax
		}
	}
	r.kind = max(r.kind, byRank)
	if count != -1 && r.kind == byRank {
		return r, errSyntax + ", LIMIT is only supported in combination with either BYSCORE or BYLEX"
	}
	if r.withScores && r.kind == byName {
		return r, errSyntax + ", WITHSCORES not supported in combination with BYLEX"
	}
	switch {
	case offset < 0:
	case count < 0:
		r.page.Offset, r.page.Count = clamp(offset), math.MaxInt
	default:
		r.page.Offset, r.page.Count = clamp(offset), clamp(count)
	}
	low, high := args[0], args[1]
	if r.page.Reverse && r.kind != byRank {
		low, high = high, low
	}
	err = r.parseBounds(low, high)
	return r, err
}

func (r *rangeRequest) read(z *zset.ZSet) []zset.Entry {
	switch {
	case z == nil:
		return nil
	case r.kind == byScore:
		return z.ByScore(r.scores, r.page)
	case r.kind == byName:
		return z.ByName(r.low, r.high, r.page)
	}
	first, last := r.first, r.last
	if first < 0 {
		first = max(0, first+z.Len())
	}
	if last < 0 {
		last += z.Len()
	}
	return z.ByRank(zset.Page{Offset: first, Count: last - first + 1, Reverse: r.page.Reverse})
}

func zrange(kind rangeKind, reverse bool) func(*call) error {
	return func(c *call) error {
		r, err := parseRange(c.args[2:], kind, reverse, false)
		if err = cmp.Or(err, c.open(aZSet)); err == nil {
			c.replyEntries(r.read(c.db.SortedSet(&c.key)), r.withScores)
		}
		return err
	}
}

func zrangestore(c *call) error {
	r, err := parseRange(c.args[3:], byOption, ascending, true)
	source := c.db.Find(c.args[2])
	if err = cmp.Or(err, expect(&source, aZSet)); err != nil {
		return err
	}
	result := c.db.NewSortedSet()
	for _, e := range r.read(c.db.SortedSet(&source)) {
		result.Put(e.ID, e.Score)
	}
	return c.count(c.db.StoreSortedSet(c.args[1], result))
}

func zcount(kind rangeKind) func(*call) error {
	return func(c *call) error {
		r, err := parseRange(c.args[2:], kind, ascending, false)
		if err = cmp.Or(err, c.open(aZSet)); err != nil {
			return err
		}
		switch z := c.db.SortedSet(&c.key); {
		case z == nil:
			return c.count(0)
		case kind == byScore:
			return c.count(z.CountScores(r.scores))
		default:
			return c.count(z.CountNames(r.low, r.high))
		}
	}
}

func zremrange(kind rangeKind) func(*call) error {
	return func(c *call) error {
		r, err := parseRange(c.args[2:], kind, ascending, false)
		if err = cmp.Or(err, c.open(aZSet)); err != nil {
			return err
		}
		var entries []zset.Entry
		if z := c.db.SortedSet(&c.key); z != nil && kind == byScore {
			entries = z.Within(r.scores)
		} else {
			entries = r.read(z)
		}
		c.removeEntries(entries)
		return c.count(len(entries))
	}
}
