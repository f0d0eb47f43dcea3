package arena

import "unsafe"

// Smaller tables are not worth a mapping of their own.
const minMappedTable = 64 << 10

// Table returns n zeroed words, to be given back with FreeTable.
func (a *Arena) Table(n int) []uint32 {
	a.used += 4 * int64(n)
	if n < minMappedTable {
		return make([]uint32, n)
	}
	return unsafe.Slice((*uint32)(unsafe.Pointer(&mapZeroed(4*n, true)[0])), n)
}

// FreeTable gives back a table, which may have been shortened. Nil is ignored.
func (a *Arena) FreeTable(table []uint32) {
	a.used -= 4 * int64(cap(table))
	if cap(table) >= minMappedTable {
		unmap(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(table))), 4*cap(table)))
	}
}
