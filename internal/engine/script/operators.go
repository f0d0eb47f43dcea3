package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

// What rewritten code calls in place of the interpreter's instructions.
var (
	opNothing = builtin("", func(call) int { return 0 })
	opEnter   = builtin("", func(c call) int { c.spend(functionFuel); return 0 })
	opRound   = builtin("", func(c call) int { c.spend(roundFuel); return c.pushInt(passesPerRound) })

	opConcat   = builtin("", concat)
	opModulo   = builtin("", arithmetic("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }))
	opLength   = builtin("", length)
	opSet      = builtin("", set)
	opKey      = builtin("", constructorKey)
	opExtend   = builtin("", extend)
	opForBound = builtin("", forBound)
)

// plainMeta is the hidden metatable of values other than strings and tables. With
// stringMeta it takes over the interpreter's coercions and error messages.
var plainMeta = metaOperators.table()

var metaOperators = library{
	"__add":  arithmetic("__add", func(a, b float64) float64 { return a + b }),
	"__sub":  arithmetic("__sub", func(a, b float64) float64 { return a - b }),
	"__mul":  arithmetic("__mul", func(a, b float64) float64 { return a * b }),
	"__div":  arithmetic("__div", func(a, b float64) float64 { return a / b }),
	"__pow":  arithmetic("__pow", math.Pow),
	"__unm":  negate,
	"__len":  length,
	"__call": func(c call) int { return c.cannot("call", c.L.Get(1)) },
}

func (c call) cannot(verb string, v lua.LValue) int {
	return c.fail("attempt to " + verb + " a " + v.Type().String() + " value")
}

// metaBinary applies the metamethod of a or b, and blames culprit if they have none.
func (c call) metaBinary(event, verb string, a, b, culprit lua.LValue) lua.LValue {
	handler := metaField(a, event)
	if handler == lua.LNil {
		handler = metaField(b, event)
	}
	if handler == lua.LNil {
		c.cannot(verb, culprit)
	}
	return c.apply(handler, a, b)
}

func arithmetic(event string, op func(a, b float64) float64) func(call) int {
	return func(c call) int {
		a, b := c.L.Get(1), c.L.Get(2)
		culprit := a
		if x, ok := toNumber(a); ok {
			if y, ok := toNumber(b); ok {
				return c.pushNumber(op(x, y))
			}
			culprit = b
		}
		return c.push(c.metaBinary(event, "perform arithmetic on", a, b, culprit))
	}
}

func negate(c call) int {
	n, ok := toNumber(c.L.Get(1))
	if !ok {
		c.cannot("perform arithmetic on", c.L.Get(1))
	}
	return c.pushNumber(-n)
}

// length ignores __len, as Lua 5.1 does for tables.
func length(c call) int {
	switch v := c.L.Get(1).(type) {
	case lua.LString:
		return c.pushInt(len(v))
	case *lua.LTable:
		return c.pushInt(v.Len())
	default:
		return c.cannot("get length of", v)
	}
}

func concat(c call) int {
	n := c.L.GetTop()
	if joined, ok := c.join(1, n); ok {
		return c.push(joined)
	}
	for ; n > 1; n-- {
		joined, ok := c.join(n-1, n)
		if !ok {
			a, b := c.L.Get(n-1), c.L.Get(n)
			culprit := a
			if lua.LVCanConvToString(a) {
				culprit = b
			}
			joined = c.metaBinary("__concat", "concatenate", a, b, culprit)
		}
		c.L.Replace(n-1, joined)
	}
	return c.push(c.L.Get(1))
}

// join concatenates a range of arguments if all are strings or numbers.
func (c call) join(first, last int) (lua.LValue, bool) {
	size := 0
	for i := first; i <= last; i++ {
		n, ok := textSize(c.L.Get(i))
		if !ok {
			return nil, false
		}
		size += n
	}
	c.reserve(size)
	buf := c.buffer(size)
	for i := first; i <= last; i++ {
		buf = appendText(buf, c.L.Get(i))
	}
	return c.str(asString(buf)), true
}

// textSize bounds what appendText appends, if v is a string or a number.
func textSize(v lua.LValue) (int, bool) {
	if s, ok := v.(lua.LString); ok {
		return len(s), true
	}
	_, ok := v.(lua.LNumber)
	return maxNumberText, ok
}

func appendText(dst []byte, v lua.LValue) []byte {
	if s, ok := v.(lua.LString); ok {
		return append(dst, s...)
	}
	return appendNumber(dst, float64(v.(lua.LNumber)))
}

// set is t[key] = value.
func set(c call) int {
	target, key, value := c.L.Get(1), c.L.Get(2), c.L.Get(3)
	for range lua.MaxTableGetLoop {
		t, ok := target.(*lua.LTable)
		if !ok {
			return c.cannot("index", target)
		}
		if contents(t) != t {
			return c.fail(errReadOnly)
		}
		if target = metaField(t, "__newindex"); target == lua.LNil || t.RawGet(key) != lua.LNil {
			c.rawSet(t, key, value)
			return 0
		}
		if target.Type() == lua.LTFunction {
			c.apply(target, t, key, value)
			return 0
		}
	}
	return c.fail("loop in settable")
}

// constructorKey returns its argument once there is room for a table with that key.
func constructorKey(c call) int {
	if i, ok := arrayIndex(c.L.Get(1)); ok {
		c.reserve(2 * i * valueSize) // the interpreter grows the array in steps
	}
	return 1
}

// extend is given a table and an index, and stores its other arguments from there on.
func extend(c call) int {
	t, first := c.tableArg(1), c.intArg(2)
	for i := 3; i <= c.L.GetTop(); i++ {
		t.RawSetInt(first+i-3, c.L.Get(i))
	}
	return c.push(t)
}

func forBound(c call) int {
	n, ok := toNumber(c.L.Get(1))
	if !ok {
		c.fail("'for' " + c.stringArg(2) + " must be a number")
	}
	return c.pushNumber(n)
}
