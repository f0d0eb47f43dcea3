package store

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/vennkit/venn/internal/fault"
)

const (
	poolSize    = 64
	callTimeout = 30 * time.Second
	noDeadline  = -2 // go-redis then sets no deadline on the connection
	noRetries   = -1
)

func connect(ctx context.Context, opts Options) (redis.UniversalClient, error) {
	settings := &redis.Options{Dialer: opts.Dial, ReadTimeout: noDeadline, WriteTimeout: noDeadline, MaxRetries: noRetries}
	if opts.Dial == nil {
		var err error
		// The parser's error may quote the password.
		if settings, err = redis.ParseURL(opts.URL); err != nil {
			return nil, fault.Invalid("the Redis URL should look like redis://user:password@host:6379")
		}
		settings.ReadTimeout, settings.ContextTimeoutEnabled = callTimeout, true
	}
	settings.Protocol, settings.PoolSize, settings.DisableIdentity = 2, poolSize, true
	settings.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	client := redis.NewClient(settings)
	client.AddHook(outageHook{})
	if err := client.Ping(ctx).Err(); err != nil {
		_ = client.Close()
		return nil, err
	}
	return client, nil
}
