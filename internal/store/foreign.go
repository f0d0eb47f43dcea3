package store

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// EachForeignNode calls fn with the server that a URL names, or in turn with each
// primary of its cluster. The server need not hold a store nor be fit for one.
func EachForeignNode(ctx context.Context, url string, fn func(context.Context, *redis.Client) error) error {
	settings, err := parseURL(url)
	if err != nil {
		return err
	}
	settings.ReadTimeout, settings.ContextTimeoutEnabled = callTimeout, true
	settings.DialTimeout, settings.DialerRetries = dialTimeout, 1
	node, info, err := firstToAnswer(ctx, tuned(settings))
	if err != nil {
		return err
	}
	defer node.Close()
	if !info.clustered() {
		return markOutage(fn(ctx, node))
	}
	cluster := redis.NewClusterClient(settings.Cluster())
	defer cluster.Close()
	var turn sync.Mutex
	return markOutage(cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		turn.Lock()
		defer turn.Unlock()
		return fn(ctx, node)
	}))
}
