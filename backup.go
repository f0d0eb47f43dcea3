package venn

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/store"
)

// BackupSummary counts what a backup holds.
type BackupSummary = backup.Summary

// Backup writes the whole store to out, in a form that Restore reads on any
// backend. The store may be in use: the backup has every write that finished
// before it began. Merges and tag renames wait until it is done.
func (a *App) Backup(ctx context.Context, out io.Writer) (BackupSummary, error) {
	return backup.Write(ctx, a.store, out, a.Tags.Keeper(), a.Lotteries.Keeper(), a.Jobs.Keeper())
}

// Restore fills a new or empty store from a backup. If in can seek, a damaged
// backup is refused before the store is touched. A store whose restore did not
// finish cannot be opened; restoring again starts it afresh.
func Restore(ctx context.Context, opts Options, in io.Reader) (summary BackupSummary, err error) {
	file, err := backup.Open(in)
	if err != nil {
		return summary, err
	}
	app := &App{logger: cmp.Or(opts.Logger, slog.Default())}
	defer func() { err = errors.Join(err, app.Close()) }()
	opts.restoring = true
	if err := app.connect(ctx, opts); err != nil {
		return summary, err
	}
	app.wire()
	return file.Restore(ctx, app.store, app.erase)
}

func (a *App) erase(ctx context.Context, roster store.Roster, id string) error {
	if roster == store.Items {
		return a.Recommend.DeleteItem(ctx, id)
	}
	return a.DeleteUser(ctx, id)
}
