package storetest

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// AfterReplies is a client hook that sees each command once it has its reply.
type AfterReplies func(redis.Cmder)

// DialHook implements redis.Hook.
func (AfterReplies) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessHook implements redis.Hook.
func (see AfterReplies) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		defer see(cmd)
		return next(ctx, cmd)
	}
}

// ProcessPipelineHook implements redis.Hook.
func (see AfterReplies) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := next(ctx, cmds)
		for _, cmd := range cmds {
			see(cmd)
		}
		return err
	}
}
