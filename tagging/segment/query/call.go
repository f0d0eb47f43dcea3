package query

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// usage shows how each function is called.
var usage = map[string]string{
	"all":       "all()",
	"untagged":  "untagged()",
	"segment":   "segment(name)",
	"atleast":   "atleast(2, tea, coffee, cocoa)",
	"followers": "followers(user)",
	"following": "following(user)",
	"liked":     "liked(item)",
	"entrants":  "entrants(lottery)",
	"winners":   "winners(lottery)",
	"sample":    "sample(10%, label)",
}

var percentage = regexp.MustCompile(`^(\d{0,3})(?:\.(\d{1,4}))?%$`)

// call parses a function call from its opening bracket on.
func (p *parser) call(name token) (*Node, error) {
	node := &Node{Kind: Kind(strings.ToLower(name.value)), Start: name.start}
	if usage[string(node.Kind)] == "" {
		err := p.errorAt(name, "unknown function %s; a tag with brackets needs double quotes", p.excerpt(name))
		err.Suggestion = Nearest(fmt.Sprintf("%.40s", node.Kind), slices.Sorted(maps.Keys(usage)))
		return nil, err
	}
	open := p.peek()
	p.next++
	wanted := ") as in " + usage[string(node.Kind)]
	var err error
	switch node.Kind {
	case All, Untagged:
	case AtLeast:
		wanted = "AND, OR, a comma or )"
		err = p.atLeastArguments(node)
	case Sample:
		err = p.sampleArguments(node)
	default:
		err = p.nameArgument(node)
	}
	if err != nil {
		return nil, err
	}
	node.End = p.peek().end
	return node, p.closing(open, wanted)
}

func (p *parser) expectedIn(node *Node, wanted string) error {
	return p.expected(wanted + " as in " + usage[string(node.Kind)])
}

func (p *parser) nameArgument(node *Node) error {
	switch argument := p.peek(); argument.kind {
	case tokenWord, tokenQuoted, tokenAnd, tokenOr, tokenNot:
		node.Name = argument.value
		p.next++
		return nil
	}
	return p.expectedIn(node, "a name")
}

func (p *parser) sampleArguments(node *Node) error {
	share := p.peek()
	digits := percentage.FindStringSubmatch(share.value)
	if digits == nil || share.value == "%" || !p.accept(tokenWord) {
		return p.expectedIn(node, "a percentage with up to four decimals")
	}
	node.Share, _ = strconv.Atoi(digits[1] + (digits[2] + "0000")[:4]) // the pattern let only digits through
	if node.Share > Whole {
		return p.errorAt(share, "a sample cannot be more than 100%%")
	}
	if !p.accept(tokenComma) {
		return p.expectedIn(node, "a comma and a label")
	}
	return p.nameArgument(node)
}

func (p *parser) atLeastArguments(node *Node) error {
	number := p.peek()
	var err error
	if node.Min, err = strconv.Atoi(number.value); err != nil || !p.accept(tokenWord) {
		return p.expectedIn(node, "a whole number")
	}
	for p.accept(tokenComma) {
		operand, err := p.nested(p.or)
		if err != nil {
			return err
		}
		node.Operands = append(node.Operands, operand)
	}
	if len(node.Operands) == 0 {
		return p.expectedIn(node, "a comma and the operands")
	}
	if p.peek().kind == tokenClose && (node.Min < 1 || node.Min > len(node.Operands)) {
		return p.errorAt(number, "atleast needs a number from 1 to %d, the number of its operands", len(node.Operands))
	}
	return nil
}
