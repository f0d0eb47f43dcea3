package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxCaptures = 32
	noMatch     = -1

	// Values of capture.to that are not offsets.
	stillOpen    = -1
	positionOnly = -2
)

type capture struct{ from, to int }

// matcher matches Lua patterns by backtracking. gopher-lua's lacks %f and cannot
// be interrupted; this one pays fuel for each step.
type matcher struct {
	call
	text, pattern string
	anchored      bool

	from, to int // the last match
	captures [maxCaptures]capture
	count    int
	nesting  int
}

// find looks for the first match at or after start.
func (m *matcher) find(start int) bool {
	for m.from = start; m.from <= len(m.text); m.from++ {
		m.count, m.nesting = 0, 0
		if m.to = m.match(m.from, m.pattern); m.to != noMatch || m.anchored {
			return m.to != noMatch
		}
	}
	return false
}

// captured returns capture i, the whole match standing in for a missing first one.
func (m *matcher) captured(i int) lua.LValue {
	switch {
	case i == 0 && m.count == 0:
		return m.str(m.text[m.from:m.to])
	case i >= m.count:
		m.fail("invalid capture index")
	case m.captures[i].to == stillOpen:
		m.fail("unfinished capture")
	case m.captures[i].to == positionOnly:
		return m.num(float64(m.captures[i].from + 1))
	}
	return m.str(m.text[m.captures[i].from:m.captures[i].to])
}

func (m *matcher) pushCaptures(atLeast int) int {
	n := max(m.count, atLeast)
	for i := range n {
		m.L.Push(m.captured(i))
	}
	return n
}

// match returns where a match of p that starts at offset at ends.
func (m *matcher) match(at int, p string) int {
	if m.nesting++; m.nesting > maxFrames {
		panic(stopStack)
	}
	for at != noMatch && p != "" {
		m.spend(1)
		at, p = m.step(at, p)
	}
	m.nesting--
	return at
}

// step matches p's first item. One that may have to backtrack matches the rest too.
func (m *matcher) step(at int, p string) (end int, rest string) {
	switch {
	case p[0] == '(':
		return m.openCapture(at, p[1:]), ""
	case p[0] == ')':
		return m.closeCapture(at, p[1:]), ""
	case p == "$":
		return matchIf(at == len(m.text), at), ""
	case p[0] == '%' && len(p) > 1:
		switch {
		case p[1] == 'b':
			return m.balanced(at, p[2:])
		case p[1] == 'f':
			return m.frontier(at, p[2:])
		case isDigit(p[1]):
			return m.backReference(at, int(p[1])-'1'), p[2:]
		}
	}
	class, rest := m.cutClass(p)
	if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
		return m.repeated(at, class, rest[0], rest[1:]), ""
	}
	return matchIf(m.has(at, class), at+1), rest
}

func matchIf(ok bool, end int) int {
	if ok {
		return end
	}
	return noMatch
}

