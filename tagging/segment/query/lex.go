package query

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuoted
	tokenQuotedPrefix
	tokenOpen
	tokenClose
	tokenComma
	tokenAnd
	tokenOr
	tokenNot
)

type token struct {
	kind       tokenKind
	value      string
	start, end int
}

var (
	punctuation = map[byte]tokenKind{'(': tokenOpen, ')': tokenClose, ',': tokenComma}
	keywords    = map[string]tokenKind{"and": tokenAnd, "or": tokenOr, "not": tokenNot}
)

func endsWord(r rune) bool {
	return r == '(' || r == ')' || r == ',' || r == '"' || unicode.IsSpace(r)
}

// lex splits text into tokens, the last of which is tokenEnd.
func lex(text string) ([]token, error) {
	tokens := make([]token, 0, 16)
	for at := 0; ; {
		rest := strings.TrimLeftFunc(text[at:], unicode.IsSpace)
		at = len(text) - len(rest)
		if rest == "" {
			return append(tokens, token{kind: tokenEnd, start: at, end: at}), nil
		}
		next, err := lexToken(text, at)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, next)
		at = next.end
	}
}

func lexToken(text string, start int) (token, error) {
	if kind, ok := punctuation[text[start]]; ok {
		return token{kind: kind, start: start, end: start + 1}, nil
	}
	if text[start] == '"' {
		return lexQuoted(text, start)
	}
	word := text[start:]
	if end := strings.IndexFunc(word, endsWord); end >= 0 {
		word = word[:end]
	}
	kind, ok := keywords[strings.ToLower(word)]
	if !ok {
		kind = tokenWord
	}
	return token{kind: kind, value: word, start: start, end: start + len(word)}, nil
}

// lexQuoted reads quoted text. The escapes are JSON's, so that any program can quote a tag, and a
// backslash may also stand before any punctuation.
func lexQuoted(text string, start int) (token, error) {
	var value strings.Builder
	for at := start + 1; at < len(text); {
		switch c := text[at]; {
		case c == '"' && strings.HasPrefix(text[at+1:], "*"):
			return token{tokenQuotedPrefix, value.String(), start, at + 2}, nil
		case c == '"':
			return token{tokenQuoted, value.String(), start, at + 1}, nil
		case c == '\\' && at+1 < len(text):
			decoded, size := unescape(text[at:])
			if decoded == "" {
				return token{}, ErrorAt(text, at, `unknown escape; write a backslash as \\ and a quote as \"`)
			}
			value.WriteString(decoded)
			at += size
		default:
			value.WriteByte(c)
			at++
		}
	}
	return token{}, ErrorAt(text, start, "this quote is never closed")
}

// unescape decodes the escape that text starts with, giving "" for a bad one, and says how long it is.
func unescape(text string) (decoded string, size int) {
	r, width := utf8.DecodeRuneInString(text[1:])
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return string(r), 1 + width
	}
	// Neighbouring \u escapes are decoded together, since two may make one character.
	for strings.HasPrefix(text[size:], `\u`) && size+6 <= len(text) {
		size += 6
	}
	size = max(size, 1+width)
	if json.Unmarshal([]byte(`"`+text[:size]+`"`), &decoded) != nil {
		return "", 0
	}
	return decoded, size
}
