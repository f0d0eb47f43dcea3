package script

import (
	"cmp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// baseLibrary leaves out what Redis 8 does: files, print, getfenv, setfenv and newproxy.
func baseLibrary() library {
	pairsStep, ipairsStep := builtin("next", next), builtin("ipairs", ipairsNext)
	return library{
		"assert":         assert,
		"collectgarbage": func(c call) int { return c.pushInt(0) },
		"error":          baseError,
		"gcinfo":         func(c call) int { return c.pushInt(0) },
		"getmetatable":   getMetatable,
		"ipairs":         func(c call) int { return c.push(ipairsStep, c.iterable(), lua.LNumber(0)) },
		"load":           load,
		"loadstring":     func(c call) int { s := c.stringArg(1); return c.pushChunk(s, c.optString(2, s)) },
		"next":           next,
		"pairs":          func(c call) int { return c.push(pairsStep, c.iterable(), lua.LNil) },
		"pcall":          pcall,
		"rawequal":       func(c call) int { return c.push(lua.LBool(c.anyArg(1) == c.anyArg(2))) },
		"rawget":         func(c call) int { return c.push(c.tableArg(1).RawGet(c.anyArg(2))) },
		"rawset":         func(c call) int { c.rawSet(c.writableArg(1), c.anyArg(2), c.anyArg(3)); return c.push(c.L.Get(1)) },
		"select":         baseSelect,
		"setmetatable":   setMetatable,
		"tonumber":       baseToNumber,
		"tostring":       baseToString,
		"type":           func(c call) int { return c.pushString(c.anyArg(1).Type().String()) },
		"unpack":         unpack,
		"xpcall":         xpcall,
	}
}

func assert(c call) int {
	if lua.LVIsFalse(c.anyArg(1)) {
		c.fail(c.optString(2, "assertion failed!"))
	}
	return c.L.GetTop()
}

func baseError(c call) int {
	value, level := c.L.Get(1), c.optInt(2, 1)
	if text, ok := toText(value); ok && level > 0 {
		c.reserve(len(text))
		value = lua.LString(position(c.L, level) + text)
	}
	return throw(c.L, value)
}

// protect calls the function that is argument 1 with the others. It leaves the
// results on c's stack after true, or returns the error.
func (c call) protect() *thrown {
	c.descend()
	inner := c.thread()
	c.L.XMoveTo(inner, c.L.GetTop())
	err := try(inner, lua.MultRet)
	if err != nil {
		c.threads[c.depth] = nil
		c.spend(roundFuel)
	} else {
		c.push(lua.LTrue)
		inner.XMoveTo(c.L, inner.GetTop())
	}
	c.depth--
	return err
}

func pcall(c call) int {
	c.anyArg(1)
	err := c.protect()
	if err == nil {
		return c.L.GetTop()
	}
	if t, ok := err.value.(*lua.LTable); ok { // Redis's pcall unwraps an error reply
		if message := t.RawGetString("err"); lua.LVCanConvToString(message) {
			return c.push(lua.LFalse, message)
		}
	}
	return c.push(lua.LFalse, err.value)
}

func xpcall(c call) int {
	handler := c.anyArg(2)
	c.L.SetTop(1)
	err := c.protect()
	if err == nil {
		return c.L.GetTop()
	}
	if c.push(handler, err.value); c.protect() != nil {
		return c.push(lua.LFalse, lua.LString("error in error handling"))
	}
	return c.push(lua.LFalse, c.L.Get(2))
}

func getMetatable(c call) int {
	switch v := c.anyArg(1).(type) {
	case lua.LString:
		return c.push(visibleStringMeta)
	case *lua.LTable:
		if shown := metaField(v, "__metatable"); shown != lua.LNil {
			return c.push(shown)
		}
		if contents(v) == v {
			return c.push(v.Metatable)
		}
	}
	return c.push(lua.LNil)
}

func setMetatable(c call) int {
	c.tableArg(1)
	meta := c.L.Get(2)
	if c.L.GetTop() < 2 || meta != lua.LNil && meta.Type() != lua.LTTable {
		c.badArg(2, "nil or table expected")
	}
	t := c.writableArg(1)
	if metaField(t, "__metatable") != lua.LNil {
		c.fail("cannot change a protected metatable")
	}
	t.Metatable = meta
	return c.push(t)
}

// iterable returns argument 1 itself: the contents of a read-only table must not reach a script.
func (c call) iterable() lua.LValue {
	c.tableArg(1)
	return c.L.Get(1)
}

func next(c call) int {
	key, value := c.next(c.tableArg(1), c.L.Get(2))
	if key == lua.LNil {
		return c.push(lua.LNil)
	}
	return c.push(key, value)
}

func ipairsNext(c call) int {
	i := c.intArg(2) + 1
	value := getInt(c.tableArg(1), i)
	if value == lua.LNil {
		return 0
	}
	return c.push(c.num(float64(i)), value)
}

func baseSelect(c call) int {
	top := c.L.GetTop()
	if s, ok := c.L.Get(1).(lua.LString); ok && strings.HasPrefix(string(s), "#") {
		return c.pushInt(top - 1)
	}
	i := c.intArg(1)
	if i < 0 {
		i += top
	}
	if i < 1 {
		c.badArg(1, "index out of range")
	}
	return top - min(i, top)
}

func unpack(c call) int {
	t := c.tableArg(1)
	first, last := c.optInt(2, 1), c.optInt(3, t.Len())
	n := max(last-first+1, 0)
	if n+c.L.GetTop() > maxResults {
		c.fail("too many results to unpack")
	}
	c.spend(n)
	if array := *arrayOf(t); n > 0 && first >= 1 && last <= len(array) {
		return c.push(array[first-1 : last]...)
	}
	for i := first; i <= last; i++ {
		c.L.Push(getInt(t, i))
	}
	return n
}

func baseToNumber(c call) int {
	base := c.optInt(2, 10)
	if base == 10 {
		if n, ok := toNumber(c.anyArg(1)); ok {
			return c.pushNumber(n)
		}
		return c.push(lua.LNil)
	}
	digits := strings.ToLower(strings.Trim(c.stringArg(1), whitespace))
	if base < 2 || base > 36 {
		c.badArg(2, "base out of range")
	}
	digits, negative := strings.CutPrefix(strings.TrimPrefix(digits, "+"), "-")
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil && n == 0 { // too large a number saturates, as in C
		return c.push(lua.LNil)
	}
	if negative && err == nil {
		n = -n
	}
	return c.pushNumber(float64(n))
}

func baseToString(c call) int {
	v := c.anyArg(1)
	if handler := metaField(v, "__tostring"); handler != lua.LNil {
		return c.push(c.apply(handler, v))
	}
	if joined, ok := c.join(1, 1); ok {
		return c.push(joined)
	}
	return c.pushString(v.String())
}

func load(c call) int {
	reader, name := c.functionArg(1), c.optString(2, "=(load)")
	var source []byte
	for {
		piece, _ := toText(c.apply(reader))
		if piece == "" {
			return c.pushChunk(string(source), name)
		}
		source = c.append(source, piece)
	}
}

func (c call) pushChunk(source, name string) int {
	c.check()
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		name = cmp.Or(name[1:min(len(name), 60)], "?")
	} else if line, _, _ := strings.Cut(name[:min(len(name), 43)], "\n"); line != name {
		name = `[string "` + line + `..."]`
	} else {
		name = `[string "` + name + `"]`
	}
	proto, err := compile(source, name, false)
	if err != nil {
		return c.push(lua.LNil, lua.LString(err.Error()))
	}
	return c.push(&lua.LFunction{Env: c.main.Env, Proto: proto})
}
