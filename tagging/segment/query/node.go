// Package query reads and writes the text of audience queries, such as
//
//	gold AND (tea OR "tea club") AND NOT segment(lapsed)
//
// It knows nothing of a store: names come back as written, and package segment gives them meaning.
package query

import "iter"

// Limits on the text of one query.
const (
	MaxBytes = 64 << 10
	MaxDepth = 64
)

// Whole is a Share of 100%: shares are counted in millionths.
const Whole = 1_000_000

// Kind says what a Node selects. The kind of a function is its name.
type Kind string

// The kinds of node.
const (
	Tag       Kind = "tag"
	Prefix    Kind = "prefix"
	And       Kind = "and"
	Or        Kind = "or"
	Not       Kind = "not"
	All       Kind = "all"
	Untagged  Kind = "untagged"
	Segment   Kind = "segment"
	AtLeast   Kind = "atleast"
	Followers Kind = "followers"
	Following Kind = "following"
	Liked     Kind = "liked"
	Entrants  Kind = "entrants"
	Winners   Kind = "winners"
	Sample    Kind = "sample"
)

// Node is one part of a parsed query.
type Node struct {
	Kind Kind
	// Name is the tag, the prefix without its star, a sample's label, or a function's one argument.
	Name string
	// Min is how many operands of an AtLeast must match.
	Min int
	// Share is how much a Sample picks, out of Whole.
	Share    int
	Operands []*Node
	// Start and End are the byte offsets of a tag, prefix or function in the text it came from.
	Start, End int
}

// Walk yields n and everything under it, in the order of the text.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, operand := range n.Operands {
		if !operand.walk(yield) {
			return false
		}
	}
	return true
}
