package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/redisproc"
)

// token is the token and Redis password of the `venn serve` processes that the benchmarks start.
const token = "a-token-for-the-benchmarks"

var peerPrograms = []redisproc.Program{redisproc.Redis, redisproc.Valkey}

// bench holds a run's settings and the servers that the current suite has started.
type bench struct {
	Users    int           `help:"How many users the data has." default:"1000000"`
	Rounds   int           `help:"How many times each measurement is taken." default:"5"`
	Seed     uint64        `help:"Seeds the generated data." default:"1"`
	IDs      string        `name:"ids" help:"The shape of user ids." enum:"dense,shop,email" default:"shop"`
	Skew     float64       `help:"The exponent of the Zipf law that tags' popularity follows; above 1." default:"1.1"`
	Edges    float64       `help:"How many likes, and how many follows, a user has on average in the features, mixed, operations and pages suites." default:"2"`
	Duration time.Duration `help:"How long the mixed load runs." default:"10m"`
	NoPeers  bool          `help:"Measure Venn alone."`
	Binary   string        `help:"The venn executable (default: built from this module)." type:"existingfile"`

	buildDir string
	servers  []*server
}

// A server is a running Redis, Valkey or Venn process that syncs every write.
type server struct {
	*redisproc.Server
	name   string
	client *redis.Client
	// api is the root of the JSON API, for `venn serve`.
	api string
}

func (b *bench) adopt(name string, process *redisproc.Server, password string) *server {
	client := redis.NewClient(&redis.Options{Addr: process.Addr, Password: password, Protocol: 2, PoolSize: 64, ReadTimeout: 10 * time.Minute, MaxRetries: -1})
	s := &server{Server: process, name: name, client: client}
	b.servers = append(b.servers, s)
	return s
}

// peers starts Redis and Valkey, or nothing with --no-peers. All servers stop when the suite ends.
func (b *bench) peers(ctx context.Context) ([]*server, error) {
	if b.NoPeers {
		return nil, nil
	}
	var peers []*server
	for _, program := range peerPrograms {
		peer, err := b.peer(ctx, program)
		if err != nil {
			return nil, err
		}
		peers = append(peers, peer)
	}
	return peers, nil
}

func (b *bench) peer(ctx context.Context, program redisproc.Program) (*server, error) {
	process, err := program.Start("--appendonly", "yes", "--appendfsync", "always")
	if err != nil {
		return nil, fmt.Errorf("%w; install it, name it in %s, or pass --no-peers", err, program.Variable)
	}
	peer := b.adopt("", process, "")
	info := peer.client.InfoMap(ctx, "server")
	if peer.name = "Redis " + info.Item("Server", "redis_version"); program == redisproc.Valkey {
		peer.name = "Valkey " + info.Item("Server", "valkey_version")
	}
	return peer, info.Err()
}

// engine starts `venn engine`.
func (b *bench) engine(ctx context.Context) (*server, error) {
	process, err := b.launch(ctx, func(port int) []string { return []string{"engine", "--resp", loopback(port)} })
	if err != nil {
		return nil, err
	}
	return b.adopt("Venn", process, ""), nil
}

// serve starts `venn serve` with extra flags. Unless they name another backend,
// its store is in the server's Dir, and its client reaches the engine.
func (b *bench) serve(ctx context.Context, flags ...string) (*server, error) {
	respPort, err := redisproc.FreePort()
	if err != nil {
		return nil, err
	}
	process, err := b.launch(ctx, func(port int) []string {
		return append([]string{"serve", "--http", loopback(port), "--resp", loopback(respPort), "--token", token}, flags...)
	})
	if err != nil {
		return nil, err
	}
	api := "http://" + process.Addr + "/api/v1"
	process.Addr = loopback(respPort)
	s := b.adopt("Venn", process, token)
	s.api = api
	// The port opens before the app is ready; a request waits for it.
	return s, s.call(ctx, "GET /users?limit=1", nil, nil)
}

func (b *bench) launch(ctx context.Context, args func(port int) []string) (*redisproc.Server, error) {
	binary, err := b.binary(ctx)
	if err != nil {
		return nil, err
	}
	port, err := redisproc.FreePort()
	if err != nil {
		return nil, err
	}
	return redisproc.Launch(port, func(dir string) *exec.Cmd { return exec.Command(binary, append(args(port), "--data", dir)...) })
}

// binary returns the venn executable, building it on first use.
func (b *bench) binary(ctx context.Context) (path string, err error) {
	if b.Binary != "" {
		return b.Binary, nil
	}
	if b.buildDir, err = os.MkdirTemp("", "venn-bench-"); err != nil {
		return "", err
	}
	b.Binary = filepath.Join(b.buildDir, "venn")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.Binary, "github.com/vennkit/venn/cmd/venn")
	build.Stderr = os.Stderr
	return b.Binary, build.Run()
}

func (b *bench) removeBinary() {
	if b.buildDir != "" {
		_ = os.RemoveAll(b.buildDir)
	}
}

func (b *bench) stopServers() {
	for _, s := range b.servers {
		_ = s.client.Close()
		s.Stop()
	}
	b.servers = nil
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
