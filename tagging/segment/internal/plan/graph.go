// Package plan turns boolean expressions over stored sets into short programs of set operations.
//
// NOT is a sign on a reference and never a set of its own, so it ends up as a difference, and the set
// of everyone is read only when the whole result is a complement. Equal parts are built once.
package plan

import (
	"encoding/binary"
	"slices"
)

// maxWidth bounds the operands of one step, since Lua cannot unpack many thousands of values.
const maxWidth = 1000

// Set is an expression in a Graph: the index of a node, doubled, plus one for its complement.
type Set int

// The sets that every Graph has.
const (
	Nobody   Set = 0
	Everyone Set = 1
)

// Not is everyone who is not in s.
func (s Set) Not() Set { return s ^ 1 }

func (s Set) isComplement() bool { return s&1 == 1 }

// node is a stored set, the union of anyOf, or what is in allOf and in noneOf none. Its operands are
// never complements.
type node struct {
	input                int // which stored set, counted from 1
	anyOf, allOf, noneOf []Set
	// votes, if not 0, makes it those who are in that many more of anyOf than of noneOf.
	votes int
}

// Graph holds expressions and shares their equal parts.
type Graph struct {
	nodes  []node
	byKey  map[string]Set
	inputs int
}

// NewGraph returns a graph with no inputs.
func NewGraph() *Graph {
	return &Graph{nodes: make([]node, 1, 16), byKey: map[string]Set{}}
}

// Input adds a stored set. Inputs are numbered from 1 in the order they are added.
func (g *Graph) Input() Set {
	g.inputs++
	return g.add(node{input: g.inputs})
}

func (g *Graph) add(n node) Set {
	g.nodes = append(g.nodes, n)
	return Set(2 * (len(g.nodes) - 1))
}

func (g *Graph) node(s Set) *node { return &g.nodes[s/2] }

// Or is everyone in at least one of sets.
func (g *Graph) Or(sets ...Set) Set {
	complements := make([]Set, len(sets))
	for i, s := range sets {
		complements[i] = s.Not()
	}
	return g.And(complements...).Not()
}

// And is everyone in all of sets.
func (g *Graph) And(sets ...Set) Set {
	sets = slices.Clone(sets)
	slices.Sort(sets)
	sets = slices.DeleteFunc(slices.Compact(sets), func(s Set) bool { return s == Everyone })
	for i, s := range sets {
		if s == Nobody || i > 0 && sets[i-1] == s.Not() {
			return Nobody
		}
	}
	switch {
	case len(sets) == 0:
		return Everyone
	case len(sets) == 1:
		return sets[0]
	case len(sets) > maxWidth:
		var parts []Set
		for part := range slices.Chunk(sets, maxWidth) {
			parts = append(parts, g.And(part...))
		}
		return g.And(parts...)
	}
	key := make([]byte, 0, 64)
	for _, s := range sets {
		key = binary.AppendUvarint(key, uint64(s))
	}
	result, ok := g.byKey[string(key)]
	if !ok {
		result = g.conjunction(sets)
		g.byKey[string(key)] = result
	}
	return result
}

func (g *Graph) conjunction(sets []Set) Set {
	var n node
	for _, s := range sets {
		if s.isComplement() {
			n.noneOf = append(n.noneOf, s.Not())
		} else {
			n.allOf = append(n.allOf, s)
		}
	}
	if len(n.allOf) == 0 {
		return g.add(node{anyOf: n.noneOf}).Not()
	}
	return g.add(n)
}

// AtLeast is everyone in n or more of sets, repeats included. It adds the sets up as a circuit adds
// bits, with one set for each binary digit of the sum, so the work is linear in len(sets) whatever n is.
func (g *Graph) AtLeast(n int, sets ...Set) Set {
	switch n {
	case 1:
		return g.Or(sets...)
	case len(sets):
		return g.And(sets...)
	}
	enough := Everyone // judging by the digits so far
	for column := slices.Clone(sets); len(column) > 0 || n > 0; n /= 2 {
		var digit Set
		digit, column = g.addColumn(column)
		if n%2 == 1 {
			enough = g.And(digit, enough)
		} else {
			enough = g.Or(digit, enough)
		}
	}
	return enough
}

// Tally is AtLeast as one step that counts member by member. That is the quicker way where a set
// operation has to touch each member too, and far slower on bitmaps.
func (g *Graph) Tally(n int, sets ...Set) Set {
	if n == 1 || n == len(sets) || len(sets) <= 3 || len(sets) > maxWidth {
		return g.AtLeast(n, sets...)
	}
	var ayes, noes []Set
	for _, s := range sets {
		if s.isComplement() { // a vote that everyone has, less one for each member
			n, noes = n-1, append(noes, s.Not())
		} else {
			ayes = append(ayes, s)
		}
	}
	isNobody := func(s Set) bool { return s == Nobody }
	ayes, noes = slices.DeleteFunc(ayes, isNobody), slices.DeleteFunc(noes, isNobody)
	// Whoever is in none of the sets must be out of the stored result.
	if n < 1 {
		return g.vote(1-n, noes, ayes).Not()
	}
	return g.vote(n, ayes, noes)
}

func (g *Graph) vote(margin int, ayes, noes []Set) Set {
	if margin > len(ayes) {
		return Nobody
	}
	return g.add(node{anyOf: ayes, noneOf: noes, votes: margin})
}

// addColumn reduces sets of equal weight to one, and carries sets of twice the weight.
func (g *Graph) addColumn(column []Set) (digit Set, carries []Set) {
	if len(column)%2 == 0 {
		column = append(column, Nobody)
	}
	for len(column) > 1 {
		a, b, c := column[0], column[1], column[2]
		both, either := g.And(a, b), g.Or(a, b)
		carry := g.Or(both, g.And(either, c))
		odd := g.Or(g.And(both, c), g.And(g.Or(either, c), carry.Not()))
		column, carries = append(column[3:], odd), append(carries, carry)
	}
	return column[0], carries
}
