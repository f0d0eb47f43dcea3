package venn

import (
	"context"

	"github.com/vennkit/venn/internal/importer"
	"github.com/vennkit/venn/internal/store"
)

type (
	// ImportFiles collects what to import: call Open with a path or Add with a stream, and Close at the end.
	ImportFiles = importer.Sources
	// ImportOptions change how files are read and stored. The zero value finds columns by name and only adds.
	ImportOptions = importer.Options
	// ImportProgress says how far an import has come.
	ImportProgress = importer.Progress
	// ImportReport says what an import did, or in a dry run would do.
	ImportReport = importer.Report
	// ImportPreview says how files would be read.
	ImportPreview = importer.Preview
	// CheckedImport is an import that has been read and not yet written. Close it at the end.
	CheckedImport = importer.Checked
	// RedisRecipe says where an existing Redis keeps tags as plain sets.
	RedisRecipe = importer.Recipe
)

// Import reads files of a kind: "users", "items", "likes", "follows" or
// "orders". It checks them all before it writes anything. If it is
// interrupted, running it again gives the same store.
func (a *App) Import(ctx context.Context, kind string, files *ImportFiles, opts ImportOptions) (ImportReport, error) {
	checked, err := CheckImport(ctx, kind, files, opts)
	if err != nil {
		return ImportReport{}, err
	}
	defer checked.Close()
	return a.WriteImport(ctx, checked)
}

// CheckImport is the half of Import that needs no store.
func CheckImport(ctx context.Context, kind string, files *ImportFiles, opts ImportOptions) (*CheckedImport, error) {
	return importer.Check(ctx, kind, files.Files, opts)
}

// CheckRedisImport is CheckImport for the tags in an existing Redis, which it only
// reads. Of the options it takes DryRun, SkipBadRows, Replace and Progress.
func CheckRedisImport(ctx context.Context, recipe RedisRecipe, opts ImportOptions) (*CheckedImport, error) {
	return importer.CheckRecipe(ctx, recipe, opts)
}

// WriteImport is the other half of Import. A checked import can be written once.
func (a *App) WriteImport(ctx context.Context, checked *CheckedImport) (ImportReport, error) {
	return a.importer().Write(ctx, checked)
}

// PreviewImport says how the files' columns would be read, and gives their first rows.
func PreviewImport(kind string, files *ImportFiles, opts ImportOptions) (ImportPreview, error) {
	return importer.Inspect(kind, files.Files, opts)
}

func (a *App) importer() *importer.Importer {
	return &importer.Importer{Store: a.store, Tags: a.Tags, Items: a.Recommend, Orders: a.orders, Merge: a.mergeAddresses}
}

// mergeAddresses merges many users whose ids are addresses, and leaves scoring to the import. Most have
// nothing but tags, likes, a name, entries and orders, and are moved in bulk. It records
// no intent, since the import that calls it finds any that are left when run again.
func (a *App) mergeAddresses(ctx context.Context, from, into []string) error {
	const perLease = 5000
	for start := 0; start < len(from); start += perLease {
		from, into := from[start:min(start+perLease, len(from))], into[start:min(start+perLease, len(from))]
		var moved map[string]bool
		err := a.store.WithLease(ctx, store.MergeLease, func(ctx context.Context) (err error) {
			moved, err = a.movePlainUsers(ctx, from, into)
			return err
		})
		for i := 0; i < len(from) && err == nil; i++ {
			if !moved[from[i]] {
				err = a.mergeUser.Do(ctx, store.MergeLease, userMerge{from[i], into[i]})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *App) movePlainUsers(ctx context.Context, from, into []string) (moved map[string]bool, err error) {
	profiles, err := a.Tags.Profiles(ctx, from)
	if err != nil {
		return nil, err
	}
	connected, err := a.store.Connected(ctx, from)
	if err != nil {
		return nil, err
	}
	plain := make([]bool, len(from))
	for i := range plain {
		plain[i] = profiles[i].Email == "" && !connected[i]
	}
	from, into = store.Where(from, plain), store.Where(into, plain)
	if err := a.Tags.MoveProfiles(ctx, store.Where(profiles, plain), into); err != nil {
		return nil, err
	}
	if err := a.Lotteries.MergeUsers(ctx, from, into); err != nil {
		return nil, err
	}
	if err := a.orders.Copy(ctx, from, into); err != nil {
		return nil, err
	}
	if err := a.orders.Forget(ctx, from); err != nil {
		return nil, err
	}
	gone, err := a.store.MoveAll(ctx, from, into)
	moved = map[string]bool{}
	for _, user := range store.Where(from, gone) {
		moved[user] = true
	}
	return moved, err
}
