package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/vennkit/venn"
)

type importCmd struct {
	Users   importUsersCmd   `cmd:"" help:"Read users with their tags, as from Shopify or Mailchimp."`
	Items   importItemsCmd   `cmd:"" help:"Read items to recommend."`
	Likes   importLikesCmd   `cmd:"" help:"Read which user likes which item."`
	Follows importFollowsCmd `cmd:"" help:"Read who follows whom."`
	Orders  importOrdersCmd  `cmd:"" help:"Read order lines, and tag customers by what, when and how much they buy."`
	Redis   importRedisCmd   `cmd:"" help:"Adopt the tags that an existing Redis keeps as plain sets."`
}

type importFlags struct {
	storeFlags
	DryRun      bool `help:"Check and count, and write nothing."`
	SkipBadRows bool `help:"Leave bad rows out and report them, instead of stopping."`
	JSON        bool `name:"json" help:"Print the report as JSON."`
}

// run makes an import, with a progress bar, and prints its report. The store is
// opened only after the check, so that a refused import creates none.
func (f importFlags) run(ctx context.Context, opts venn.ImportOptions, check func(venn.ImportOptions) (*venn.CheckedImport, error)) error {
	var bar progressBar
	opts.DryRun, opts.SkipBadRows, opts.Progress = f.DryRun, f.SkipBadRows, bar.show
	checked, err := check(opts)
	if bar.clear(); err != nil {
		return err
	}
	defer checked.Close()
	open := f.withNewOrOldStore
	if f.DryRun {
		open = f.withStoreOrEmpty
	}
	return open(ctx, func(app *venn.App) error {
		report, err := app.WriteImport(ctx, checked)
		if bar.clear(); err != nil || f.JSON {
			return printJSON(report, err)
		}
		_, err = fmt.Println(strings.Join(report.Summary, "\n"))
		return err
	})
}

