package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/vennkit/venn/internal/fault"
)

const (
	poolSize     = 64
	dialTimeout  = 3 * time.Second
	longestRetry = 100 * time.Millisecond
	// topologyLife bounds how long a cluster client sends to a primary that hangs and has been replaced.
	topologyLife = 3 * time.Second
	noDeadline   = -2 // go-redis then sets no deadline on the connection
	noRetries    = -1
)

// clientLog takes go-redis's own messages. The failures they describe also come back as errors.
type clientLog struct{}

func (clientLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...), "source", "go-redis")
}

func init() { redis.SetLogger(clientLog{}) }

// connect returns a client, and whether the server is the bundled engine.
func connect(ctx context.Context, opts Options) (client redis.UniversalClient, bundled bool, err error) {
	if opts.Dial == nil {
		return connectURL(ctx, opts.URL)
	}
	settings := &redis.UniversalOptions{Dialer: opts.Dial, ReadTimeout: noDeadline, WriteTimeout: noDeadline, MaxRetries: noRetries}
	return redis.NewClient(tuned(settings).Simple()), true, nil
}

func tuned(settings *redis.UniversalOptions) *redis.UniversalOptions {
	settings.Protocol, settings.PoolSize, settings.PipelinePoolSize, settings.DisableIdentity = 2, poolSize, poolSize, true
	settings.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return settings
}

func connectURL(ctx context.Context, url string) (client redis.UniversalClient, bundled bool, err error) {
	client, info, err := dialURL(ctx, url)
	if err != nil {
		return nil, false, err
	}
	if cluster, ok := client.(*redis.ClusterClient); ok {
		err = vetCluster(ctx, cluster)
	} else {
		err = info.vet(client.(*redis.Client).Options().Addr)
	}
	if err != nil {
		_ = client.Close()
		return nil, false, err
	}
	return client, info.bundled(), nil
}

// dialURL returns a client of the kind that the server needs, and what the first node said of itself.
func dialURL(ctx context.Context, url string) (redis.UniversalClient, serverInfo, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, nil, err
	}
	settings.ReadTimeout, settings.ContextTimeoutEnabled = callTimeout, true
	settings.DialTimeout, settings.DialerRetries, settings.MaxRetryBackoff = dialTimeout, 1, longestRetry
	node, info, err := firstToAnswer(ctx, tuned(settings))
	if err != nil {
		return nil, nil, err
	}
	if !info.clustered() {
		return node, info, nil
	}
	_ = node.Close()
	options := settings.Cluster()
	options.ClusterStateReloadInterval = topologyLife
	cluster := redis.NewClusterClient(options)
	cluster.OnNewNode(guardNode)
	return cluster, info, nil
}

// firstToAnswer tries the addresses in turn, or asks the Sentinels among them for the primary.
func firstToAnswer(ctx context.Context, settings *redis.UniversalOptions) (node *redis.Client, info serverInfo, err error) {
	for _, addr := range settings.Addrs {
		if settings.MasterName != "" {
			node = redis.NewFailoverClient(settings.Failover())
		} else {
			options := settings.Simple()
			options.Addr = addr
			node = redis.NewClient(options)
		}
		guardNode(node)
		if info, err = readInfo(ctx, node); err == nil {
			return node, info, nil
		}
		_ = node.Close()
		if err = explainRefusal(addr, err); settings.MasterName != "" || !errors.Is(err, fault.ErrUnavailable) {
			break
		}
	}
	return nil, nil, err
}

func explainRefusal(addr string, err error) error {
	switch {
	case redis.IsAuthError(err):
		return fault.Invalid("%s refused the user name or password; give them as redis://user:password@host:6379", addr)
	case redis.IsPermissionError(err):
		return fault.Invalid("the Redis user may not run INFO, which Venn needs to check the server; grant it +info")
	}
	if errors.Is(markOutage(err), fault.ErrUnavailable) {
		return fault.Unavailable("cannot reach Redis at "+addr, err)
	}
	return err
}
