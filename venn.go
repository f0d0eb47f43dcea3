// Package venn is the front door to Venn as a library: user tags, audience
// segments, recommendations, prize draws and follow graphs, on a bundled
// durable engine or on Redis, Valkey or Cluster.
package venn

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
	"github.com/vennkit/venn/tagging/segment"
)

// DefaultDir is the data directory used when Options names none.
const DefaultDir = "venn-data"

// The kinds of error, for errors.Is. Only ErrUnavailable is worth a retry.
var (
	ErrInvalid     = fault.ErrInvalid
	ErrTooLarge    = fault.ErrTooLarge
	ErrNotFound    = fault.ErrNotFound
	ErrConflict    = fault.ErrConflict
	ErrUnavailable = fault.ErrUnavailable
)

// Page asks for part of a list. The zero value is the first 100 items.
type Page = store.Page

// List is one page of a list.
type List[T any] = store.List[T]

// Options say which store to open. The zero value is the bundled engine in DefaultDir.
type Options struct {
	// Dir is the bundled engine's data directory. If `venn serve` or `venn engine` owns it, Open goes through that process.
	Dir string
	// RedisURL names a server to use instead of the bundled engine.
	RedisURL string
	// Prefix starts every key; the default is "venn".
	Prefix string
	// Partitions is fixed when a store is created. The default is 1 on the bundled engine and 64 elsewhere.
	Partitions int
	// MustExist makes Open fail rather than create a store.
	MustExist bool
	// Exclusive is for a server. Open fails at once if another process owns Dir, and bulk writes go in short steps.
	Exclusive bool
	// AcceptLoss opens a store on a cluster that has lost partitions, which are then taken to be empty.
	AcceptLoss bool
	// MaxMemory, in bytes, makes the bundled engine refuse writes past that size; 0 is no limit.
	MaxMemory int64
	Logger    *slog.Logger

	restoring bool
}

// App is an open store with all its features. It is safe for concurrent use.
type App struct {
	Tags      *tagging.Service
	Segments  *segment.Service
	Jobs      *segment.Jobs
	Recommend *recommend.Service
	Social    *social.Service
	Lotteries *lottery.Service
	// Sandbox is for trying commands. It is no part of the store.
	Sandbox Sandbox

	store  *store.Store
	orders *orders.History
	dir    *dataDir // nil unless this process runs the engine
	logger *slog.Logger

	deleteUser store.Intent[string]
	mergeUser  store.Intent[userMerge]
	mergeBuyer store.Intent[userMerge]
}

// Open opens a store, creating it if need be, and finishes any work that a crash interrupted.
func Open(ctx context.Context, opts Options) (*App, error) {
	app := &App{logger: cmp.Or(opts.Logger, slog.Default())}
	if err := app.connect(ctx, opts); err != nil {
		return nil, errors.Join(err, app.Close())
	}
	app.wire()
	if err := app.store.Resume(ctx); err != nil {
		// Reads can still be served, and Maintain tries again.
		app.logger.Warn("could not finish interrupted work", "error", err)
	}
	return app, nil
}

func (a *App) connect(ctx context.Context, opts Options) (err error) {
	where := store.Options{URL: opts.RedisURL, Prefix: opts.Prefix, Partitions: opts.Partitions, MustExist: opts.MustExist, Logger: a.logger}
	where.Restoring, where.AcceptLoss, where.Serving = opts.restoring, opts.AcceptLoss, opts.Exclusive
	if where.FromDir = opts.RedisURL == ""; where.FromDir {
		if a.dir, err = reachDataDir(ctx, opts, &where); err != nil {
			return err
		}
	}
	a.store, err = store.Open(ctx, where)
	return err
}

// wire builds the domains and connects them, since they do not import each other.
func (a *App) wire() {
	a.Tags = tagging.New(a.store)
	a.Recommend = recommend.New(a.store)
	a.Social = social.New(a.store)
	a.Segments = segment.New(a.store, a.Tags)
	a.wireGraph()
	a.Jobs = segment.NewJobs(a.Segments)
	a.wireLotteries()
	a.orders = orders.NewHistory(a.store)
	a.deleteUser = store.NewIntent(a.store, "delete-user", a.runDeleteUser)
	a.mergeUser = store.NewIntent(a.store, "merge-user", a.runMergeUser)
	a.mergeBuyer = store.NewIntent(a.store, "merge-buyer", a.runMergeBuyer)
}

// Close releases the store. Every write that returned is already durable.
func (a *App) Close() error {
	err := a.Sandbox.Close()
	if a.store != nil {
		err = errors.Join(err, a.store.Close())
	}
	if a.dir != nil {
		err = errors.Join(err, a.dir.close())
	}
	return err
}
