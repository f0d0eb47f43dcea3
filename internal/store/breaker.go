package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

const (
	// callTimeout bounds one call to a server, repeats included.
	callTimeout   = 10 * time.Second
	probeInterval = 200 * time.Millisecond
)

var errSilent = fault.Unavailable("the backend has stopped answering", nil)

// A breaker fails calls to a server at once from when one has timed out until
// the server answers a PING, so that callers do not queue up behind it.
type breaker struct {
	node    *redis.Client
	timeout time.Duration
	tripped atomic.Bool
}

type probeKey struct{}

func guardNode(node *redis.Client) { node.AddHook(&breaker{node: node, timeout: callTimeout}) }

func (b *breaker) DialHook(next redis.DialHook) redis.DialHook { return next }

func (b *breaker) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return b.guard(ctx, func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (b *breaker) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return b.guard(ctx, func(ctx context.Context) error { return next(ctx, cmds) })
	}
}

func (b *breaker) guard(ctx context.Context, call func(context.Context) error) error {
	if b.tripped.Load() && ctx.Value(probeKey{}) == nil {
		return errSilent
	}
	deadline := time.Now().Add(b.timeout)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := call(ctx)
	if err != nil && !time.Now().Before(deadline) && b.tripped.CompareAndSwap(false, true) {
		go b.probe()
	}
	return err
}

func (b *breaker) probe() {
	defer b.tripped.Store(false)
	for ; ; time.Sleep(probeInterval) {
		ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), probeKey{}, true), dialTimeout)
		err := b.node.Ping(ctx).Err()
		cancel()
		if err == nil || errors.Is(err, redis.ErrClosed) {
			return
		}
	}
}
