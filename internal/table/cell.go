package table

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Key reduces a column's name to its letters and digits in lower case, so that
// "Customer ID", "customer_id" and "CustomerID" are one name.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Text returns a cell trimmed and without the apostrophes that guard formulas.
func (t *Table) Text(cell string) string {
	if cell = strings.TrimSpace(cell); t.Exact {
		return cell
	}
	if cell = unguardInside(cell); guarded(cell) {
		return cell[1:]
	}
	return cell
}

var scientific = regexp.MustCompile(`^(\d)(?:[.,](\d+)[eE]\+?|[eE]\+)(\d{1,2})$`)

// exactDigits is how many digits of any whole number a float64 holds.
const exactDigits = 15

// withoutExponent turns a whole number that is known not to be rounded, such as 1.234567E7, into plain digits.
func withoutExponent(number string) string {
	if len(number) < 2 || !isDigit(number[0]) || isDigit(number[1]) {
		return number
	}
	parts := scientific.FindStringSubmatch(number)
	if parts == nil {
		return number
	}
	if exponent := atoi(parts[3]); len(parts[2]) <= exponent && exponent < exactDigits {
		return parts[1] + parts[2] + strings.Repeat("0", exponent-len(parts[2]))
	}
	return number
}

// asStored is withoutExponent for a number as programs store it. A spreadsheet
// shows a rounded number with a plus, and such text can end up in a workbook's cell too.
func asStored(cell string) string {
	if strings.Contains(cell, "+") {
		return cell
	}
	return withoutExponent(cell)
}

// bare returns a cell without what its format adds to a code.
func (t *Table) bare(cell string) string {
	if t.Typed {
		cell = asStored(cell)
	}
	return unguardInside(cell)
}

// ID returns the id in a cell. It is Code, and also reads 17,850 and full-width digits as plain digits.
func (t *Table) ID(cell string) (string, error) {
	if cell = strings.TrimSpace(cell); t.Exact {
		return cell, nil
	}
	return cleanID(t.bare(cell))
}

// Code returns the text in a cell, undoing what spreadsheets and exports do to
// numbers: '7300000000001, ="007" and 17850.0 are plain digits. It refuses a number
// whose digits are lost. A cell that is Missing has no code.
func (t *Table) Code(cell string) (string, error) {
	if cell = strings.TrimSpace(cell); t.Exact {
		return cell, nil
	}
	return cleanCode(t.bare(cell))
}

