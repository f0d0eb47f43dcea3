package venn

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// clockSlack keeps an ended session known to a process whose clock is behind.
const clockSlack = time.Hour

// EndSession records, for every process on the store, that a browser's login has ended before its expiry.
func (a *App) EndSession(ctx context.Context, session string, expiry time.Time) error {
	key := a.logoutKey(session)
	if err := a.store.Client.Set(ctx, key, 1, max(time.Until(expiry), 0)+clockSlack).Err(); err != nil {
		return err
	}
	return a.store.AwaitReplicas(ctx, key)
}

// SessionEnded reports whether EndSession was called for a login that has not expired.
func (a *App) SessionEnded(ctx context.Context, session string) (bool, error) {
	n, err := a.store.Client.Exists(ctx, a.logoutKey(session)).Result()
	return n > 0, err
}

func (a *App) logoutKey(session string) string {
	hash := sha256.Sum256([]byte(session))
	return a.store.Meta("tmp:logout:" + hex.EncodeToString(hash[:]))
}
