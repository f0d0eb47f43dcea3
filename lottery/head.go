package lottery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// The phases refine the states. One short script enters closing or dealing and
// settles the outcome; the bulky writes that follow depend on nothing else, so
// any process can repeat or finish them.
const (
	phaseOpen    = "open"
	phaseClosing = "closing" // entries are final; the frozen list is being written
	phaseClosed  = "closed"
	phaseDealing = "dealing" // the public value is final; the slots are being written
	phaseDrawn   = "drawn"
)

// head is a lottery's main hash. Times are Unix milliseconds, or 0 for none.
type head struct {
	id       string
	terms    termsRecord
	drawn    []int // for each prize, from the fields "drawn:N"
	entrants int

	Revision int    `redis:"revision"`
	Phase    string `redis:"phase"`
	Terms    string `redis:"terms"`
	Public   bool   `redis:"public"`
	ClosesAt int64  `redis:"closes_at"`
	Source   string `redis:"source"`
	Seed     string `redis:"seed"`
	SeedHash string `redis:"seed_hash"`
	CodeKey  string `redis:"code_key"`

	ClosedAt    int64  `redis:"closed_at"`
	Pages       int    `redis:"pages"`
	Tickets     int64  `redis:"tickets"`
	EntriesHash string `redis:"entries_hash"`
	Commitment  string `redis:"commitment"`

	DrawnAt    int64  `redis:"drawn_at"`
	Randomness string `redis:"randomness"`
	Forfeits   int    `redis:"forfeits"`
}

type termsRecord struct {
	Created       int64         `json:"created"`
	Prizes        []prizeRecord `json:"prizes"`
	RepeatWinners bool          `json:"repeat_winners,omitempty"`
	Rehearsal     bool          `json:"rehearsal,omitempty"`
	// QuickDraw stands for the quick draw that made the lottery, so that its retry can carry on.
	QuickDraw string `json:"quick_draw,omitempty"`
}

type prizeRecord struct {
	Name          string `json:"name"`
	Count         int    `json:"count"`
	Vouchers      int    `json:"vouchers,omitempty"`
	VoucherSet    string `json:"voucher_set,omitempty"`
	VoucherDigest string `json:"voucher_digest,omitempty"`
}

func cleanID(raw string) (string, error) {
	id := store.FoldTag(raw)
	if id == "." || id == ".." {
		return "", fault.Invalid("a lottery cannot be named %q, which no URL can hold", id)
	}
	// A rehearsal's name may pass the limit by its suffix.
	return id, checkName(cmp.Or(strings.TrimSuffix(id, rehearsalSuffix), id))
}

func checkName(name string) error { return store.CheckText("a lottery's name", name, maxIDBytes) }

func errUnknown(id string) error { return fault.NotFound("there is no lottery %q", id) }

func errClosed(id string) error { return fault.Conflict("lottery %q is closed", id) }

// errMoved reports a write that was lost under way, as in a failover.
var errMoved = fault.Unavailable("the lottery changed in the backend during the request; repeat it", nil)

func (s *Service) load(ctx context.Context, rawID string) (*head, error) {
	id, err := cleanID(rawID)
	if err != nil {
		return nil, err
	}
	heads, err := s.loadAll(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	if len(heads) == 0 {
		return nil, errUnknown(id)
	}
	return heads[0], nil
}

// loadAll returns the heads of those lotteries that exist.
func (s *Service) loadAll(ctx context.Context, ids []string) ([]*head, error) {
	var sizes []*redis.IntCmd
	hashes, err := store.Pipeline(ctx, s.store, ids, func(pipe redis.Pipeliner, id string) *redis.MapStringStringCmd {
		// The head comes first: if it says closed, the size read after it is final.
		hash := pipe.HGetAll(ctx, s.key(id, headKey))
		sizes = append(sizes, pipe.SCard(ctx, s.key(id, entrantsKey)))
		return hash
	})
	if err != nil {
		return nil, err
	}
	var heads []*head
	for i, hash := range hashes {
		if len(hash.Val()) == 0 {
			continue
		}
		h := &head{id: ids[i], entrants: int(sizes[i].Val())}
		if err = hash.Scan(h); err == nil {
			err = json.Unmarshal([]byte(h.Terms), &h.terms)
		}
		if err != nil {
			return nil, fmt.Errorf("reading lottery %q: %w", h.id, err)
		}
		h.drawn = make([]int, len(h.terms.Prizes))
		for p := range h.drawn {
			h.drawn[p], _ = strconv.Atoi(hash.Val()["drawn:"+strconv.Itoa(p)]) // absent is 0
		}
		heads = append(heads, h)
	}
	return heads, nil
}

// update sets fields of the head if the guard field still has the given value.
// The caller reads the head again to learn what came of it.
func (s *Service) update(ctx context.Context, h *head, guard string, value any, fields ...any) error {
	return s.store.Run(ctx, updateScript, s.keys(h.id, headKey), append([]any{h.SeedHash, guard, value}, fields...)...).Err()
}

// finishPhase does the bulky writes of closing or dealing. Callers share the
// work, so no one caller's context may cancel it.
func (s *Service) finishPhase(ctx context.Context, h *head, work func(context.Context, *head) error) error {
	done := s.finishing.DoChan(h.SeedHash+h.Phase, func() (any, error) { return nil, work(context.WithoutCancel(ctx), h) })
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return fault.Unavailable("the lottery is still "+h.Phase+"; repeat the request", ctx.Err())
	}
}

