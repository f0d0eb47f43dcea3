package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// runImport times `venn import users` into a new store, from start to exit,
// beside one call of the recipe's script for each user through `redis-cli --pipe`.
// The peers' input is ready-made protocol, so they parse no CSV.
func runImport(ctx context.Context, b *bench) error {
	dir, err := os.MkdirTemp("", "venn-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, data := filepath.Join(dir, "users.csv"), filepath.Join(dir, "data")
	if err := b.writePopulation(file); err != nil {
		return err
	}
	results := []result{{name: "Venn"}}
	for round := range b.Rounds {
		if err := os.RemoveAll(data); err != nil {
			return err
		}
		took, err := b.timeVenn(ctx, io.Discard, "import", "users", file, "--data", data)
		if err != nil {
			return err
		}
		results[0].samples = append(results[0].samples, took)
		peers, err := b.peers(ctx)
		if err != nil {
			return err
		}
		for i, peer := range peers {
			if round == 0 {
				results = append(results, result{name: peer.name})
			}
			if err := b.pipeRecipe(ctx, peer, filepath.Join(dir, "recipe.resp"), &results[i+1]); err != nil {
				return fmt.Errorf("%s: %w", peer.name, err)
			}
			peer.Stop() // or its log rewrite would take a core from the next
		}
		b.stopServers()
	}
	var count strings.Builder
	if _, err := b.timeVenn(ctx, &count, "count", tagName(0), "--data", data); err != nil {
		return err
	}
	results[0].answer = strings.TrimSpace(count.String())
	return report("Import, ten tags for each user", seconds, results[0], results[1:]...)
}

// pipeRecipe loads the population into a peer and adds the time to r.
func (b *bench) pipeRecipe(ctx context.Context, peer *server, path string, r *result) error {
	sha, err := peer.client.ScriptLoad(ctx, recipeTagSource).Result()
	if err != nil {
		return err
	}
	err = writeFile(path, func(out io.Writer) {
		for user, tags := range b.population() {
			args := []string{"EVALSHA", sha, fmt.Sprint(1 + len(tags)), recipeUserKey(user)}
			for _, tag := range tags {
				args = append(args, recipeTagKey(tag))
			}
			args = append(append(args, user), tags...)
			fmt.Fprintf(out, "*%d\r\n", len(args))
			for _, arg := range args {
				fmt.Fprintf(out, "$%d\r\n%s\r\n", len(arg), arg)
			}
		}
	})
	if err != nil {
		return err
	}
	commands, err := os.Open(path)
	if err != nil {
		return err
	}
	defer commands.Close()
	host, port, _ := net.SplitHostPort(peer.Addr)
	pipe := exec.CommandContext(ctx, "redis-cli", "-h", host, "-p", port, "--pipe")
	pipe.Stdin = commands
	start := time.Now()
	if output, err := pipe.CombinedOutput(); err != nil {
		return fmt.Errorf("redis-cli: %w: %.200s", err, output)
	}
	r.samples = append(r.samples, time.Since(start).Seconds())
	r.answer, err = peer.client.SCard(ctx, recipeTagKey(tagName(0))).Result()
	return err
}

// timeVenn runs the venn command and returns its seconds.
func (b *bench) timeVenn(ctx context.Context, stdout io.Writer, args ...string) (float64, error) {
	binary, err := b.binary(ctx)
	if err != nil {
		return 0, err
	}
	var stderr strings.Builder
	command := exec.CommandContext(ctx, binary, args...)
	command.Stdout, command.Stderr = stdout, &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("venn %s: %w: %s", args[0], err, stderr.String())
	}
	return time.Since(start).Seconds(), nil
}

// lineCounter counts the lines written to it.
type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

// runExport times exports of everyone from a running server, through the API and the command line.
func runExport(ctx context.Context, b *bench) error {
	venn, err := b.serve(ctx)
	if err != nil {
		return err
	}
	file := filepath.Join(venn.Dir, "users.csv")
	if err := b.writePopulation(file); err != nil {
		return err
	}
	if _, err := b.timeVenn(ctx, io.Discard, "import", "users", file, "--data", venn.Dir); err != nil {
		return err
	}
	for _, work := range []struct {
		format string
		header int
	}{{"ids", 0}, {"csv", 1}, {"jsonl", 0}} {
		for _, way := range []struct {
			name   string
			export func(io.Writer) error
		}{
			{"HTTP", func(w io.Writer) error { return venn.download(ctx, "/query/export?q=all()&format="+work.format, w) }},
			{"command line", func(w io.Writer) error {
				_, err := b.timeVenn(ctx, w, "export", "all()", "--format", work.format, "--data", venn.Dir)
				return err
			}},
		} {
			r, err := timed("Venn", b.Rounds, func() (lines lineCounter, err error) {
				if err = way.export(&lines); err == nil && int(lines) != b.Users+work.header {
					err = fmt.Errorf("the export has %d lines for %d users", lines, b.Users)
				}
				return lines, err
			})
			if err == nil {
				err = report(fmt.Sprintf("Export as %s, %s", work.format, way.name), seconds, r)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
