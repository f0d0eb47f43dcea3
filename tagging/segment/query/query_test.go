package query_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/vennkit/venn/tagging/segment/query"
)

var spellings = map[string]string{
	`gold and (tea Or "tea club") AND not segment(lapsed)`: `gold AND (tea OR "tea club") AND NOT segment(lapsed)`,
	`a OR (b AND (NOT c))`:                                 `a OR b AND NOT c`,
	`NOT (a AND b) OR ((c))`:                               `NOT (a AND b) OR c`,
	"ATLEAST (2,a,b or c,\n\tnot d)":                       `atleast(2, a, b OR c, NOT d)`,
	`country:* AND Sample(10.50%,"hold out")`:              `country:* AND sample(10.5%, "hold out")`,
	`sample(.0001%,x) OR sample(100%, or)`:                 `sample(0.0001%, x) OR sample(100%, "or")`,
	`"c++/cli" OR B&B OR x{y} OR "and" OR 50% OR men's`:    `c++/cli OR B&B OR x{y} OR "and" OR 50% OR men's`,
	`"5*" OR "tea c"* OR * OR a*b`:                         `"5*" OR "tea c"* OR * OR a*b`,
	`"a\"b\\c" OR "B\u0026B\/\ud83c\udf75"`:                `"a\"b\\c" OR B&B/🍵`,
	`all OR all() OR followers("a@b.c") OR liked(7)`:       `all OR all() OR followers(a@b.c) OR liked(7)`,
}

func TestStandardSpelling(t *testing.T) {
	for text, want := range spellings {
		root, err := query.Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := root.String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMistakesHaveAPosition(t *testing.T) {
	for _, c := range []struct {
		text     string
		position int
		says     string
	}{
		{" ", 1, "empty"},
		{"crème AND", 10, "the query ends"},
		{"tea club", 5, "double quotes"},
		{"a AND (b OR c", 7, "never closed"},
		{"a) OR b", 2, "closes nothing"},
		{`a OR "b`, 6, "never closed"},
		{`"c:\data"`, 4, "unknown escape"},
		{`"\u12"`, 2, "unknown escape"},
		{"a AND and", 7, "double quotes"},
		{"a NOT b", 3, "did you mean AND NOT?"},
		{"a && b", 3, "did you mean AND?"},
		{"a OR segmnt(x)", 6, "did you mean segment?"},
		{"segment()", 9, "segment(name)"},
		{"all(x)", 5, "all()"},
		{"sample(10, x)", 8, "percentage"},
		{"sample(100.1%, x)", 8, "more than 100%"},
		{"sample(10%)", 11, "label"},
		{"atleast(a, b)", 9, "whole number"},
		{"atleast(3, a, b)", 9, "from 1 to 2"},
		{"atleast(0, a)", 9, "from 1 to 1"},
		{"a\xff", 2, "UTF-8"},
		{strings.Repeat("(", 65) + "a" + strings.Repeat(")", 65), 65, "64 levels"},
		{strings.Repeat("NOT ", 65) + "a", 257, "64 levels"},
		{strings.Repeat("a", query.MaxBytes+1), query.MaxBytes + 1, "64 KiB"},
	} {
		_, err := query.Parse(c.text)
		mistake, ok := errors.AsType[*query.Error](err)
		if !ok || mistake.Position != c.position || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.40q: got %v, want %q at %d", c.text, err, c.says, c.position)
		}
	}
}

func TestTheLimitsThemselvesAreAllowed(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("(", 64) + "a" + strings.Repeat(")", 64),
		strings.Repeat("a OR ", query.MaxBytes/5) + "a",
	} {
		if _, err := query.Parse(text); err != nil {
			t.Error(err)
		}
	}
}

func TestReplaceTagLeavesTheRestAsTyped(t *testing.T) {
	isTea := func(tag string) bool { return strings.EqualFold(tag, "tea") }
	got, err := query.ReplaceTag(`Tea  or not"tea" or tea* or segment(tea) or teas`, isTea, "chai")
	if want := `chai  or not"chai" or tea* or segment(tea) or teas`; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) && len(text) < query.MaxBytes/4 {
			tag, err := query.Parse(query.Quote(text))
			if err != nil || tag.Kind != query.Tag || tag.Name != text {
				t.Fatalf("quoted as a tag, it came back as %v, %v", tag, err)
			}
		}
		root, err := query.Parse(text)
		if err != nil {
			mistake, ok := errors.AsType[*query.Error](err)
			if !ok || mistake.Position < 1 || mistake.Position > utf8.RuneCountInString(text)+1 {
				t.Fatalf("the error has no place in the text: %#v", err)
			}
			return
		}
		printed := root.String()
		if len(printed) > query.MaxBytes {
			return
		}
		again, err := query.Parse(printed)
		if err != nil {
			t.Fatalf("%s: %v", printed, err)
		}
		if diff := cmp.Diff(root, again, cmpopts.IgnoreFields(query.Node{}, "Start", "End")); diff != "" {
			t.Fatalf("%s parses differently:\n%s", printed, diff)
		}
	})
}
