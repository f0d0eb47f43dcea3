package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var stringLibrary = library{
	"byte":    stringByte,
	"char":    stringChar,
	"find":    func(c call) int { return search(c, true) },
	"format":  stringFormat,
	"gfind":   stringMatches,
	"gmatch":  stringMatches,
	"gsub":    stringReplace,
	"len":     func(c call) int { return c.pushInt(len(c.stringArg(1))) },
	"lower":   changeCase('A', 'Z'),
	"match":   func(c call) int { return search(c, false) },
	"rep":     stringRepeat,
	"reverse": func(c call) int { b := c.bytesArg(1); slices.Reverse(b); return c.pushBytes(b) },
	"sub":     func(c call) int { return c.pushString(substring(c.stringArg(1), c.intArg(2), c.optInt(3, -1))) },
	"upper":   changeCase('a', 'z'),
}

// bytesArg returns a copy to change.
func (c call) bytesArg(i int) []byte {
	s := c.stringArg(i)
	c.reserve(len(s))
	return append(c.buffer(len(s)), s...)
}

// fromStart turns a position that may count from the end of s into one that does not.
func fromStart(s string, position int) int {
	if position < 0 {
		return max(position+len(s)+1, 0)
	}
	return position
}

func substring(s string, first, last int) string {
	first, last = max(fromStart(s, first), 1), min(fromStart(s, last), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func stringByte(c call) int {
	s := c.stringArg(1)
	first := fromStart(s, c.optInt(2, 1))
	s = substring(s, first, c.optInt(3, first))
	if len(s) > maxResults {
		c.fail("stack overflow (string slice too long)")
	}
	for _, b := range []byte(s) {
		c.pushInt(int(b))
	}
	return len(s)
}

func stringChar(c call) int {
	out := c.buffer(c.L.GetTop())
	for i := 1; i <= c.L.GetTop(); i++ {
		code := c.intArg(i)
		if code < 0 || code > 255 {
			c.badArg(i, "invalid value")
		}
		out = append(out, byte(code))
	}
	return c.pushBytes(out)
}

// changeCase flips the ASCII letters from low to high and leaves all other bytes.
func changeCase(low, high byte) func(call) int {
	return func(c call) int {
		text := c.bytesArg(1)
		for i, b := range text {
			if low <= b && b <= high {
				text[i] ^= 'a' - 'A'
			}
		}
		return c.pushBytes(text)
	}
}

func stringRepeat(c call) int {
	s, n := c.stringArg(1), max(c.intArg(2), 0)
	if int64(len(s))*int64(n) > c.rt.opts.MemoryLimit {
		c.outOfMemory()
	}
	c.reserve(len(s) * n)
	return c.pushString(strings.Repeat(s, n))
}

// search is string.find, which gives positions, and string.match, which does not.
func search(c call, positions bool) int {
	m := matcher{call: c, text: c.stringArg(1), pattern: c.stringArg(2)}
	start := min(max(fromStart(m.text, c.optInt(3, 1))-1, 0), len(m.text))
	if positions && (lua.LVAsBool(c.L.Get(4)) || !strings.ContainsAny(m.pattern, "^$*+?.([%-")) {
		c.spend(1 + (len(m.text)-start)/bytesPerFuel)
		i := strings.Index(m.text[start:], m.pattern)
		if i < 0 {
			return c.push(lua.LNil)
		}
		return c.pushInt(start+i+1) + c.pushInt(start+i+len(m.pattern))
	}
	m.pattern, m.anchored = strings.CutPrefix(m.pattern, "^")
	switch {
	case !m.find(start):
		return c.push(lua.LNil)
	case positions:
		return c.pushInt(m.from+1) + c.pushInt(m.to) + m.pushCaptures(0)
	}
	return m.pushCaptures(1)
}

func stringMatches(c call) int {
	m := &matcher{text: c.stringArg(1), pattern: c.stringArg(2)}
	start := 0
	return c.push(builtin("gmatch", func(c call) int {
		if m.call = c; !m.find(start) {
			return 0
		}
		start = max(m.to, m.from+1)
		return m.pushCaptures(1)
	}))
}

func stringReplace(c call) int {
	m := matcher{call: c, text: c.stringArg(1), pattern: c.stringArg(2)}
	with, limit := c.L.Get(3), c.optInt(4, len(m.text)+1)
	if kind := with.Type(); !lua.LVCanConvToString(with) && kind != lua.LTTable && kind != lua.LTFunction {
		c.badArg(3, "string/function/table expected")
	}
	m.pattern, m.anchored = strings.CutPrefix(m.pattern, "^")
	var out []byte
	count, copied := 0, 0
	for start := 0; count < limit && (count == 0 || !m.anchored) && m.find(start); count++ {
		out = m.appendReplacement(c.append(out, m.text[copied:m.from]), with)
		copied, start = m.to, max(m.to, m.from+1)
	}
	return c.pushBytes(c.append(out, m.text[copied:])) + c.pushInt(count)
}

func (m *matcher) appendReplacement(out []byte, with lua.LValue) []byte {
	var value lua.LValue
	switch with.Type() {
	case lua.LTTable:
		value = m.L.GetTable(with, m.captured(0))
	case lua.LTFunction:
		m.L.Push(with)
		m.L.Call(m.pushCaptures(1), 1)
		value = m.L.Get(-1)
		m.L.Pop(1)
	default:
		return m.appendTemplate(out, plainText(with))
	}
	if lua.LVIsFalse(value) {
		return m.append(out, m.text[m.from:m.to])
	}
	text, ok := toText(value)
	if !ok {
		m.fail("invalid replacement value (a " + value.Type().String() + ")")
	}
	return m.append(out, text)
}

func (m *matcher) appendTemplate(out []byte, template string) []byte {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		switch out = m.append(out, plain); {
		case !escaped:
			return out
		case rest == "":
			return append(out, 0) // Lua 5.1 reads the C string's terminator
		case rest[0] == '0':
			out = m.append(out, m.text[m.from:m.to])
		case '1' <= rest[0] && rest[0] <= '9':
			out = m.append(out, plainText(m.captured(int(rest[0]-'1'))))
		default:
			out = append(out, rest[0])
		}
		template = rest[1:]
	}
}
