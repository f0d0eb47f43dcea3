package lottery

import (
	"bytes"
	"context"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// The methods in this file are for anyone, with no token. Their types have no
// field for a user or a voucher code, and to them an unpublished lottery does not exist.

// A PublicEntry is what anyone may know of an entry code.
type PublicEntry struct {
	Entry     string          `json:"entry"`
	Entered   bool            `json:"entered"`
	Tickets   int             `json:"tickets"`
	Won       []ReceiptWinner `json:"won" doc:"The revealed slots that the entry holds."`
	Forfeited []int           `json:"forfeited" doc:"The slots that it held and lost."`
}

func (s *Service) loadPublic(ctx context.Context, id string) (*head, error) {
	h, err := s.load(ctx, id)
	if err == nil && h.Public && h.Commitment == "" {
		h, err = s.loadSealed(ctx, id)
	}
	if err == nil && !h.Public {
		return nil, errUnknown(h.id)
	}
	return h, err
}

// Public describes a published lottery.
func (s *Service) Public(ctx context.Context, id string) (Lottery, error) {
	h, err := s.loadPublic(ctx, id)
	if err != nil {
		return Lottery{}, err
	}
	return s.announce(ctx, h)
}

// PublicWinners lists a published lottery's winners by entry code.
func (s *Service) PublicWinners(ctx context.Context, id string, page store.Page) (store.List[ReceiptWinner], error) {
	h, err := s.loadPublic(ctx, id)
	if err != nil {
		return store.List[ReceiptWinner]{}, err
	}
	winners, err := s.pageOfWinners(ctx, h, page)
	return store.WithItems(winners, anonymous(winners.Items)), err
}

// PublicForfeits lists a published lottery's forfeits by entry code.
func (s *Service) PublicForfeits(ctx context.Context, id string, page store.Page) (store.List[ReceiptForfeit], error) {
	h, err := s.loadPublic(ctx, id)
	if err != nil {
		return store.List[ReceiptForfeit]{}, err
	}
	forfeits, err := s.pageOfForfeits(ctx, h, page)
	return store.WithItems(forfeits, anonymousForfeits(forfeits.Items)), err
}

// PublicEntry looks up an entry code in a published lottery that has closed.
func (s *Service) PublicEntry(ctx context.Context, id, code string) (PublicEntry, error) {
	h, err := s.loadPublic(ctx, id)
	if err != nil {
		return PublicEntry{}, err
	}
	e := PublicEntry{Entry: strings.ToLower(strings.TrimSpace(code)), Won: []ReceiptWinner{}, Forfeited: []int{}}
	if !isHex(e.Entry, codeDigits) {
		return PublicEntry{}, fault.Invalid("an entry code has %d characters, each 0 to 9 or a to f", codeDigits)
	}
	if h.Commitment == "" {
		return PublicEntry{}, fault.Conflict("entry codes can be looked up once the lottery has closed")
	}
	if e.Tickets, err = s.findFrozen(ctx, h, e.Entry); e.Tickets == 0 {
		return e, err
	}
	e.Entered = true
	results, err := s.publicResults.of(h, func() (resultsByEntry, error) { return s.resultsByEntry(ctx, h) })
	e.Won, e.Forfeited = append(e.Won, results.won[e.Entry]...), append(e.Forfeited, results.forfeited[e.Entry]...)
	return e, err
}

// resultsByEntry is what the store keeps by slot.
type resultsByEntry struct {
	won       map[string][]ReceiptWinner
	forfeited map[string][]int
}

func (s *Service) resultsByEntry(ctx context.Context, h *head) (resultsByEntry, error) {
	winners, forfeits, err := s.results(ctx, h, h.drawnSlots())
	results := resultsByEntry{map[string][]ReceiptWinner{}, map[string][]int{}}
	for _, w := range anonymous(winners) {
		results.won[w.Entry] = append(results.won[w.Entry], w)
	}
	for _, f := range forfeits {
		results.forfeited[f.From.Entry] = append(results.forfeited[f.From.Entry], f.Slot)
	}
	return results, err
}

// PublicReceipt returns a published lottery's receipt as JSON, which the caller
// must not change. A crowd asking for a large receipt shares one copy.
func (s *Service) PublicReceipt(ctx context.Context, id string) ([]byte, error) {
	h, err := s.loadPublic(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.publicReceipts.of(h, func() ([]byte, error) {
		r, err := s.receiptOf(ctx, h)
		if err != nil {
			return nil, err
		}
		var encoded bytes.Buffer
		err = r.Write(&encoded)
		return encoded.Bytes(), err
	})
}

func anonymous(winners []Winner) []ReceiptWinner {
	list := make([]ReceiptWinner, len(winners))
	for i, w := range winners {
		list[i] = ReceiptWinner{w.Slot, w.Entry, w.Prize}
	}
	return list
}

func anonymousForfeits(forfeits []forfeitRecord) []ReceiptForfeit {
	list := make([]ReceiptForfeit, len(forfeits))
	for i, f := range forfeits {
		list[i] = ReceiptForfeit{f.Slot, f.From.Entry, f.To.Entry}
	}
	return list
}