// awaitReplicas returns once a failover can no longer undo what h says.
func (s *Service) awaitReplicas(ctx context.Context, h *head) error {
	if err := s.store.AwaitReplicas(ctx, s.key(h.id, headKey)); err != nil {
		return err
	}
	now, err := s.load(ctx, h.id)
	if err != nil {
		return err
	}
	if now.Commitment != h.Commitment || now.Revision < h.Revision || h.drawBegun() && now.Randomness != h.Randomness {
		return errMoved
	}
	return nil
}

func (h *head) isOpen(now time.Time) bool {
	return h.Phase == phaseOpen && (h.ClosesAt == 0 || now.UnixMilli() < h.ClosesAt)
}

func (h *head) drawBegun() bool { return h.Phase == phaseDealing || h.Phase == phaseDrawn }

// A tier is one prize's run of slots.
type tier struct {
	prizeRecord
	number    int
	firstSlot int
	awarded   int // slots that have a winner, given the entrants
	drawn     int
}

func (h *head) tiers() []tier {
	tiers := make([]tier, len(h.terms.Prizes))
	slot := 1
	for i, p := range h.terms.Prizes {
		tiers[i] = tier{prizeRecord: p, number: i, firstSlot: slot, awarded: p.Count, drawn: h.drawn[i]}
		if !h.terms.RepeatWinners || h.entrants == 0 {
			tiers[i].awarded = min(p.Count, max(0, h.entrants-slot+1))
		}
		slot += p.Count
	}
	return tiers
}

func (h *head) describe(now time.Time) Lottery {
	l := Lottery{
		ID: h.id, State: Closed, Rehearsal: h.terms.Rehearsal, RepeatWinners: h.terms.RepeatWinners, Public: h.Public,
		Entrants: h.entrants, Tickets: h.Tickets, Forfeits: h.Forfeits,
		SeedHash: h.SeedHash, Commitment: h.Commitment, RandomnessSource: h.Source, Randomness: h.Randomness,
		CreatedAt: timeOf(h.terms.Created), ClosesAt: timeOf(h.ClosesAt), ClosedAt: timeOf(h.ClosedAt), DrawnAt: timeOf(h.DrawnAt),
	}
	switch {
	case h.isOpen(now):
		l.State = Open
	case h.Phase == phaseOpen:
		l.ClosedAt = l.ClosesAt
	case h.drawBegun():
		l.State = Drawn
	}
	for _, t := range h.tiers() {
		if l.State == Open {
			t.awarded = t.Count
		}
		l.Prizes = append(l.Prizes, Stock{
			Name: t.Name, Count: t.Count, Vouchers: t.Vouchers,
			Drawn: t.drawn, Left: t.awarded - t.drawn, Unawarded: t.Count - t.awarded,
		})
	}
	return l
}

// receipt returns the part of a receipt that the head and the entries give.
func (h *head) receipt(entries []ReceiptEntry) *Receipt {
	r := &Receipt{
		Version: receiptVersion, Lottery: h.id, Rehearsal: h.terms.Rehearsal, RepeatWinners: h.terms.RepeatWinners,
		SeedHash: h.SeedHash, EntriesHash: h.EntriesHash, RandomnessSource: h.Source, Commitment: h.Commitment,
		Seed: h.Seed, Randomness: h.Randomness, Entries: entries,
	}
	for _, p := range h.terms.Prizes {
		r.Prizes = append(r.Prizes, ReceiptPrize{p.Name, p.Count})
	}
	return r
}

func timeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}
