package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

var (
	// clock matches the time of day and the zone at the end of a date.
	clock = regexp.MustCompile(`(?i)(?:T|,? +(?:at +)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? *([ap]m)? *(?:Z|UTC|GMT)? *(?:([+-])(\d\d):?(\d\d)?)?$`)
	// dayParts matches the numbers and words of a calendar day.
	dayParts = regexp.MustCompile(`(?i)(\d+)(?:st|nd|rd|th)?|(\pL+)`)
)

const (
	// firstUnixYear keeps digits such as 240131140500 from passing as a time in the 1970s.
	firstUnixYear = 1990
	// eastAsianMarks follow the parts of a date that starts with its year, or name its weekday.
	eastAsianMarks = "年月日火水木金土曜년월일화수목금토요"
)

// farAhead reports whether a year is too late to be what a doubtful spelling means.
func farAhead(year int) bool { return year > time.Now().Year()+1 }

// Date reads a date with an optional time, as text, as a spreadsheet's day
// number or as Unix time. A time with no zone is in UTC. It also returns which
// order of day and month the cell shows that its file uses; if that is
// Unsettled, the value is the one by the given order.
func Date(cell string, order Reading, epoch1904 bool) (time.Time, Reading, error) {
	cell = strings.ReplaceAll(width.Fold.String(strings.TrimSpace(cell)), "\u202f", " ")
	moment, ok := numericDate(asStored(cell), epoch1904)
	shows := Either
	if !ok {
		moment, shows, ok = writtenDate(cell, order)
	}
	if !ok || moment.Year() < 1950 || moment.Year() > 2200 {
		return time.Time{}, Either, fmt.Errorf("%q is not a date; write it as 2024-01-31 or 2024-01-31 14:05", cell)
	}
	return moment, shows, nil
}

func numericDate(cell string, epoch1904 bool) (time.Time, bool) {
	whole := leadingDigits(cell)
	if len(whole) < 5 {
		return time.Time{}, false
	}
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil {
		return time.Time{}, false
	}
	var unix time.Time
	switch len(whole) {
	case 5:
		epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
		if epoch1904 {
			epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
		return time.Unix(epoch.Unix()+int64(math.Round(number*86400)), 0).UTC(), true
	case 9, 10:
		unix = time.Unix(int64(number), 0).UTC()
	case 12, 13:
		unix = time.Unix(int64(number/1000), 0).UTC()
	}
	if year := unix.Year(); year >= firstUnixYear && !farAhead(year) {
		return unix, true
	}
	const compact = "20060102150405"
	if n := len(whole); n < len("20060102") || n > len(compact) || n%2 != 0 {
		return time.Time{}, false
	}
	moment, err := time.Parse(compact[:len(whole)], withoutZeroFraction(cell))
	return moment, err == nil && (len(whole) == len("20060102") || !farAhead(moment.Year()))
}

func writtenDate(cell string, order Reading) (time.Time, Reading, bool) {
	if moment, err := time.Parse(time.DateTime, cell); err == nil {
		return moment, Either, true
	}
	sinceMidnight, ok := time.Duration(0), true
	if parts := clock.FindStringSubmatch(cell); parts != nil {
		cell = strings.TrimSuffix(cell, parts[0])
		sinceMidnight, ok = timeOfDay(parts)
	}
	day, shows, dayOK := calendarDay(cell, order)
	return day.Add(sinceMidnight), shows, ok && dayOK
}

// timeOfDay turns a match of clock into the time since midnight in UTC.
func timeOfDay(parts []string) (time.Duration, bool) {
	hour, minute, second := atoi(parts[1]), atoi(parts[2]), atoi(parts[3])
	ok := hour < 24 && minute < 60 && second < 61
	if half := strings.ToLower(parts[4]); half != "" {
		ok = ok && hour <= 12
		if hour %= 12; half == "pm" {
			hour += 12
		}
	}
	offset := atoi(parts[6])*60 + atoi(parts[7])
	if parts[5] == "-" {
		offset = -offset
	}
	return time.Duration((hour*60+minute-offset)*60+second) * time.Second, ok
}

func calendarDay(cell string, order Reading) (time.Time, Reading, bool) {
	var numbers []string
	month, mayStartWithYear := 0, strings.Contains(cell, "-")
	for _, part := range dayParts.FindAllStringSubmatch(cell, -1) {
		named := monthNamed(part[2])
		switch {
		case part[1] != "":
			numbers = append(numbers, part[1])
		case named > 0 && month == 0:
			month = named
		case strings.Trim(part[2], eastAsianMarks) == "":
			mayStartWithYear = true
		case !isWeekday(part[2]) && part[2] != "г" && part[2] != "р": // those two abbreviate "year"
			return time.Time{}, Either, false
		}
	}
	if month > 0 && len(numbers) == 2 {
		if len(numbers[0]) == 4 {
			numbers[0], numbers[1] = numbers[1], numbers[0]
		}
		day, ok := makeDay(numbers[1], month, atoi(numbers[0]))
		return day, Either, ok
	}
	if month > 0 || len(numbers) != 3 {
		return time.Time{}, Either, false
	}
	if len(numbers[0]) == 4 {
		day, ok := makeDay(numbers[0], atoi(numbers[1]), atoi(numbers[2]))
		return day, Either, ok
	}
	if len(numbers[2]) != 4 && mayStartWithYear {
		return time.Time{}, Either, false // 24-01-15 could also start with its year
	}
	dayFirst, dayFits := makeDay(numbers[2], atoi(numbers[1]), atoi(numbers[0]))
	monthFirst, monthFits := makeDay(numbers[2], atoi(numbers[0]), atoi(numbers[1]))
	switch {
	case !monthFits:
		return dayFirst, DayFirst, dayFits
	case !dayFits:
		return monthFirst, MonthFirst, true
	case dayFirst.Equal(monthFirst):
		return dayFirst, Either, true
	case order == MonthFirst:
		return monthFirst, Unsettled, true
	}
	return dayFirst, Unsettled, true
}

func makeDay(yearDigits string, month, day int) (time.Time, bool) {
	year := atoi(yearDigits)
	if len(yearDigits) == 2 {
		if year += 1900; year < 1969 {
			year += 100
		}
		if farAhead(year) { // 24/01/31 starts with its year
			return time.Time{}, false
		}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, date.Year() == year && int(date.Month()) == month && date.Day() == day
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

// atoi reads digits that a pattern has matched; none at all are 0.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
