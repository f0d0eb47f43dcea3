package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// A unit says how to print a figure and which way is better.
type unit struct {
	format         func(float64) string
	higherIsBetter bool
}

var (
	seconds   = unit{format: formatSeconds}
	perSecond = unit{format: func(v float64) string { return humanize.SIWithDigits(v, 2, "/s") }, higherIsBetter: true}
	bytesEach = unit{format: func(v float64) string { return fmt.Sprintf("%.1f B", v) }}
)

func formatSeconds(v float64) string {
	switch {
	case v >= 1:
		return fmt.Sprintf("%.2f s", v)
	case v >= 1e-3:
		return fmt.Sprintf("%.2f ms", v*1e3)
	}
	return fmt.Sprintf("%.0f µs", v*1e6)
}

// A result is one contender's figures for one piece of work.
type result struct {
	name    string
	samples []float64
	// answer, if not nil, must print the same for every contender.
	answer any
}

// quantile returns the sample at q, between 0 and 1.
func (r result) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(r.samples))
	return sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
}

func (r result) median() float64 { return r.quantile(0.5) }

// timed runs work the given number of times and keeps the seconds of each and the last answer.
func timed[T any](name string, times int, work func() (T, error)) (result, error) {
	r := result{name: name}
	for range times {
		start := time.Now()
		answer, err := work()
		if err != nil {
			return r, fmt.Errorf("%s: %w", name, err)
		}
		r.samples, r.answer = append(r.samples, time.Since(start).Seconds()), answer
	}
	return r, nil
}

// repeatedUpTo times work for the set number of rounds, and up to most times if it is quick.
func (b *bench) repeatedUpTo(most int, name string, work func() (any, error)) (result, error) {
	const enough = 0.1 // seconds
	r, err := timed(name, b.Rounds, work)
	if err != nil {
		return r, err
	}
	if times := min(int(enough/r.median()), most); times > b.Rounds {
		return timed(name, times, work)
	}
	return r, nil
}

func printLatency(name string, r result) {
	fmt.Printf("  %-26s median %s, p99 %s, worst %s (n=%d)\n",
		name, formatSeconds(r.median()), formatSeconds(r.quantile(0.99)), formatSeconds(r.quantile(1)), len(r.samples))
}

// report prints each contender's median and spread (10th to 90th percentile),
// and Venn's ratio to the best peer. It fails if their answers differ.
func report(work string, u unit, venn result, peers ...result) error {
	fmt.Printf("\n%s\n", work)
	best := 0.0
	for i, r := range append([]result{venn}, peers...) {
		fmt.Printf("  %-26s %12s  (%s to %s, n=%d)\n", r.name, u.format(r.median()), u.format(r.quantile(0.1)), u.format(r.quantile(0.9)), len(r.samples))
		if r.answer != nil && venn.answer != nil && fmt.Sprint(r.answer) != fmt.Sprint(venn.answer) {
			return fmt.Errorf("%s: %s answers %.200s but %s answers %.200s", work, venn.name, fmt.Sprint(venn.answer), r.name, fmt.Sprint(r.answer))
		}
		ratio := r.median() / venn.median()
		if u.higherIsBetter {
			ratio = 1 / ratio
		}
		if i == 1 || i > 1 && ratio < best {
			best = ratio
		}
	}
	if len(peers) > 0 {
		fmt.Printf("  %-26s %11.2f×\n", "ratio to the best peer", best)
	}
	return nil
}
