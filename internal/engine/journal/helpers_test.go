package journal_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine/journal"
)

// counter is the simplest store: record n says "n", and a snapshot says how many there were.
type counter struct {
	*journal.Journal
	count int
}

func record(n int) []byte { return fmt.Appendf(nil, "%d %s", n, strings.Repeat("x", n*n%1500)) }

func openCounter(opts journal.Options) (c *counter, err error) {
	c = &counter{}
	c.Journal, err = journal.Open(opts,
		func(block []byte) error {
			_, err := fmt.Sscan(string(block), &c.count)
			return err
		},
		func(got []byte) error {
			if c.count++; string(got) != string(record(c.count)) {
				return fmt.Errorf("record %d is %.20q", c.count, got)
			}
			return nil
		})
	return c, err
}

func mustOpen(t testing.TB, opts journal.Options) *counter {
	t.Helper()
	c, err := openCounter(opts)
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func (c *counter) append() journal.Position {
	c.count++
	return c.Append(record(c.count))
}

// add makes n commits of one record.
func (c *counter) add(n int) error {
	for range n {
		if err := c.Wait(c.append()); err != nil {
			return err
		}
	}
	return nil
}

// snapshot leaves a record pending on each side of its cut.
func (c *counter) snapshot() error {
	c.append()
	s, block := c.BeginSnapshot(), record(c.count)
	c.append()
	_ = s.Write(block) // Commit reports it
	return s.Commit()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
