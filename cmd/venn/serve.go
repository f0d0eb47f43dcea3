package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/web"
)

type serveCmd struct {
	storeFlags
	httpFlags
	engineFlags
	Token     string `help:"The API token, login and Redis password (default: generated and kept in the data directory)."`
	ReadToken string `help:"A second token that can change nothing."`
	Demo      bool   `help:"Serve a generated shop from a temporary directory, and leave your own store alone."`
	logFlags
}

func (c *serveCmd) Run(ctx context.Context) error {
	if c.Demo {
		return c.serveDemo(ctx)
	}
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
	handler, err := web.New(app, web.Options{
		Token: c.Token, ReadToken: c.ReadToken, PublicURL: c.PublicURL, Demo: c.Demo,
		TrustedProxies: c.TrustedProxies, MaxRequests: c.MaxRequests, ReadTimeout: c.RequestTimeout,
	})
	if err != nil {
		return err
	}
	httpListener, ownURL, err := c.listenHTTP()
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
	fmt.Printf("Log in:         %s\n", handler.LoginLink(cmp.Or(c.PublicURL, ownURL)))
	group.Go(func() error { return c.serveHTTP(ctx, httpListener, handler) })
	group.Go(func() error {
		app.Maintain(ctx)
		return nil
	})
	return group.Wait()
}
