// Package lottery runs prize draws that are fair on every backend and that
// anyone can verify.
//
// A lottery is open, then closed, then drawn. Closing freezes the entries and
// publishes a commitment. The first draw fixes the winner of every prize slot,
// and later draws only reveal them. A Receipt lets anyone recompute the result
// with no store; docs/lottery-receipts.md specifies how.
package lottery

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// The limits of one lottery.
const (
	MaxPrizes  = 100_000 // all prizes' counts together
	MaxTickets = 1_000_000
	// MaxUsers is the most users that Enter takes in one call.
	MaxUsers = 100_000

	maxPrizeKinds   = 1000
	maxVouchers     = 200_000 // leaves spares for replacements
	maxIDBytes      = 100
	maxNameBytes    = 200
	maxVoucherBytes = 256
	maxTextBytes    = 1000 // a randomness source or value
)

// Service runs lotteries. Get one from venn.Open.
type Service struct {
	store *store.Store
	now   func() time.Time
	// Closing, the first draw and a replacement each hold the whole entry list in
	// memory, so callers share the first two and take turns at the third.
	finishing singleflight.Group
	replacing *semaphore.Weighted

	publicReceipts memo[[]byte]
	publicResults  memo[resultsByEntry]
}

// New returns the service for a store.
func New(s *store.Store) *Service {
	return &Service{
		store: s, now: time.Now, replacing: semaphore.NewWeighted(1),
		publicReceipts: memo[[]byte]{room: 1}, publicResults: memo[resultsByEntry]{room: 8},
	}
}

// State is how far a lottery has come. It only moves forward.
type State string

// The states.
const (
	Open   State = "open"
	Closed State = "closed"
	Drawn  State = "drawn"
)

// A Lottery describes a lottery. It holds no user id, voucher code or seed.
type Lottery struct {
	ID            string  `json:"id"`
	State         State   `json:"state" enum:"open,closed,drawn"`
	Rehearsal     bool    `json:"rehearsal"`
	RepeatWinners bool    `json:"repeat_winners"`
	Public        bool    `json:"public"`
	Prizes        []Stock `json:"prizes"`
	Entrants      int     `json:"entrants"`
	Tickets       int64   `json:"tickets,omitempty" doc:"Counted at closing."`
	Forfeits      int     `json:"forfeits"`

	SeedHash         string `json:"seed_hash"`
	Commitment       string `json:"commitment,omitempty" doc:"Publish this at closing, somewhere you cannot edit it."`
	RandomnessSource string `json:"randomness_source,omitempty"`
	Randomness       string `json:"randomness,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	ClosesAt  time.Time `json:"closes_at,omitzero"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	DrawnAt   time.Time `json:"drawn_at,omitzero"`
}

// Stock is what has become of one prize: Count is Drawn + Left + Unawarded.
type Stock struct {
	Name      string `json:"name"`
	Count     int    `json:"count"`
	Drawn     int    `json:"drawn"`
	Left      int    `json:"left"`
	Unawarded int    `json:"unawarded" doc:"Slots for which there are too few entrants; known at closing."`
	Vouchers  int    `json:"vouchers" doc:"How many voucher codes the prize was given."`
}

// Get describes a lottery. One whose closing time has passed gets its
// commitment now, if nothing has asked for it since.
func (s *Service) Get(ctx context.Context, id string) (Lottery, error) {
	h, err := s.loadSealed(ctx, id)
	if err != nil {
		return Lottery{}, err
	}
	return s.announce(ctx, h)
}

func (s *Service) announce(ctx context.Context, h *head) (Lottery, error) {
	if h.Commitment != "" {
		if err := s.awaitReplicas(ctx, h); err != nil {
			return Lottery{}, err
		}
	}
	return h.describe(s.now()), nil
}

// List lists lotteries, newest first. One that closed at its set time has no
// commitment here until Get or another call has asked for it.
func (s *Service) List(ctx context.Context, page store.Page) (store.List[Lottery], error) {
	ids, err := s.IDs(ctx)
	if err != nil {
		return store.List[Lottery]{}, err
	}
	list, err := store.PageOfSlice(ids, page)
	if err != nil {
		return store.List[Lottery]{}, err
	}
	heads, err := s.loadAll(ctx, list.Items)
	lotteries := make([]Lottery, len(heads))
	for i, h := range heads {
		lotteries[i] = h.describe(s.now())
	}
	return store.WithItems(list, lotteries), err
}

// IDs returns every lottery's id, newest first.
func (s *Service) IDs(ctx context.Context) ([]string, error) {
	return s.store.Client.ZRevRange(ctx, s.indexKey(), 0, -1).Result()
}

// Publish shows or hides a lottery's public page, in any state.
func (s *Service) Publish(ctx context.Context, id string, public bool) (Lottery, error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return Lottery{}, err
	}
	if err := s.update(ctx, h, "seed_hash", h.SeedHash, "public", public); err != nil {
		return Lottery{}, err
	}
	return s.Get(ctx, id)
}

// Delete removes a lottery that was never drawn, or a rehearsal.
func (s *Service) Delete(ctx context.Context, id string) error {
	h, err := s.load(ctx, id)
	if err != nil {
		return err
	}
	for identity := h.SeedHash; h.SeedHash == identity; {
		if h.drawBegun() && !h.terms.Rehearsal {
			return fault.Conflict("lottery %q has been drawn, and its result stays on record", h.id)
		}
		keys := append(s.keys(h.id, allKeys...), s.voucherKeys(h.id, h.terms.Prizes)...)
		if err := s.store.Run(ctx, deleteScript, keys, h.SeedHash, h.Revision).Err(); err != nil {
			return err
		}
		again, err := s.load(ctx, id)
		if errors.Is(err, fault.ErrNotFound) {
			return s.unlist(ctx, h.id)
		} else if err != nil {
			return err
		}
		h = again
	}
	return nil
}

// The index is in another slot than the lottery, so the two cannot change
// together. It may name a lottery that does not exist, but never misses one.
func (s *Service) enlist(ctx context.Context, h *head) error {
	return s.store.Client.ZAdd(ctx, s.indexKey(), redis.Z{Score: float64(h.terms.Created), Member: h.id}).Err()
}

func (s *Service) unlist(ctx context.Context, id string) error {
	if err := s.store.Client.ZRem(ctx, s.indexKey(), id).Err(); err != nil {
		return err
	}
	recreated, err := s.loadAll(ctx, []string{id})
	if len(recreated) > 0 {
		return s.enlist(ctx, recreated[0])
	}
	return err
}
