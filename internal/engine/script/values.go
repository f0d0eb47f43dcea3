package script

import (
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// This file has all of the package's unsafe code. It is what lets a script take
// and return thousands of strings without an allocation for each.

const (
	slabValues = 512
	slabBytes  = 16 << 10
)

// slabs boxes values in bulk. A full slab is left to the collector; the current
// ones are reused by the next run, so no value may outlive its own.
type slabs struct {
	strings []lua.LString
	numbers []lua.LNumber
	bytes   []byte
}

func (s *slabs) reset() {
	clear(s.strings)
	s.strings, s.numbers, s.bytes = s.strings[:0], s.numbers[:0], s.bytes[:0]
}

// expect makes one slab of the next n strings, so that a run like this one can reuse it.
func (s *slabs) expect(n int) {
	if cap(s.strings)-len(s.strings) < n {
		s.strings = make([]lua.LString, 0, min(n, keepValues)+slabValues)
	}
}

// str boxes text without copying it.
func (s *slabs) str(text string) lua.LValue {
	if len(s.strings) == cap(s.strings) {
		s.strings = make([]lua.LString, 0, slabValues)
	}
	s.strings = append(s.strings, lua.LString(text))
	return boxed(lua.LString(""), unsafe.Pointer(&s.strings[len(s.strings)-1]))
}

func (s *slabs) num(n float64) lua.LValue {
	if len(s.numbers) == cap(s.numbers) {
		s.numbers = make([]lua.LNumber, 0, slabValues)
	}
	s.numbers = append(s.numbers, lua.LNumber(n))
	return boxed(lua.LNumber(0), unsafe.Pointer(&s.numbers[len(s.numbers)-1]))
}

// buffer returns an empty slice with room for n bytes.
func (s *slabs) buffer(n int) []byte {
	if n > slabBytes/8 {
		return make([]byte, 0, n)
	}
	if cap(s.bytes)-len(s.bytes) < n {
		s.bytes = make([]byte, 0, slabBytes)
	}
	at := len(s.bytes)
	s.bytes = s.bytes[:at+n]
	return s.bytes[at : at : at+n]
}

// copied boxes a copy of b.
func (s *slabs) copied(b []byte) lua.LValue { return s.str(asString(append(s.buffer(len(b)), b...))) }

// boxed returns a value of like's type that is stored at data.
func boxed(like lua.LValue, data unsafe.Pointer) lua.LValue {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&like))[1] = data
	return like
}

// asString views b, which must not change afterwards.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// asBytes views s for reading.
func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

var arrayOffset = func() uintptr {
	field, _ := reflect.TypeFor[lua.LTable]().FieldByName("array")
	if field.Type != reflect.TypeFor[[]lua.LValue]() {
		panic("gopher-lua's table layout has changed")
	}
	return field.Offset
}()

// arrayOf exposes the values of t at 1, 2, 3 and so on. Holes are lua.LNil.
func arrayOf(t *lua.LTable) *[]lua.LValue {
	return (*[]lua.LValue)(unsafe.Add(unsafe.Pointer(t), arrayOffset))
}
