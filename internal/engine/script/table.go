package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

const errReadOnly = "Attempt to modify a readonly table"

func newTable(values []lua.LValue) *lua.LTable {
	t := &lua.LTable{Metatable: lua.LNil}
	*arrayOf(t) = values
	return t
}

// record returns the table {[key] = value}.
func record(L *lua.LState, key string, value lua.LValue) *lua.LTable {
	t := L.CreateTable(0, 1)
	t.RawSetString(key, value)
	return t
}

// opaque lets a Go value sit where gopher-lua wants a Lua one. Scripts never see it.
type opaque struct{}

func (opaque) String() string       { return "userdata" }
func (opaque) Type() lua.LValueType { return lua.LTUserData }

// frozen marks the metatable of a read-only table, which is an empty stand-in for contents.
type frozen struct {
	opaque
	contents *lua.LTable
}

func freeze(contents *lua.LTable) *lua.LTable {
	meta := &lua.LTable{Metatable: &frozen{contents: contents}}
	meta.RawSetString("__index", contents)
	meta.RawSetString("__newindex", builtin("", func(c call) int { return c.fail(errReadOnly) }))
	return &lua.LTable{Metatable: meta}
}

// contents returns the table to read for t, which is another if t is read-only.
func contents(t *lua.LTable) *lua.LTable {
	if meta, ok := t.Metatable.(*lua.LTable); ok {
		if f, ok := meta.Metatable.(*frozen); ok {
			return f.contents
		}
	}
	return t
}

// arrayIndex returns where gopher-lua keeps key in a table's array, if it does.
func arrayIndex(key lua.LValue) (int, bool) {
	n, ok := key.(lua.LNumber)
	return int(n) - 1, ok && n >= 1 && n < lua.LNumber(lua.MaxArrayIndex) && n == lua.LNumber(int(n))
}

func getInt(t *lua.LTable, i int) lua.LValue {
	if array := *arrayOf(t); uint(i-1) < uint(len(array)) {
		return array[i-1]
	}
	return t.RawGet(lua.LNumber(i))
}

func (c call) setInt(t *lua.LTable, i int, value lua.LValue) {
	if i < 1 || i >= lua.MaxArrayIndex {
		t.RawSetH(lua.LNumber(i), value)
		return
	}
	array := arrayOf(t)
	switch n := len(*array); {
	case value == lua.LNil && i >= n:
		// gopher-lua's # walks back over trailing holes each time, so leave none.
		for n = min(n, i-1); n > 0 && (*array)[n-1] == lua.LNil; {
			n--
		}
		clear((*array)[n:])
		*array = (*array)[:n]
	case i <= n:
		(*array)[i-1] = value
	default:
		if i > cap(*array) {
			size := max(i, n*3/2, 8)
			c.reserve(size * valueSize)
			*array = append(make([]lua.LValue, 0, size), *array...)
		}
		c.spend(i - n)
		for range i - n - 1 {
			*array = append(*array, lua.LNil)
		}
		*array = append(*array, value)
	}
}

func (c call) rawSet(t *lua.LTable, key, value lua.LValue) {
	if i, ok := arrayIndex(key); ok {
		c.setInt(t, i+1, value)
		return
	}
	if n, ok := key.(lua.LNumber); ok && math.IsNaN(float64(n)) {
		c.fail("table index is NaN")
	} else if key == lua.LNil {
		c.fail("table index is nil")
	}
	t.RawSet(key, value)
}

// next returns the entry after key, or nils at the end.
func (m *machine) next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	i, inArray := arrayIndex(key)
	if key == lua.LNil {
		i, inArray = -1, true
	}
	if !inArray {
		return t.Next(key)
	}
	array := *arrayOf(t)
	for i++; i < len(array); i++ {
		if array[i] != lua.LNil {
			return m.num(float64(i + 1)), array[i]
		}
		m.spend(1)
	}
	if len(array) == 0 {
		return t.Next(lua.LNil)
	}
	return t.Next(lua.LNumber(len(array)))
}

// each calls f with the entries of t in the order of pairs.
func (m *machine) each(t *lua.LTable, f func(key, value lua.LValue)) {
	for key, value := m.next(t, lua.LNil); key != lua.LNil; key, value = m.next(t, key) {
		m.spend(1)
		f(key, value)
	}
}
