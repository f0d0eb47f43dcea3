package script

import (
	"fmt"
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// cjson passes bytes through that encoding/json would replace, keeps the order of
// keys, and has its own errors, so it is written here.

const maxJSONDepth = 1000

var jsonNull = &lua.LUserData{Metatable: lua.LNil}

func jsonTable() *lua.LTable {
	t := library{"encode": jsonEncode, "decode": jsonDecode}.table()
	t.RawSetString("null", jsonNull)
	return t
}

func (c call) onlyArg() lua.LValue {
	if c.L.GetTop() != 1 {
		c.badArg(1, "expected 1 argument")
	}
	return c.L.Get(1)
}

func jsonEncode(c call) int { return c.pushBytes(c.appendJSON(nil, c.onlyArg(), 1)) }

func (c call) appendJSON(out []byte, value lua.LValue, depth int) []byte {
	switch v := value.(type) {
	case lua.LString:
		return c.appendJSONString(out, string(v))
	case lua.LNumber:
		if !isFinite(float64(v)) {
			c.fail("Cannot serialise number: must not be NaN or Inf")
		}
		return appendNumber(c.grow(out, maxNumberText), float64(v))
	case lua.LBool:
		return c.append(out, v.String())
	case *lua.LNilType, *lua.LUserData:
		return c.append(out, "null")
	case *lua.LTable:
		if depth > maxJSONDepth {
			c.fail(fmt.Sprintf("Cannot serialise, excessive nesting (%d)", depth))
		}
		return c.appendJSONTable(out, contents(v), depth)
	}
	c.fail("Cannot serialise " + value.Type().String() + ": type not supported")
	return nil
}

func (c call) appendJSONTable(out []byte, t *lua.LTable, depth int) []byte {
	if n := c.jsonArrayLength(t); n > 0 {
		out = append(out, '[')
		for i := range n {
			out = append(c.appendJSON(out, getInt(t, i+1), depth+1), ',')
		}
		return append(out[:len(out)-1], ']')
	}
	separator := "{"
	c.each(t, func(key, value lua.LValue) {
		name, ok := toText(key)
		if !ok {
			c.fail("Cannot serialise " + key.Type().String() + ": table key must be a number or string")
		}
		out = append(c.appendJSONString(c.append(out, separator), name), ':')
		out, separator = c.appendJSON(out, value, depth+1), ","
	})
	if separator == "{" {
		out = append(out, '{')
	}
	return c.append(out, "}")
}

// jsonArrayLength is 0 unless all keys are positive integers.
func (c call) jsonArrayLength(t *lua.LTable) int {
	largest, count := 0.0, 0.0
	for key, _ := c.next(t, lua.LNil); key != lua.LNil; key, _ = c.next(t, key) {
		n, ok := key.(lua.LNumber)
		if !ok || n < 1 || float64(n) != math.Floor(float64(n)) {
			return 0
		}
		largest, count = max(largest, float64(n)), count+1
	}
	if largest > 2*count && largest > 10 {
		c.fail("Cannot serialise table: excessively sparse array")
	}
	return int(largest)
}

// Each of jsonSpecials is written as a backslash and the same letter of jsonEscapes.
const jsonSpecials, jsonEscapes = "\"\\/\b\f\n\r\t", `"\/bfnrt`

func (c call) appendJSONString(out []byte, s string) []byte {
	out = append(c.grow(out, len(s)+2), '"')
	for _, b := range []byte(s) {
		if b >= ' ' && b != '"' && b != '\\' && b != '/' && b != 0x7f {
			out = append(out, b)
		} else if i := strings.IndexByte(jsonSpecials, b); i >= 0 {
			out = append(c.grow(out, 2), '\\', jsonEscapes[i])
		} else {
			out = fmt.Appendf(c.grow(out, 6), `\u%04x`, b)
		}
	}
	return append(out, '"')
}
