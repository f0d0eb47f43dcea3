package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/backup"
)

type backupCmd struct {
	storeFlags
	File string `arg:"" help:"The file to write, or - for standard output."`
}

func (c *backupCmd) Run(ctx context.Context) error {
	if err := refuseToOverwrite(c.File); err != nil {
		return err
	}
	return c.withStore(ctx, func(app *venn.App) error {
		var summary venn.BackupSummary
		err := writeWhole(c.File, func(out io.Writer) (err error) {
			summary, err = app.Backup(ctx, out)
			return err
		})
		return reportCopy("Backed up", summary, err)
	})
}

// refuseToOverwrite lets a backup replace an older one and nothing else.
func refuseToOverwrite(path string) error {
	info, err := os.Stat(path)
	if path == "-" || errors.Is(err, fs.ErrNotExist) || err == nil && (info.Size() == 0 || !info.Mode().IsRegular()) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(backup.Magic))))
	if err == nil && string(start) != backup.Magic {
		return fmt.Errorf("%s exists and is not a Venn backup; choose another name", path)
	}
	return err
}

type restoreCmd struct {
	storeFlags
	File string `arg:"" help:"The backup, or - for standard input."`
}

func (c *restoreCmd) Run(ctx context.Context) (err error) {
	in := os.Stdin
	if c.File != "-" {
		if in, err = os.Open(c.File); err != nil {
			return err
		}
		defer in.Close()
	}
	summary, err := venn.Restore(ctx, c.options(), in)
	return reportCopy("Restored", summary, err)
}

func reportCopy(verb string, s venn.BackupSummary, err error) error {
	if err == nil {
		fmt.Fprintf(os.Stderr, "%s users: %s, items: %s, tags held, likes and follows: %s\n",
			verb, humanize.Comma(int64(s.Users)), humanize.Comma(int64(s.Items)), humanize.Comma(int64(s.Edges)))
	}
	return err
}
