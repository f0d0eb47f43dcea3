package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/web"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	shutdownGrace = 10 * time.Second
)

type serveCmd struct {
	storeFlags
	HTTP string `help:"Where to serve the web app." default:"127.0.0.1:8080" placeholder:"127.0.0.1:8080"`
	engineFlags
	Token     string `help:"The API token, login and Redis password (default: generated and kept in the data directory)."`
	ReadToken string `help:"A second token that can change nothing."`
}

func (c *serveCmd) Run(ctx context.Context) error {
	opts := c.options()
	opts.Dir, opts.Exclusive, opts.MaxMemory = cmp.Or(opts.Dir, venn.DefaultDir), true, int64(c.MaxMemory)
	return withApp(ctx, opts, func(app *venn.App) error { return c.serve(ctx, app, opts.Dir) })
}

func (c *serveCmd) serve(ctx context.Context, app *venn.App, dir string) (err error) {
	tokenSource := "the one you set"
	if c.Token == "" {
		path := filepath.Join(dir, "token")
		if c.Token, err = keptToken(path); err != nil {
			return err
		}
		tokenSource = "in " + path
	}
	handler, err := web.New(app, web.Options{Token: c.Token, ReadToken: c.ReadToken})
	if err != nil {
		return err
	}
	httpListener, err := listen("--http", c.HTTP)
	if err != nil {
		return err
	}
	defer httpListener.Close()

	group, ctx := errgroup.WithContext(ctx)
	if c.Redis == "" {
		respListener, err := listen("--resp", c.Resp)
		if err != nil {
			return err
		}
		group.Go(func() error { return app.ServeRedis(ctx, respListener, c.Token) })
		fmt.Printf("Redis protocol: %s\n", respListener.Addr())
	}
	fmt.Printf("Token:          %s\n", tokenSource)
	fmt.Printf("Log in:         http://%s/\n", httpListener.Addr())
	group.Go(func() error { return serveHTTP(ctx, httpListener, handler) })
	group.Go(func() error {
		app.Maintain(ctx)
		return nil
	})
	return group.Wait()
}

// serveHTTP serves until ctx ends, then gives requests in flight a while to finish.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
