package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

type lotteryCmd struct {
	Quick    lotteryQuickCmd    `cmd:"" help:"Draw winners from a query in one step."`
	Create   lotteryCreateCmd   `cmd:"" help:"Create a lottery."`
	Set      lotterySetCmd      `cmd:"" help:"Create a lottery, or replace the terms of an open one."`
	List     lotteryListCmd     `cmd:"" help:"List lotteries: name, state and entrants."`
	Show     lotteryShowCmd     `cmd:"" help:"Describe a lottery."`
	Enter    lotteryEnterCmd    `cmd:"" help:"Enter users from a list, a file or a query, and print how many are new."`
	Withdraw lotteryWithdrawCmd `cmd:"" help:"Remove an entry while the lottery is open."`
	Entry    lotteryEntryCmd    `cmd:"" help:"Print an entrant's code."`
	Entries  lotteryEntriesCmd  `cmd:"" help:"Write every entrant's code as CSV."`
	Rehearse lotteryRehearseCmd `cmd:"" help:"Draw on a copy that is marked as a rehearsal."`
	Close    lotteryCloseCmd    `cmd:"" help:"End entry and print the commitment."`
	Draw     lotteryDrawCmd     `cmd:"" help:"Draw winners: slot, user, entry code, prize and voucher code."`
	Winners  lotteryWinnersCmd  `cmd:"" help:"List the winners: slot, user, entry code, prize and voucher code."`
	Replace  lotteryReplaceCmd  `cmd:"" help:"Give a forfeited prize to the next reserve."`
	Forfeits lotteryForfeitsCmd `cmd:"" help:"List the forfeits: time, slot, who lost it and who took it."`
	Receipt  lotteryReceiptCmd  `cmd:"" help:"Write the receipt that venn verify reads."`
	Publish  lotteryPublishCmd  `cmd:"" help:"Show a lottery at /draws/NAME, to anyone."`
	Delete   lotteryDeleteCmd   `cmd:"" help:"Delete a lottery that was never drawn, or a rehearsal."`
}

type lotteryArg struct {
	storeFlags
	Lottery string `arg:"" help:"The lottery's name."`
}

type outputFlag struct {
	Output string `short:"o" default:"-" help:"Write this file, whole or not at all, instead of standard output." placeholder:"FILE"`
}

type lotteryTerms struct {
	lotteryArg
	Prize            []string  `required:"" sep:"none" help:"A prize and how many there are. Repeat it, best first." placeholder:"NAME=COUNT"`
	Codes            []string  `sep:"none" help:"A file of a prize's voucher codes: one on each line, or a column named code." placeholder:"NAME=FILE"`
	CodeColumn       string    `help:"The column of voucher codes (default: found by name)." placeholder:"HEADER"`
	RepeatWinners    bool      `help:"Leave winners in the pool, so that they can win again."`
	Public           bool      `help:"Show the lottery at /draws/NAME, to anyone."`
	ClosesAt         time.Time `help:"Close by itself at a time such as 2030-06-01T18:00:00+02:00." placeholder:"TIME"`
	RandomnessSource string    `help:"Where a public random value will come from." placeholder:"TEXT"`
}

func (c *lotteryTerms) run(ctx context.Context, put func(*lottery.Service, context.Context, string, lottery.Terms) (lottery.Lottery, error)) error {
	terms := lottery.Terms{RepeatWinners: c.RepeatWinners, Public: c.Public, ClosesAt: c.ClosesAt, RandomnessSource: c.RandomnessSource}
	for _, text := range c.Prize {
		prize := lottery.Prize{Name: text, Count: 1}
		if at := strings.LastIndexByte(text, '='); at >= 0 {
			count, err := strconv.Atoi(strings.TrimSpace(text[at+1:]))
			if err != nil {
				return fmt.Errorf("--prize takes NAME=COUNT, as in mug=10, not %q", text)
			}
			prize = lottery.Prize{Name: strings.TrimSpace(text[:at]), Count: count}
		}
		terms.Prizes = append(terms.Prizes, prize)
	}
	for _, text := range c.Codes {
		at := slices.IndexFunc(terms.Prizes, func(p lottery.Prize) bool { return strings.HasPrefix(text, p.Name+"=") })
		if at < 0 {
			return fmt.Errorf("--codes takes NAME=FILE with the name of a prize, not %q", text)
		}
		prize := &terms.Prizes[at]
		codes, err := c.readVouchers(text[len(prize.Name)+1:])
		if err != nil {
			return err
		}
		prize.Codes = append(prize.Codes, codes...)
	}
	return c.withNewOrOldStore(ctx, func(app *venn.App) error { return printJSON(put(app.Lotteries, ctx, c.Lottery, terms)) })
}

