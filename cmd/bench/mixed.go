package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	mixedWriters = 10
	grantsHeld   = 1000 // by each writer
	// mixedPeriods is how many lines the report has.
	mixedPeriods = 10
	// importedShare is the part of the users that each import of the mixed load gives a new country.
	importedShare = 10
)

// A chore is one kind of work in the mixed load, started at a steady pace.
type chore struct {
	name  string
	every time.Duration
	work  func(ctx context.Context, turn int) error
}

// mixedTimes collects the seconds that each chore took.
type mixedTimes struct {
	mu      sync.Mutex
	samples map[string][]float64
}

func (t *mixedTimes) add(name string, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.samples[name] = append(t.samples[name], took.Seconds())
}

// since returns a chore's samples from the given one on.
func (t *mixedTimes) since(name string, first int) result {
	t.mu.Lock()
	defer t.mu.Unlock()
	return result{samples: t.samples[name][first:]}
}

// runMixed keeps `venn serve` busy with everything at once, and watches tag writes and memory.
func runMixed(ctx context.Context, b *bench) error {
	app, err := b.serve(ctx)
	if err != nil {
		return err
	}
	if err := b.fillShop(ctx, "--data", app.Dir); err != nil {
		return err
	}
	chores, times := b.chores(app), &mixedTimes{samples: map[string][]float64{}}
	group, groupCtx := errgroup.WithContext(ctx)
	end := time.Now().Add(b.Duration)
	for _, c := range chores {
		group.Go(func() error { return c.repeat(groupCtx, end, times) })
	}
	group.Go(func() error { return b.watchWrites(groupCtx, app, chores[0].name, times) })
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Println()
	for _, c := range chores[mixedWriters-1:] {
		printLatency(c.name, times.since(c.name, 0))
	}
	took, err := b.timeVenn(ctx, os.Stdout, "check", "--data", app.Dir)
	fmt.Println("venn check took", formatSeconds(took))
	return err
}

// repeat times each turn from when it was due, so that a stall counts against every turn it delays.
func (c chore) repeat(ctx context.Context, end time.Time, times *mixedTimes) error {
	due := time.Now().Add(rand.N(c.every))
	for turn := 0; due.Before(end); turn, due = turn+1, due.Add(c.every) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(due)):
		}
		if err := c.work(ctx, turn); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		times.add(c.name, time.Since(due))
	}
	return nil
}

func (b *bench) watchWrites(ctx context.Context, app *server, name string, times *mixedTimes) error {
	period, seen := b.Duration/mixedPeriods, 0
	for n := 1; n <= mixedPeriods; n++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(period):
		}
		size, err := app.residentBytes(ctx)
		if err != nil {
			return err
		}
		writes := times.since(name, seen)
		seen += len(writes.samples)
		printLatency(fmt.Sprintf("%s, %.0f MiB", time.Duration(n)*period, size/(1<<20)), writes)
	}
	return nil
}

// chores starts with the tag writers.
func (b *bench) chores(app *server) []chore {
	someone := func() string { return userID(b.IDs, rand.IntN(b.Users)) }
	get := func(name string, every time.Duration, route string) chore {
		return chore{name, every, func(ctx context.Context, _ int) error {
			return app.call(ctx, "GET "+subjects{user: someone(), query: fiveTags}.fill(route, url.QueryEscape), nil, nil)
		}}
	}
	var chores []chore
	for range mixedWriters {
		chores = append(chores, tagWriter(app, someone))
	}
	return append(chores,
		get("count", 20*time.Millisecond, "/query/count?q=QUERY"),
		get("similar users", 200*time.Millisecond, "/users/USER/similar?limit=10"),
		get("recommended items", 200*time.Millisecond, "/users/USER/recommended-items?limit=10"),
		get("who to follow", 200*time.Millisecond, "/users/USER/who-to-follow?limit=10"),
		get("export of a common tag", 20*time.Second, "/query/export?q="+tagName(0)),
		chore{"quick draw", 10 * time.Second, func(ctx context.Context, _ int) error {
			return app.call(ctx, "POST /quick-draws", map[string]any{"query": onePerMil, "count": 3}, nil)
		}},
		chore{"import", 30 * time.Second, func(ctx context.Context, turn int) error { return b.importCountries(ctx, app, turn) }},
		chore{"snapshot", 30 * time.Second, func(ctx context.Context, _ int) error { return app.client.Save(ctx).Err() }},
	)
}

// tagWriter takes back each tag a while after giving it, so that the data keeps its size and a leak would show.
func tagWriter(app *server, someone func() string) chore {
	type grant struct{ user, tag string }
	var given []grant
	return chore{"tag write", 20 * time.Millisecond, func(ctx context.Context, turn int) error {
		verb, g := "add", grant{someone(), tagName(rand.IntN(tagCount))}
		if turn%2 == 1 && len(given) > grantsHeld {
			verb, g, given = "remove", given[0], given[1:]
		} else {
			given = append(given, g)
		}
		return app.call(ctx, "POST /users/"+g.user+"/tags", map[string][]string{verb: {g.tag}}, nil)
	}}
}

func (b *bench) importCountries(ctx context.Context, app *server, turn int) error {
	path := filepath.Join(app.Dir, "countries.csv")
	err := writeFile(path, func(out io.Writer) {
		fmt.Fprintln(out, "user,country")
		for n := range b.Users / importedShare {
			fmt.Fprintf(out, "%s,c%d\n", userID(b.IDs, n), (n+turn)%50)
		}
	})
	if err != nil {
		return err
	}
	return failure(b.timeVenn(ctx, io.Discard, "import", "users", path, "--tag-from", "country", "--data", app.Dir))
}
