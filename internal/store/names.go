package store

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vennkit/venn/internal/fault"
)

// The longest id and tag, in bytes.
const (
	MaxIDBytes  = 256
	MaxTagBytes = 200
)

// CleanID returns a user or item id as it is stored: trimmed, and lower-cased if it is an e-mail address.
func CleanID(raw string) (string, error) {
	id := strings.TrimSpace(raw)
	if IsAddress(id) && utf8.ValidString(id) {
		id = strings.ToLower(id)
	}
	return id, CheckText("an id", id, MaxIDBytes)
}

// CleanTag returns a tag as it is stored.
func CleanTag(raw string) (string, error) {
	tag := FoldTag(raw)
	return tag, CheckText("a tag", tag, MaxTagBytes)
}

// FoldTag trims, lower-cases and NFC-normalises text, and makes each run of spaces one.
func FoldTag(text string) string {
	if isFolded(text) || !utf8.ValidString(text) {
		return text
	}
	return norm.NFC.String(strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(text), " "))))
}

func isFolded(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	return true
}

// CleanAll applies CleanID or CleanTag to each value, into a new slice.
func CleanAll(raw []string, clean func(string) (string, error)) ([]string, error) {
	cleaned := make([]string, len(raw))
	for i, value := range raw {
		var err error
		if cleaned[i], err = clean(value); err != nil {
			return nil, err
		}
	}
	return cleaned, nil
}

// IsAddress reports whether text has the shape of an e-mail address: name@domain.tld, with no spaces.
func IsAddress(text string) bool {
	name, domain, found := strings.Cut(text, "@")
	if !found || name == "" || strings.Contains(domain, "@") || strings.ContainsFunc(text, unicode.IsSpace) {
		return false
	}
	dot := strings.LastIndexByte(domain, '.')
	return dot > 0 && dot < len(domain)-1
}

// CheckText refuses text that is empty, longer than limit bytes, not UTF-8 or
// holds a control character. What names the text in the message, as in "a tag".
func CheckText(what, text string, limit int) error {
	switch {
	case text == "":
		return fault.Invalid("%s cannot be empty", what)
	case len(text) > limit:
		return fault.Invalid("%s can have at most %d bytes; %.30q… has %d", what, limit, text, len(text))
	case !utf8.ValidString(text):
		return fault.Invalid("%s must be UTF-8 text; %q is not", what, text)
	case strings.ContainsFunc(text, unicode.IsControl):
		return fault.Invalid("%s cannot hold a control character, as %q does", what, text)
	}
	return nil
}
