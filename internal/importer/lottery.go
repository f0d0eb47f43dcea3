package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/lottery"
)

// A lottery's files are read whole and handed to it, so these are not among the kinds of import.
var (
	entrantsKind = &kind{
		fields: []Field{
			field("id", "User id", userHeaders+" id entrant participant"),
			field("email", "E-mail address", emailHeaders),
			field("tickets", "Tickets", "tickets ticketcount numberoftickets entries chances"),
		},
		needs: [][]string{{"id", "email"}},
		bare:  []string{"user"},
	}
	vouchersKind = &kind{
		fields: []Field{field("code", "Voucher code", "code codes vouchercode voucher vouchers couponcode coupon coupons discountcode promocode")},
		needs:  [][]string{{"code"}},
		bare:   []string{"code"},
	}
)

// Entrants are users to enter in a lottery.
type Entrants struct {
	Users []string
	// Tickets has a number for each user, or is nil if no file has that column.
	Tickets []int
}

// ReadEntrants reads files of users with optional tickets. An address stands
// for the user who has it, so that nobody is entered under two names.
func (im *Importer) ReadEntrants(ctx context.Context, files []table.File, opts Options) (Entrants, error) {
	var all Entrants
	weighted := false
	err := entrantsKind.eachRow(files, opts, func(s *sheet, row table.Row) error {
		at := s.column("id")
		if email := s.column("email"); email != noColumn && s.text(row, at) == "" {
			at = email
		}
		user, err := s.requiredID(row, at)
		if err != nil {
			return err
		}
		tickets, err := s.tickets(row)
		weighted = weighted || s.column("tickets") != noColumn
		all.Users, all.Tickets = append(all.Users, strings.Clone(user)), append(all.Tickets, tickets)
		return err
	})
	if err != nil {
		return Entrants{}, err
	}
	if !weighted {
		all.Tickets = nil
	}
	users := make([]*string, len(all.Users))
	for i := range users {
		users[i] = &all.Users[i]
	}
	return all, im.toUsers(ctx, users)
}

func (s *sheet) tickets(row table.Row) (int, error) {
	at := s.column("tickets")
	cell := s.text(row, at)
	if cell == "" {
		return 1, nil
	}
	n, reading, err := table.Number(cell, table.DecimalPoint)
	if reading == table.Unsettled {
		// 1,200 is whole only as thousands, while 2.000 is whole either way.
		other, _, _ := table.Number(cell, table.DecimalComma)
		fraction := min(n, other)
		if n = max(n, other); fraction == math.Trunc(fraction) {
			return 0, s.blame(at, fmt.Errorf("%q could be %.0f or %.0f; write it without a separator", cell, fraction, n))
		}
	}
	if err != nil || n != math.Trunc(n) || n < 1 || n > lottery.MaxTickets {
		return 0, s.blame(at, fmt.Errorf("%.40q is not a whole number from 1 to %d", cell, lottery.MaxTickets))
	}
	return int(n), nil
}

// ReadVouchers reads files of voucher codes.
func ReadVouchers(files []table.File, opts Options) ([]string, error) {
	var codes []string
	err := vouchersKind.eachRow(files, opts, func(s *sheet, row table.Row) error {
		at := s.column("code")
		code, err := s.Code(row.Cells[at])
		codes = append(codes, code)
		if err == nil && code == "" {
			err = errEmpty
		}
		return s.blame(at, err)
	})
	if err == nil && len(codes) == 0 {
		err = fault.Invalid("the file holds no voucher codes")
	}
	return codes, err
}

// eachRow calls take with every row of the files, and stops at the first that is bad.
func (k *kind) eachRow(files []table.File, opts Options, take func(*sheet, table.Row) error) error {
	read := func(t *table.Table) error {
		s, err := k.bind(t, opts)
		if err != nil {
			return err
		}
		// A header that is not one of ours must not win a prize, or be handed out as one.
		if first := t.Peek(1); t.Format == table.BareFormat && len(first) > 0 && !couldBeID(first[0].Cells[0]) {
			return fault.Invalid("%s: cannot tell what the first line, %.40q, is; start the file with a heading such as %q", t.Name, first[0].Cells[0], k.bare[0])
		}
		for {
			row, err := t.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if err := take(s, row); err != nil {
				return &table.Error{File: t.Name, Line: row.Line, Cause: err.Error()}
			}
		}
	}
	for _, file := range files {
		if err := table.Read(file, k.reading(opts), read); err != nil {
			return asFault(err)
		}
	}
	return nil
}

func couldBeID(cell string) bool {
	cell = strings.TrimSpace(cell)
	return strings.ContainsAny(cell, "@0123456789") && !strings.ContainsAny(cell, " ,;|")
}
