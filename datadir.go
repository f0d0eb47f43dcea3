package venn

import (
	"context"
	"net"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

var errNoEngine = fault.Invalid("this build has no bundled engine; use --redis")

type dataDir struct{}

func (*dataDir) close() error { return nil }

func reachDataDir(context.Context, Options, *store.Options) (*dataDir, error) {
	return nil, errNoEngine
}

// ServeRedis needs the bundled engine.
func (a *App) ServeRedis(context.Context, net.Listener, string) error { return errNoEngine }
