package command

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/resp"
)

// A call is one command being run. A handler either replies through w and
// returns nil, or returns an error having replied nothing.
type call struct {
	*Session
	db   *keyspace.DB
	w    resp.Writer
	cmd  *command
	args [][]byte
	key  keyspace.Key // set by open

	recent *command // the last one resolved, as pipelines repeat themselves
	keys   []keyspace.Key
	ids    []uint32
}

// A replyError is the exact text of an error reply.
type replyError string

func (e replyError) Error() string { return string(e) }

func errorf(format string, args ...any) error { return replyError(fmt.Sprintf(format, args...)) }

const (
	errWrongType   replyError = "WRONGTYPE Operation against a key holding the wrong kind of value"
	errSyntax      replyError = "ERR syntax error"
	errNotInteger  replyError = "ERR value is not an integer or out of range"
	errNotFloat    replyError = "ERR value is not a valid float"
	errNotPositive replyError = "ERR value is out of range, must be positive"
	errOverflow    replyError = "ERR increment or decrement would overflow"
	errNoDatabase  replyError = "ERR DB index is out of range"
)

func (c *call) run(cmd *command, args [][]byte, w resp.Writer) {
	c.cmd, c.args, c.w = cmd, args, w
	var err error
	if cmd.holds != keyspace.None {
		err = c.open(cmd.holds)
	}
	if err == nil {
		err = cmd.run(c)
	}
	if err != nil {
		w.Error(err.Error())
	}
}

// open looks up the first argument as c.key.
func (c *call) open(t keyspace.Type) error {
	c.key = c.db.Find(c.args[1])
	return expect(&c.key, t)
}

func expect(k *keyspace.Key, t keyspace.Type) error {
	if k.Exists() && k.Type() != t {
		return errWrongType
	}
	return nil
}

// openAll looks up keys that must each be missing or of one of two types.
func (c *call) openAll(names [][]byte, t, or keyspace.Type) ([]keyspace.Key, error) {
	c.keys = c.keys[:0]
	for _, name := range names {
		k := c.db.Find(name)
		if expect(&k, t) != nil && k.Type() != or {
			return nil, errWrongType
		}
		c.keys = append(c.keys, k)
	}
	return c.keys, nil
}

func (c *call) ok() error {
	c.w.Simple("OK")
	return nil
}

func (c *call) null() error {
	c.w.Null()
	return nil
}

func (c *call) count(n int) error {
	c.w.Int(int64(n))
	return nil
}

// truth replies 1 or 0, in RESP3 too.
func (c *call) truth(b bool) error {
	if b {
		return c.count(1)
	}
	return c.count(0)
}

func (c *call) bulkOrNull(b []byte, present bool) error {
	if !present {
		return c.null()
	}
	c.w.Bulk(b)
	return nil
}

func (c *call) members(ids []uint32) {
	for _, member := range c.db.Members(ids) {
		c.w.Bulk(member)
	}
}

func toLower(b byte) byte {
	if b-'A' < 26 {
		return b + 'a' - 'A'
	}
	return b
}

// is reports whether arg is the given lower-case word, in any case.
func is(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, b := range arg {
		if toLower(b) != word[i] {
			return false
		}
	}
	return true
}

func lower(arg []byte) string { return strings.ToLower(string(arg)) }

func parseInt(arg []byte) (int64, error) {
	n, ok := resp.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// parseAtLeast gives one error both for what is no integer and for one below least.
func parseAtLeast(arg []byte, least int64, problem replyError) (int, error) {
	n, ok := resp.ParseInt(arg)
	if !ok || n < least {
		return 0, problem
	}
	return clamp(n), nil
}

// clamp narrows a count or index to a size that exceeds any collection's and cannot overflow a sum.
func clamp(n int64) int { return int(max(min(n, math.MaxInt/4), -math.MaxInt/4)) }

// parseFloat accepts what C's strtod does, but for NaN and numbers out of range.
func parseFloat(arg []byte) (float64, bool) {
	if n, ok := resp.ParseInt(arg); ok {
		return float64(n), true
	}
	text := string(arg)
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil && !math.IsNaN(f) && !strings.Contains(text, "_")
}

func addInts(a, b int64) (int64, error) {
	sum := a + b
	if (sum > a) != (b > 0) {
		return 0, errOverflow
	}
	return sum, nil
}
