package lottery

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

const (
	// entriesPerCall keeps one script call to a few milliseconds.
	entriesPerCall = 5000
	// callsInFlight lets one call be prepared and run while another waits for the disk.
	callsInFlight = 3
)

// An Audience yields existing users' ids in batches, as a query does.
type Audience = iter.Seq2[[]string, error]

// A batch is users to enter. With no tickets, a new entrant gets one and an old one keeps theirs.
type batch struct {
	users   []string
	tickets []int
}

// Enter enters users, creating any that are new to the store, and returns how
// many were not entered before. Tickets of 0 give a new entrant one ticket and
// leave an old one's alone; any other number replaces what the user had.
func (s *Service) Enter(ctx context.Context, id string, users []string, tickets int) (int, error) {
	if len(users) > MaxUsers {
		return 0, fault.TooLarge("one request can name at most 100,000 users, not %d", len(users))
	}
	if err := checkTickets(tickets, 0); err != nil {
		return 0, err
	}
	return s.EnterEach(ctx, id, users, repeatTickets(tickets, len(users)))
}

// EnterEach is Enter for any number of users with tickets of their own, in the
// same order; or with nil for tickets, as 0 is to Enter.
func (s *Service) EnterEach(ctx context.Context, id string, users []string, tickets []int) (int, error) {
	users, err := store.CleanAll(users, store.CleanID)
	if err != nil {
		return 0, err
	}
	if err := checkEachTickets(users, tickets); err != nil {
		return 0, err
	}
	h, err := s.loadOpen(ctx, id)
	if err != nil {
		return 0, err
	}
	if _, err := s.store.Apply(ctx, store.Tags, store.ChangeEach(users, nil, nil)); err != nil {
		return 0, err
	}
	return s.enter(ctx, h, batch{users, tickets}.alone())
}

// EnterAudience is Enter for an audience of any size. It goes in by batches:
// after an error some are entered, and repeating the call is safe.
func (s *Service) EnterAudience(ctx context.Context, id string, audience Audience, tickets int) (int, error) {
	if err := checkTickets(tickets, 0); err != nil {
		return 0, err
	}
	h, err := s.loadOpen(ctx, id)
	if err != nil {
		return 0, err
	}
	return s.enter(ctx, h, func(yield func(batch, error) bool) {
		for users, err := range audience {
			// The call outlives this turn of the loop, and the audience may reuse its slice.
			if !yield(batch{slices.Clone(users), repeatTickets(tickets, len(users))}, err) {
				return
			}
		}
	})
}

func checkTickets(tickets, least int) error {
	if tickets < least || tickets > MaxTickets {
		return fault.Invalid("an entrant can have from 1 to 1,000,000 tickets, not %d", tickets)
	}
	return nil
}

func checkEachTickets(users []string, tickets []int) error {
	if tickets != nil && len(tickets) != len(users) {
		return fault.Invalid("there are %d users but %d numbers of tickets", len(users), len(tickets))
	}
	given := make(map[string]int, len(tickets))
	for i, n := range tickets {
		if err := checkTickets(n, 1); err != nil {
			return err
		}
		if earlier, twice := given[users[i]]; twice && earlier != n {
			return fault.Invalid("user %q is listed twice, with %d tickets and with %d", users[i], earlier, n)
		}
		given[users[i]] = n
	}
	return nil
}

func repeatTickets(tickets, n int) []int {
	if tickets == 0 {
		return nil
	}
	return slices.Repeat([]int{tickets}, n)
}

func (b batch) alone() iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) { yield(b, nil) }
}

func (s *Service) loadOpen(ctx context.Context, id string) (*head, error) {
	h, err := s.load(ctx, id)
	if err == nil && !h.isOpen(s.now()) {
		return nil, errClosed(h.id)
	}
	return h, err
}

func (s *Service) enter(ctx context.Context, h *head, batches iter.Seq2[batch, error]) (int, error) {
	var (
		added   atomic.Int64
		failed  atomic.Bool
		calls   errgroup.Group
		readErr error
	)
	calls.SetLimit(callsInFlight)
	for b, err := range batches {
		if readErr = err; err != nil || failed.Load() {
			break
		}
		for from := 0; from < len(b.users) && !failed.Load(); from += entriesPerCall {
			calls.Go(func() error {
				n, err := s.enterSome(ctx, h, b, from, min(from+entriesPerCall, len(b.users)))
				added.Add(int64(n))
				failed.CompareAndSwap(false, err != nil)
				return err
			})
		}
	}
	err := calls.Wait()
	n := int(added.Load())
	if errors.Is(err, fault.ErrConflict) && n > 0 {
		err = fault.Conflict("lottery %q closed part of the way through: %d of these users were entered, and the rest were not", h.id, n)
	}
	if err == nil {
		err = readErr
	}
	return n, err
}

func (s *Service) enterSome(ctx context.Context, h *head, b batch, from, to int) (int, error) {
	args := append([]any{h.SeedHash, s.now().UnixMilli(), b.tickets != nil, to - from}, store.Args(b.users[from:to])...)
	for i := from; i < to && b.tickets != nil; i++ {
		if b.tickets[i] > 1 {
			args = append(args, &b.users[i], &b.tickets[i])
		}
	}
	added, err := s.store.Run(ctx, enterScript, s.keys(h.id, headKey, entrantsKey, ticketsKey), args...).Int()
	if added < 0 {
		return 0, errClosed(h.id)
	}
	return added, err
}

// Withdraw takes a user out of an open lottery. One who is not in it is an error.
func (s *Service) Withdraw(ctx context.Context, id, user string) error {
	h, err := s.loadOpen(ctx, id)
	if err != nil {
		return err
	}
	if user, err = s.findEntrant(ctx, h, user); err != nil {
		return err
	}
	open, err := s.withdraw(ctx, h.id, user)
	if err == nil && !open {
		return errClosed(h.id)
	}
	return err
}

func (s *Service) withdraw(ctx context.Context, id, user string) (open bool, err error) {
	return s.store.Run(ctx, withdrawScript, s.keys(id, headKey, entrantsKey, ticketsKey), s.now().UnixMilli(), user).Bool()
}
