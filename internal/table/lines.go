package table

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"
)

const byteOrderMark = "\ufeff"

var (
	loneCR     = regexp.MustCompile(`\r(?:[^\n]|$)`)
	quotedCell = regexp.MustCompile(`(^|[\r\n,;\t|]) *(?:"[^"]*")+`)
	// endingCR passes over one before a separator, which is left when a script adds a column to lines that end in CRLF.
	endingCR = regexp.MustCompile(`\r[^\n,;\t|]|\r.*\r.`)
)

// endsLinesInCR reports whether a carriage return alone ends a line of some text, as it does the first or most of them.
func endsLinesInCR(head []byte) bool {
	if bytes.Count(head, []byte("\r")) == bytes.Count(head, []byte("\r\n")) {
		return false
	}
	head = quotedCell.ReplaceAll(bytes.TrimLeft(head, "\r\n"), []byte("${1}cell"))
	first, _, hasLF := bytes.Cut(head, []byte("\n"))
	return !hasLF || endingCR.Match(first) || bytes.HasSuffix(first, []byte("\r\r")) ||
		len(loneCR.FindAllIndex(head, -1)) > bytes.Count(head, []byte("\n"))+1
}

// quoting follows the double quotes of a record, line by line, to find where it ends.
type quoting struct {
	separator []byte
	open      bool // the text so far ends inside a quoted cell
	broken    bool // text follows the closing quote of a cell
}

func (q *quoting) follow(text []byte) {
	for len(text) > 0 {
		if !q.open {
			if q.separator[0] != '\t' {
				text = bytes.TrimLeftFunc(text, unicode.IsSpace)
			}
			if text, q.open = bytes.CutPrefix(text, []byte(`"`)); !q.open {
				_, text, _ = bytes.Cut(text, q.separator)
				continue
			}
		}
		var quote, doubled bool
		if _, text, quote = bytes.Cut(text, []byte(`"`)); !quote {
			return
		}
		if text, doubled = bytes.CutPrefix(text, []byte(`"`)); !doubled {
			var stray []byte
			stray, text, _ = bytes.Cut(text, q.separator)
			q.open, q.broken = false, q.broken || !slices.Contains([]string{"", "\n", "\r\n"}, string(stray))
		}
	}
}
