package lottery

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/store"
)

// Keeper has a backup copy each lottery as it was at one moment.
func (s *Service) Keeper() backup.Keeper {
	claims := func(key store.Key) bool {
		tag, name, _ := strings.Cut(key.Name, "}:")
		ours := key.Placement == store.GlobalKey && strings.HasPrefix(tag, "{lottery:")
		return key.Full == s.indexKey() || ours && (slices.Contains(allKeys, name) || strings.HasPrefix(name, "vouchers:"))
	}
	return backup.Keeper{Claims: claims, Copy: func(ctx context.Context, w *backup.Writer) error {
		ids, err := s.IDs(ctx)
		if err == nil {
			err = w.Keys(ctx, s.indexKey())
		}
		for i := 0; err == nil && i < len(ids); i++ {
			err = s.copyLottery(ctx, w, ids[i])
		}
		return err
	}}
}

// copyLottery starts again if the lottery moved to another phase, was dealt further or got other voucher codes
// meanwhile. Draws and forfeits cannot keep it from finishing.
func (s *Service) copyLottery(ctx context.Context, w *backup.Writer, id string) error {
	for {
		before, err := s.loadAll(ctx, []string{id})
		if err != nil || len(before) == 0 {
			return err
		}
		vouchers := s.voucherKeys(id, before[0].terms.Prizes)
		if err := s.copyHistory(ctx, w, id); err != nil {
			return err
		}
		// The unused codes come last, so that one which a later forfeit hands out is not copied twice.
		bulk := append(s.keys(id, entrantsKey, ticketsKey, mergedKey, frozenKey, slotsKey, givenKey), vouchers...)
		if err := w.Keys(ctx, bulk...); err != nil {
			return err
		}
		after, err := s.loadAll(ctx, []string{id})
		if err != nil || len(after) > 0 && samePhase(before[0], after[0]) && slices.Equal(vouchers, s.voucherKeys(id, after[0].terms.Prizes)) {
			return err
		}
		if err := w.Discard(append(s.keys(id, allKeys...), vouchers...)...); err != nil {
			return err
		}
	}
}

// copyHistory copies the head with the draws and forfeits that it counts. Their
// records never change, so leaving out the later ones gives them as they were then.
func (s *Service) copyHistory(ctx context.Context, w *backup.Writer, id string) error {
	head, err := w.Whole(ctx, s.key(id, headKey))
	if err != nil {
		return err
	}
	counted := func(number, field string) bool {
		n, _ := strconv.Atoi(number)
		count, _ := strconv.Atoi(head[field]) // absent is 0
		return n <= count
	}
	err = w.Some(ctx, s.key(id, drawsKey), func(_, draw string) bool {
		words := strings.Fields(draw) // see reveal.lua
		return len(words) > 3 && counted(words[3], "drawn:"+words[1])
	})
	if err != nil {
		return err
	}
	return w.Some(ctx, s.key(id, forfeitsKey), func(number, _ string) bool { return counted(number, "forfeits") })
}

func samePhase(a, b *head) bool {
	return a.SeedHash == b.SeedHash && a.Phase == b.Phase && (a.Phase != phaseDealing || a.Revision == b.Revision)
}
