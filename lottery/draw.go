package lottery

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/fault"
)

// slotsPerCall keeps deal.lua's arguments few enough to unpack.
const slotsPerCall = 1000

// A DrawRequest says which winners to reveal. The zero value is all that are left.
type DrawRequest struct {
	Prize string // a prize's name; empty takes the prizes in order
	Count int    // the most to reveal; 0 is no limit
	// Randomness is the public value. The first draw needs it if a source was named.
	Randomness string
	// IdempotencyKey makes a repeat of the request return the same winners and reveal no more.
	IdempotencyKey string
}

// Draw reveals winners of a closed lottery: none, when there are none left. The
// first draw fixes every slot, so the order and size of draws change nothing.
func (s *Service) Draw(ctx context.Context, id string, request DrawRequest) ([]Winner, error) {
	if request.Count < 0 {
		return nil, fault.Invalid("the count must be at least 1")
	}
	request.Prize, request.Randomness = strings.TrimSpace(request.Prize), strings.TrimSpace(request.Randomness)
	h, err := s.loadSealed(ctx, id)
	if err != nil {
		return nil, err
	}
	if h.Phase == phaseOpen {
		return nil, fault.Conflict("lottery %q is still open: close it, and publish its commitment, before drawing", h.id)
	}
	tiers, err := h.tiersNamed(request.Prize)
	if err != nil {
		return nil, err
	}
	if h, err = s.deal(ctx, h, request.Randomness); err != nil {
		return nil, err
	}
	slots, err := s.reveal(ctx, h, tiers, request)
	if err != nil {
		return nil, err
	}
	// A repeat returns what the first call did, whatever was forfeited since.
	return s.winnersOf(ctx, h, slots, nil)
}

func (h *head) tiersNamed(prize string) ([]tier, error) {
	tiers := h.tiers()
	if prize == "" {
		return tiers, nil
	}
	if i := slices.IndexFunc(tiers, func(t tier) bool { return t.Name == prize }); i >= 0 {
		return tiers[i : i+1], nil
	}
	return nil, fault.Invalid("lottery %q has no prize %.200q; its first is %q", h.id, prize, tiers[0].Name)
}

func (h *head) checkRandomness(value string) error {
	switch {
	case h.Source == "" && value != "":
		// A value chosen now, by someone who knows the seed, would choose the winners.
		return fault.Invalid("lottery %q named no randomness source at closing, so its draw takes no public value", h.id)
	case h.Source == "" || h.drawBegun() && value == "":
	case value == "":
		return fault.Invalid("the draw needs the public random value from %q", h.Source)
	case len(value) > maxTextBytes || !validRandomness(value):
		return fault.Invalid("the public value must be up to %d bytes of printable ASCII, with a letter or digit in it", maxTextBytes)
	case h.drawBegun() && reduceRandomness(value) != reduceRandomness(h.Randomness):
		return fault.Conflict("lottery %q was drawn with the public value %q, which cannot change", h.id, h.Randomness)
	}
	return nil
}

// deal takes a closed lottery through its first draw, from wherever another
// caller has left it, and returns its head.
func (s *Service) deal(ctx context.Context, h *head, randomness string) (*head, error) {
	for commitment := h.Commitment; h.Commitment == commitment; {
		err := h.checkRandomness(randomness)
		switch {
		case err != nil || h.Phase == phaseDrawn:
			return h, err
		case h.Phase == phaseClosed:
			err = s.update(ctx, h, "phase", phaseClosed, "phase", phaseDealing, "randomness", randomness, "drawn_at", s.now().UnixMilli())
		default:
			err = s.finishPhase(ctx, h, s.storeSlots)
		}
		if err == nil {
			h, err = s.load(ctx, h.id)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errMoved
}

func (s *Service) storeSlots(ctx context.Context, h *head) error {
	list, err := s.loadFrozen(ctx, h)
	if err != nil {
		return err
	}
	first := selectWinners(h.receipt(list.entries)).first
	for _, t := range h.tiers() {
		keys := append(s.keys(h.id, headKey, slotsKey, givenKey), s.voucherKeys(h.id, []prizeRecord{t.prizeRecord})...)
		for from, end := t.firstSlot, t.firstSlot+t.awarded; from < end; from += slotsPerCall {
			args := []any{h.Commitment, h.Randomness}
			for slot := from; slot < min(from+slotsPerCall, end); slot++ {
				args = append(args, slot, list.holder(first[slot-1]).String())
			}
			if stored, err := s.store.Run(ctx, dealScript, keys, args...).Bool(); !stored {
				return err
			}
		}
	}
	return s.update(ctx, h, "phase", phaseDealing, "phase", phaseDrawn)
}

// reveal returns the slots of a request, once the replicas know of them.
func (s *Service) reveal(ctx context.Context, h *head, tiers []tier, request DrawRequest) ([]int, error) {
	// Even with no key from the caller there is one, since the client repeats a call whose reply was lost.
	key := hashLines(cmp.Or(request.IdempotencyKey, randomHex(hashDigits)))[:32]
	word := hashLines(request.Prize, strconv.Itoa(request.Count))[:16]
	args := []any{h.Commitment, h.Randomness, key, word, min(cmp.Or(request.Count, MaxPrizes), MaxPrizes)}
	for _, t := range tiers {
		args = append(args, t.number, t.awarded)
	}
	draw, err := s.store.Run(ctx, revealScript, s.keys(h.id, headKey, drawsKey), args...).Text()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(draw)
	switch {
	case draw == "":
		return nil, errMoved
	case words[0] != word:
		return nil, fault.Invalid("that idempotency key was used for a draw of another prize or count")
	case len(words) == 1:
		return nil, nil
	}
	if err := s.awaitField(ctx, h, drawsKey, key, draw); err != nil {
		return nil, err
	}
	var slots []int
	tiers = h.tiers()
	for run := range slices.Chunk(words[1:], 3) {
		prize, _ := strconv.Atoi(run[0]) // the script writes only numbers here
		from, _ := strconv.Atoi(run[1])
		to, _ := strconv.Atoi(run[2])
		slots = tiers[prize].appendSlots(slots, from, to)
	}
	return slots, nil
}

// awaitField returns once a failover can no longer undo a field of one of the lottery's hashes.
func (s *Service) awaitField(ctx context.Context, h *head, hash, field, value string) error {
	if err := s.store.AwaitReplicas(ctx, s.key(h.id, headKey)); err != nil {
		return err
	}
	stored, err := s.fields(ctx, s.key(h.id, hash), []string{field})
	if err == nil && stored[0] != value {
		return errMoved
	}
	return err
}

func (t tier) appendSlots(slots []int, from, to int) []int {
	for i := from; i < to; i++ {
		slots = append(slots, t.firstSlot+i)
	}
	return slots
}
