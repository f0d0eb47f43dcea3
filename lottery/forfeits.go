package lottery

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// A Forfeit is a winner who lost a slot, and who took it.
type Forfeit struct {
	Forfeited   Winner    `json:"forfeited"`
	Replacement Winner    `json:"replacement"`
	At          time.Time `json:"at"`
}

type forfeitRecord struct {
	Slot int    `json:"slot"`
	From holder `json:"from"`
	To   holder `json:"to"`
	At   int64  `json:"at"`
}

// Replace takes a revealed slot from the winner with the given entry code, for
// good, and gives it to the slot's next reserve. Repeating the call returns the
// same reserve. The old winner may have seen their voucher code, so the new one
// gets a spare, or none. When nobody is left, nothing changes.
func (s *Service) Replace(ctx context.Context, id string, slot int, entry string) (Winner, error) {
	entry = strings.ToLower(strings.TrimSpace(entry))
	if entry == "" {
		return Winner{}, fault.Invalid("give the entry code of the winner who forfeits")
	}
	if err := s.replacing.Acquire(ctx, 1); err != nil {
		return Winner{}, err
	}
	defer s.replacing.Release(1)
	for {
		h, err := s.load(ctx, id)
		if err != nil {
			return Winner{}, err
		}
		if !h.drawBegun() {
			return Winner{}, fault.Conflict("lottery %q has not been drawn", h.id)
		}
		if t := tierOf(h.tiers(), slot); slot < 1 || slot >= t.firstSlot+t.drawn {
			return Winner{}, fault.NotFound("slot %d of lottery %q has no winner", slot, h.id)
		}
		winners, forfeits, err := s.results(ctx, h, []int{slot})
		if err != nil {
			return Winner{}, err
		}
		if done := slices.IndexFunc(forfeits, func(f forfeitRecord) bool { return f.Slot == slot && f.From.Entry == entry }); done >= 0 {
			if winners, err = s.withPrizes(ctx, h, []int{slot}, []holder{forfeits[done].To}); err != nil {
				return Winner{}, err
			}
			return winners[0], nil
		}
		if winners[0].Entry != entry {
			return Winner{}, fault.Conflict("slot %d is held by entry %s, not %.40q", slot, winners[0].Entry, entry)
		}
		// Whoever records the next forfeit, the next turn of the loop reads it back.
		if err := s.forfeit(ctx, h, winners[0], forfeits); err != nil {
			return Winner{}, err
		}
	}
}

func (s *Service) forfeit(ctx context.Context, h *head, loser Winner, earlier []forfeitRecord) error {
	list, err := s.loadFrozen(ctx, h)
	if err != nil {
		return err
	}
	outcome := selectWinners(h.receipt(list.entries))
	for _, f := range earlier {
		outcome.promote(f.Slot)
	}
	next, ok := outcome.promote(loser.Slot)
	if !ok {
		return fault.Conflict("nobody is left to take slot %d, so its winner keeps it", loser.Slot)
	}
	record := forfeitRecord{Slot: loser.Slot, From: holder{loser.Entry, loser.User}, To: list.holder(next), At: s.now().UnixMilli()}
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	prize := tierOf(h.tiers(), loser.Slot).prizeRecord
	keys := append(s.keys(h.id, headKey, forfeitsKey, givenKey), s.voucherKeys(h.id, []prizeRecord{prize})...)
	return s.store.Run(ctx, replaceScript, keys, h.Commitment, h.Randomness, len(earlier)+1, encoded, givenField(record.Slot, record.To)).Err()
}

// loadForfeits reads as many forfeits as the head counts. They are only ever appended, so the two agree.
func (s *Service) loadForfeits(ctx context.Context, h *head) ([]forfeitRecord, error) {
	encoded, err := s.fields(ctx, s.key(h.id, forfeitsKey), numbers(1, h.Forfeits+1))
	forfeits := make([]forfeitRecord, len(encoded))
	for i, text := range encoded {
		if err := json.Unmarshal([]byte(text), &forfeits[i]); err != nil {
			return nil, fmt.Errorf("reading forfeit %d of lottery %q: %w", i+1, h.id, err)
		}
	}
	return forfeits, err
}

// Forfeits lists a lottery's forfeits in the order they happened.
func (s *Service) Forfeits(ctx context.Context, id string, page store.Page) (store.List[Forfeit], error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return store.List[Forfeit]{}, err
	}
	records, err := s.pageOfForfeits(ctx, h, page)
	if err != nil {
		return store.List[Forfeit]{}, err
	}
	var slots []int
	var holders []holder
	for _, f := range records.Items {
		slots, holders = append(slots, f.Slot, f.Slot), append(holders, f.From, f.To)
	}
	winners, err := s.withPrizes(ctx, h, slots, holders)
	forfeits := make([]Forfeit, len(records.Items))
	for i, f := range records.Items {
		forfeits[i] = Forfeit{winners[2*i], winners[2*i+1], timeOf(f.At)}
	}
	return store.WithItems(records, forfeits), err
}

func (s *Service) pageOfForfeits(ctx context.Context, h *head, page store.Page) (store.List[forfeitRecord], error) {
	_, records, err := s.results(ctx, h, nil)
	if err != nil {
		return store.List[forfeitRecord]{}, err
	}
	return store.PageOfSlice(records, page)
}
