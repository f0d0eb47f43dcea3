package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// call is a running builtin. Its methods check arguments as Lua 5.1 does, and those
// that return an int return the number of results.
type call struct {
	*machine
	L    *lua.LState
	name string
}

type library map[string]func(call) int

// builtin wraps f. The result holds no state, so all machines share it.
func builtin(name string, f func(call) int) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(L *lua.LState) int { return f(call{machineOf(L), L, name}) }}
}

func (l library) table() *lua.LTable {
	t := newTable(nil)
	for name, f := range l {
		t.RawSetString(name, builtin(name, f))
	}
	return t
}

func (c call) fail(message string) int { return throw(c.L, lua.LString(position(c.L, 1)+message)) }

func (c call) badArg(i int, problem string) int {
	return c.fail(fmt.Sprintf("bad argument #%d to '%s' (%s)", i, c.name, problem))
}

func (c call) badType(i int, want string) int {
	got := "no value"
	if i <= c.L.GetTop() {
		got = c.L.Get(i).Type().String()
	}
	return c.badArg(i, want+" expected, got "+got)
}

func (c call) anyArg(i int) lua.LValue {
	if i > c.L.GetTop() {
		c.badArg(i, "value expected")
	}
	return c.L.Get(i)
}

func (c call) stringArg(i int) string {
	s, ok := toText(c.L.Get(i))
	if !ok {
		c.badType(i, "string")
	}
	return s
}

func (c call) optString(i int, absent string) string {
	if c.L.Get(i) == lua.LNil {
		return absent
	}
	return c.stringArg(i)
}

func (c call) numberArg(i int) float64 {
	n, ok := toNumber(c.L.Get(i))
	if !ok {
		c.badType(i, "number")
	}
	return n
}

// intArg is clamped, so that sums and differences of two cannot overflow.
func (c call) intArg(i int) int { return int(max(min(toInt64(c.numberArg(i)), 1<<30), -1<<30)) }

func (c call) optInt(i, absent int) int {
	if c.L.Get(i) == lua.LNil {
		return absent
	}
	return c.intArg(i)
}

// tableArg returns a table to read.
func (c call) tableArg(i int) *lua.LTable {
	t, ok := c.L.Get(i).(*lua.LTable)
	if !ok {
		c.badType(i, "table")
	}
	return contents(t)
}

func (c call) writableArg(i int) *lua.LTable {
	t := c.tableArg(i)
	if t != c.L.Get(i) {
		throw(c.L, lua.LString(errReadOnly))
	}
	return t
}

func (c call) functionArg(i int) *lua.LFunction {
	f, ok := c.L.Get(i).(*lua.LFunction)
	if !ok {
		c.badType(i, "function")
	}
	return f
}

func (c call) push(values ...lua.LValue) int {
	for _, v := range values {
		c.L.Push(v)
	}
	return len(values)
}

func (c call) pushNumber(n float64) int { return c.push(c.num(n)) }
func (c call) pushInt(n int) int        { return c.push(c.num(float64(n))) }
func (c call) pushString(s string) int  { return c.push(c.str(s)) }

// pushBytes takes over b.
func (c call) pushBytes(b []byte) int { return c.pushString(asString(b)) }

// apply calls f and returns its first result.
func (c call) apply(f lua.LValue, args ...lua.LValue) lua.LValue {
	c.spend(functionFuel)
	c.L.Push(f)
	c.L.Call(c.push(args...), 1)
	result := c.L.Get(-1)
	c.L.Pop(1)
	return result
}

// metaField returns a field of the metatable that a script gave v, or nil.
func metaField(v lua.LValue, name string) lua.LValue {
	if t, ok := v.(*lua.LTable); ok {
		if meta, ok := t.Metatable.(*lua.LTable); ok {
			return meta.RawGetString(name)
		}
	}
	return lua.LNil
}
