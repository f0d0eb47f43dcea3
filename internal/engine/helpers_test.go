package engine_test

import (
	"net"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/engine"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open starts an engine on loopback and returns it with a client that never retries.
func open(t testing.TB, options engine.Options) (*engine.Engine, *redis.Client) {
	t.Helper()
	e, err := engine.Open(options)
	check(t, err)
	t.Cleanup(func() { e.Close() })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	go func() { _ = e.Serve(listener, engine.Access{}) }()
	return e, connect(t, listener.Addr().String())
}

func connect(t testing.TB, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, MaxRetries: -1, DialerRetries: 1, PoolSize: 16, ReadTimeout: -1})
	t.Cleanup(func() { client.Close() })
	return client
}
