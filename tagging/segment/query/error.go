package query

import (
	"fmt"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Error is a mistake at one place in a query.
type Error struct {
	Message string
	// Position counts characters (code points) from 1. One past the last means the end of the query.
	Position int
	// Suggestion, if there is one, is query text to put there instead.
	Suggestion string
}

// ErrorAt describes a mistake that starts at a byte offset of text.
func ErrorAt(text string, offset int, format string, args ...any) *Error {
	return &Error{
		Message:  fmt.Sprintf(format, args...),
		Position: utf8.RuneCountInString(text[:offset]) + 1,
	}
}

func (e *Error) Error() string {
	message := fmt.Sprintf("%s (at position %d)", e.Message, e.Position)
	if e.Suggestion != "" {
		message += "; did you mean " + e.Suggestion + "?"
	}
	return message
}

// Nearest returns the candidate fewest edits away from name, the first of them in a tie, or "" when
// there are no candidates.
func Nearest(name string, candidates []string) string {
	best, fewest := "", -1
	length := utf8.RuneCountInString(name)
	for _, candidate := range candidates {
		gap := utf8.RuneCountInString(candidate) - length
		if fewest >= 0 && max(gap, -gap) >= fewest {
			continue
		}
		if edits := levenshtein.ComputeDistance(name, candidate); fewest < 0 || edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best
}
