package orders

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"
)

// A Currency is a code such as GBP or a sign such as £, as a file writes it. "" is unknown.
type Currency string

// Join returns the more exact of two names, and whether they can mean one currency: $ fits USD and CAD, but not EUR.
func (c Currency) Join(other Currency) (Currency, bool) {
	switch {
	case other == "" || c == other || fold(string(c)) == fold(string(other)):
		return c, true
	case c == "":
		return other, true
	case other.stands(c):
		return c, true
	}
	return other, c.stands(other)
}

// stands reports whether a sign can stand for a name that is as exact or more so.
func (c Currency) stands(name Currency) bool {
	sign, usual := fold(string(c)), string(name)
	if unit, err := currency.ParseISO(usual); err == nil {
		usual = fmt.Sprint(currency.NarrowSymbol(unit))
		// A sign may name its country, as US$ and C$ do.
		if country := strings.TrimRightFunc(sign, isSign); country != sign && strings.HasPrefix(fold(string(name)), country) {
			sign = sign[len(country):]
		}
	}
	return strings.HasSuffix(fold(usual), sign)
}

func isSign(r rune) bool { return unicode.Is(unicode.Sc, r) }

func fold(name string) string { return strings.ToUpper(norm.NFKC.String(name)) }
