package query

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Parse reads a query. Every error it returns is an *Error.
func Parse(text string) (*Node, error) {
	if len(text) > MaxBytes {
		return nil, ErrorAt(text, MaxBytes, "the query is longer than the limit of %d KiB", MaxBytes>>10)
	}
	if !utf8.ValidString(text) {
		at := strings.IndexRune(text, utf8.RuneError)
		return nil, ErrorAt(text, at, "the query is not UTF-8 text")
	}
	tokens, err := lex(text)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 1 {
		return nil, ErrorAt(text, 0, "the query is empty; all() selects everyone")
	}
	p := parser{text: text, tokens: tokens}
	root, err := p.or()
	if err != nil {
		return nil, err
	}
	if p.peek().kind != tokenEnd {
		return nil, p.afterOperand("AND or OR")
	}
	return root, nil
}

type parser struct {
	text   string
	tokens []token
	next   int
	depth  int
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) accept(kind tokenKind) bool {
	if p.peek().kind != kind {
		return false
	}
	p.next++
	return true
}

func (p *parser) or() (*Node, error)  { return p.chain(Or, tokenOr, p.and) }
func (p *parser) and() (*Node, error) { return p.chain(And, tokenAnd, p.operand) }

func (p *parser) chain(kind Kind, joiner tokenKind, operand func() (*Node, error)) (*Node, error) {
	var operands []*Node
	for more := true; more; more = p.accept(joiner) {
		node, err := operand()
		if err != nil {
			return nil, err
		}
		operands = append(operands, node)
	}
	if len(operands) == 1 {
		return operands[0], nil
	}
	return &Node{Kind: kind, Operands: operands}, nil
}

// nested parses what stands one level below the token just read.
func (p *parser) nested(parse func() (*Node, error)) (*Node, error) {
	if p.depth == MaxDepth {
		return nil, p.errorAt(p.tokens[p.next-1], "the query nests deeper than the limit of %d levels", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser) operand() (*Node, error) {
	first := p.peek()
	leaf := func(kind Kind, name string) (*Node, error) {
		return &Node{Kind: kind, Name: name, Start: first.start, End: first.end}, nil
	}
	switch {
	case p.accept(tokenNot):
		inner, err := p.nested(p.operand)
		if err != nil {
			return nil, err
		}
		return &Node{Kind: Not, Operands: []*Node{inner}}, nil
	case p.accept(tokenOpen):
		inner, err := p.nested(p.or)
		if err != nil {
			return nil, err
		}
		return inner, p.closing(first, "AND, OR or )")
	case p.accept(tokenQuoted):
		return leaf(Tag, first.value)
	case p.accept(tokenQuotedPrefix):
		return leaf(Prefix, first.value)
	case p.accept(tokenWord):
		if p.peek().kind == tokenOpen {
			return p.call(first)
		}
		if prefix, ok := strings.CutSuffix(first.value, "*"); ok {
			return leaf(Prefix, prefix)
		}
		return leaf(Tag, first.value)
	}
	err := p.expected("a tag, a function, NOT or (")
	if first.kind == tokenAnd || first.kind == tokenOr {
		err.Message += "; a tag of that name needs double quotes"
	}
	return nil, err
}

// closing reads the bracket that matches open.
func (p *parser) closing(open token, wanted string) error {
	switch {
	case p.accept(tokenClose):
		return nil
	case p.peek().kind == tokenEnd:
		return p.errorAt(open, "this ( is never closed")
	}
	return p.afterOperand(wanted)
}

// afterOperand explains a token that cannot follow a complete operand.
func (p *parser) afterOperand(wanted string) error {
	found, err := p.peek(), p.expected(wanted)
	switch {
	case found.kind == tokenClose:
		err.Message = "this ) closes nothing"
	case found.kind == tokenNot && strings.HasPrefix(wanted, "AND"):
		err.Suggestion = "AND NOT"
	case found.value == "&" || found.value == "&&":
		err.Suggestion = "AND"
	case found.value == "|" || found.value == "||":
		err.Suggestion = "OR"
	case found.kind == tokenWord && p.tokens[p.next-1].kind == tokenWord:
		err.Message += `; a name with spaces goes in straight double quotes, as in "tea club"`
	}
	return err
}

func (p *parser) expected(wanted string) *Error {
	found := p.peek()
	if found.kind == tokenEnd {
		return p.errorAt(found, "expected %s, but the query ends", wanted)
	}
	return p.errorAt(found, "expected %s, but found %s", wanted, p.excerpt(found))
}

func (p *parser) excerpt(t token) string {
	return fmt.Sprintf("'%.40s'", p.text[t.start:t.end])
}

func (p *parser) errorAt(t token, format string, args ...any) *Error {
	return ErrorAt(p.text, t.start, format, args...)
}
