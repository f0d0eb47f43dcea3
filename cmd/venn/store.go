package main

import (
	"context"
	"errors"

	"github.com/vennkit/venn"
)

// storeFlags are embedded in every command that uses a store.
type storeFlags struct {
	Data       string `help:"The data directory (default: ./venn-data)." placeholder:"DIR" group:"Store"`
	Redis      string `help:"Use this Redis, Valkey or cluster instead of the bundled engine." placeholder:"URL" group:"Store"`
	KeyPrefix  string `help:"What every key starts with." default:"venn" group:"Store"`
	Partitions int    `help:"Partitions of a new store (default: 1 on the bundled engine, else 64)." placeholder:"N" group:"Store"`
}

func (f storeFlags) options() venn.Options {
	return venn.Options{Dir: f.Data, RedisURL: f.Redis, Prefix: f.KeyPrefix, Partitions: f.Partitions}
}

// withStore runs fn on a store that must exist already.
func (f storeFlags) withStore(ctx context.Context, fn func(*venn.App) error) error {
	opts := f.options()
	opts.MustExist = true
	return withApp(ctx, opts, fn)
}

// withNewOrOldStore runs fn on a store, creating it if need be.
func (f storeFlags) withNewOrOldStore(ctx context.Context, fn func(*venn.App) error) error {
	return withApp(ctx, f.options(), fn)
}

func withApp(ctx context.Context, opts venn.Options, fn func(*venn.App) error) error {
	app, err := venn.Open(ctx, opts)
	if err != nil {
		return err
	}
	return errors.Join(fn(app), app.Close())
}