// dressedNumber matches a whole number with thousands or in full-width digits. Points
// and plain spaces do not count, since article and phone numbers are written with those.
var dressedNumber = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:[,'’\x{a0}\x{202f}]\d{3})+(?:[.,]00?)?|[０-９]+)$`)

func cleanID(cell string) (string, error) {
	if rest := cell[len(leadingDigits(cell)):]; rest == "" || rest[0] != ',' && rest[0] != '\'' && rest[0] < utf8.RuneSelf || !dressedNumber.MatchString(cell) {
		return cleanCode(cell)
	}
	return withoutZeroFraction(thousands.ReplaceAllString(width.Fold.String(cell), "$1")), nil
}

var (
	thousands = regexp.MustCompile(`\D(\d{3})`)
	// textFormula is how exports keep a spreadsheet from dropping leading zeros.
	textFormula = regexp.MustCompile(`^="[^"]*"$`)
)

func cleanCode(cell string) (string, error) {
	switch {
	case len(cell) < 2:
		return cell, nil
	case guarded(cell) || cell[0] == '\'' && (isDigit(cell[1]) || dressedNumber.MatchString(cell[1:]) || cell[1] == '#' || isRule(cell[1:]) || Missing(cell[1:])):
		return cell[1:], nil
	case cell[0] == '#' && isSpreadsheetError(cell):
		return "", fmt.Errorf("%s is a spreadsheet's error value", cell)
	case Missing(cell):
		return "", nil
	case cell[0] == '=' && textFormula.MatchString(cell):
		return cell[2 : len(cell)-1], nil
	case !isDigit(cell[0]):
		return cell, nil
	}
	if strings.IndexByte(".,eE", cell[1]) >= 0 {
		if parts := scientific.FindStringSubmatch(cell); parts != nil {
			// Every digit is there only when the fraction is as long as the exponent, and a float64 can hold them.
			whole, err := strconv.ParseUint(parts[1]+parts[2], 10, 53)
			if err == nil && atoi(parts[3]) == len(parts[2]) {
				return strconv.FormatUint(whole, 10), nil
			}
			return "", fmt.Errorf("a spreadsheet rounded the id to %s and its digits are lost; export the file again, or format the column as text before you save it", cell)
		}
	}
	return withoutZeroFraction(cell), nil
}

// withoutZeroFraction turns 17850.0 or 17850,00 into 17850. Zeros that could be thousands stay, as in 17.000.
func withoutZeroFraction(cell string) string {
	whole := leadingDigits(cell)
	rest := cell[len(whole):]
	if whole == "" || len(rest) < 2 || rest[0] != '.' && rest[0] != ',' || strings.Trim(rest[1:], "0") != "" {
		return cell
	}
	if len(rest) == len(".000") && len(whole) <= 3 {
		return cell
	}
	return whole
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func leadingDigits(s string) string {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[:n]
}

func isSpreadsheetError(cell string) bool {
	switch cell {
	case "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!":
		return true
	}
	return false
}

// Missing reports whether a cell is empty, or says so as databases and
// spreadsheets do.
func Missing(cell string) bool {
	switch strings.TrimSpace(cell) {
	case "", "NULL", "null", "NaN", "N/A", "n/a", "#N/A", `\N`:
		return true
	}
	return false
}

// Flag reads a yes-or-no cell. An empty cell is neither.
func Flag(cell string) (yes, ok bool) {
	switch strings.ToLower(withoutZeroFraction(strings.TrimSpace(cell))) {
	case "1", "yes", "y", "true", "t", "x", "✓":
		return true, true
	case "0", "no", "n", "false", "f":
		return false, true
	}
	return false, false
}

// listSeparators are what may separate a list's entries, likeliest first.
const listSeparators = ",|;"

// ListSeparator returns what separates the entries of some list cells, or ""
// if none has two entries.
func ListSeparator(cells ...string) string {
	for _, separator := range strings.Split(listSeparators, "") {
		for _, cell := range cells {
			if strings.Contains(cell, separator) && len(splitList(nil, cell, separator)) > 1 {
				return separator
			}
		}
	}
	return ""
}

// AppendList appends the entries of a list cell, trimmed, leaving out empty
// ones. An entry may be in double quotes, and the whole cell may be a JSON
// array. With no separator given, the cell's own is used.
func AppendList(entries []string, cell, separator string) ([]string, error) {
	if strings.HasPrefix(cell, "[") && json.Valid([]byte(cell)) {
		return appendJSONList(entries, cell)
	}
	if separator == "" {
		if separator = ListSeparator(cell); separator == "" {
			separator = ","
		}
	}
	return splitList(entries, cell, separator), nil
}

func appendJSONList(entries []string, cell string) ([]string, error) {
	var values []any
	decoder := json.NewDecoder(strings.NewReader(cell))
	decoder.UseNumber()
	if err := decoder.Decode(&values); err != nil {
		return entries, err
	}
	for _, value := range values {
		switch value.(type) {
		case nil:
		case string, json.Number:
			if entry := strings.TrimSpace(fmt.Sprint(value)); entry != "" {
				entries = append(entries, entry)
			}
		default:
			return entries, fmt.Errorf("a list may hold only strings and numbers, not %v", value)
		}
	}
	return entries, nil
}

func splitList(entries []string, cell, separator string) []string {
	for cell != "" {
		var entry string
		var quoted bool
		if entry, cell, quoted = cutQuoted(cell, separator); !quoted {
			entry, cell, _ = strings.Cut(cell, separator)
		}
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// cutQuoted takes a list's first entry if the whole of it is in double quotes.
func cutQuoted(list, separator string) (entry, rest string, ok bool) {
	inside, ok := strings.CutPrefix(strings.TrimLeft(list, " "), `"`)
	for i := 0; ok && i < len(inside); i++ {
		if inside[i] != '"' {
			continue
		}
		if strings.HasPrefix(inside[i+1:], `"`) {
			i++
			continue
		}
		rest, more := strings.CutPrefix(strings.TrimLeft(inside[i+1:], " "), separator)
		if more || rest == "" {
			return strings.ReplaceAll(inside[:i], `""`, `"`), rest, true
		}
		break
	}
	return "", list, false
}

// JoinList writes entries as a list cell that AppendList reads back.
func JoinList(entries []string) string {
	var list strings.Builder
	size := 0
	for _, entry := range entries {
		size += len(entry) + len(", ")
	}
	list.Grow(size)
	for i, entry := range entries {
		if i > 0 {
			list.WriteString(", ")
		}
		if needsQuotes(entry) {
			entry = `"` + strings.ReplaceAll(entry, `"`, `""`) + `"`
		}
		list.WriteString(entry)
	}
	return list.String()
}

func needsQuotes(entry string) bool {
	for i := range len(entry) {
		switch entry[i] {
		case ',', '|', ';', '"', '[':
			return true
		}
	}
	return Missing(entry)
}
