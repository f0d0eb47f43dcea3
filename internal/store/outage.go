package store

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

// passingReplies start the error replies of a server that may recover.
var passingReplies = []string{
	"LOADING", "BUSY", "READONLY", "CLUSTERDOWN", "TRYAGAIN", "MASTERDOWN", "MOVED", "ASK",
	"NOREPLICAS", "MISCONF", "OOM", "max number of clients",
}

// outageHook marks every failure to reach or use the backend as fault.ErrUnavailable,
// and sends nothing while the gate is shut.
type outageHook struct{ gate *atomic.Pointer[unfitError] }

func (h outageHook) barred(ctx context.Context, cmds ...redis.Cmder) error {
	cause := h.gate.Load()
	if cause == nil || ctx.Value(ungatedKey{}) != nil {
		return nil
	}
	for _, cmd := range cmds {
		cmd.SetErr(*cause)
	}
	return *cause
}

func (outageHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h outageHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if err := h.barred(ctx); err != nil {
			return err
		}
		return markOutage(next(ctx, cmd))
	}
}

// ProcessPipelineHook also keeps a missing key from hiding a later command's
// failure: a pipeline's error is its first that is not redis.Nil.
func (h outageHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if err := h.barred(ctx, cmds...); err != nil {
			return err
		}
		err := next(ctx, cmds)
		if !errors.Is(err, redis.Nil) {
			return markOutage(err)
		}
		for _, cmd := range cmds {
			if err := cmd.Err(); err != nil && !errors.Is(err, redis.Nil) {
				return markOutage(err)
			}
		}
		return nil
	}
}

func markOutage(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, fault.ErrUnavailable) {
		return err
	}
	var reply redis.Error
	if !errors.As(err, &reply) {
		return fault.Unavailable("the backend cannot be reached", err)
	}
	if slices.ContainsFunc(passingReplies, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) }) {
		return fault.Unavailable("the backend cannot serve the request now", err)
	}
	return err
}
