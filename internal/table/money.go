package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"
)

const dashes = "-−–—"

// The words that may stand beside a number, besides ISO codes. Any other could change its value, as "mio" and "ct" do.
var (
	currencyWords = strings.Fields("fr sfr kr dkr nkr skr zł zl kč kc ft lei kn km din tl r rs rp rm tk ksh sr dh da bs gs dm cfa " +
		"rmb ntd nis ves mru sle zwg btc руб р грн лв 円 元 원 đ")
	countryWords = strings.Fields("us u c ca can cdn a au nz hk s sg nt mx mex r ar cl co rd cn jp e") // as in US$
	measureWords = strings.Fields("x pc pcs ea st stk szt ks ud uds un pz box pk kg lb lbs oz ml 个 件 個 点 개")
)

var (
	label = regexp.MustCompile(`\(([^()]*)\)`)
	// spacedThousands matches digits whose spaces or apostrophes stand where thousands do.
	spacedThousands = regexp.MustCompile(`^\d{1,3}(?:[\pZ'’]\d{2,3})*[\pZ'’]\d{3}(?:[.,]\d+)?$`)
)

// Unit returns the currency written beside a number, such as "£" or "EUR"; "" if there is none.
func Unit(cell string) string {
	_, unit, _ := bareNumber(cell)
	return unit
}

// bareNumber splits a number from its currency, its sign and its spaces. It has no digits if those make no sense.
func bareNumber(cell string) (digits, unit string, negative bool) {
	before, digits, after := cutDigits(width.Fold.String(cell))
	if before != "" || after != "" {
		var signed, named bool
		digits, after = cutWholePrice(digits, after)
		negative, signed = signAround(before, after)
		unit, named = unitIn(before + " " + after)
		// Fr. -.50 is half a franc, and $-.50 half a dollar owed.
		doubtful := negative && leadingDigits(digits) == "" && unit != "" && unit != "$"
		if !signed || !named || doubtful {
			return "", "", false
		}
	}
	if strings.ContainsFunc(digits, isGroupMark) && spacedThousands.MatchString(digits) {
		digits = strings.Join(strings.FieldsFunc(digits, isGroupMark), "")
	}
	return digits, unit, negative
}

func isGroupMark(r rune) bool { return unicode.IsSpace(r) || r == '\'' || r == '’' }

// cutDigits cuts a cell before its first digit and after its last.
func cutDigits(cell string) (before, digits, after string) {
	isDigitRune := func(r rune) bool { return '0' <= r && r <= '9' }
	first, last := strings.IndexFunc(cell, isDigitRune), strings.LastIndexFunc(cell, isDigitRune)
	if first < 0 {
		return "", "", ""
	}
	if first > 0 && (cell[first-1] == '.' || cell[first-1] == ',') {
		// The point in Rs.50 belongs to the word.
		if previous, _ := utf8.DecodeLastRuneInString(cell[:first-1]); !unicode.IsLetter(previous) {
			first--
		}
	}
	return cell[:first], cell[first : last+1], cell[last+1:]
}

// cutWholePrice takes off the dash of 12.-, 12,-, 12:- and 12/-, which says that there are no cents.
func cutWholePrice(digits, after string) (number, rest string) {
	if after == "" || strings.IndexByte(".,:/", after[0]) < 0 {
		return digits, after
	}
	mark, rest := after[:1], strings.TrimLeft(after[1:], dashes)
	if rest == after[1:] {
		return digits, after
	}
	if strings.ContainsAny(digits, ".,") && strings.ContainsAny(mark, ".,") {
		digits += mark + "0" // which settles 1.234,-
	}
	return digits, rest
}

// signAround reads a minus on either side of a number, or brackets that enclose it.
func signAround(before, after string) (negative, ok bool) {
	if strings.Contains(before, ")") || strings.Contains(after, "(") {
		before, after = label.ReplaceAllString(before, "$1"), label.ReplaceAllString(after, "$1")
	}
	enclosed := strings.Contains(before, "(")
	balanced := enclosed == strings.Contains(after, ")") && !strings.Contains(before, ")") && !strings.Contains(after, "(")
	amidWords := strings.ContainsAny(strings.Trim(after, dashes), dashes) // as in 5 - EUR
	return enclosed || strings.ContainsAny(before, dashes) || strings.ContainsAny(after, dashes), balanced && !amidWords
}

// unitIn returns the currency that the text around a number names, and whether all of the text is understood.
func unitIn(text string) (unit string, ok bool) {
	var sign, word string
	if at := strings.IndexFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }); at >= 0 {
		_, size := utf8.DecodeRuneInString(text[at:])
		sign, text = text[at:at+size], text[:at]+" "+text[at+size:]
	}
	isPadding := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(dashes+"+()'.", r) }
	for next := range strings.FieldsFuncSeq(text, isPadding) {
		if slices.Contains(measureWords, strings.ToLower(next)) {
			continue
		}
		if word != "" {
			return "", false
		}
		word = next
	}
	lower := strings.ToLower(word)
	if sign != "" && slices.Contains(countryWords, lower) {
		return word + sign, true
	}
	return cmp.Or(word, sign), sign != "¢" && (word == "" || isCurrency(lower))
}

func isCurrency(word string) bool {
	_, err := currency.ParseISO(word)
	return err == nil || slices.Contains(currencyWords, word)
}
