package venn

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/importer"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

func (a *App) wireLotteries() {
	a.Lotteries = lottery.New(a.store)
	a.Segments.Register(query.Entrants, a.lotterySource(a.Lotteries.EntrantUsers))
	a.Segments.Register(query.Winners, a.lotterySource(func(ctx context.Context, id string) (string, []string, error) {
		users, err := a.Lotteries.WinnerUsers(ctx, id)
		return "", users, err
	}))
}

func (a *App) lotterySource(find func(context.Context, string) (key string, users []string, err error)) segment.Source {
	return func(ctx context.Context, id string) (segment.Members, error) {
		key, users, err := find(ctx, id)
		if !errors.Is(err, ErrNotFound) {
			return segment.Members{Unsplit: key, IDs: func(yield func([]string, error) bool) { yield(users, nil) }}, err
		}
		known, err := a.Lotteries.IDs(ctx)
		if err == nil {
			err = segment.Unknown("lottery", id, known)
		}
		return segment.Members{}, err
	}
}

// audience yields the users that a query matches at the moment it is first read.
func (a *App) audience(ctx context.Context, query string) lottery.Audience {
	return func(yield func([]string, error) bool) {
		frozen, err := a.Segments.Freeze(ctx, query)
		if err != nil {
			yield(nil, err)
			return
		}
		defer frozen.Close()
		frozen.Batches(ctx)(yield)
	}
}

// EnterQuery enters everyone whom a query matches in a lottery, and returns how
// many were new. Tickets are as for lottery.Service.Enter.
func (a *App) EnterQuery(ctx context.Context, id, query string, tickets int) (int, error) {
	return a.Lotteries.EnterAudience(ctx, id, a.audience(ctx, query), tickets)
}

// EnterFiles enters the users in some files in a lottery, and returns how many
// were new. It checks every row first. Tickets are as for lottery.Service.Enter,
// and must be 0 if the files have their own. Of the options it takes Encoding,
// Sheet, and Columns for "id", "email" and "tickets".
func (a *App) EnterFiles(ctx context.Context, id string, files *ImportFiles, tickets int, opts ImportOptions) (int, error) {
	entrants, err := a.importer().ReadEntrants(ctx, files.Files, opts)
	if err != nil {
		return 0, err
	}
	if tickets != 0 {
		if entrants.Tickets != nil {
			return 0, fault.Invalid("the file has a column of tickets, so no number can be given for all")
		}
		entrants.Tickets = slices.Repeat([]int{tickets}, len(entrants.Users))
	}
	return a.Lotteries.EnterEach(ctx, id, entrants.Users, entrants.Tickets)
}

// ReadVouchers reads voucher codes from files that have a column "code", or a code on each line.
func ReadVouchers(files *ImportFiles, opts ImportOptions) ([]string, error) {
	return importer.ReadVouchers(files.Files, opts)
}

// QuickDraw picks winners among the users that q.Query matches, in a new lottery.
func (a *App) QuickDraw(ctx context.Context, q lottery.QuickDraw) (lottery.QuickResult, error) {
	return a.Lotteries.QuickDraw(ctx, q, a.audience(ctx, q.Query))
}

// ExportEntryCodes writes a lottery's entrants as CSV, with what it takes to
// send each their entry code. Without salts, that column is left empty.
func (a *App) ExportEntryCodes(ctx context.Context, w io.Writer, id string, salts bool) error {
	batches, err := a.Lotteries.AllEntrants(ctx, id)
	if err != nil {
		return err
	}
	out := table.NewCSV(w)
	if err := out.Write([]string{"user", "email", "name", "entry", "tickets", "salt"}); err != nil {
		return err
	}
	var users []string
	for entrants := range batches {
		users = users[:0]
		for _, e := range entrants {
			users = append(users, e.User)
		}
		profiles, err := a.Tags.Profiles(ctx, users)
		if err != nil {
			return err
		}
		for i, e := range entrants {
			if !salts {
				e.Salt = ""
			}
			row := []string{out.ID(e.User), out.Text(profiles[i].Address()), out.Text(profiles[i].Name), e.Entry, strconv.Itoa(e.Tickets), e.Salt}
			if err := out.Write(row); err != nil {
				return err
			}
		}
	}
	return out.Finish()
}
