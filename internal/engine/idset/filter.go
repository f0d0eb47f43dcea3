package idset

import (
	"slices"
	"sync"
)

var lists = sync.Pool{New: func() any { return new([]uint32) }}

// filter keeps the ids of s that are in all of others, or in none of them.
func filter(s Set, others []Set, inAll bool) (result Set) {
	withFiltered(s, others, inAll, func(ids []uint32) { result = Of(ids) })
	return result
}

// withFiltered is filter for a caller that does not keep the ids.
func withFiltered(s Set, others []Set, inAll bool, use func([]uint32)) {
	list := lists.Get().(*[]uint32)
	defer lists.Put(list)
	*list = s.Append((*list)[:0])
	for i := 0; i < len(others) && len(*list) > 0; i++ {
		*list = keep(*list, others[i], inAll)
	}
	use(*list)
}

// keep filters ids, in place, down to those inside s or those outside it.
func keep(ids []uint32, s Set, inside bool) []uint32 {
	// One search costs about as much as writing this many ids to a bitset, or clearing eight times as many words.
	const searchCost = 32
	if !s.isFlat() && searchCost*len(ids) < s.Len()+s.words()/8 {
		return slices.DeleteFunc(ids, func(id uint32) bool { return s.Contains(id) != inside })
	}
	var flip uint64
	if !inside {
		flip = 1
	}
	n := 0
	withWords(s, func(words []uint64) {
		// A branch on the bit would be mispredicted half of the time.
		for _, id := range ids {
			var word uint64
			if int(id/64) < len(words) {
				word = words[id/64]
			}
			ids[n] = id
			n += int(word>>(id%64)&1 ^ flip)
		}
	})
	return ids[:n]
}
