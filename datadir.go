package venn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

const (
	// endpointFile holds the URL at which a long-running owner lets other processes reach its engine.
	endpointFile = "endpoint"
	lockFile     = "engine.lock"
	// ownerPatience is how long to wait for another short command to finish with the directory.
	ownerPatience = 10 * time.Second
)

// dataDir is a data directory that this process owns.
type dataDir struct {
	path   string
	engine *engine.Engine
}

func openDataDir(opts engine.Options) (*dataDir, error) {
	e, err := engine.Open(opts)
	if errors.Is(err, engine.ErrLocked) {
		return nil, fault.Conflict("another venn process is using %s; stop it, wait for it to finish, or choose another directory with --data", opts.Dir)
	} else if err != nil {
		return nil, err
	}
	dir := &dataDir{opts.Dir, e}
	if err := dir.withdraw(); err != nil { // a killed owner leaves its endpoint behind
		return nil, errors.Join(err, e.Close())
	}
	return dir, nil
}

// reachDataDir points where at the directory's engine: its own if the directory
// is free, else that of the server which owns it, in which case it returns nil.
func reachDataDir(ctx context.Context, opts Options, where *store.Options) (*dataDir, error) {
	path := cmp.Or(opts.Dir, DefaultDir)
	if _, err := os.Stat(filepath.Join(path, lockFile)); opts.MustExist && errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound("there is no store in %s; name one with --data, or create one with `venn import` or `venn serve`", path)
	}
	for deadline := time.Now().Add(ownerPatience); ; {
		dir, err := openDataDir(engine.Options{Dir: path, MaxMemory: opts.MaxMemory, Logger: where.Logger})
		if err == nil {
			where.Dial = dir.engine.Dial
		}
		if !errors.Is(err, fault.ErrConflict) || opts.Exclusive {
			return dir, err
		}
		if endpoint, missing := os.ReadFile(filepath.Join(path, endpointFile)); missing == nil {
			where.URL = string(endpoint)
			return nil, nil
		}
		if time.Now().After(deadline) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// share lets other processes that can read the directory reach the engine. They
// get a port and password of their own, so that no token is written to disk for them.
func (d *dataDir) share() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	password := rand.Text()
	go func() { _ = d.engine.Serve(listener, engine.Access{Password: password, NoFlush: true}) }() // ends with the engine
	endpoint := url.URL{Scheme: "redis", User: url.UserPassword("default", password), Host: listener.Addr().String()}
	return maybe.WriteFile(filepath.Join(d.path, endpointFile), []byte(endpoint.String()), 0o600)
}

func (d *dataDir) withdraw() error {
	if err := os.Remove(filepath.Join(d.path, endpointFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (d *dataDir) close() error { return errors.Join(d.withdraw(), d.engine.Close()) }

// serve answers the Redis protocol on listener, and shares the directory, until ctx ends or the listener fails.
func (d *dataDir) serve(ctx context.Context, listener net.Listener, access engine.Access) error {
	if err := d.share(); err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() { failed <- d.engine.Serve(listener, access) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}
