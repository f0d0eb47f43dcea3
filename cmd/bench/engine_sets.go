package main

import (
	"context"
	"fmt"
)

// runSets times algebra on two large sets, and the same on the peers' bitmaps.
func runSets(ctx context.Context, b *bench) error {
	c, err := b.contest(ctx)
	if err != nil {
		return err
	}
	if err := c.fillPair(ctx); err != nil {
		return err
	}
	if err := c.time(ctx, "SINTERCARD, 50% with 30% of the users", "SINTERCARD", 2, "half", "third"); err != nil {
		return err
	}
	for _, name := range []string{"SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE"} {
		if err := c.time(ctx, name+", the same sets", name, name, "half", "third"); err != nil {
			return err
		}
	}
	return c.againstBitmaps(ctx)
}

// againstBitmaps gives the peers their best case: an application that numbers its users itself.
func (c *contest) againstBitmaps(ctx context.Context) error {
	for key, tenths := range map[string]int{"half": 5, "third": 3} {
		bitmap := make([]byte, c.Users/8+1)
		for _, n := range c.sample(key, c.Users*tenths/10) {
			bitmap[n/8] |= 0x80 >> (n % 8)
		}
		for _, peer := range c.servers[1:] {
			if err := peer.client.Set(ctx, key+":bits", bitmap, 0).Err(); err != nil {
				return err
			}
		}
	}
	const intersect = `redis.call('BITOP', 'AND', KEYS[1], KEYS[2], KEYS[3]) local n = redis.call('BITCOUNT', KEYS[1]) `
	for _, row := range []struct {
		command []any
		script  string
	}{
		{[]any{"SINTERCARD", 2, "half", "third"}, `redis.set_repl(redis.REPL_NONE) ` + intersect + `redis.call('DEL', KEYS[1]) return n`},
		{[]any{"SINTERSTORE", "both", "half", "third"}, intersect + `return n`},
	} {
		work := fmt.Sprint(row.command[0], " against the peers' BITOP AND and BITCOUNT")
		err := c.compare(ctx, work, seconds, func(s *server) (result, error) {
			if s == c.servers[0] {
				return c.repeated(s, s.doer(ctx, row.command...))
			}
			return c.repeated(s, s.doer(ctx, "EVAL", row.script, 3, "both:bits", "half:bits", "third:bits"))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// runShapes times set commands on operands of other sizes and numbers.
func runShapes(ctx context.Context, b *bench) error {
	c, err := b.contest(ctx)
	if err != nil {
		return err
	}
	if err := c.fillPair(ctx); err != nil {
		return err
	}
	sizes := map[string]int{"ten": 10, "ten more": 10, "sparse": b.Users / 1000, "sparse too": b.Users / 1000}
	var many []any
	for i := range 100 {
		key := fmt.Sprint("one percent ", i)
		sizes[key], many = b.Users/100, append(many, key)
	}
	for key, size := range sizes {
		if err := c.fill(ctx, key, min(size, b.Users)); err != nil {
			return err
		}
	}
	rows := [][]any{
		{"SUNION of two sets of ten", "SUNION", "ten", "ten more"},
		{"SINTERCARD of two sets of 0.1%", "SINTERCARD", 2, "sparse", "sparse too"},
		{"SUNIONSTORE of two sets of 0.1%", "SUNIONSTORE", "out", "sparse", "sparse too"},
		{"SINTER, ten with 50%", "SINTER", "ten", "half"},
		{"SDIFF, 0.1% less 50%", "SDIFF", "sparse", "half"},
		{"SDIFFSTORE, 50% less ten", "SDIFFSTORE", "out", "half", "ten"},
		{"SMEMBERS of 30%", "SMEMBERS", "third"},
		{"SMEMBERS of 0.1% through a script", "EVAL", "return redis.call('SMEMBERS', KEYS[1])", 1, "sparse"},
	}
	for _, n := range []int{2, 10, 100} {
		rows = append(rows,
			append([]any{fmt.Sprintf("SUNIONSTORE of %d sets of 1%%", n), "SUNIONSTORE", "out"}, many[:n]...),
			append([]any{fmt.Sprintf("SINTERCARD of %d sets of 1%%", n), "SINTERCARD", n}, many[:n]...))
	}
	for _, row := range rows {
		if err := c.time(ctx, row[0].(string), row[1:]...); err != nil {
			return err
		}
	}
	if err := c.timeScan(ctx, "third"); err != nil {
		return err
	}
	return c.timePops(ctx, "everyone")
}

func (c *contest) timeScan(ctx context.Context, key string) error {
	return c.compare(ctx, "SSCAN of 30%, 1,000 at a time", seconds, func(s *server) (result, error) {
		return c.repeated(s, func() (any, error) {
			seen := 0
			for cursor := uint64(0); ; {
				page, next, err := s.client.SScan(ctx, key, cursor, "", 1000).Result()
				if seen, cursor = seen+len(page), next; err != nil || cursor == 0 {
					return seen, err
				}
			}
		})
	})
}

func (c *contest) timePops(ctx context.Context, key string) error {
	for _, count := range []int{1, max(c.Users/1000, 1)} {
		err := c.compare(ctx, fmt.Sprintf("SPOP of %d from all users", count), seconds, func(s *server) (result, error) {
			return timed(s.name, 100, func() (int, error) {
				popped, err := s.client.SPopN(ctx, key, int64(count)).Result()
				return len(popped), err
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
