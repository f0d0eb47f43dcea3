package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vennkit/venn/tagging/segment/internal/schedule"
)

const layout = "2006-01-02 15:04 -0700"

func moment(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(layout, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestSlots(t *testing.T) {
	for name, c := range map[string]struct {
		expression, zone string
		moments          []string // a start, then the slots that follow
	}{
		"a skipped hour fires at its end, once": {"15,45 2 * * *", "America/New_York", []string{
			"2027-03-13 02:30 -0500", "2027-03-13 02:45 -0500", "2027-03-14 03:00 -0400", "2027-03-15 02:15 -0400"}},
		"a repeated hour fires once": {"30 1 * * *", "America/New_York", []string{
			"2027-11-06 12:00 -0400", "2027-11-07 01:30 -0400", "2027-11-08 01:30 -0500"}},
		"also when asked within the repeat": {"30 1 * * *", "America/New_York", []string{
			"2027-11-07 01:10 -0500", "2027-11-08 01:30 -0500"}},
		"the hour after the repeat": {"0 2 * * *", "America/New_York", []string{
			"2027-11-06 12:00 -0400", "2027-11-07 02:00 -0500", "2027-11-08 02:00 -0500"}},
		"hourly goes on through the repeat": {"@hourly", "Europe/London", []string{
			"2027-10-31 00:30 +0100", "2027-10-31 01:00 +0100", "2027-10-31 01:00 +0000", "2027-10-31 02:00 +0000"}},
		"a skipped midnight": {"@daily", "America/Santiago", []string{
			"2027-09-04 12:00 -0400", "2027-09-05 01:00 -0300", "2027-09-06 00:00 -0300"}},
		"a change of half an hour": {"15 2 * * *", "Australia/Lord_Howe", []string{
			"2027-10-02 12:00 +1030", "2027-10-03 02:30 +1100", "2027-10-04 02:15 +1100"}},
		"several changes away": {"0 9 29 2 *", "Europe/Paris", []string{
			"2028-03-01 00:00 +0100", "2032-02-29 09:00 +0100"}},
		"day or weekday, as in cron": {"0 0 13 * fri", "UTC", []string{
			"2027-01-07 00:00 +0000", "2027-01-08 00:00 +0000", "2027-01-13 00:00 +0000"}},
		"the last day of a month": {"0 6 L * *", "Asia/Kathmandu", []string{
			"2027-02-01 00:00 +0545", "2027-02-28 06:00 +0545"}},
		"an interval": {"@every 20m", "UTC", []string{
			"2027-01-01 00:07 +0000", "2027-01-01 00:20 +0000", "2027-01-01 00:40 +0000"}},
	} {
		s, err := schedule.Parse(c.expression, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range c.moments[1:] {
			if got, want := s.Next(moment(t, c.moments[i])), moment(t, text); !got.Equal(want) {
				t.Errorf("%s: after %s came %s, want %s", name, c.moments[i], got.In(want.Location()).Format(layout), text)
			}
		}
	}
}

func TestLatest(t *testing.T) {
	now := moment(t, "2027-06-01 12:00 +0000")
	for _, c := range []struct{ expression, after, want string }{
		{"* * * * *", "1997-01-01 00:00 +0000", "2027-06-01 12:00 +0000"},
		{"0 3 1 1 *", "1997-01-01 00:00 +0000", "2027-01-01 03:00 +0000"},
		{"0 3 * * *", "2027-06-01 03:00 +0000", "0001-01-01 00:00 +0000"},
		{"* * * * *", "2027-07-01 00:00 +0000", "0001-01-01 00:00 +0000"},
	} {
		s, err := schedule.Parse(c.expression, "UTC")
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Latest(moment(t, c.after), now).Format(layout); got != c.want {
			t.Errorf("%s after %s: got %s, want %s", c.expression, c.after, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"nightly", "UTC", "minute, hour"},
		{"61 * * * *", "UTC", "not valid"},
		{"@every 1ms", "UTC", "not valid"},
		{"0 0 30 2 *", "Europe/Paris", "never fires"},
		{"@manual", "UTC", "never fires"},
		{"TZ=UTC 0 0 * * *", "UTC", "on its own"},
		{"@daily", "Europe/Lundon", "no time zone"},
		{"@daily", "Local", "no time zone"},
	} {
		if _, err := schedule.Parse(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q in %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
