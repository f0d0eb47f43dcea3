package command

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/engine/keyspace"
)

const errTooLong replyError = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"

func get(c *call) error { return c.bulkOrNull(c.db.String(&c.key), c.key.Exists()) }

func strlen(c *call) error { return c.count(len(c.db.String(&c.key))) }

func (c *call) setString(k *keyspace.Key, value []byte, deadline int64) {
	c.db.SetString(k, value)
	c.db.SetDeadline(k, deadline)
}

type stringOptions struct {
	nx, xx, get bool
	timing      string // "ex", "px", "exat", "pxat", "keepttl", "persist" or nothing
	time        []byte
}

// parseStringOptions reads the options of SET, or else of GETEX.
func parseStringOptions(args [][]byte, forSet bool) (o stringOptions, err error) {
	for ; len(args) > 0; args = args[1:] {
		word := lower(args[0])
		_, timed := timeOptions[word]
		switch {
		case forSet && word == "nx" && !o.xx:
			o.nx = true
		case forSet && word == "xx" && !o.nx:
			o.xx = true
		case forSet && word == "get":
			o.get = true
		case o.timing != "" && o.timing != word:
			return o, errSyntax
		case forSet && word == "keepttl", !forSet && word == "persist":
			o.timing = word
		case timed && len(args) > 1:
			args = args[1:]
			o.timing, o.time = word, args[0]
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

// deadline returns 0 if the options give no time.
func (o stringOptions) deadline(c *call) (int64, error) {
	if form, timed := timeOptions[o.timing]; timed {
		return c.parseDeadline(o.time, form, 1)
	}
	return 0, nil
}

func set(c *call) error {
	o, err := parseStringOptions(c.args[3:], true)
	if err != nil {
		return err
	}
	deadline, err := o.deadline(c)
	if err != nil {
		return err
	}
	if err := c.open(aString); o.get && err != nil {
		return err
	}
	refused := o.nx && c.key.Exists() || o.xx && !c.key.Exists()
	switch {
	case o.get:
		_ = get(c)
	case refused:
		c.w.Null()
	default:
		c.w.Simple("OK")
	}
	if o.timing == "keepttl" {
		deadline = c.db.Deadline(&c.key)
	}
	if !refused {
		c.setString(&c.key, c.args[2], deadline)
	}
	return nil
}

func setExpiring(form timeForm) func(*call) error {
	return func(c *call) error {
		deadline, err := c.parseDeadline(c.args[2], form, 1)
		if err != nil {
			return err
		}
		k := c.db.Find(c.args[1])
		c.setString(&k, c.args[3], deadline)
		return c.ok()
	}
}

func getset(c *call) error {
	defer c.setString(&c.key, c.args[2], 0)
	return get(c)
}

func getdel(c *call) error {
	defer c.db.Delete(&c.key)
	return get(c)
}

func getex(c *call) error {
	o, err := parseStringOptions(c.args[2:], false)
	if err = cmp.Or(err, c.open(aString)); err != nil {
		return err
	}
	if !c.key.Exists() {
		return c.null()
	}
	deadline, err := o.deadline(c)
	if err != nil {
		return err
	}
	c.w.Bulk(c.db.String(&c.key))
	if deadline != 0 {
		c.expireAt(&c.key, deadline)
	} else if o.timing == "persist" {
		c.db.SetDeadline(&c.key, 0)
	}
	return nil
}

func mget(c *call) error {
	c.w.Array(len(c.args) - 1)
	for _, name := range c.args[1:] {
		k := c.db.Find(name)
		_ = c.bulkOrNull(c.db.String(&k), k.Type() == aString)
	}
	return nil
}

func (c *call) setPairs() {
	for i := 1; i < len(c.args); i += 2 {
		k := c.db.Find(c.args[i])
		c.setString(&k, c.args[i+1], 0)
	}
}

func mset(c *call) error {
	if len(c.args)%2 == 0 {
		return wrongArity(c.cmd.name)
	}
	c.setPairs()
	return c.ok()
}

func msetnx(c *call) error {
	if len(c.args)%2 == 0 {
		return wrongArity(c.cmd.name)
	}
	for i := 1; i < len(c.args); i += 2 {
		if c.db.Find(c.args[i]).Exists() {
			return c.count(0)
		}
	}
	c.setPairs()
	return c.count(1)
}

func increment(sign int64) func(*call) error {
	return func(c *call) (err error) {
		var n, step int64 = 0, 1
		if len(c.args) == 3 {
			if step, err = parseInt(c.args[2]); sign < 0 && step == math.MinInt64 {
				err = replyError("ERR decrement would overflow")
			}
		}
		if err = cmp.Or(err, c.open(aString)); err == nil && c.key.Exists() {
			n, err = parseInt(c.db.String(&c.key))
		}
		if err != nil {
			return err
		}
		if n, err = addInts(n, sign*step); err != nil {
			return err
		}
		var text [20]byte
		c.db.SetString(&c.key, strconv.AppendInt(text[:0], n, 10))
		c.w.Int(n)
		return nil
	}
}

func incrbyfloat(c *call) error {
	old := []byte("0")
	if c.key.Exists() {
		old = c.db.String(&c.key)
	}
	a, b := parseLongDouble(old), parseLongDouble(c.args[2])
	if a == nil || b == nil {
		return errNotFloat
	}
	sum, err := addLongDoubles(a, b)
	if err == nil {
		c.db.SetString(&c.key, sum)
		c.w.Bulk(sum)
	}
	return err
}

// parseLongDouble reads a number with the precision that Redis increments in,
// at which 0.1 and 0.2 make 0.3. It returns nil for what is not a number.
func parseLongDouble(text []byte) *big.Float {
	const mantissaBits, maxLength = 64, 5 << 10
	rough, ok := parseFloat(text)
	if !ok || len(text) > maxLength {
		return nil
	}
	if rough != 0 {
		if f, _, err := big.ParseFloat(string(text), 10, mantissaBits, big.ToNearestEven); err == nil {
			return f
		}
	}
	return big.NewFloat(rough).SetPrec(mantissaBits)
}

func addLongDoubles(a, b *big.Float) ([]byte, error) {
	const errInfinite replyError = "ERR increment would produce NaN or Infinity"
	if a.IsInf() || b.IsInf() {
		return nil, errInfinite
	}
	if rough, _ := a.Add(a, b).Float64(); math.IsInf(rough, 0) {
		return nil, errInfinite
	}
	text := strings.TrimSuffix(strings.TrimRight(a.Text('f', 17), "0"), ".")
	if text == "-0" {
		text = "0"
	}
	return []byte(text), nil
}

func appendString(c *call) error { return c.writeString(len(c.db.String(&c.key)), c.args[2]) }

func (c *call) writeString(offset int, data []byte) error {
	if offset+len(data) > keyspace.MaxString {
		return errTooLong
	}
	return c.count(c.db.WriteString(&c.key, offset, data))
}

func setrange(c *call) error {
	offset, err := parseInt(c.args[2])
	if offset < 0 {
		err = replyError("ERR offset is out of range")
	}
	if err = cmp.Or(err, c.open(aString)); err != nil {
		return err
	}
	if len(c.args[3]) == 0 {
		return strlen(c)
	}
	return c.writeString(clamp(offset), c.args[3])
}

func getrange(c *call) error {
	start, startErr := parseInt(c.args[2])
	end, endErr := parseInt(c.args[3])
	if err := cmp.Or(startErr, endErr, c.open(aString)); err != nil {
		return err
	}
	value := c.db.String(&c.key)
	size := int64(len(value))
	if start < 0 && end < 0 && start > end {
		return c.bulkOrNull(nil, true)
	}
	if start < 0 {
		start = max(0, start+size)
	}
	if end < 0 {
		end = max(0, end+size)
	}
	end = min(end, size-1) + 1
	return c.bulkOrNull(value[min(start, end):end], true)
}
