package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/redisproc"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/lottery"
)

// A tour takes one store through every heavy operation. For each it prints the
// time, the backend's size afterwards and, on Redis, the longest single call.
type tour struct {
	*bench
	app, backend *server
	store        *store.Store
	// storeFlags lead a venn command to the store.
	storeFlags []string
}

// runOperations is the tour on the bundled engine.
func runOperations(ctx context.Context, b *bench) error {
	app, s, err := b.serveWithStore(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	t := tour{b, app, app, s, []string{"--data", app.Dir}}
	if err := t.run(ctx); err != nil {
		return err
	}
	took, err := b.timeVenn(ctx, io.Discard, "restore", t.file("backup.venn"), "--data", t.file("restored"))
	if err == nil {
		fmt.Printf("Restoring it takes %s.\n", formatSeconds(took))
	}
	return err
}

// runCalls is the tour on Redis.
func runCalls(ctx context.Context, b *bench) error {
	backend, err := b.peer(ctx, redisproc.Redis)
	if err != nil {
		return err
	}
	flags := []string{"--redis", backend.URL()}
	// No log is rewritten meanwhile, so that the longest call is Venn's doing and not a fork's.
	err = backend.client.Do(ctx, "CONFIG", "SET", "slowlog-log-slower-than", 2000, "slowlog-max-len", 100_000, "auto-aof-rewrite-percentage", 0).Err()
	if err != nil {
		return err
	}
	app, err := b.serve(ctx, flags...)
	if err != nil {
		return err
	}
	s, err := store.Open(ctx, store.Options{URL: backend.URL()})
	if err != nil {
		return err
	}
	defer s.Close()
	return tour{b, app, backend, s, flags}.run(ctx)
}

type stop struct {
	name string
	work func(context.Context) error
}

func (t tour) run(ctx context.Context) error {
	if err := errors.Join(t.writeShop(t.app.Dir), t.writeProfiles(t.file("profiles.csv"))); err != nil {
		return err
	}
	fmt.Printf("\n%-34s %9s %12s %12s  %s\n", t.backend.name, "time", "memory/user", "resident", "longest call")
	for _, stop := range t.stops() {
		if err := t.visit(ctx, stop); err != nil {
			return fmt.Errorf("%s: %w", stop.name, err)
		}
	}
	backup, err := os.Stat(t.file("backup.venn"))
	if err == nil {
		fmt.Printf("The backup has %d bytes a user.\n", backup.Size()/int64(t.Users))
	}
	return err
}

func (t tour) file(name string) string { return filepath.Join(t.app.Dir, name) }

func (t tour) stops() []stop {
	star, broad := userID(t.IDs, 0), "(tag0 OR tag1) AND NOT (tag2 AND tag3) AND NOT tag4"
	query := func(route, q string) string { return "GET /query/" + route + "?q=" + url.QueryEscape(q) }
	var lists []string
	for _, user := range append(t.someUsers(busiest), star) {
		for _, list := range []string{"similar", "recommended-tags", "recommended-items", "who-to-follow", "followers", "friends"} {
			lists = append(lists, "GET /users/"+user+"/"+list)
		}
	}
	return []stop{
		{"import ten tags a user", t.command("import", "users", t.file("users.csv"))},
		{"import an address and a name", t.command("import", "users", t.file("profiles.csv"))},
		{"import likes", t.command("import", "likes", t.file("likes.csv"))},
		{"import follows", t.command("import", "follows", t.file("follows.csv"))},
		{"counts", t.requests(query("count", broad), query("count", "untagged()"), query("count", "tag* AND NOT tag0"),
			query("count", "atleast(3, tag0, tag1, tag2, tag3, tag4, tag5)"), query("count", "tag0 AND sample(10%, test)"))},
		{"an audience's pages and traits", t.requests(query("users", broad), query("sample", broad), query("explain", broad), query("tags", broad), "GET /tags")},
		{"export everyone", t.command("export", "all()", "--mailing")},
		{"back up", t.command("backup", t.file("backup.venn"))},
		{"check", t.command("check")},
		{"a lottery of everyone", func(ctx context.Context) error {
			var drawn lottery.QuickResult
			if err := t.app.call(ctx, "POST /quick-draws", map[string]any{"id": "all", "query": "all()", "count": lotteryWinners}, &drawn); err != nil {
				return err
			}
			return t.verifyReceipt(ctx, t.app, "/lotteries/all", drawn.Lottery.Commitment)
		}},
		{"ranked lists", t.requests(append(lists, "GET /items/"+itemID(0)+"/similar", query("recommended-items", broad))...)},
		{"counts of followers and entrants", t.requests(query("count", "followers("+star+") AND liked("+itemID(0)+")"), query("count", "entrants(all) AND NOT winners(all)"))},
		{"a job, twice", func(ctx context.Context) error {
			if err := t.app.call(ctx, "PUT /jobs/broad", map[string]any{"query": broad, "tag": "broad"}, nil); err != nil {
				return err
			}
			return t.requests("POST /jobs/broad/runs", "POST /jobs/broad/runs", "DELETE /jobs/broad")(ctx)
		}},
		{"rename the most held tag", t.command("tag", "rename", tagName(0), tagName(1))},
		{"delete the most followed user", t.requests("DELETE /users/" + star)},
	}
}

func (b *bench) writeProfiles(path string) error {
	return writeFile(path, func(out io.Writer) {
		fmt.Fprintln(out, "user,email,name")
		for n := range b.Users {
			fmt.Fprintf(out, "%s,%s,Person %08d\n", userID(b.IDs, n), userID("email", n), n)
		}
	})
}

func (t tour) command(args ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := t.timeVenn(ctx, io.Discard, append(args, t.storeFlags...)...)
		return err
	}
}

func (t tour) requests(routes ...string) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for i := 0; err == nil && i < len(routes); i++ {
			err = t.app.call(ctx, routes[i], nil, nil)
		}
		return err
	}
}

func (t tour) visit(ctx context.Context, stop stop) error {
	start := time.Now()
	if err := stop.work(ctx); err != nil {
		return err
	}
	took := time.Since(start)
	status, err := t.store.Status(ctx)
	if err != nil {
		return err
	}
	resident, err := t.backend.residentBytes(ctx)
	longest := ""
	if err == nil && t.backend != t.app {
		longest, err = longestCall(ctx, t.backend.client)
	}
	fmt.Printf("%-34s %9s %10d B %10.0f B  %s\n", stop.name, formatSeconds(took.Seconds()), status.MemoryBytes/int64(t.Users), resident/float64(t.Users), longest)
	return err
}

// longestCall describes the longest call in the server's slow log, and empties the log.
func longestCall(ctx context.Context, client *redis.Client) (string, error) {
	calls, err := client.SlowLogGet(ctx, -1).Result()
	calls = slices.DeleteFunc(calls, func(call redis.SlowLog) bool { return call.Args[0] == "slowlog" })
	if len(calls) == 0 {
		return "none in the slow log", err
	}
	longest := slices.MaxFunc(calls, func(a, b redis.SlowLog) int { return cmp.Compare(a.Duration, b.Duration) })
	args := slices.DeleteFunc(longest.Args, func(arg string) bool { return !strings.Contains(arg, "}:") && arg != longest.Args[0] })
	return fmt.Sprintf("%s: %.60s", formatSeconds(longest.Duration.Seconds()), strings.Join(args, " ")), client.SlowLogReset(ctx).Err()
}
