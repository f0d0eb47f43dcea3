package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/vennkit/venn"
)

// A way is an interface through which features are called.
type way struct {
	name string
	call func(feature, subjects) error
}

// runFeatures times every feature on the bundled engine, from Go in the engine's
// process, from Go over the Redis protocol, over HTTP and from the command line.
func runFeatures(ctx context.Context, b *bench) error {
	app, err := b.serve(ctx)
	if err != nil {
		return err
	}
	where := venn.Options{Dir: app.Dir}
	table := featureTable{bench: b}
	if err := table.measureServed(ctx, app, where, "--data", app.Dir); err != nil {
		return err
	}
	app.Kill()
	start := time.Now()
	err = withApp(ctx, where, func(own *venn.App) error {
		fmt.Println("opened the store after kill -9 in", formatSeconds(time.Since(start).Seconds()))
		return table.measure(goWay(ctx, "Go, in process", own))
	})
	table.print()
	return err
}

// runFeaturesOnRedis times every feature with Redis as the backend.
func runFeaturesOnRedis(ctx context.Context, b *bench) error {
	backend, err := b.peer(ctx, peerPrograms[0])
	if err != nil {
		return err
	}
	app, err := b.serve(ctx, "--redis", backend.URL())
	if err != nil {
		return err
	}
	fmt.Println("on", backend.name)
	table := featureTable{bench: b}
	defer table.print()
	return table.measureServed(ctx, app, venn.Options{RedisURL: backend.URL()}, "--redis", backend.URL())
}

func withApp(ctx context.Context, where venn.Options, use func(*venn.App) error) error {
	app, err := venn.Open(ctx, where)
	if err != nil {
		return err
	}
	return errors.Join(use(app), app.Close())
}

// featureTable holds a median for each way and feature.
type featureTable struct {
	*bench
	ways    []string
	medians [][]string
	// calls numbers the users, so that no call repeats a write or meets a deleted user.
	calls int
}

func (t *featureTable) measureServed(ctx context.Context, app *server, where venn.Options, storeFlags ...string) error {
	return withApp(ctx, where, func(remote *venn.App) error {
		if err := t.fillShop(ctx, storeFlags...); err != nil {
			return err
		}
		if _, err := remote.Jobs.Save(ctx, benchJob, benchJobConfig); err != nil {
			return err
		}
		size, err := app.residentBytes(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("venn serve is resident in %.0f MiB\n", size/(1<<20))
		return t.measure(goWay(ctx, "Go, Redis protocol", remote), httpWay(ctx, app), t.commandWay(ctx, storeFlags))
	})
}

// measure goes on past a feature that fails, since the data may have taken minutes to load.
func (t *featureTable) measure(ways ...way) (failures error) {
	for _, w := range ways {
		medians := make([]string, len(features))
		for i, f := range features {
			r, err := t.repeatedUpTo(min(t.Users/200, 200), w.name, func() (any, error) {
				t.calls++
				return nil, w.call(f, subjects{userID(t.IDs, t.Users-t.calls), userID(t.IDs, 0), f.query})
			})
			if err != nil {
				medians[i], failures = "failed", errors.Join(failures, fmt.Errorf("%s: %w", f.name, err))
				continue
			}
			medians[i] = formatSeconds(r.median())
		}
		t.ways, t.medians = append(t.ways, w.name), append(t.medians, medians)
	}
	return failures
}

func (t *featureTable) print() {
	fmt.Printf("\n%-30s", "")
	for _, name := range t.ways {
		fmt.Printf("%20s", name)
	}
	for i, f := range features {
		fmt.Printf("\n%-30s", f.name)
		for _, medians := range t.medians {
			fmt.Printf("%20s", medians[i])
		}
	}
	fmt.Println()
}

func (s subjects) fill(text string, escape func(string) string) string {
	return strings.NewReplacer("USER", escape(s.user), "OTHER", escape(s.other), "QUERY", escape(s.query)).Replace(text)
}

func goWay(ctx context.Context, name string, app *venn.App) way {
	return way{name, func(f feature, s subjects) error { return f.call(ctx, app, s) }}
}

func httpWay(ctx context.Context, app *server) way {
	return way{"HTTP", func(f feature, s subjects) error { return app.call(ctx, s.fill(f.route, url.QueryEscape), f.body, nil) }}
}

func (b *bench) commandWay(ctx context.Context, storeFlags []string) way {
	return way{"Command line", func(f feature, s subjects) error {
		args := strings.Fields(f.command)
		for i, arg := range args {
			args[i] = s.fill(arg, strings.Clone)
		}
		return failure(b.timeVenn(ctx, io.Discard, append(args, storeFlags...)...))
	}}
}