func (m *matcher) repeated(at int, class string, how byte, rest string) int {
	if how == '-' {
		for ; ; at++ {
			if end := m.match(at, rest); end != noMatch || !m.has(at, class) {
				return end
			}
		}
	}
	longest := at
	for (how != '?' || longest == at) && m.has(longest, class) {
		longest++
	}
	if how == '+' {
		at++
	}
	for ; longest >= at; longest-- {
		if end := m.match(longest, rest); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *matcher) openCapture(at int, p string) int {
	if m.count == maxCaptures {
		m.fail("too many captures")
	}
	m.captures[m.count] = capture{at, stillOpen}
	if rest, empty := strings.CutPrefix(p, ")"); empty {
		m.captures[m.count].to, p = positionOnly, rest
	}
	m.count++
	end := m.match(at, p)
	if end == noMatch {
		m.count--
	}
	return end
}

func (m *matcher) closeCapture(at int, p string) int {
	i := m.count - 1
	for i >= 0 && m.captures[i].to != stillOpen {
		i--
	}
	if i < 0 {
		m.fail("invalid pattern capture")
	}
	m.captures[i].to = at
	end := m.match(at, p)
	if end == noMatch {
		m.captures[i].to = stillOpen
	}
	return end
}

func (m *matcher) backReference(at, i int) int {
	if i < 0 || i >= m.count || m.captures[i].to == stillOpen {
		m.fail("invalid capture index")
	}
	c := m.captures[i]
	if c.to == positionOnly {
		return noMatch
	}
	m.spend((c.to - c.from) / bytesPerFuel)
	return matchIf(strings.HasPrefix(m.text[at:], m.text[c.from:c.to]), at+c.to-c.from)
}

func (m *matcher) balanced(at int, p string) (end int, rest string) {
	if len(p) < 2 {
		m.fail("unbalanced pattern")
	}
	if at == len(m.text) || m.text[at] != p[0] {
		return noMatch, ""
	}
	for open := 1; at+1 < len(m.text); {
		m.spend(1)
		switch at++; m.text[at] {
		case p[1]:
			if open--; open == 0 {
				return at + 1, p[2:]
			}
		case p[0]:
			open++
		}
	}
	return noMatch, ""
}

func (m *matcher) frontier(at int, p string) (end int, rest string) {
	if !strings.HasPrefix(p, "[") {
		m.fail("missing '[' after '%f' in pattern")
	}
	set, rest := m.cutClass(p)
	var before, after byte
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	return matchIf(!inSet(before, set) && inSet(after, set), at), rest
}

// cutClass takes what describes one character, such as "a", "%d" or "[^,]", off p.
func (m *matcher) cutClass(p string) (class, rest string) {
	size := 1
	switch p[0] {
	case '%':
		if size = 2; len(p) < 2 {
			m.fail("malformed pattern (ends with '%')")
		}
	case '[':
		if strings.HasPrefix(p, "[^") {
			size++
		}
		for first := size; size >= len(p) || p[size] != ']' || size == first; size++ {
			if size >= len(p) {
				m.fail("malformed pattern (missing ']')")
			}
			if p[size] == '%' {
				size++
			}
		}
		size++
	}
	return p[:size], p[size:]
}

// has reports whether the text has a character of class at an offset.
func (m *matcher) has(at int, class string) bool {
	if m.spend(len(class)); at >= len(m.text) {
		return false
	}
	switch b := m.text[at]; class[0] {
	case '.':
		return true
	case '%':
		return inClass(b, class[1])
	case '[':
		return inSet(b, class)
	default:
		return b == class[0]
	}
}

func inSet(b byte, set string) bool {
	items, negated := strings.CutPrefix(set[1:len(set)-1], "^")
	for found := false; items != ""; {
		switch {
		case items[0] == '%' && len(items) > 1:
			found, items = inClass(b, items[1]), items[2:]
		case len(items) > 2 && items[1] == '-':
			found, items = items[0] <= b && b <= items[2], items[3:]
		default:
			found, items = items[0] == b, items[1:]
		}
		if found {
			return !negated
		}
	}
	return negated
}

// inClass reports whether b matches "%" and name, in the C locale.
func inClass(b, name byte) bool {
	const lower = 'a' - 'A'
	letter := 'a' <= b|lower && b|lower <= 'z'
	var in bool
	switch name | lower {
	case 'a':
		in = letter
	case 'c':
		in = b < ' ' || b == 0x7f
	case 'd':
		in = isDigit(b)
	case 'l':
		in = letter && b >= 'a'
	case 'p':
		in = ' ' < b && b < 0x7f && !letter && !isDigit(b)
	case 's':
		in = b == ' ' || '\t' <= b && b <= '\r'
	case 'u':
		in = letter && b < 'a'
	case 'w':
		in = letter || isDigit(b)
	case 'x':
		in = isDigit(b) || letter && b|lower <= 'f'
	case 'z':
		in = b == 0
	default:
		return b == name
	}
	return in == (name >= 'a')
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
