package orders

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
)

// termsKey is a hash of the whole store that holds the Terms.
const termsKey = "orders"

// Terms are what holds for the whole history.
type Terms struct {
	// Currency is that of all amounts; "" until a file has named one.
	Currency Currency `redis:"currency"`
	// AsOf is the day that the latest import gave for scoring; "" for that of the latest order.
	AsOf string `redis:"as-of"`
	// Stale says that customers were joined and may not have been scored since.
	Stale bool `redis:"stale"`
}

// Terms returns the history's terms.
func (h *History) Terms(ctx context.Context) (terms Terms, err error) {
	err = h.store.Client.HGetAll(ctx, h.store.Meta(termsKey)).Scan(&terms)
	return terms, err
}

// SetCurrency records the currency of all amounts.
func (h *History) SetCurrency(ctx context.Context, currency Currency) error {
	return h.store.Client.HSet(ctx, h.store.Meta(termsKey), "currency", string(currency)).Err()
}

// SetStale records that customers are about to be joined.
func (h *History) SetStale(ctx context.Context) error {
	return h.store.Client.HSet(ctx, h.store.Meta(termsKey), "stale", true).Err()
}

// SetScored records that all customers have been scored, and as of which day.
func (h *History) SetScored(ctx context.Context, asOf string) error {
	return h.store.Client.HSet(ctx, h.store.Meta(termsKey), "as-of", asOf, "stale", false).Err()
}

// Empty reports whether nobody has orders.
func (h *History) Empty(ctx context.Context) (bool, error) {
	keys := h.store.Across(h.store.SplitKey(historyKey))
	found, err := store.Pipeline(ctx, h.store, keys, func(pipe redis.Pipeliner, key string) *redis.IntCmd { return pipe.Exists(ctx, key) })
	for _, cmd := range found {
		if cmd.Val() > 0 {
			return false, err
		}
	}
	return true, err
}
