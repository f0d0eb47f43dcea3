package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Reading is one of the two ways in which a file may spell dates, or numbers.
type Reading uint8

// A cell that is Either has one value however the file is read.
const (
	Either Reading = iota
	// DayFirst reads 01/02/2024 as 1 February, and MonthFirst as 2 January.
	DayFirst
	MonthFirst
	// DecimalPoint reads 1.234 as about one, and DecimalComma as over a thousand.
	DecimalPoint
	DecimalComma
	// Unsettled marks a cell whose value depends on the reading.
	Unsettled
)

// maxNumber keeps products of two numbers far from overflow.
const maxNumber = 1e12

// Number reads a quantity or an amount of money. It takes a currency before or
// after, separators between thousands, and a minus as a sign, a suffix or
// brackets. It also returns which decimal mark the cell shows that its file
// uses; if that is Unsettled, the value is the one by the given mark.
func Number(cell string, mark Reading) (float64, Reading, error) {
	digits, _, negative := bareNumber(cell)
	byPoint, pointFits := decimal(digits, '.', ',')
	byComma, commaFits := decimal(digits, ',', '.')
	value, shows := byPoint, Either
	switch {
	case pointFits && commaFits && byPoint != byComma:
		if shows = Unsettled; mark == DecimalComma {
			value = byComma
		}
	case pointFits && commaFits:
	case pointFits:
		shows = DecimalPoint
	case commaFits:
		value, shows = byComma, DecimalComma
	default:
		// Workbooks store small numbers with an exponent.
		var err error
		if value, err = strconv.ParseFloat(digits, 64); err != nil || !strings.ContainsAny(digits, "eE") {
			return 0, Either, fmt.Errorf("%q is not a number", cell)
		}
	}
	if math.Abs(value) >= maxNumber {
		return 0, Either, fmt.Errorf("%q is too large", cell)
	}
	if negative {
		value = -value
	}
	return value, shows, nil
}

// decimal reads digits with the given decimal mark and mark between thousands.
func decimal(digits string, point, group byte) (float64, bool) {
	whole, fraction, _ := strings.Cut(digits, string(point))
	if strings.IndexByte(whole, group) >= 0 {
		groups := strings.Split(whole, string(group))
		if lead := groups[0]; lead == "" || lead[0] == '0' || len(lead) > 3 || len(groups[len(groups)-1]) != 3 {
			return 0, false
		}
		for _, inner := range groups[1:] {
			if len(inner) != 3 && len(inner) != 2 { // India groups by two above the thousands
				return 0, false
			}
		}
		whole = strings.Join(groups, "")
	}
	if digits == "" || leadingDigits(whole) != whole || leadingDigits(fraction) != fraction {
		return 0, false
	}
	value, err := strconv.ParseFloat(whole+"."+fraction, 64)
	return value, err == nil
}
