package orders

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

// Lease is held while accounts are read, changed and written back, and while scores
// are worked out from them all. It is taken before store.MergeLease, never after.
const Lease = "orders"

const (
	// historyKey is a hash, split by partition, from a user to the JSON of an Account.
	historyKey = "orders"
	// accountsPerCall keeps replies small, since an account can be long.
	accountsPerCall = 1000
)

// History is the store's record of all orders.
type History struct{ store *store.Store }

// NewHistory returns the history in a store.
func NewHistory(s *store.Store) *History { return &History{s} }

// Accounts returns each user's account, which is empty if they have no orders.
func (h *History) Accounts(ctx context.Context, users []string) ([]Account, error) {
	accounts := make([]Account, 0, len(users))
	for users := range slices.Chunk(users, accountsPerCall) {
		texts, err := h.store.Fields(ctx, h.store.SplitKey(historyKey), users)
		if err != nil {
			return nil, err
		}
		for i, text := range texts {
			account, err := decode(users[i], text)
			if err != nil {
				return nil, err
			}
			accounts = append(accounts, account)
		}
	}
	return accounts, nil
}

func decode(user, text string) (Account, error) {
	account := Account{}
	if text == "" {
		return account, nil
	}
	if err := json.Unmarshal([]byte(text), &account); err != nil {
		return nil, fmt.Errorf("the orders of %q are damaged: %w", user, err)
	}
	return account, nil
}

// Save replaces users' accounts.
func (h *History) Save(ctx context.Context, users []string, accounts []Account) error {
	texts := make([]string, len(accounts))
	for i, account := range accounts {
		text, err := json.Marshal(account)
		if err != nil {
			return err
		}
		texts[i] = string(text)
	}
	return h.store.Scatter(ctx, "HSET", h.store.SplitKey(historyKey), users, texts)
}

// Each calls visit for every customer that wanted asks for, perhaps more than once.
func (h *History) Each(ctx context.Context, wanted func(user string) bool, visit func(user string, account Account)) error {
	for _, key := range h.store.Across(h.store.SplitKey(historyKey)) {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			pairs, next, err := h.store.Client.HScan(ctx, key, cursor, "", accountsPerCall).Result()
			if err != nil {
				return err
			}
			for pair := range slices.Chunk(pairs, 2) {
				if !wanted(pair[0]) {
					continue
				}
				account, err := decode(pair[0], pair[1])
				if err != nil {
					return err
				}
				visit(pair[0], account)
			}
			cursor = next
		}
	}
	return nil
}

// Copy gives each user of into the orders of the user at the same place in from,
// with the likes that they gave. Call it before the other likes are copied.
func (h *History) Copy(ctx context.Context, from, into []string) error {
	accounts, err := h.Accounts(ctx, slices.Concat(from, into))
	if err != nil {
		return err
	}
	var users, givers, takers []string
	var changed []Account
	merged := map[string]Account{}
	for i, user := range into {
		if len(accounts[i])+len(accounts[len(from)+i]) > 0 {
			givers, takers = append(givers, from[i]), append(takers, user)
		}
		if len(accounts[i]) == 0 {
			continue
		}
		if merged[user] == nil {
			merged[user] = accounts[len(from)+i]
			users, changed = append(users, user), append(changed, merged[user])
		}
		merged[user].Update(accounts[i])
	}
	if err := h.Save(ctx, users, changed); err != nil {
		return err
	}
	return h.copyLikes(ctx, givers, takers)
}

// Forget removes users' orders, and the likes that only those gave.
func (h *History) Forget(ctx context.Context, users []string) error {
	accounts, err := h.Accounts(ctx, users)
	if err != nil {
		return err
	}
	var likes []store.Pair
	for i, account := range accounts {
		for _, order := range account {
			likes = append(likes, Likes(users[i], order.items())...)
		}
	}
	if err := h.TakeBackLikes(ctx, likes); err != nil {
		return err
	}
	return h.store.Scatter(ctx, "HDEL", h.store.SplitKey(historyKey), users, nil)
}

// DropUser is Forget for one user.
func (h *History) DropUser(ctx context.Context, user string) error {
	return h.Forget(ctx, []string{user})
}
