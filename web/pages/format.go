package pages

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/vennkit/venn/tagging/segment/query"
)

// inks is how many colours the style sheet has for avatars and diagrams.
const inks = 5

var functions = template.FuncMap{
	"number":    number,
	"big":       humanize.Comma,
	"bytes":     func(n int64) string { return humanize.IBytes(uint64(max(n, 0))) },
	"count":     count,
	"percent":   percent,
	"sentence":  sentence,
	"initials":  initials,
	"path":      pathOf,
	"audience":  audienceURL,
	"tagged":    tagURL,
	"stock":     totalStock,
	"past":      func(t time.Time) bool { return t.Before(time.Now()) },
	"stamp":     func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"quote":     query.Quote,
	"ago":       humanize.Time,
	"shorten":   shorten,
	"signed":    signed,
	"schedule":  scheduleName,
	"schedules": func() any { return commonSchedules },
	"lower":     strings.ToLower,
	"join":      strings.Join,
	"first":     cmp.Or[string],
	"ink":       func(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) % inks },
	"add":       func(a, b int) int { return a + b },
	"sub":       func(a, b int) int { return a - b },
	"list":      func(values ...any) []any { return values },
}

func number(n int) string { return humanize.Comma(int64(n)) }

// count writes a number with its noun, as in "1 user" and "1,200 users".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func signed(n int) string {
	switch {
	case n < 0:
		return "−" + number(-n)
	case n > 0:
		return "+" + number(n)
	}
	return "0"
}

// shorten is for SVG, which cannot cut text to fit.
func shorten(most int, text string) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// percent never rounds a few to none, or most to all.
func percent(part, whole int) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	switch {
	case part == 0 || part == whole:
		return fmt.Sprintf("%.0f%%", share)
	case share < 0.1:
		return "<0.1%"
	case share > 99.9:
		return ">99.9%"
	case share < 10 || share > 99:
		return fmt.Sprintf("%.1f%%", share)
	}
	return fmt.Sprintf("%.0f%%", share)
}

// sentence gives an error message a capital and a full stop.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(message)
	message = string(unicode.ToUpper(first)) + message[size:]
	if strings.HasSuffix(message, "?") || strings.HasSuffix(message, ".") {
		return message
	}
	return message + "."
}

func initials(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var letters []rune
	for _, word := range words[:min(len(words), 2)] {
		first, _ := utf8.DecodeRuneInString(word)
		letters = append(letters, unicode.ToUpper(first))
	}
	return cmp.Or(string(letters), "#")
}

// pathOf joins segments into a path, so that a name with a slash or a question mark stays one segment.
func pathOf(segments ...any) string {
	var path strings.Builder
	for _, segment := range segments {
		text := fmt.Sprint(segment)
		if text == "." || text == ".." {
			text += " " // a browser would resolve the dots, even escaped; the space is trimmed from any name
		}
		path.WriteString("/" + url.PathEscape(text))
	}
	return path.String()
}

// audienceURL is the Segments page for a query.
func audienceURL(text string) string { return "/segments?q=" + url.QueryEscape(text) }

func tagURL(tag string) string { return audienceURL(query.Quote(tag)) }
