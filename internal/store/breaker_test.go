package store

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
)

func TestBreakerSendsNothingToASilentServer(t *testing.T) {
	backend := miniredis.RunT(t)
	var reads atomic.Int64
	answering, resume := context.WithCancel(t.Context())
	backend.Server().SetPreHook(func(_ *server.Peer, command string, _ ...string) bool {
		if command == "EXISTS" {
			reads.Add(1)
		}
		<-answering.Done()
		return false
	})
	node := redis.NewClient(&redis.Options{Addr: backend.Addr(), ContextTimeoutEnabled: true})
	defer node.Close()
	node.AddHook(&breaker{node: node, timeout: 200 * time.Millisecond})

	if err := node.Ping(t.Context()).Err(); err == nil {
		t.Fatal("a silent server answered")
	}
	if err := node.Exists(t.Context(), "k").Err(); !errors.Is(err, errSilent) || reads.Load() != 0 {
		t.Fatalf("got %v after %d reads reached the server", err, reads.Load())
	}
	resume()
	for deadline := time.Now().Add(time.Minute); node.Exists(t.Context(), "k").Err() != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the breaker never closed again")
		}
	}
}

func TestOldRedisIsRefused(t *testing.T) {
	for version, refused := range map[string]bool{"5.0.14": true, "6.2.6": true, "7.0.0": false, "10.1.0": false} {
		err := serverInfo{"redis_version": version}.vet("db:6379")
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), version) {
			t.Errorf("%s: %v", version, err)
		}
	}
}
