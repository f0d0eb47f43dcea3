package store

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// idsPerCommand keeps one command on a split key short.
const idsPerCommand = 5000

// A share is some ids of one partition, with the place of each in the caller's list.
type share struct {
	partition int
	places    []int
}

func (s *Store) shares(ids []string) []share {
	places := make([]int, len(ids))
	for i := range places {
		places[i] = i
	}
	var shares []share
	for partition, places := range ByPartition(s.Keys, places, func(i int) string { return ids[i] }) {
		for chunk := range slices.Chunk(places, idsPerCommand) {
			shares = append(shares, share{partition, chunk})
		}
	}
	return shares
}

// Scatter sends command (such as "SADD", "SREM" or "HDEL") with each id to the key of the id's
// partition. With values, as "HSET" needs, each id is followed by its value.
func (s *Store) Scatter(ctx context.Context, command string, key func(partition int) string, ids, values []string) error {
	_, err := s.scatter(ctx, command, key, s.shares(ids), ids, values)
	return err
}

func (s *Store) scatter(ctx context.Context, command string, key func(int) string, shares []share, ids, values []string) ([]*redis.Cmd, error) {
	return Pipeline(ctx, s, shares, func(pipe redis.Pipeliner, sh share) *redis.Cmd {
		args := append(make([]any, 0, 2+2*len(sh.places)), command, key(sh.partition))
		for _, i := range sh.places {
			if args = append(args, &ids[i]); values != nil {
				args = append(args, &values[i])
			}
		}
		return pipe.Do(ctx, args...)
	})
}

func gather[T any](ctx context.Context, s *Store, command string, key func(int) string, ids []string, read func(any) T) ([]T, error) {
	shares := s.shares(ids)
	cmds, err := s.scatter(ctx, command, key, shares, ids, nil)
	if err != nil {
		return nil, err
	}
	results := make([]T, len(ids))
	for i, cmd := range cmds {
		for j, reply := range cmd.Val().([]any) {
			results[shares[i].places[j]] = read(reply)
		}
	}
	return results, nil
}

// Fields returns the value of each id in a hash split by partition; "" where there is none.
func (s *Store) Fields(ctx context.Context, key func(partition int) string, ids []string) ([]string, error) {
	return gather(ctx, s, "HMGET", key, ids, func(reply any) string {
		value, _ := reply.(string)
		return value
	})
}

// Holds reports for each id whether a set split by partition has it.
func (s *Store) Holds(ctx context.Context, key func(partition int) string, ids []string) ([]bool, error) {
	return gather(ctx, s, "SMISMEMBER", key, ids, func(reply any) bool { return reply == int64(1) })
}

// SplitKey returns the builder of a Split key, as Scatter, Fields and Holds take it.
func (k Keys) SplitKey(name string) func(partition int) string {
	return func(partition int) string { return k.Split(partition, name) }
}

// Intersect returns the members that two sets share, sorted. The sets may be in different partitions.
func (s *Store) Intersect(ctx context.Context, a, b string) ([]string, error) {
	if s.Parse(a).Partition == s.Parse(b).Partition {
		common, err := s.Client.SInter(ctx, a, b).Result()
		slices.Sort(common)
		return common, err
	}
	sizes, err := s.Sizes(ctx, []string{a, b})
	if err != nil {
		return nil, err
	}
	if sizes[0] > sizes[1] {
		a, b = b, a
	}
	members, err := s.Members(ctx, a)
	if err != nil {
		return nil, err
	}
	held, err := s.Holds(ctx, func(int) string { return b }, members)
	return Where(members, held), err
}

// Where returns the values whose flag is set.
func Where[T any](values []T, flags []bool) []T {
	var kept []T
	for i, flag := range flags {
		if flag {
			kept = append(kept, values[i])
		}
	}
	return kept
}
