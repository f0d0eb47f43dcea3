package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// memoryRest lets every server give back what the load alone needed.
const memoryRest = 3 * time.Second

// runMemory stores the population in both directions, and measures resident
// memory and the time from kill -9 to serving again.
func runMemory(ctx context.Context, b *bench) error {
	c, err := b.populated(ctx)
	if err != nil {
		return err
	}
	if err := c.settle(ctx); err != nil {
		return err
	}
	time.Sleep(memoryRest)
	err = c.compare(ctx, "Resident memory per assignment, both directions", bytesEach, func(s *server) (result, error) {
		size, err := s.residentBytes(ctx)
		if err != nil {
			return result{}, err
		}
		keys, err := s.client.DBSize(ctx).Result()
		return result{samples: []float64{size / float64(b.Users*tagsPerUser)}, answer: keys}, err
	})
	if err != nil {
		return err
	}
	return c.compare(ctx, "Restart after kill -9", seconds, func(s *server) (result, error) {
		return timed(s.name, 1, func() (string, error) {
			if err := s.restart(ctx); err != nil {
				return "", err
			}
			holders, err := s.client.SCard(ctx, recipeTagKey(tagName(0))).Result()
			return fmt.Sprint(holders, s.client.DBSize(ctx).Val()), err
		})
	})
}

func (b *bench) populated(ctx context.Context) (*contest, error) {
	c, err := b.contest(ctx)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	for _, s := range c.servers {
		group.Go(func() error { return b.loadRecipe(ctx, s.client, true) })
	}
	return c, group.Wait()
}

func (s *server) residentBytes(ctx context.Context) (float64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(s.Cmd.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("running ps: %w", err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kib * 1024, err
}

func (s *server) restart(ctx context.Context) error {
	if err := s.Restart(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if s.client.DBSize(ctx).Err() == nil {
			return nil
		}
	}
	return ctx.Err()
}

// runLatency times one client's durable writes while another keeps the server busy.
func runLatency(ctx context.Context, b *bench) error {
	c, err := b.populated(ctx)
	if err != nil {
		return err
	}
	union := []any{"SUNIONSTORE", "union"}
	for rank := range 10 {
		union = append(union, recipeTagKey(tagName(rank)))
	}
	for _, busy := range []struct {
		name string
		work func(*server) error
	}{
		{"at rest", func(*server) error { time.Sleep(time.Second); return nil }},
		{"during a snapshot", func(s *server) error {
			if err := s.client.BgRewriteAOF(ctx).Err(); err != nil {
				return err
			}
			return s.settle(ctx)
		}},
		{"during unions of the ten largest sets", func(s *server) (err error) {
			for start := time.Now(); err == nil && time.Since(start) < 2*time.Second; {
				err = s.client.Do(ctx, union...).Err()
			}
			return err
		}},
	} {
		results, err := c.each(ctx, func(s *server) (result, error) { return c.probeDuring(ctx, s, busy.work) })
		if err != nil {
			return err
		}
		fmt.Printf("\nDurable SADD %s\n", busy.name)
		for _, r := range results {
			printLatency(r.name, r)
		}
	}
	return nil
}

func (c *contest) probeDuring(ctx context.Context, s *server, work func(*server) error) (r result, err error) {
	done := make(chan error, 1)
	go func() { done <- work(s) }()
	for len(done) == 0 || len(r.samples) == 0 {
		start := time.Now()
		if err := s.client.SAdd(ctx, "probe", start.UnixNano()).Err(); err != nil {
			return r, err
		}
		r.samples = append(r.samples, time.Since(start).Seconds())
	}
	return r, <-done
}
