package importer

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/table"
)

// Options change how files are read and stored. The zero value finds columns
// by name, stops at a bad row and only adds.
type Options struct {
	// DryRun checks and counts, and writes nothing.
	DryRun bool
	// SkipBadRows leaves bad rows out and reports them.
	SkipBadRows bool
	// Encoding names the character set of text that is not UTF-8.
	Encoding string
	// Sheet names the sheet to read in a workbook.
	Sheet string
	// Columns gives the header of a field's column, by the field's name; "-" is no column.
	Columns map[string]string

	// Replace leaves each user in the files with the files' tags only, and unsubscribed if they had it.
	Replace bool
	// TagSeparator separates the tags in a list. By default it is found among comma, bar and semicolon.
	TagSeparator string
	// TagFrom names columns whose values become tags: Country gives country:france,
	// in place of any other country: tag. The form "prefix=Column" chooses the prefix.
	TagFrom []string
	// FlagColumns names yes-or-no columns that each stand for the tag of that name.
	FlagColumns []string

	// MinRating, if not zero, keeps only the likes rated at least that.
	MinRating float64

	// AsOf is the day on which customers are scored; by default that of the latest order.
	AsOf string
	// DateOrder is "dmy" or "mdy", for files that do not settle it themselves.
	DateOrder string
	// DecimalMark is "." or ",", for files that do not settle it themselves.
	DecimalMark string

	// Progress, if set, is called often, and never by two goroutines at once.
	Progress func(Progress)
}

// The stages of an import, in order. Only orders are scored.
const (
	Checking = "checking"
	Writing  = "writing"
	Scoring  = "scoring"
)

// Progress says how far a stage has come. Done and Total share a unit, which differs by stage.
type Progress struct {
	Stage string `json:"stage"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

var (
	dateOrders   = map[string]table.Reading{"": table.Either, "dmy": table.DayFirst, "mdy": table.MonthFirst}
	decimalMarks = map[string]table.Reading{"": table.Either, ".": table.DecimalPoint, ",": table.DecimalComma}
)

// kindNamed returns a kind, and refuses options that it would ignore.
func kindNamed(name string, opts Options) (*kind, error) {
	kind := kinds[name]
	if kind == nil {
		return nil, fault.NotFound("there is no kind of import %q; the kinds are %s", name, strings.Join(Kinds(), ", "))
	}
	for _, option := range []struct {
		flag  string
		given bool
		kinds string
	}{
		{"replace", opts.Replace, "users"},
		{"flag-column", len(opts.FlagColumns) > 0, "users"},
		{"tag-separator", opts.TagSeparator != "", "users items"},
		{"tag-from", len(opts.TagFrom) > 0, "users orders"},
		{"min-rating", opts.MinRating != 0, "likes"},
		{"as-of", opts.AsOf != "", "orders"},
		{"date-order", opts.DateOrder != "", "orders"},
		{"decimal-mark", opts.DecimalMark != "", "orders"},
	} {
		if option.given && !strings.Contains(option.kinds, name) {
			return nil, fault.Invalid("--%s does not apply to %s", option.flag, name)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(opts.Columns)) {
		if kind.field(field) == nil {
			return nil, fault.Invalid("--%s-column does not apply to %s", field, name)
		}
	}
	if _, known := dateOrders[opts.DateOrder]; !known {
		return nil, fault.Invalid("--date-order is dmy or mdy, not %q", opts.DateOrder)
	}
	if _, known := decimalMarks[opts.DecimalMark]; !known {
		return nil, fault.Invalid(`--decimal-mark is "." or ",", not %q`, opts.DecimalMark)
	}
	_, err := opts.lastMoment()
	return kind, err
}

// lastMoment returns the last second of AsOf in UTC, or the zero time.
func (o Options) lastMoment() (time.Time, error) {
	if o.AsOf == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, o.AsOf)
	if err != nil {
		return time.Time{}, fault.Invalid("--as-of is a day such as 2024-01-31, not %q", o.AsOf)
	}
	return day.AddDate(0, 0, 1).Add(-time.Second), nil
}
