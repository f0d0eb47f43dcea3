package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"time"
)

// A contest is `venn engine`, first, and its peers, all given the same commands.
type contest struct {
	*bench
	servers []*server
}

func (b *bench) contest(ctx context.Context) (*contest, error) {
	venn, err := b.engine(ctx)
	if err != nil {
		return nil, err
	}
	peers, err := b.peers(ctx)
	fmt.Printf("ids like %s\n", userID(b.IDs, 1))
	return &contest{b, append([]*server{venn}, peers...)}, err
}

// sample returns a seeded choice of user numbers.
func (c *contest) sample(name string, size int) []int {
	r := rand.New(rand.NewPCG(c.Seed, uint64(crc32.ChecksumIEEE([]byte(name)))))
	chosen := make([]int, 0, size)
	for n := 0; len(chosen) < size; n++ {
		if r.IntN(c.Users-n) < size-len(chosen) {
			chosen = append(chosen, n)
		}
	}
	return chosen
}

// fill makes key a sample of the users on every server.
func (c *contest) fill(ctx context.Context, key string, size int) error {
	for numbers := range slices.Chunk(c.sample(key, max(size, 1)), 20_000) {
		ids := make([]any, len(numbers))
		for i, n := range numbers {
			ids[i] = userID(c.IDs, n)
		}
		for _, s := range c.servers {
			if err := s.client.SAdd(ctx, key, ids...).Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// fillPair makes "everyone", then "half" and "third" with 50% and 30% of the users.
// The first keeps the engine from numbering the other two's members side by side.
func (c *contest) fillPair(ctx context.Context) error {
	for i, key := range []string{"everyone", "half", "third"} {
		if err := c.fill(ctx, key, c.Users*[]int{10, 5, 3}[i]/10); err != nil {
			return err
		}
	}
	return nil
}

// settle waits until no server is compacting its log, which would slow the others.
func (c *contest) settle(ctx context.Context) error {
	for _, s := range c.servers {
		if err := s.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) settle(ctx context.Context) error {
	for {
		info := s.client.InfoMap(ctx, "persistence")
		if info.Err() != nil || info.Item("Persistence", "aof_rewrite_in_progress") != "1" {
			return info.Err()
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// each measures the servers in turn.
func (c *contest) each(ctx context.Context, measure func(*server) (result, error)) ([]result, error) {
	results := make([]result, len(c.servers))
	for i, s := range c.servers {
		err := c.settle(ctx)
		if err == nil {
			results[i], err = measure(s)
		}
		if results[i].name = s.name; err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return results, nil
}

func (c *contest) compare(ctx context.Context, work string, u unit, measure func(*server) (result, error)) error {
	results, err := c.each(ctx, measure)
	if err != nil {
		return fmt.Errorf("%s: %w", work, err)
	}
	return report(work, u, results[0], results[1:]...)
}

func (c *contest) repeated(s *server, work func() (any, error)) (result, error) {
	return c.repeatedUpTo(500, s.name, work)
}

// time compares the round trip of one command.
func (c *contest) time(ctx context.Context, work string, command ...any) error {
	return c.compare(ctx, work, seconds, func(s *server) (result, error) {
		r, err := c.repeated(s, s.doer(ctx, command...))
		r.answer = digest(r.answer)
		return r, err
	})
}

func (s *server) doer(ctx context.Context, command ...any) func() (any, error) {
	return func() (any, error) { return s.client.Do(ctx, command...).Result() }
}

// digest shortens a list to something that does not depend on its order.
func digest(reply any) any {
	list, ok := reply.([]any)
	if !ok {
		return reply
	}
	var sum uint64
	for _, item := range list {
		sum += uint64(crc32.ChecksumIEEE(fmt.Append(nil, item)))
	}
	return fmt.Sprint(len(list), " members with checksum ", sum)
}
