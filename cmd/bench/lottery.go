package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging"
)

const (
	lotteryWinners = 1000
	singleDraws    = 20
)

// runLottery times a whole lottery over HTTP, on the bundled engine and then
// with the same app on each peer. Each must give a receipt that verifies.
func runLottery(ctx context.Context, b *bench) error {
	app, err := b.serve(ctx)
	if err != nil {
		return err
	}
	if err := b.timeLotteries(ctx, app); err != nil {
		return err
	}
	peers, err := b.peers(ctx)
	for _, peer := range peers {
		if app, err = b.serve(ctx, "--redis", peer.URL()); err != nil {
			return err
		}
		app.name = "Venn on " + peer.name
		if err := b.timeLotteries(ctx, app); err != nil {
			return err
		}
	}
	return err
}

// stopwatch collects the seconds that named steps take. After a failure it runs no more of them.
type stopwatch struct {
	steps   []string
	samples map[string][]float64
	err     error
}

func (w *stopwatch) record(step string, seconds ...float64) {
	if !slices.Contains(w.steps, step) {
		w.steps = append(w.steps, step)
	}
	w.samples[step] = append(w.samples[step], seconds...)
}

func (w *stopwatch) time(step string, work func() error) {
	if start := time.Now(); w.err == nil {
		w.err = work()
		w.record(step, time.Since(start).Seconds())
	}
}

func (b *bench) timeLotteries(ctx context.Context, app *server) error {
	for from := 0; from < b.Users; from += tagging.MaxUsers {
		var users []string
		for n := from; n < min(from+tagging.MaxUsers, b.Users); n++ {
			users = append(users, userID(b.IDs, n))
		}
		if err := app.call(ctx, "POST /tags/members/users", map[string]any{"add": users}, nil); err != nil {
			return err
		}
	}
	w := &stopwatch{samples: map[string][]float64{}}
	for round := 0; round < b.Rounds && w.err == nil; round++ {
		b.timeLottery(ctx, app, w, fmt.Sprint("/lotteries/round", round))
	}
	fmt.Printf("\n%s\n", app.name)
	for _, step := range w.steps {
		r := result{samples: w.samples[step]}
		fmt.Printf("  %-40s %10s  (at most %s, n=%d)\n", step, formatSeconds(r.median()), formatSeconds(r.quantile(1)), len(r.samples))
	}
	return w.err
}

func (b *bench) timeLottery(ctx context.Context, app *server, w *stopwatch, path string) {
	var (
		closed lottery.Lottery
		drawn  struct{ Items []lottery.Winner }
	)
	post := func(step, route string, body, reply any) {
		w.time(step, func() error { return app.call(ctx, "POST "+path+route, body, reply) })
	}
	terms := lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: lotteryWinners + singleDraws}}}
	w.time("create", func() error { return app.call(ctx, "PUT "+path, terms, nil) })

	stop := b.keepAsking(ctx, app)
	w.time("enter, close, draw and verify", func() error {
		post("  enter the segment", "/entries", map[string]any{"query": "members"}, nil)
		post("  close", "/close", nil, &closed)
		post("  draw 1,000", "/draws", map[string]any{"count": lotteryWinners}, &drawn)
		w.time("  download and verify the receipt", func() error { return b.verifyReceipt(ctx, app, path, closed.Commitment) })
		return w.err
	})
	waits, err := stop()
	if w.record("another request meanwhile", waits...); w.err == nil {
		w.err = err
	}

	for range singleDraws {
		post("a further single draw", "/draws", map[string]any{"count": 1}, &drawn)
	}
	if w.err == nil {
		last := drawn.Items[0]
		post("replace a winner", fmt.Sprintf("/winners/%d/replace", last.Slot), map[string]any{"entry": last.Entry}, nil)
	}
}

// keepAsking reads a user's tags every few milliseconds, until stop returns how long each read took.
func (b *bench) keepAsking(ctx context.Context, app *server) (stop func() ([]float64, error)) {
	w := &stopwatch{samples: map[string][]float64{}}
	done, ticks := make(chan struct{}), time.Tick(10*time.Millisecond)
	go func() {
		for {
			w.time("read", func() error { return app.call(ctx, "GET /users/"+userID(b.IDs, 0)+"/tags", nil, nil) })
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	}()
	return func() ([]float64, error) {
		done <- struct{}{}
		return w.samples["read"], w.err
	}
}

func (b *bench) verifyReceipt(ctx context.Context, app *server, path, commitment string) error {
	var file bytes.Buffer
	if err := app.download(ctx, path+"/receipt", &file); err != nil {
		return err
	}
	receipt, err := lottery.ReadReceipt(&file)
	if err != nil {
		return err
	}
	if len(receipt.Entries) != b.Users || len(receipt.Winners) != lotteryWinners {
		return fmt.Errorf("the receipt has %d entries and %d winners", len(receipt.Entries), len(receipt.Winners))
	}
	_, err = receipt.Verify(lottery.Published{Commitment: commitment})
	return err
}
