package lottery

import (
	"context"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/store"
)

// listKeys grow with the entrants, and stop changing when a lottery closes. The
// rest grow only with the prizes, so they can be read in one step, even during a draw.
var listKeys = []string{entrantsKey, ticketsKey, frozenKey}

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

// copyLottery starts again if the lottery moved towards closing, or got other voucher codes, meanwhile.
func (s *Service) copyLottery(ctx context.Context, w *backup.Writer, id string) error {
	lists := s.keys(id, listKeys...)
	hashes := slices.DeleteFunc(s.keys(id, allKeys...), func(key string) bool { return slices.Contains(lists, key) })
	for {
		before, err := s.loadAll(ctx, []string{id})
		if err != nil || len(before) == 0 {
			return err
		}
		vouchers := s.voucherKeys(id, before[0].terms.Prizes)
		if err := w.Keys(ctx, lists...); err != nil {
			return err
		}
		if err := w.Together(ctx, hashes, vouchers); err != nil {
			return err
		}
		after, err := s.loadAll(ctx, []string{id})
		if err != nil || len(after) > 0 && sameLists(before[0], after[0]) && slices.Equal(vouchers, s.voucherKeys(id, after[0].terms.Prizes)) {
			return err
		}
		if err := w.Discard(slices.Concat(lists, hashes, vouchers)...); err != nil {
			return err
		}
	}
}

func sameLists(a, b *head) bool {
	return a.SeedHash == b.SeedHash && a.ClosedAt == b.ClosedAt && a.Commitment == b.Commitment
}
