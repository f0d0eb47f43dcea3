package lottery

import (
	"context"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// A Winner is the holder of a prize slot.
type Winner struct {
	Slot  int    `json:"slot" doc:"Slots count from 1, through the prizes in order."`
	User  string `json:"user"`
	Entry string `json:"entry"`
	Prize string `json:"prize"`
	Code  string `json:"code,omitempty" doc:"The voucher code. Hidden from the read-only token."`
}

// A holder is an entrant in a slot.
type holder struct {
	Entry string `json:"entry"`
	User  string `json:"user"`
}

func (h holder) String() string { return h.Entry + " " + h.User }

func (f frozen) holder(index int) holder { return holder{f.entries[index].Entry, f.users[index]} }

// givenField names the voucher code that a slot's holder was given.
func givenField(slot int, h holder) string { return strconv.Itoa(slot) + " " + h.String() }

// tierOf returns the tier of a slot, or the last if there is no such slot.
func tierOf(tiers []tier, slot int) tier {
	return tiers[sort.Search(len(tiers)-1, func(i int) bool { return slot < tiers[i+1].firstSlot })]
}

// drawnSlots returns every revealed slot, in order.
func (h *head) drawnSlots() []int {
	var slots []int
	for _, t := range h.tiers() {
		slots = t.appendSlots(slots, 0, t.drawn)
	}
	return slots
}

// Winners lists the present holders of the revealed slots, in order of slot.
func (s *Service) Winners(ctx context.Context, id string, page store.Page) (store.List[Winner], error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return store.List[Winner]{}, err
	}
	return s.pageOfWinners(ctx, h, page)
}

func (s *Service) pageOfWinners(ctx context.Context, h *head, page store.Page) (store.List[Winner], error) {
	slots, err := store.PageOfSlice(h.drawnSlots(), page)
	if err != nil {
		return store.List[Winner]{}, err
	}
	winners, _, err := s.results(ctx, h, slots.Items)
	return store.WithItems(slots, winners), err
}

// AllWinners is Winners without pages.
func (s *Service) AllWinners(ctx context.Context, id string) ([]Winner, error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return nil, err
	}
	winners, _, err := s.results(ctx, h, h.drawnSlots())
	return winners, err
}

// results returns the present holders of revealed slots, and all forfeits,
// once the replicas know of them.
func (s *Service) results(ctx context.Context, h *head, slots []int) ([]Winner, []forfeitRecord, error) {
	if !h.drawBegun() {
		return []Winner{}, nil, nil
	}
	forfeits, err := s.loadForfeits(ctx, h)
	if err != nil {
		return nil, nil, err
	}
	winners, err := s.winnersOf(ctx, h, slots, forfeits)
	if err != nil {
		return nil, nil, err
	}
	return winners, forfeits, s.awaitReplicas(ctx, h)
}

// winnersOf returns who holds slots after the given forfeits.
func (s *Service) winnersOf(ctx context.Context, h *head, slots []int, forfeits []forfeitRecord) ([]Winner, error) {
	names := make([]string, len(slots))
	for i, slot := range slots {
		names[i] = strconv.Itoa(slot)
	}
	first, err := s.fields(ctx, s.key(h.id, slotsKey), names)
	if err != nil {
		return nil, err
	}
	replaced := make(map[int]holder, len(forfeits))
	for _, f := range forfeits {
		replaced[f.Slot] = f.To
	}
	holders := make([]holder, len(slots))
	for i, slot := range slots {
		var ok bool
		if holders[i], ok = replaced[slot]; !ok {
			holders[i].Entry, holders[i].User, ok = strings.Cut(first[i], " ")
		}
		if !ok {
			return nil, fmt.Errorf("the winner of slot %d of lottery %q is missing from the store", slot, h.id)
		}
	}
	return s.withPrizes(ctx, h, slots, holders)
}

func (s *Service) withPrizes(ctx context.Context, h *head, slots []int, holders []holder) ([]Winner, error) {
	tiers, winners := h.tiers(), make([]Winner, len(slots))
	var fields []string
	var places []int
	for i, slot := range slots {
		t := tierOf(tiers, slot)
		winners[i] = Winner{Slot: slot, User: holders[i].User, Entry: holders[i].Entry, Prize: t.Name}
		if t.Vouchers > 0 {
			fields, places = append(fields, givenField(slot, holders[i])), append(places, i)
		}
	}
	codes, err := s.fields(ctx, s.key(h.id, givenKey), fields)
	for i, code := range codes {
		winners[places[i]].Code = code
	}
	return winners, err
}

// Receipt returns the receipt of a lottery that has been drawn. It gives away
// the seed, so its reader can work out the winners that are not yet revealed.
func (s *Service) Receipt(ctx context.Context, id string) (*Receipt, error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.receiptOf(ctx, h)
}

func (s *Service) receiptOf(ctx context.Context, h *head) (*Receipt, error) {
	if !h.drawBegun() {
		return nil, fault.Conflict("lottery %q has no receipt until its first draw", h.id)
	}
	list, err := s.loadFrozen(ctx, h)
	if err != nil {
		return nil, err
	}
	winners, forfeits, err := s.results(ctx, h, h.drawnSlots())
	if err != nil {
		return nil, err
	}
	r := h.receipt(list.entries)
	r.Notes, r.Winners, r.Forfeits = r.notes(), anonymous(winners), anonymousForfeits(forfeits)
	r.Checksum = r.checksum()
	return r, nil
}
