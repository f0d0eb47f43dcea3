package query

import (
	"strconv"
	"strings"
)

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Quote writes a tag or other name as it must appear in a query: bare if it can be, else in quotes.
func Quote(name string) string {
	_, keyword := keywords[strings.ToLower(name)]
	if name == "" || keyword || strings.HasSuffix(name, "*") || strings.ContainsFunc(name, endsWord) {
		return `"` + escaper.Replace(name) + `"`
	}
	return name
}

// String writes the query in its standard spelling, which parses back to the same tree.
func (n *Node) String() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

// Percent is a Sample's share as a percentage.
func (n *Node) Percent() float64 { return float64(n.Share) / (Whole / 100) }

func (n *Node) write(out *strings.Builder) {
	switch n.Kind {
	case Tag:
		out.WriteString(Quote(n.Name))
	case Prefix:
		if strings.ContainsFunc(n.Name, endsWord) {
			out.WriteString(Quote(n.Name) + "*")
		} else {
			out.WriteString(n.Name + "*")
		}
	case Not:
		out.WriteString("NOT ")
		n.writeOperand(out, n.Operands[0])
	case And, Or:
		for i, operand := range n.Operands {
			if i > 0 {
				out.WriteString(" " + strings.ToUpper(string(n.Kind)) + " ")
			}
			n.writeOperand(out, operand)
		}
	case AtLeast:
		out.WriteString("atleast(" + strconv.Itoa(n.Min))
		for _, operand := range n.Operands {
			out.WriteString(", ")
			operand.write(out)
		}
		out.WriteString(")")
	case Sample:
		out.WriteString("sample(" + strconv.FormatFloat(n.Percent(), 'f', -1, 64) + "%, " + Quote(n.Name) + ")")
	case All, Untagged:
		out.WriteString(string(n.Kind) + "()")
	default:
		out.WriteString(string(n.Kind) + "(" + Quote(n.Name) + ")")
	}
}

func (n *Node) writeOperand(out *strings.Builder, operand *Node) {
	if operand.Kind != Or && (operand.Kind != And || n.Kind == Or) {
		operand.write(out)
		return
	}
	out.WriteString("(")
	operand.write(out)
	out.WriteString(")")
}

// ReplaceTag returns text with the tag to wherever it names a tag that matches. The rest stays as
// its author typed it.
func ReplaceTag(text string, matches func(tag string) bool, to string) (string, error) {
	root, err := Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	copied := 0
	for node := range root.Walk() {
		if node.Kind != Tag || !matches(node.Name) {
			continue
		}
		replacement := Quote(to)
		if text[node.Start] == '"' { // NOT"tea" has only its quotes to part it from the keyword
			replacement = `"` + escaper.Replace(to) + `"`
		}
		out.WriteString(text[copied:node.Start] + replacement)
		copied = node.End
	}
	return out.String() + text[copied:], nil
}
