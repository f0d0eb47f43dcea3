package store

import (
	"context"
	"net"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// eachPrimary calls fn with a single server, or with all of a cluster's primaries at once.
func eachPrimary(ctx context.Context, client redis.UniversalClient, fn func(context.Context, *redis.Client) error) error {
	cluster, clustered := client.(*redis.ClusterClient)
	if !clustered {
		return fn(ctx, client.(*redis.Client))
	}
	replaced, err := replacedPrimaries(ctx, cluster)
	if err != nil {
		return err
	}
	return cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		if replaced[node.Options().Addr] {
			return nil
		}
		return fn(ctx, node)
	})
}

// replacedPrimaries returns the addresses of dead nodes whose slots a replica has taken.
// Until one comes back or is forgotten, the cluster goes on listing it as a primary.
func replacedPrimaries(ctx context.Context, cluster *redis.ClusterClient) (map[string]bool, error) {
	shards, err := cluster.ClusterShards(ctx).Result()
	replaced := map[string]bool{}
	for _, shard := range shards {
		for _, node := range shard.Nodes {
			if len(shard.Slots) == 0 && node.Health != "online" {
				for _, port := range []int64{node.Port, node.TLSPort} {
					replaced[net.JoinHostPort(node.Endpoint, strconv.FormatInt(port, 10))] = true
				}
			}
		}
	}
	return replaced, markOutage(err)
}

// EachForeignNode calls fn with the server that a URL names, or in turn with each
// primary of its cluster. The server need not hold a store nor be fit for one.
func EachForeignNode(ctx context.Context, url string, fn func(context.Context, *redis.Client) error) error {
	client, _, err := dialURL(ctx, url)
	if err != nil {
		return err
	}
	defer client.Close()
	var turn sync.Mutex
	return markOutage(eachPrimary(ctx, client, func(ctx context.Context, node *redis.Client) error {
		turn.Lock()
		defer turn.Unlock()
		return fn(ctx, node)
	}))
}
