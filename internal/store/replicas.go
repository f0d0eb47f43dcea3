package store

import (
	"context"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

const replicaPatience = 3 * time.Second

// AwaitReplicas returns once every connected replica of the server that holds
// key has all that the server held when it was called; at once if there are
// none. A failover before the call may have lost a write already, so call it
// after reading what is to be announced, and read again to confirm.
func (s *Store) AwaitReplicas(ctx context.Context, key string) error {
	node, _ := s.Client.(*redis.Client)
	if cluster, ok := s.Client.(*redis.ClusterClient); ok {
		var err error
		if node, err = cluster.MasterForKey(ctx, key); err != nil {
			return markOutage(err)
		}
	}
	info, err := readInfo(ctx, node)
	if err != nil {
		return markOutage(err)
	}
	replicas := 0
	for field, value := range info {
		// One that is still loading its first copy cannot be promoted.
		if strings.HasPrefix(field, "slave") && strings.Contains(value, "state=online") {
			replicas++
		}
	}
	if replicas == 0 {
		return nil
	}
	// WAIT covers only its own connection's writes, so make one.
	head, _, _ := strings.Cut(key, "}:")
	pipe := node.Pipeline()
	pipe.Set(ctx, head+"}:tmp:replicated", 1, time.Minute)
	wait := pipe.Do(ctx, "WAIT", replicas, replicaPatience.Milliseconds())
	if _, err := pipe.Exec(ctx); err != nil {
		return markOutage(err)
	}
	if confirmed, _ := wait.Int(); confirmed < replicas {
		return fault.Unavailable("the backend's replicas have not confirmed the write yet; repeat the request", nil)
	}
	return nil
}