// withStoreOrEmpty runs fn on the store or, rather than create it, on a throwaway.
func (f storeFlags) withStoreOrEmpty(ctx context.Context, fn func(*venn.App) error) error {
	opened := false
	err := f.withStore(ctx, func(app *venn.App) error {
		opened = true
		return fn(app)
	})
	if opened || !errors.Is(err, venn.ErrNotFound) {
		return err
	}
	dir, err := os.MkdirTemp("", "venn-dry-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return withApp(ctx, venn.Options{Dir: dir}, fn)
}

type importFileFlags struct {
	importFlags
	Files    []string `arg:"" name:"file" help:"CSV, TSV, xlsx, JSON Lines or ZIP files; - is standard input."`
	Encoding string   `help:"The character set of text that is not UTF-8, such as windows-1252."`
	Sheet    string   `help:"The sheet of a workbook (default: the one with the columns)."`
}

// runFiles imports the files as the kind that the command is named for. Each of
// the command's --FIELD-column flags names the column of that field.
func (f importFileFlags) runFiles(ctx context.Context, command *kong.Context, opts venn.ImportOptions) error {
	opts.Encoding, opts.Sheet, opts.Columns = f.Encoding, f.Sheet, map[string]string{}
	for _, flag := range command.Flags() {
		field, isColumn := strings.CutSuffix(flag.Name, "-column")
		if header, _ := flag.Target.Interface().(string); isColumn && header != "" {
			opts.Columns[field] = header
		}
	}
	var files venn.ImportFiles
	defer files.Close()
	if err := openInputs(&files, f.Files...); err != nil {
		return err
	}
	return f.run(ctx, opts, func(opts venn.ImportOptions) (*venn.CheckedImport, error) {
		return venn.CheckImport(ctx, command.Selected().Name, &files, opts)
	})
}

// openInputs adds the files at some paths, where - is standard input.
func openInputs(files *venn.ImportFiles, paths ...string) error {
	for _, path := range paths {
		var err error
		if path == "-" {
			err = files.Add("standard input", os.Stdin)
		} else {
			err = files.Open(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// personColumns are the flags for the columns that say who a row is about.
type personColumns struct {
	IDColumn        string `name:"id-column" aliases:"user-column,customer-column" help:"The user's id."`
	EmailColumn     string `help:"The e-mail address."`
	MarketingColumn string `help:"Whether the address may be mailed; no adds the tag unsubscribed."`
}

type tagFromFlag struct {
	TagFrom []string `help:"Make tags of a column: Country gives country:france, in place of an earlier country. PREFIX=COLUMN picks the prefix." placeholder:"COLUMN"`
}

type tagColumns struct {
	TagsColumn   string `help:"A list of tags."`
	TagColumn    string `help:"One tag."`
	TagSeparator string `help:"What separates the tags in a list (default: a comma, bar or semicolon)." placeholder:"TEXT"`
}

type importUsersCmd struct {
	importFileFlags
	tagFromFlag
	Replace bool `help:"Leave each user in the files with only the files' tags. The tag unsubscribed always stays."`
	Columns struct {
		personColumns
		tagColumns
		FlagColumn         []string `help:"A yes-or-no column that stands for the tag of its name (default: all of them, in a file with no other tags)."`
		NameColumn         string   `help:"The whole name."`
		FirstNameColumn    string   `help:"The first name."`
		LastNameColumn     string   `help:"The last name."`
		UnsubscribedColumn string   `help:"Yes, or a date, if the address must not be mailed."`
		StatusColumn       string   `help:"A status such as unsubscribed or cleaned."`
	} `embed:"" group:"Columns (found by name unless given; - is none)"`
}

func (c *importUsersCmd) Run(ctx context.Context, command *kong.Context) error {
	return c.runFiles(ctx, command, venn.ImportOptions{
		Replace: c.Replace, TagFrom: c.TagFrom, TagSeparator: c.Columns.TagSeparator, FlagColumns: c.Columns.FlagColumn,
	})
}

type importItemsCmd struct {
	importFileFlags
	Columns struct {
		ItemColumn  string `aliases:"id-column" help:"The item's id."`
		TitleColumn string `help:"The title."`
		URLColumn   string `name:"url-column" help:"The link."`
		tagColumns
	} `embed:"" group:"Columns (found by name unless given; - is none)"`
}

func (c *importItemsCmd) Run(ctx context.Context, command *kong.Context) error {
	return c.runFiles(ctx, command, venn.ImportOptions{TagSeparator: c.Columns.TagSeparator})
}

type importLikesCmd struct {
	importFileFlags
	MinRating float64 `help:"Keep only the rows rated at least this." placeholder:"N"`
	Columns   struct {
		IDColumn     string `name:"id-column" aliases:"user-column" help:"The user's id or address."`
		ItemColumn   string `help:"The item's id."`
		RatingColumn string `help:"The rating."`
	} `embed:"" group:"Columns (found by name unless given; - is none)"`
}

func (c *importLikesCmd) Run(ctx context.Context, command *kong.Context) error {
	return c.runFiles(ctx, command, venn.ImportOptions{MinRating: c.MinRating})
}

type importFollowsCmd struct {
	importFileFlags
	Columns struct {
		FollowerColumn string `aliases:"id-column" help:"Who follows."`
		FollowedColumn string `help:"Whom they follow."`
	} `embed:"" group:"Columns (found by name unless given; - is none)"`
}

func (c *importFollowsCmd) Run(ctx context.Context, command *kong.Context) error {
	return c.runFiles(ctx, command, venn.ImportOptions{})
}

type importOrdersCmd struct {
	importFileFlags
	tagFromFlag
	AsOf        string `help:"Score customers as of this day (default: that of the latest order)." placeholder:"YYYY-MM-DD"`
	DateOrder   string `help:"How to read 01/02/2024 if the files do not settle it." placeholder:"dmy|mdy"`
	DecimalMark string `help:"How to read 1.234 if the files do not settle it." placeholder:".|,"`
	Columns     struct {
		personColumns
		OrderColumn     string `help:"The order's number."`
		DateColumn      string `help:"When it was placed."`
		ItemColumn      string `help:"The item's id."`
		TitleColumn     string `help:"The item's title."`
		CategoryColumn  string `help:"The item's category."`
		QuantityColumn  string `help:"How many; negative for a return."`
		PriceColumn     string `help:"The price of one."`
		AmountColumn    string `help:"The price of the whole line."`
		TotalColumn     string `help:"The price of the whole order."`
		DiscountColumn  string `help:"An amount to take off the whole order."`
		RefundColumn    string `help:"How much of the whole order was refunded."`
		StatusColumn    string `help:"A status such as cancelled or refunded."`
		CancelledColumn string `help:"Yes, or a date, if the order was cancelled."`
		CurrencyColumn  string `help:"The currency, which must be the same throughout."`
	} `embed:"" group:"Columns (found by name unless given; - is none)"`
}

func (c *importOrdersCmd) Run(ctx context.Context, command *kong.Context) error {
	return c.runFiles(ctx, command, venn.ImportOptions{TagFrom: c.TagFrom, AsOf: c.AsOf, DateOrder: c.DateOrder, DecimalMark: c.DecimalMark})
}

type importRedisCmd struct {
	importFlags
	URL     string `arg:"" name:"url" help:"The Redis to read, as redis://user:password@host:6379. It is not changed."`
	UserKey string `help:"The key of a user's tags." default:"user:ID:tags"`
	TagKey  string `help:"The key of a tag's users." default:"TAG:users"`
	Replace bool   `help:"Leave each user found with only the tags found. The tag unsubscribed always stays."`
}

func (c *importRedisCmd) Run(ctx context.Context) error {
	return c.run(ctx, venn.ImportOptions{Replace: c.Replace}, func(opts venn.ImportOptions) (*venn.CheckedImport, error) {
		return venn.CheckRedisImport(ctx, venn.RedisRecipe{URL: c.URL, UserKey: c.UserKey, TagKey: c.TagKey}, opts)
	})
}
