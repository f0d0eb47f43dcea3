package script

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/vennkit/venn/internal/engine/resp"
)

// resultBuilder is the resp.Writer that turns a command's reply into a Lua value.
// It must not panic, since the host is in the middle of a command.
type resultBuilder struct {
	c     call
	resp3 bool

	value  lua.LValue
	failed bool
	open   []aggregate
	room   int64 // below 0, the rest of the reply is dropped
}

// aggregate is an array, set or map that is being filled.
type aggregate struct {
	kind   string // "set" or "map" in RESP3, and otherwise empty
	size   int
	values []lua.LValue
}

func (b *resultBuilder) begin(c call) {
	b.c, b.value, b.failed, b.room = c, lua.LFalse, false, c.rt.opts.MemoryLimit
}

func (b *resultBuilder) finish() lua.LValue {
	if b.room < 0 {
		b.c.outOfMemory()
	}
	b.c.spend(int((b.c.rt.opts.MemoryLimit - b.room) / bytesPerFuel))
	value := b.value
	b.value = nil
	return value
}

func (b *resultBuilder) fits(size int) bool {
	b.room -= int64(size)
	return b.room >= 0
}

func (b *resultBuilder) add(v lua.LValue) {
	for len(b.open) > 0 {
		top := &b.open[len(b.open)-1]
		if top.values = append(top.values, v); len(top.values) < top.size {
			return
		}
		v, *top = b.table(*top), aggregate{}
		b.open = b.open[:len(b.open)-1]
	}
	b.value = v
}

func (b *resultBuilder) start(kind string, size int) {
	if !b.resp3 {
		kind = ""
	}
	if size == 0 {
		b.add(b.table(aggregate{kind: kind}))
	} else if b.fits(size * 2 * valueSize) {
		b.c.expect(size)
		b.open = append(b.open, aggregate{kind, size, make([]lua.LValue, 0, size)})
	}
}

func (b *resultBuilder) table(a aggregate) lua.LValue {
	if a.kind == "" {
		return newTable(a.values)
	}
	t := b.c.L.CreateTable(0, len(a.values))
	for i, v := range a.values {
		if a.kind == "set" {
			t.RawSet(v, lua.LTrue)
		} else if i%2 == 1 {
			t.RawSet(a.values[i-1], v)
		}
	}
	return record(b.c.L, a.kind, t)
}

func (b *resultBuilder) RESP3() bool         { return b.resp3 }
func (b *resultBuilder) Simple(s string)     { b.add(record(b.c.L, "ok", b.c.copied(asBytes(s)))) }
func (b *resultBuilder) Int(n int64)         { b.add(b.c.num(float64(n))) }
func (b *resultBuilder) BulkString(s string) { b.Bulk(asBytes(s)) }
func (b *resultBuilder) NullArray()          { b.Null() }
func (b *resultBuilder) Array(n int)         { b.start("", n) }
func (b *resultBuilder) Set(n int)           { b.start("set", n) }
func (b *resultBuilder) Map(n int)           { b.start("map", 2*n) }

func (b *resultBuilder) Error(message string) {
	b.failed = len(b.open) == 0
	b.add(record(b.c.L, "err", b.c.copied(asBytes(message))))
}

func (b *resultBuilder) Bulk(s []byte) {
	if b.fits(len(s)) {
		b.add(b.c.copied(s))
	}
}

func (b *resultBuilder) Null() {
	if b.resp3 {
		b.add(lua.LNil)
	} else {
		b.add(lua.LFalse)
	}
}

func (b *resultBuilder) Double(f float64) {
	if b.resp3 {
		b.add(record(b.c.L, "double", b.c.num(f)))
		return
	}
	var text [maxNumberText]byte
	b.Bulk(resp.AppendDouble(text[:0], f))
}

func (b *resultBuilder) Bool(v bool) {
	switch {
	case b.resp3:
		b.add(lua.LBool(v))
	case v:
		b.Int(1)
	default:
		b.Int(0)
	}
}

func (b *resultBuilder) BigNumber(digits string) {
	if b.resp3 {
		b.add(record(b.c.L, "big_number", b.c.copied(asBytes(digits))))
	} else {
		b.BulkString(digits)
	}
}

func (b *resultBuilder) Verbatim(format, text string) {
	if !b.resp3 {
		b.BulkString(text)
		return
	}
	t := record(b.c.L, "format", lua.LString(format))
	t.RawSetString("string", b.c.copied(asBytes(text)))
	b.add(record(b.c.L, "verbatim_string", t))
}
