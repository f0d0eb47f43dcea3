package storetest

import (
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/redisproc"
)

// Do sends a command that must succeed to one server, and returns the reply as text.
func Do(t testing.TB, node *redisproc.Server, args ...any) string {
	t.Helper()
	reply, err := node.Do(args...)
	if err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return reply
}

// Serves reports whether a cluster node has a key's slot.
func Serves(node *redisproc.Server, key string) bool {
	_, err := node.Do("EXISTS", key)
	return err == nil
}

// MoveSlot moves a hash tag's slot a few keys at a time, as `redis-cli --cluster reshard` does.
func MoveSlot(t testing.TB, tag string, from, to *redisproc.Server) {
	t.Helper()
	slot, _ := strconv.Atoi(Do(t, from, "CLUSTER", "KEYSLOT", tag))
	fromID, toID := Do(t, from, "CLUSTER", "MYID"), Do(t, to, "CLUSTER", "MYID")
	Do(t, to, "CLUSTER", "SETSLOT", slot, "IMPORTING", fromID)
	Do(t, from, "CLUSTER", "SETSLOT", slot, "MIGRATING", toID)
	source := redis.NewClient(&redis.Options{Addr: from.Addr})
	defer source.Close()
	host, port, _ := net.SplitHostPort(to.Addr)
	for ; ; time.Sleep(15 * time.Millisecond) {
		keys, err := source.ClusterGetKeysInSlot(t.Context(), slot, 30).Result()
		if err != nil {
			t.Fatal(err)
		}
		if len(keys) == 0 {
			break
		}
		args := []any{"MIGRATE", host, port, "", 0, 30_000, "KEYS"}
		for _, key := range keys[:(len(keys)+1)/2] {
			args = append(args, key)
		}
		Do(t, from, args...)
	}
	Do(t, to, "CLUSTER", "SETSLOT", slot, "NODE", toID)
	Do(t, from, "CLUSTER", "SETSLOT", slot, "NODE", toID)
}
