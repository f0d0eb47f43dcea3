package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/vennkit/venn/lottery"
)

type verifyCmd struct {
	Receipt    *os.File `arg:"" help:"The receipt's file; - is standard input."`
	Commitment string   `help:"The commitment that was published at closing." placeholder:"HASH"`
	Randomness string   `help:"The public random value, as you read it at its source." placeholder:"TEXT"`
}

func (c *verifyCmd) Run() error {
	defer c.Receipt.Close()
	r, err := lottery.ReadReceipt(c.Receipt)
	if err != nil {
		return err
	}
	verdict, err := r.Verify(lottery.Published{Commitment: c.Commitment, Randomness: c.Randomness})
	if err != nil {
		return err
	}

	out := bufio.NewWriter(os.Stdout)
	if c.Commitment == "" {
		fmt.Fprintln(out, "OK, but only self-consistency was checked: anyone can write a consistent receipt.\nPass --commitment with the value published at closing to check that this is the real one.")
	} else {
		fmt.Fprintln(out, "OK: the receipt matches the published commitment, and its winners follow from it.")
	}
	switch {
	case c.Randomness != "":
		fmt.Fprintln(out, "The draw used the public value that you gave.")
	case r.Randomness != "":
		fmt.Fprintln(out, "The public value was not checked: look it up at its source and pass it with --randomness.")
	}

	fmt.Fprintf(out, "\nLottery:     %q\nCommitment:  %s\nEntries:     %d, with %d tickets\n", r.Lottery, r.Commitment, len(r.Entries), verdict.Tickets)
	if r.Randomness != "" {
		fmt.Fprintf(out, "Randomness:  %q from %q\n", r.Randomness, r.RandomnessSource)
	}
	fmt.Fprintf(out, "Slots:       %d drawn, %d not yet drawn, %d unawarded\n\n", len(r.Winners), verdict.Undrawn, verdict.Unawarded)
	for _, note := range verdict.Notes {
		fmt.Fprintln(out, "-", note)
	}
	fmt.Fprintln(out)
	for _, w := range r.Winners {
		fmt.Fprintf(out, "slot %d: %s wins %q\n", w.Slot, w.Entry, w.Prize)
	}
	for _, f := range r.Forfeits {
		fmt.Fprintf(out, "slot %d: %s forfeited to %s\n", f.Slot, f.Entry, f.Replacement)
	}
	return out.Flush()
}
