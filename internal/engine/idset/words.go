package idset

import "math/bits"

// These loops cover the shortest of their slices, whose length must be a
// multiple of eight. A destination may be one of the sources.

type eight = [8]uint64

func and(dst, a, b []uint64) {
	for i, n := 0, min(len(dst), len(a), len(b)); i < n; i += 8 {
		d, x, y := (*eight)(dst[i:i+8]), (*eight)(a[i:i+8]), (*eight)(b[i:i+8])
		d[0], d[1], d[2], d[3] = x[0]&y[0], x[1]&y[1], x[2]&y[2], x[3]&y[3]
		d[4], d[5], d[6], d[7] = x[4]&y[4], x[5]&y[5], x[6]&y[6], x[7]&y[7]
	}
}

func or(dst, a, b []uint64) {
	for i, n := 0, min(len(dst), len(a), len(b)); i < n; i += 8 {
		d, x, y := (*eight)(dst[i:i+8]), (*eight)(a[i:i+8]), (*eight)(b[i:i+8])
		d[0], d[1], d[2], d[3] = x[0]|y[0], x[1]|y[1], x[2]|y[2], x[3]|y[3]
		d[4], d[5], d[6], d[7] = x[4]|y[4], x[5]|y[5], x[6]|y[6], x[7]|y[7]
	}
}

func andNot(dst, a, b []uint64) {
	for i, n := 0, min(len(dst), len(a), len(b)); i < n; i += 8 {
		d, x, y := (*eight)(dst[i:i+8]), (*eight)(a[i:i+8]), (*eight)(b[i:i+8])
		d[0], d[1], d[2], d[3] = x[0]&^y[0], x[1]&^y[1], x[2]&^y[2], x[3]&^y[3]
		d[4], d[5], d[6], d[7] = x[4]&^y[4], x[5]&^y[5], x[6]&^y[6], x[7]&^y[7]
	}
}

func countCommon(a, b []uint64) (count int) {
	for i, n := 0, min(len(a), len(b)); i < n; i += 8 {
		x, y := (*eight)(a[i:i+8]), (*eight)(b[i:i+8])
		count += bits.OnesCount64(x[0]&y[0]) + bits.OnesCount64(x[1]&y[1])
		count += bits.OnesCount64(x[2]&y[2]) + bits.OnesCount64(x[3]&y[3])
		count += bits.OnesCount64(x[4]&y[4]) + bits.OnesCount64(x[5]&y[5])
		count += bits.OnesCount64(x[6]&y[6]) + bits.OnesCount64(x[7]&y[7])
	}
	return count
}

// expand lists the ids in words from index at on, for as long as a word's are
// sure to fit. It returns their number and the index to go on from.
func expand(ids *[chunkLen]uint32, words []uint64, at int) (n, next int) {
	for ; at < len(words) && n <= chunkLen-64; at++ {
		for w := words[at]; w != 0; w &= w - 1 {
			ids[n&(chunkLen-1)] = uint32(at*64 + bits.TrailingZeros64(w))
			n++
		}
	}
	return n, at
}
