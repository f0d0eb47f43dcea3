package command

import (
	"math"

	"github.com/vennkit/venn/internal/engine/keyspace"
)

// A timeForm is a way to state a deadline.
type timeForm struct {
	millis   int64 // in one unit
	relative bool
}

var (
	inSeconds = timeForm{1000, true}
	inMillis  = timeForm{1, true}
	atSeconds = timeForm{1000, false}
	atMillis  = timeForm{1, false}

	timeOptions = map[string]timeForm{"ex": inSeconds, "px": inMillis, "exat": atSeconds, "pxat": atMillis}
)

// parseDeadline returns Unix milliseconds. It refuses a number below least.
func (c *call) parseDeadline(arg []byte, form timeForm, least int64) (int64, error) {
	n, err := parseInt(arg)
	if err != nil {
		return 0, err
	}
	var base int64
	if form.relative {
		base = c.db.Now()
	}
	if n < least || n < math.MinInt64/form.millis || n > (math.MaxInt64-base)/form.millis {
		return 0, errorf("ERR invalid expire time in '%s' command", c.cmd.name)
	}
	return base + n*form.millis, nil
}

func (c *call) expireAt(k *keyspace.Key, deadline int64) {
	if deadline <= c.db.Now() {
		c.db.Delete(k)
	} else {
		c.db.SetDeadline(k, deadline)
	}
}

func expire(form timeForm) func(*call) error {
	return func(c *call) error {
		var nx, xx, gt, lt bool
		for _, option := range c.args[3:] {
			switch lower(option) {
			case "nx":
				nx = true
			case "xx":
				xx = true
			case "gt":
				gt = true
			case "lt":
				lt = true
			default:
				return errorf("ERR Unsupported option %.128s", option)
			}
		}
		if nx && (xx || gt || lt) {
			return replyError("ERR NX and XX, GT or LT options at the same time are not compatible")
		}
		if gt && lt {
			return replyError("ERR GT and LT options at the same time are not compatible")
		}
		deadline, err := c.parseDeadline(c.args[2], form, math.MinInt64)
		if err != nil {
			return err
		}
		k := c.db.Find(c.args[1])
		old := c.db.Deadline(&k)
		if !k.Exists() || old == 0 && (xx || gt) || old != 0 && (nx || gt && deadline <= old || lt && deadline >= old) {
			return c.count(0)
		}
		c.expireAt(&k, deadline)
		return c.count(1)
	}
}

func ttl(form timeForm) func(*call) error {
	return func(c *call) error {
		k := c.db.Find(c.args[1])
		millis := c.db.Deadline(&k)
		switch {
		case !k.Exists():
			return c.count(-2)
		case millis == 0:
			return c.count(-1)
		case form.relative:
			millis -= c.db.Now()
		}
		c.w.Int(millis/form.millis + 2*(millis%form.millis)/form.millis)
		return nil
	}
}

func persist(c *call) error {
	k := c.db.Find(c.args[1])
	had := c.db.Deadline(&k) != 0
	c.db.SetDeadline(&k, 0)
	return c.truth(had)
}
