package table

import (
	"regexp"
	"strings"
)

// opensFormula reports whether a spreadsheet could run a cell as a formula.
func opensFormula(cell string) bool {
	return cell != "" && strings.IndexByte("=+-@\t\r", cell[0]) >= 0
}

// guarded reports whether a cell starts with an apostrophe that is not part of its text.
func guarded(cell string) bool {
	return len(cell) > 1 && cell[0] == '\'' && (cell[1] == '\'' || opensFormula(cell[1:]))
}

// guard puts an apostrophe before a value if needed says so.
func guard(value string, needed bool) string {
	if needed {
		return "'" + value
	}
	return value
}

// A spreadsheet that splits CSV on semicolons or tabs starts a cell after each of these, whatever quotes are around it.
const otherSeparators = ";\t\r\n"

var (
	innerFormula = regexp.MustCompile(`([` + otherSeparators + `]"*)('*[=+\-@])`)
	innerGuard   = regexp.MustCompile(`([` + otherSeparators + `]"*)'('*[=+\-@])`)
)

// guardInside turns x;=1 into x;'=1, and unguardInside undoes that.
func guardInside(value string) string {
	if !strings.ContainsAny(value, otherSeparators) {
		return value
	}
	return innerFormula.ReplaceAllString(value, "$1'$2")
}

func unguardInside(cell string) string {
	if !strings.Contains(cell, "'") || !strings.ContainsAny(cell, otherSeparators) {
		return cell
	}
	return innerGuard.ReplaceAllString(cell, "$1$2")
}