func (c *lotteryTerms) readVouchers(path string) ([]string, error) {
	var files venn.ImportFiles
	defer files.Close()
	if err := openInputs(&files, path); err != nil {
		return nil, err
	}
	return venn.ReadVouchers(&files, venn.ImportOptions{Columns: namedColumns(map[string]string{"code": c.CodeColumn})})
}

func namedColumns(columns map[string]string) map[string]string {
	maps.DeleteFunc(columns, func(_, header string) bool { return header == "" })
	return columns
}

type lotteryCreateCmd struct{ lotteryTerms }

func (c *lotteryCreateCmd) Run(ctx context.Context) error {
	return c.run(ctx, (*lottery.Service).Create)
}

type lotterySetCmd struct{ lotteryTerms }

func (c *lotterySetCmd) Run(ctx context.Context) error { return c.run(ctx, (*lottery.Service).Put) }

type lotteryListCmd struct{ storeFlags }

func (c *lotteryListCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printList(func(page venn.Page) (venn.List[lottery.Lottery], error) { return app.Lotteries.List(ctx, page) },
			func(l lottery.Lottery) string { return fmt.Sprintf("%s\t%s\t%d", l.ID, l.State, l.Entrants) })
	})
}

type lotteryShowCmd struct{ lotteryArg }

func (c *lotteryShowCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Lotteries.Get(ctx, c.Lottery)) })
}

type lotteryEnterCmd struct {
	lotteryArg
	Users   []string `arg:"" optional:"" help:"Users' ids."`
	Query   string   `help:"Enter everyone this query matches."`
	File    []string `sep:"none" help:"Enter the users in a CSV, xlsx or JSON Lines file, or a plain list; - is standard input."`
	Tickets int      `help:"Tickets for each of them, in place of what they had (default: 1 for a new entrant)." placeholder:"N"`

	Reading struct {
		Encoding      string `help:"The character set of text that is not UTF-8, such as windows-1252."`
		Sheet         string `help:"The sheet of a workbook (default: the one with the columns)."`
		IDColumn      string `name:"id-column" help:"The user's id (default: found by name)."`
		TicketsColumn string `help:"The number of tickets (default: found by name; - is none)."`
	} `embed:"" group:"Files"`
}

func (c *lotteryEnterCmd) Run(ctx context.Context) error {
	if ways := min(len(c.Users), 1) + min(len(c.Query), 1) + min(len(c.File), 1); ways != 1 {
		return errors.New("give users, --query or --file, and only one of them")
	}
	var files venn.ImportFiles
	defer files.Close()
	if err := openInputs(&files, c.File...); err != nil {
		return err
	}
	return c.withStore(ctx, func(app *venn.App) error {
		switch {
		case c.Query != "":
			return printJSON(app.EnterQuery(ctx, c.Lottery, c.Query, c.Tickets))
		case len(c.Users) > 0:
			return printJSON(app.Lotteries.Enter(ctx, c.Lottery, c.Users, c.Tickets))
		}
		columns := namedColumns(map[string]string{"id": c.Reading.IDColumn, "tickets": c.Reading.TicketsColumn})
		return printJSON(app.EnterFiles(ctx, c.Lottery, &files, c.Tickets, venn.ImportOptions{Encoding: c.Reading.Encoding, Sheet: c.Reading.Sheet, Columns: columns}))
	})
}

type entrantArg struct {
	lotteryArg
	User string `arg:"" help:"The user's id."`
}

type lotteryWithdrawCmd struct{ entrantArg }

func (c *lotteryWithdrawCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Lotteries.Withdraw(ctx, c.Lottery, c.User) })
}

type lotteryEntryCmd struct{ entrantArg }

func (c *lotteryEntryCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Lotteries.Entrant(ctx, c.Lottery, c.User)) })
}

type lotteryEntriesCmd struct {
	lotteryArg
	outputFlag
}

func (c *lotteryEntriesCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return writeWhole(c.Output, func(w io.Writer) error { return app.ExportEntryCodes(ctx, w, c.Lottery, true) })
	})
}

type lotteryPublishCmd struct {
	lotteryArg
	Undo bool `help:"Take the page down."`
}

func (c *lotteryPublishCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printJSON(app.Lotteries.Publish(ctx, c.Lottery, !c.Undo)) })
}

type lotteryDeleteCmd struct{ lotteryArg }

func (c *lotteryDeleteCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return app.Lotteries.Delete(ctx, c.Lottery) })
}
