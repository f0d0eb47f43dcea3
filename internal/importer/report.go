package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

const mostExamples = 10

// Report says what an import did, or in a dry run would do.
type Report struct {
	Kind   string   `json:"kind"`
	DryRun bool     `json:"dry_run"`
	Files  []Layout `json:"files"`
	// Rows counts every row of data, skipped or not.
	Rows int `json:"rows"`
	// Users and Items count those that the rows are about, each once.
	Users    int `json:"users"`
	NewUsers int `json:"new_users"`
	Items    int `json:"items"`
	NewItems int `json:"new_items"`
	// Assignments counts the tags, likes or follows that were not there before.
	Assignments int `json:"assignments"`
	Removed     int `json:"removed"`
	// Unsubscribed counts the rows which say that their user must not be mailed.
	Unsubscribed int `json:"unsubscribed"`
	// Merged counts users known by address who were joined to a customer id.
	Merged     int       `json:"merged"`
	Skipped    int       `json:"skipped"`
	SkippedFor []Finding `json:"skipped_for"`
	Conflicts  []Finding `json:"conflicts"`
	Notes      []string  `json:"notes"`
	// Orders is set for that kind only.
	Orders *OrderCounts `json:"orders,omitempty"`
	// Summary is the report as lines for a person to read.
	Summary []string `json:"summary"`
}

// A Finding is something that happened some number of times.
type Finding struct {
	Reason   string   `json:"reason"`
	Count    int      `json:"count"`
	Examples []string `json:"examples,omitempty"`
}

// OrderCounts are the part of a report that is about orders.
type OrderCounts struct {
	Orders    int `json:"orders"`
	NewOrders int `json:"new_orders"`
	Returns   int `json:"return_lines"`
	Guests    int `json:"guest_lines"`
	// Customers counts everyone with an order in the history, and Groups those in each group.
	Customers int            `json:"customers"`
	Groups    map[string]int `json:"groups"`
	AsOf      string         `json:"as_of"`
}

func tally(findings *[]Finding, reason, example string) {
	at := slices.IndexFunc(*findings, func(f Finding) bool { return f.Reason == reason })
	if at < 0 {
		at, *findings = len(*findings), append(*findings, Finding{Reason: reason})
	}
	finding := &(*findings)[at]
	if finding.Count++; example != "" && len(finding.Examples) < mostExamples {
		finding.Examples = append(finding.Examples, example)
	}
}

func (r *run) conflict(reason, format string, args ...any) {
	r.count(func(report *Report) { tally(&report.Conflicts, reason, fmt.Sprintf(format, args...)) })
}

func (r *run) finish() Report {
	r.report.Summary = r.report.summary()
	return r.report
}

func counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func (r Report) summary() []string {
	var lines []string
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	number := func(n int) string { return humanize.Comma(int64(n)) }
	findings := func(label string, all []Finding) {
		for _, finding := range all {
			say(true, "%s (%s): %s", label, number(finding.Count), finding.Reason)
			for _, example := range finding.Examples {
				say(true, "  %s", example)
			}
		}
	}
	say(r.DryRun, "Dry run: nothing was written.")
	for i, file := range r.Files {
		say(i == 0 || file.reading() != r.Files[i-1].reading(), "%s: %s", file.Name, file.reading())
	}
	say(len(r.Files) > 0, "Read %s in %s, skipped %s.", counted(r.Rows, "row"), counted(len(r.Files), "file"), number(r.Skipped))
	say(r.Kind == "redis", "Read %s of sets, skipped %s.", counted(r.Rows, "member"), number(r.Skipped))
	say(r.Kind != "items", "Users: %s, of whom %s new.", number(r.Users), number(r.NewUsers))
	say(r.Merged > 0, "Joined %s known by address to a customer id.", counted(r.Merged, "user"))
	say(r.Unsubscribed > 0, "Unsubscribed: %s.", counted(r.Unsubscribed, "row"))
	say(r.Items > 0, "Items: %s, of which %s new.", number(r.Items), number(r.NewItems))
	if r.Kind == "likes" || r.Kind == "follows" {
		say(true, "New %s: %s.", r.Kind, number(r.Assignments))
	} else {
		say(true, "Tag assignments: %s added, %s removed.", number(r.Assignments), number(r.Removed))
	}
	if o := r.Orders; o != nil {
		say(true, "Orders: %s, of which %s new, with %s.", number(o.Orders), number(o.NewOrders), counted(o.Returns, "return line"))
		say(o.Customers > 0, "Scored %s as of %s:", counted(o.Customers, "customer"), o.AsOf)
		for _, group := range slices.Sorted(maps.Keys(o.Groups)) {
			say(o.Groups[group] > 0, "  %-20s %s", group, number(o.Groups[group]))
		}
	}
	findings("Skipped", r.SkippedFor)
	findings("Conflict", r.Conflicts)
	for _, note := range r.Notes {
		say(true, "Note: %s", note)
	}
	return lines
}

// reading says in a line how the table is read.
func (l Layout) reading() string {
	const mostUnused = 6
	var used []string
	for at, use := range l.Uses {
		if use != "" {
			used = append(used, fmt.Sprintf("%q as %s", l.Header[at], use))
		}
	}
	line := l.Format + "; read " + strings.Join(used, ", ")
	if len(l.Unused) > mostUnused {
		return line + "; left out " + counted(len(l.Unused), "other column")
	} else if len(l.Unused) > 0 {
		return fmt.Sprintf("%s; left out %q", line, l.Unused)
	}
	return line
}
