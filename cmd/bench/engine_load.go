package main

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/engine/resp"
)

const (
	loadClients   = 50
	pipelineDepth = 32
	// turnsPerRound gives rates, which swing with the machine's other work, more samples.
	turnsPerRound = 3

	twoAdds = `return redis.call('SADD', KEYS[1], ARGV[2]) + redis.call('SADD', KEYS[2], ARGV[1])`
)

// A load is a stream of commands with integer replies.
type load struct {
	work           string
	clients, depth int
	perTurn        int
	command        func() []string
}

// runPipelines times small commands from many clients. Writes go to random users and tags.
func runPipelines(ctx context.Context, b *bench) error {
	return runLoads(ctx, b, func(lookUp, add, script func() []string) []load {
		return []load{
			{"Pipelined SISMEMBER, 50 clients, depth 32", loadClients, pipelineDepth, b.Users / 2, lookUp},
			{"Pipelined durable SADD", loadClients, pipelineDepth, b.Users / 4, add},
			{"Pipelined durable two-SADD script", loadClients, pipelineDepth, b.Users / 10, script},
		}
	})
}

// runRoundTrips times the same commands without pipelining.
func runRoundTrips(ctx context.Context, b *bench) error {
	return runLoads(ctx, b, func(lookUp, add, script func() []string) []load {
		return []load{
			{"SISMEMBER, 1 client", 1, 1, 5000, lookUp},
			{"SISMEMBER, 50 clients", loadClients, 1, 30_000, lookUp},
			{"Durable SADD, 1 client", 1, 1, 500, add},
			{"Durable SADD, 50 clients", loadClients, 1, 15_000, add},
			{"Durable two-SADD script, 50 clients", loadClients, 1, 15_000, script},
		}
	})
}

func runLoads(ctx context.Context, b *bench, choose func(lookUp, add, script func() []string) []load) error {
	c, err := b.contest(ctx)
	if err != nil {
		return err
	}
	if err := c.fill(ctx, "half", b.Users/2); err != nil {
		return err
	}
	var sha string
	for _, s := range c.servers {
		if sha, err = s.client.ScriptLoad(ctx, twoAdds).Result(); err != nil {
			return err
		}
	}
	r := rand.New(rand.NewPCG(b.Seed, 1))
	user := func() string { return userID(b.IDs, r.IntN(b.Users)) }
	tag := func() string { return tagName(r.IntN(tagCount)) }
	loads := choose(
		func() []string { return []string{"SISMEMBER", "half", user()} },
		func() []string { return []string{"SADD", recipeTagKey(tag()), user()} },
		func() []string {
			u, t := user(), tag()
			return []string{"EVALSHA", sha, "2", recipeUserKey(u), recipeTagKey(t), u, t}
		})
	for _, l := range loads {
		if err := c.compareLoad(ctx, l); err != nil {
			return fmt.Errorf("%s: %w", l.work, err)
		}
	}
	return nil
}

// compareLoad has the servers take turns. Their answer is the sum of all replies.
func (c *contest) compareLoad(ctx context.Context, l load) error {
	results, sums := make([]result, len(c.servers)), make([]atomic.Int64, len(c.servers))
	for range c.Rounds * turnsPerRound {
		batches := l.encode()
		for i, s := range c.servers {
			if err := c.settle(ctx); err != nil {
				return err
			}
			took, err := l.send(ctx, s.Addr, batches, &sums[i])
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			results[i] = result{s.name, append(results[i].samples, float64(len(batches)*l.depth)/took.Seconds()), sums[i].Load()}
		}
	}
	return report(l.work, perSecond, results[0], results[1:]...)
}

// encode prepares a turn beforehand, so that the client leaves the CPU to the server.
func (l load) encode() [][]byte {
	batches := make([][]byte, l.perTurn/l.depth+1)
	for i := range batches {
		var e resp.Encoder
		for range l.depth {
			command := l.command()
			e.Array(len(command))
			for _, arg := range command {
				e.BulkString(arg)
			}
		}
		batches[i] = e.Buf
	}
	return batches
}

func (l load) send(ctx context.Context, addr string, batches [][]byte, sum *atomic.Int64) (time.Duration, error) {
	conns := make([]net.Conn, l.clients)
	for i := range conns {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return 0, err
		}
		defer conn.Close()
		conns[i] = conn
	}
	var taken atomic.Int64
	var group errgroup.Group
	start := time.Now()
	for _, conn := range conns {
		group.Go(func() error {
			replies := bufio.NewReader(conn)
			for n := int(taken.Add(1)); n <= len(batches); n = int(taken.Add(1)) {
				if _, err := conn.Write(batches[n-1]); err != nil {
					return err
				}
				if err := addReplies(replies, l.depth, sum); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

func addReplies(replies *bufio.Reader, count int, sum *atomic.Int64) error {
	var total int64
	for range count {
		line, err := replies.ReadSlice('\n')
		if err != nil {
			return err
		}
		n, ok := resp.ParseInt(line[1 : len(line)-2])
		if !ok {
			return fmt.Errorf("the server replied %q", line)
		}
		total += n
	}
	sum.Add(total)
	return nil
}
