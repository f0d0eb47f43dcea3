package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/vennkit/venn/internal/engine/resp"
)

const maxReplyDepth = 1000

// writeReply converts what a script returned. A table can hold itself, or the same
// data a billion times over, so a dry run first checks that the reply is within limits.
func (m *machine) writeReply(value lua.LValue, w resp.Writer) {
	if _, ok := value.(*lua.LTable); ok {
		room := m.rt.opts.MemoryLimit
		m.measure(value, 0, &room)
		m.fuel = 1<<31 - 1 // from here on, the reply must not be cut short
	}
	m.write(value, 0, w)
}

func (m *machine) measure(value lua.LValue, depth int, room *int64) {
	*room -= valueSize
	switch v := value.(type) {
	case lua.LString:
		*room -= int64(len(v))
	case *lua.LTable:
		if m.spend(functionFuel); depth == maxReplyDepth {
			return
		}
		switch kind, inner := classify(v); kind {
		case "":
			for _, item := range items(v) {
				m.measure(item, depth+1, room)
			}
		case "map", "set", "verbatim_string":
			m.each(contents(inner.(*lua.LTable)), func(key, value lua.LValue) {
				m.measure(key, depth+1, room)
				m.measure(value, depth+1, room)
			})
		default:
			m.measure(inner, depth+1, room)
		}
	}
	if *room < 0 {
		m.outOfMemory()
	}
}

var replyKinds = [...]struct {
	field string
	holds lua.LValueType
}{
	{"err", lua.LTString}, {"ok", lua.LTString}, {"double", lua.LTNumber}, {"big_number", lua.LTString},
	{"verbatim_string", lua.LTTable}, {"map", lua.LTTable}, {"set", lua.LTTable},
}

// classify returns the field that makes t something other than a list, if it has one.
func classify(t *lua.LTable) (field string, value lua.LValue) {
	for _, kind := range replyKinds {
		if v := t.RawGetString(kind.field); v != lua.LNil && v.Type() == kind.holds {
			return kind.field, v
		}
	}
	return "", nil
}

// items returns a list up to its first nil.
func items(t *lua.LTable) []lua.LValue {
	array := *arrayOf(t)
	if end := slices.IndexFunc(array, func(v lua.LValue) bool { _, hole := v.(*lua.LNilType); return hole }); end >= 0 {
		return array[:end]
	}
	return array
}

func (m *machine) write(value lua.LValue, depth int, w resp.Writer) {
	switch v := value.(type) {
	case lua.LString:
		w.Bulk(asBytes(string(v)))
	case lua.LNumber:
		w.Int(toInt64(float64(v)))
	case lua.LBool:
		switch {
		case m.result.resp3:
			w.Bool(bool(v))
		case bool(v):
			w.Int(1)
		default:
			w.Null()
		}
	case *lua.LTable:
		m.writeTable(v, depth, w)
	default:
		w.Null()
	}
}

func (m *machine) writeTable(t *lua.LTable, depth int, w resp.Writer) {
	if depth == maxReplyDepth {
		w.Error("ERR reached lua stack limit")
		return
	}
	// A Writer may keep a string, and a script's live in memory that is reused.
	text := func(v lua.LValue) string { return strings.Clone(lua.LVAsString(v)) }
	switch kind, inner := classify(t); kind {
	case "err":
		w.Error(text(inner))
	case "ok":
		w.Simple(text(inner))
	case "double":
		w.Double(float64(inner.(lua.LNumber)))
	case "big_number":
		w.BigNumber(text(inner))
	case "verbatim_string":
		fields := inner.(*lua.LTable)
		w.Verbatim(text(fields.RawGetString("format")), text(fields.RawGetString("string")))
	case "map", "set":
		m.writeEntries(contents(inner.(*lua.LTable)), kind == "map", depth, w)
	default:
		list := items(t)
		w.Array(len(list))
		for _, item := range list {
			m.write(item, depth+1, w)
		}
	}
}

func (m *machine) writeEntries(t *lua.LTable, withValues bool, depth int, w resp.Writer) {
	n := 0
	if m.each(t, func(_, _ lua.LValue) { n++ }); withValues {
		w.Map(n)
	} else {
		w.Set(n)
	}
	m.each(t, func(key, value lua.LValue) {
		if m.write(key, depth+1, w); withValues {
			m.write(value, depth+1, w)
		}
	})
}
