package lottery

import (
	"context"

	"github.com/vennkit/venn/internal/fault"
)

// Close ends entry and returns the lottery with its commitment. The source, if
// not empty, says where a public random value will come from; the first draw
// then needs that value. Closing again changes nothing.
func (s *Service) Close(ctx context.Context, id, source string) (Lottery, error) {
	source, err := cleanSource(source)
	if err != nil {
		return Lottery{}, err
	}
	h, err := s.load(ctx, id)
	for err == nil && h.isOpen(s.now()) {
		fields := []any{"phase", phaseClosing, "closed_at", s.now().UnixMilli()}
		if source != "" {
			fields = append(fields, "source", source)
		}
		if err = s.update(ctx, h, "revision", h.Revision, fields...); err == nil {
			h, err = s.load(ctx, id)
		}
	}
	if err != nil {
		return Lottery{}, err
	}
	switch {
	case source == "" || source == h.Source:
		return s.Get(ctx, id)
	case h.Source == "":
		return Lottery{}, fault.Conflict("lottery %q has closed with no randomness source, and cannot get one now", h.id)
	}
	return Lottery{}, fault.Conflict("lottery %q has closed with the randomness source %q, which cannot change", h.id, h.Source)
}

// loadSealed returns a head that is open or has its commitment. The scripts
// refuse entries from the closing time on, so nothing has to be running then:
// the first caller afterwards does the work, as it does after a crash.
func (s *Service) loadSealed(ctx context.Context, id string) (*head, error) {
	for {
		h, err := s.load(ctx, id)
		switch {
		case err != nil || h.Commitment != "" || h.isOpen(s.now()):
			return h, err
		case h.Phase == phaseOpen:
			err = s.update(ctx, h, "revision", h.Revision, "phase", phaseClosing, "closed_at", h.ClosesAt)
		default:
			err = s.finishPhase(ctx, h, s.seal)
		}
		if err != nil {
			return nil, err
		}
	}
}

// seal writes a closing lottery's frozen list, and then its commitment.
func (s *Service) seal(ctx context.Context, h *head) error {
	all, err := s.readEntries(ctx, h)
	if err != nil {
		return err
	}
	weighted, err := s.store.Client.HLen(ctx, s.key(h.id, ticketsKey)).Result()
	if err != nil {
		return err
	}
	pages := paginate(all, h.CodeKey)
	list := parsePages(pages, h.entrants)
	// A scan that spans a failover or a slot's move can skip members without an error.
	if len(list.entries) != h.entrants || len(all.tickets) != int(weighted) {
		return errMoved
	}
	if stored, err := s.storePages(ctx, h, pages); !stored {
		return err
	}
	r := h.receipt(list.entries)
	r.EntriesHash = hashEntries(list.entries)
	return s.update(ctx, h, "phase", phaseClosing, "phase", phaseClosed, "pages", len(pages),
		"tickets", countTickets(list.entries), "entries_hash", r.EntriesHash, "commitment", r.commitment())
}
