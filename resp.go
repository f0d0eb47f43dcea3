package venn

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/fault"
)

// ServeRedis lets Redis clients that know the password, and other venn commands,
// reach the app's bundled engine until the app is closed. It returns when ctx
// ends. FLUSHALL and FLUSHDB are refused.
func (a *App) ServeRedis(ctx context.Context, listener net.Listener, password string) error {
	if a.dir == nil {
		return fault.Conflict("this process does not run the bundled engine")
	}
	if password == "" {
		return fault.Invalid("the app's Redis port needs a password")
	}
	return a.dir.serve(ctx, listener, engine.Access{Password: password, NoFlush: true})
}

// EngineOptions configure RunEngine.
type EngineOptions struct {
	Dir string
	// Password may be empty only on a loopback address.
	Password string
	// SyncEverySecond trades up to a second of writes, after a power cut, for speed.
	SyncEverySecond bool
	// MaxMemory, in bytes, makes the engine refuse writes past that size; 0 is no limit.
	MaxMemory int64
	Logger    *slog.Logger
}

// RunEngine serves the bundled engine alone, as a Redis-protocol server, until ctx ends.
func RunEngine(ctx context.Context, listener net.Listener, opts EngineOptions) error {
	if addr, isTCP := listener.Addr().(*net.TCPAddr); isTCP && !addr.IP.IsLoopback() && opts.Password == "" {
		return fault.Invalid("other machines can reach %s, so the engine needs a password: set --password or VENN_PASSWORD", addr)
	}
	logger := cmp.Or(opts.Logger, slog.Default())
	settings := engine.Options{Dir: cmp.Or(opts.Dir, DefaultDir), MaxMemory: opts.MaxMemory, Logger: logger}
	if opts.SyncEverySecond {
		settings.Fsync = engine.FsyncEverySec
	}
	dir, err := openDataDir(settings)
	if err != nil {
		return err
	}
	logger.Info("engine ready", "address", listener.Addr().String(), "data", settings.Dir)
	return errors.Join(dir.serve(ctx, listener, engine.Access{Password: opts.Password}), dir.close())
}
