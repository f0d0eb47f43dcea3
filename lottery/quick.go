package lottery

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/vennkit/venn/internal/fault"
)

// A QuickDraw picks winners from an audience in one step.
type QuickDraw struct {
	ID    string // of the new lottery; made up if empty
	Prize string // "prize" if empty
	Count int
	Query string // names the audience
	// IdempotencyKey makes a repeat of the request return the same winners.
	IdempotencyKey string
}

// A QuickResult is the lottery that a quick draw made, and its winners.
type QuickResult struct {
	Lottery Lottery  `json:"lottery"`
	Winners []Winner `json:"winners"`
}

// QuickDraw creates a lottery, enters the audience, closes it and draws every
// prize. It stays on record, with a receipt, like any other.
func (s *Service) QuickDraw(ctx context.Context, q QuickDraw, audience Audience) (QuickResult, error) {
	key := hashLines(cmp.Or(q.IdempotencyKey, randomHex(hashDigits)))
	id, err := cleanID(cmp.Or(q.ID, "quick-"+key[:12]))
	if err != nil {
		return QuickResult{}, err
	}
	mine := s.newHead(id)
	mine.terms.QuickDraw = hashLines(key, q.Prize, strconv.Itoa(q.Count), q.Query)
	h, err := s.create(ctx, mine, Terms{Prizes: []Prize{{Name: cmp.Or(q.Prize, "prize"), Count: q.Count}}})
	if err != nil {
		return QuickResult{}, err
	}
	if h.terms.QuickDraw != mine.terms.QuickDraw {
		return QuickResult{}, errExists(id)
	}
	if err := s.fillQuickDraw(ctx, id, audience); err != nil {
		return QuickResult{}, err
	}
	if _, err := s.Close(ctx, id, ""); err != nil {
		return QuickResult{}, err
	}
	var result QuickResult
	if result.Winners, err = s.Draw(ctx, id, DrawRequest{IdempotencyKey: key}); err != nil {
		return QuickResult{}, err
	}
	result.Lottery, err = s.Get(ctx, id)
	return result, err
}

// fillQuickDraw enters the audience, and leaves no lottery behind if that is refused.
func (s *Service) fillQuickDraw(ctx context.Context, id string, audience Audience) error {
	_, enterErr := s.EnterAudience(ctx, id, audience, 0)
	h, err := s.load(ctx, id)
	switch {
	case err != nil:
		return err
	case h.Phase != phaseOpen:
		return nil // an earlier try of this request got further
	case enterErr == nil && h.entrants == 0:
		enterErr = fault.Invalid("the query matches nobody, so there is nobody to draw from")
	}
	if fault.IsRefusal(enterErr) {
		return errors.Join(enterErr, s.Delete(ctx, id))
	}
	return enterErr
}
