package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

var tableLibrary = library{
	"concat":   tableConcat,
	"foreach":  tableForEach,
	"foreachi": tableForEachIndex,
	"getn":     func(c call) int { return c.pushInt(c.tableArg(1).Len()) },
	"insert":   tableInsert,
	"maxn":     tableMaxN,
	"remove":   tableRemove,
	"sort":     tableSort,
}

func tableConcat(c call) int {
	separator, t := c.optString(2, ""), c.tableArg(1)
	first, last := c.optInt(3, 1), c.optInt(4, t.Len())
	var out []byte
	for i := first; i <= last; i++ {
		v := getInt(t, i)
		size, ok := textSize(v)
		if !ok {
			c.fail(fmt.Sprintf("invalid value (%s) at index %d in table for 'concat'", v.Type(), i))
		}
		if out = appendText(c.grow(out, size+len(separator)), v); i < last {
			out = append(out, separator...)
		}
	}
	return c.pushBytes(out)
}

func tableForEach(c call) int {
	t, f := c.tableArg(1), c.functionArg(2)
	for key, value := c.next(t, lua.LNil); key != lua.LNil; key, value = c.next(t, key) {
		if result := c.apply(f, key, value); result != lua.LNil {
			return c.push(result)
		}
	}
	return 0
}

func tableForEachIndex(c call) int {
	t, f := c.tableArg(1), c.functionArg(2)
	for i := range t.Len() {
		if result := c.apply(f, c.num(float64(i+1)), getInt(t, i+1)); result != lua.LNil {
			return c.push(result)
		}
	}
	return 0
}

func tableInsert(c call) int {
	t := c.writableArg(1)
	position := t.Len() + 1
	switch c.L.GetTop() {
	case 2:
	case 3:
		end := position
		position = c.intArg(2)
		for i := end; i > position; i-- {
			c.spend(1)
			c.setInt(t, i, getInt(t, i-1))
		}
	default:
		c.fail("wrong number of arguments to 'insert'")
	}
	c.setInt(t, position, c.L.Get(-1))
	return 0
}

func tableRemove(c call) int {
	t := c.writableArg(1)
	n := t.Len()
	position := c.optInt(2, n)
	if position < 1 || position > n {
		return 0
	}
	array := *arrayOf(t)
	removed := array[position-1]
	c.spend(copy(array[position-1:], array[position:n]) / 4)
	c.setInt(t, n, lua.LNil)
	return c.push(removed)
}

func tableMaxN(c call) int {
	var largest lua.LNumber
	c.each(c.tableArg(1), func(key, _ lua.LValue) {
		if n, ok := key.(lua.LNumber); ok {
			largest = max(largest, n)
		}
	})
	return c.push(largest)
}

func tableSort(c call) int {
	t := c.writableArg(1)
	s := sorter{call: c}
	if c.L.Get(2) != lua.LNil {
		s.order = c.functionArg(2)
	}
	// The order function may change the table, so sort a copy.
	c.reserve(t.Len() * valueSize)
	s.values = append(s.values, (*arrayOf(t))[:t.Len()]...)
	s.sort(0, len(s.values)-1)
	for i, v := range s.values {
		c.setInt(t, i+1, v)
	}
	return 0
}

// sorter is a median-of-three quicksort that makes the same choices as Lua 5.1's,
// so that equal elements come out in the same order as on Redis.
type sorter struct {
	call
	values []lua.LValue
	order  *lua.LFunction
}

func (s *sorter) less(i, j int) bool {
	if uint(i) >= uint(len(s.values)) || uint(j) >= uint(len(s.values)) {
		s.fail("invalid order function for sorting")
	}
	a, b := s.values[i], s.values[j]
	if s.order != nil {
		return lua.LVAsBool(s.apply(s.order, a, b))
	}
	if x, ok := a.(lua.LString); ok {
		if y, ok := b.(lua.LString); ok {
			s.spend(1 + len(x)/bytesPerFuel)
			return x < y
		}
	}
	s.spend(1)
	return s.L.LessThan(a, b)
}

func (s *sorter) swap(i, j int) { s.values[i], s.values[j] = s.values[j], s.values[i] }

func (s *sorter) sort(low, high int) {
	for low < high {
		if s.less(high, low) {
			s.swap(low, high)
		}
		if high-low == 1 {
			return
		}
		middle := (low + high) / 2
		if s.less(middle, low) {
			s.swap(middle, low)
		} else if s.less(high, middle) {
			s.swap(middle, high)
		}
		if high-low == 2 {
			return
		}
		if split := s.partition(low, middle, high); split-low < high-split {
			s.sort(low, split-1)
			low = split + 1
		} else {
			s.sort(split+1, high)
			high = split - 1
		}
	}
}

func (s *sorter) partition(low, middle, high int) int {
	pivot := high - 1
	s.swap(middle, pivot)
	for i, j := low+1, pivot-1; ; i, j = i+1, j-1 {
		for s.less(i, pivot) {
			i++
		}
		for s.less(pivot, j) {
			j--
		}
		if j < i {
			s.swap(pivot, i)
			return i
		}
		s.swap(i, j)
	}
}
