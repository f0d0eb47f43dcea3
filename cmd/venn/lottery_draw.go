package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

func winnerLine(w lottery.Winner) string {
	return strings.TrimSpace(fmt.Sprintf("%d\t%s\t%s\t%s\t%s", w.Slot, w.User, w.Entry, w.Prize, w.Code))
}

// printWinners prints a call's winners, or passes on its error.
func printWinners(winners []lottery.Winner, err error) error {
	return printAll(winners, err, winnerLine)
}

type idempotencyFlag struct {
	IdempotencyKey string `help:"A repeat of the command with the same key prints the same winners and draws no more." placeholder:"TEXT"`
}

type lotteryQuickCmd struct {
	queryArg
	Count int    `help:"How many winners." default:"1"`
	Prize string `help:"What they win." placeholder:"NAME"`
	Name  string `help:"The name of the lottery that records the draw (default: made up)."`
	idempotencyFlag
}

func (c *lotteryQuickCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		result, err := app.QuickDraw(ctx, lottery.QuickDraw{ID: c.Name, Prize: c.Prize, Count: c.Count, Query: c.Query, IdempotencyKey: c.IdempotencyKey})
		if err == nil {
			fmt.Fprintf(os.Stderr, "Drew %d of %d users, on record as lottery %q.\n", len(result.Winners), result.Lottery.Entrants, result.Lottery.ID)
		}
		return printWinners(result.Winners, err)
	})
}

type lotteryRehearseCmd struct{ lotteryArg }

func (c *lotteryRehearseCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		rehearsal, err := app.Lotteries.Rehearse(ctx, c.Lottery)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "This is the rehearsal %q. Nobody wins anything.\n", rehearsal.ID)
		return printWinners(app.Lotteries.Draw(ctx, rehearsal.ID, lottery.DrawRequest{}))
	})
}

type lotteryCloseCmd struct {
	lotteryArg
	RandomnessSource string `help:"Where a public random value, not known yet, will come from." placeholder:"TEXT"`
}

func (c *lotteryCloseCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		closed, err := app.Lotteries.Close(ctx, c.Lottery, c.RandomnessSource)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Closed with %d entrants. Publish this commitment where you cannot edit it:\n", closed.Entrants)
		_, err = fmt.Println(closed.Commitment)
		return err
	})
}

type lotteryDrawCmd struct {
	lotteryArg
	Prize      string `help:"Draw only this prize (default: the prizes in order)." placeholder:"NAME"`
	Count      *int   `help:"The most winners to draw (default: all that are left)." placeholder:"N"`
	Randomness string `help:"The public random value, if a source was named." placeholder:"TEXT"`
	idempotencyFlag
}

func (c *lotteryDrawCmd) Run(ctx context.Context) error {
	request := lottery.DrawRequest{Prize: c.Prize, Randomness: c.Randomness, IdempotencyKey: c.IdempotencyKey}
	if c.Count != nil {
		if request.Count = *c.Count; request.Count < 1 {
			return errors.New("--count must be at least 1")
		}
	}
	return c.withStore(ctx, func(app *venn.App) error {
		winners, err := app.Lotteries.Draw(ctx, c.Lottery, request)
		if err == nil && len(winners) == 0 {
			fmt.Fprintln(os.Stderr, "Nothing is left to draw.")
		}
		return printWinners(winners, err)
	})
}

type lotteryWinnersCmd struct{ lotteryArg }

func (c *lotteryWinnersCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error { return printWinners(app.Lotteries.AllWinners(ctx, c.Lottery)) })
}

type lotteryReplaceCmd struct {
	lotteryArg
	Slot  int    `arg:"" help:"The slot's number."`
	Entry string `arg:"" help:"The entry code of the winner who forfeits."`
}

func (c *lotteryReplaceCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		winner, err := app.Lotteries.Replace(ctx, c.Lottery, c.Slot, c.Entry)
		return printWinners([]lottery.Winner{winner}, err)
	})
}

type lotteryForfeitsCmd struct{ lotteryArg }

func (c *lotteryForfeitsCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		return printList(func(page venn.Page) (venn.List[lottery.Forfeit], error) {
			return app.Lotteries.Forfeits(ctx, c.Lottery, page)
		}, func(f lottery.Forfeit) string {
			return fmt.Sprintf("%s\t%d\t%s\t%s", f.At.Format(time.RFC3339), f.Forfeited.Slot, f.Forfeited.User, f.Replacement.User)
		})
	})
}

type lotteryReceiptCmd struct {
	lotteryArg
	outputFlag
}

func (c *lotteryReceiptCmd) Run(ctx context.Context) error {
	return c.withStore(ctx, func(app *venn.App) error {
		receipt, err := app.Lotteries.Receipt(ctx, c.Lottery)
		if err != nil {
			return err
		}
		return writeWhole(c.Output, receipt.Write)
	})
}
