// Package store is the one way to the backend: the go-redis connection, the
// partitioned key layout, the script runner and two-way relations. It sends
// the same standard commands to the bundled engine, Redis, Valkey and Cluster.
package store

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// Options say where a store is and how to create it if it is new.
type Options struct {
	// URL names a server. It is ignored when Dial is set.
	URL string
	// Dial reaches the bundled engine in this process, which then has no other user.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
	// FromDir says that the engine was found through its data directory, and cannot be reached again once it stops.
	FromDir bool
	// Serving says that requests from others will come through this process, so bulk work must leave room for them.
	Serving bool
	// Prefix starts every key; the default is "venn".
	Prefix string
	// Partitions is fixed when the store is created. Zero takes the stored number or the backend's default.
	Partitions int
	// MustExist makes Open fail rather than create a store.
	MustExist bool
	// Restoring opens the store for Refill, even if an earlier one was interrupted.
	Restoring bool
	// AcceptLoss opens a store on a cluster that has lost partitions, which are then taken to be empty.
	AcceptLoss bool
	Logger     *slog.Logger
}

// Store is an open store. It is safe for concurrent use.
type Store struct {
	Keys
	Client redis.UniversalClient
	Logger *slog.Logger

	bundled  bool     // the server is the bundled engine, in this process or another
	alone    bool     // nobody else waits for the engine
	fromDir  bool     // see Options
	lanes    sync.Map // laneID → *lane
	handlers map[string]intentHandler
	gate     atomic.Pointer[unfitError] // set by Watch
}

// Open connects to a backend and reads, or creates, the store's format record.
func Open(ctx context.Context, opts Options) (*Store, error) {
	client, bundled, err := connect(ctx, opts)
	if err != nil {
		return nil, err
	}
	s := &Store{Client: client, Logger: opts.Logger, bundled: bundled, alone: opts.Dial != nil && !opts.Serving, fromDir: opts.FromDir, handlers: map[string]intentHandler{}}
	client.AddHook(outageHook{&s.gate})
	if s.Logger == nil {
		s.Logger = slog.Default()
	}
	if err := s.loadFormat(ctx, opts); err != nil {
		_ = client.Close()
		return nil, err
	}
	if opts.Serving && !bundled {
		s.warnOfNoLog(ctx)
	}
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error { return s.Client.Close() }

// Undivided reports whether any set can be combined with a partition's as it stands: there is one partition, and no cluster.
func (s *Store) Undivided() bool { return s.Partitions() == 1 && !s.clustered() }

func (s *Store) clustered() bool {
	_, clustered := s.Client.(*redis.ClusterClient)
	return clustered
}

// Args turns strings into command arguments without copying each to the heap.
func Args(values []string) []any { return appendArgs(make([]any, 0, len(values)), values) }

func appendArgs(args []any, values []string) []any {
	for i := range values {
		args = append(args, &values[i])
	}
	return args
}
