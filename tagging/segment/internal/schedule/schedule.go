// Package schedule works out when a cron expression fires in a time zone.
//
// A schedule that names hours follows the wall clock, so across a daylight-saving change it still fires
// once: at the end of a skipped hour, and in the first of a repeated one. A schedule for every hour
// follows elapsed time.
package schedule

import (
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	cron "github.com/netresearch/go-cron"

	"github.com/vennkit/venn/internal/fault"
)

const (
	everyHour = 1<<24 - 1
	// searchYears reaches the next 29 February across a century that has none.
	searchYears = 9
)

var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DomL | cron.DowOrDom).
	WithMaxSearchYears(searchYears)

// Schedule is a series of moments, called slots.
type Schedule struct {
	spec *cron.SpecSchedule
	// interval, for "@every", replaces spec.
	interval time.Duration
	zone     *time.Location
}

// Parse reads five cron fields, or a shorthand such as "@daily" or "@every 15m".
func Parse(expression, zoneName string) (Schedule, error) {
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zoneName == "Local" { // which would differ between processes
		return Schedule{}, fault.Invalid("there is no time zone %.60q; use a name such as Europe/London or UTC", zoneName)
	}
	if strings.Contains(expression, "TZ=") {
		return Schedule{}, fault.Invalid("give the time zone on its own, not in the schedule")
	}
	parsed, err := parser.Parse(expression)
	if err != nil {
		return Schedule{}, fault.Invalid(`the schedule %.60q is not valid (%v); it takes minute, hour, day, month and weekday, as in "30 2 * * *"`, expression, err)
	}
	s := Schedule{zone: zone}
	switch parsed := parsed.(type) {
	case *cron.SpecSchedule:
		s.spec = parsed
	case cron.ConstantDelaySchedule:
		s.interval = parsed.Delay
	}
	if s.spec == nil && s.interval <= 0 || s.Next(time.Now()).IsZero() {
		return Schedule{}, fault.Invalid("the schedule %.60q never fires", expression)
	}
	return s, nil
}

// Next returns the first slot after a moment, or the zero time if there is none.
func (s Schedule) Next(after time.Time) time.Time {
	if s.spec == nil {
		return after.Truncate(s.interval).Add(s.interval).UTC()
	}
	after = after.In(s.zone)
	// Search one stretch of constant offset at a time; the parser's library then never meets a change.
	for from := after; ; {
		_, offset := from.Zone()
		_, end := from.ZoneBounds()
		slot := s.spec.Next(s.searchFrom(from, after).In(time.FixedZone("", offset)))
		if slot.IsZero() || end.IsZero() || slot.Before(end) {
			return slot.UTC()
		}
		_, nextOffset := end.Zone()
		if skipped := time.Duration(nextOffset-offset) * time.Second; s.followsWallClock() && slot.Before(end.Add(skipped)) {
			return end.UTC()
		}
		from = end
	}
}

func (s Schedule) followsWallClock() bool { return s.spec.Hour&everyHour != everyHour }

// searchFrom returns the moment after which slots count, in the stretch of constant offset that holds
// from: not before after, and not while the wall clock repeats itself.
func (s Schedule) searchFrom(from, after time.Time) time.Time {
	start, _ := from.ZoneBounds()
	if start.IsZero() {
		return after
	}
	_, offset := from.Zone()
	if _, before := start.Add(-time.Second).Zone(); before > offset && s.followsWallClock() {
		start = start.Add(time.Duration(before-offset) * time.Second)
	}
	if start.After(after) {
		return start.Add(-time.Second)
	}
	return after
}

// Latest returns the last slot that is after one moment and not after now, or the zero time.
func (s Schedule) Latest(after, now time.Time) (latest time.Time) {
	// Look back in growing strides, so that a long absence does not mean walking every slot missed.
	for stride := time.Minute; ; stride *= 8 {
		from, whole := now.Add(-stride), stride >= now.Sub(after)/8
		if whole {
			from = after
		}
		for slot := s.Next(from); !slot.IsZero() && !slot.After(now); slot = s.Next(slot) {
			latest = slot
		}
		if whole || !latest.IsZero() {
			return latest
		}
	}
}
