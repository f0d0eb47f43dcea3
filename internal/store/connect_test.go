package store_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/redisproc"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func openURL(t *testing.T, url string) *store.Store {
	t.Helper()
	return storetest.Target{URL: url}.Open(t)
}

func tagSomeone(t *testing.T, s *store.Store) error {
	_, err := s.ApplyOne(t.Context(), store.Tags, store.Change{Subject: "ann", Add: []string{"tea"}})
	return err
}

func wantRefusal(t *testing.T, url, want string) {
	t.Helper()
	s, err := store.Open(t.Context(), store.Options{URL: url})
	if err == nil {
		_ = s.Close()
	}
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("opening %s: got %v, want an error about %q that keeps the password to itself", url, err, want)
	}
}

func freePort(t *testing.T) int {
	t.Helper()
	port, err := redisproc.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}

func TestBadURLsNeverShowThePassword(t *testing.T) {
	addr := fmt.Sprintf("127.0.0.1:%d", freePort(t))
	for _, pattern := range []string{
		"%s", "http://:s3cret@%s", "redis://:s3cret%%zz@%s", "redis://:s3cret/x@%s", "redis://:s3cret#@%s",
		"redis://:s3cret@%s/s3cret", "redis://%s?password=s3cret",
	} {
		wantRefusal(t, fmt.Sprintf(pattern, addr), "should look like")
	}
	wantRefusal(t, "redis://:s3cret@"+addr, "cannot reach Redis at "+addr)
	wantRefusal(t, "redis://:s3cret@"+addr+"?ca_file=ca.pem", "rediss://")
}

func TestUserConfinedToThePrefix(t *testing.T) {
	server := storetest.OwnRedis(t)
	const password = "s3cret/@:"
	storetest.Do(t, server, "ACL", "SETUSER", "app", "on", ">"+password, "~venn:*", "+@all", "-@dangerous")
	address := (&url.URL{Scheme: "redis", User: url.UserPassword("app", password), Host: server.Addr}).String()

	wantRefusal(t, "redis://app:s3cret@"+server.Addr, "refused the user name or password")
	wantRefusal(t, address, "+info")
	storetest.Do(t, server, "ACL", "SETUSER", "app", "+info")
	s := openURL(t, address)
	if err := errors.Join(tagSomeone(t, s), s.AwaitReplicas(t.Context(), s.Meta("any"))); err != nil {
		t.Fatal(err)
	}
	storetest.Consistent(t, s)

	storetest.Do(t, server, "CONFIG", "SET", "requirepass", "other")
	wantRefusal(t, server.URL(), "refused the user name or password")
}

func TestTLSWithAClientCertificate(t *testing.T) {
	cert, key := storetest.Certificate(t)
	port := strconv.Itoa(freePort(t))
	storetest.OwnRedis(t, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert)
	base := "rediss://127.0.0.1:" + port
	s := openURL(t, base+"?"+url.Values{"ca_file": {cert}, "cert_file": {cert}, "key_file": {key}}.Encode())
	if err := tagSomeone(t, s); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, base, "certificate")
}

func TestUnsafeServersAreRefused(t *testing.T) {
	server := storetest.OwnRedis(t, "--maxmemory", "100mb")
	for _, policy := range []string{"allkeys-lru", "volatile-ttl"} {
		storetest.Do(t, server, "CONFIG", "SET", "maxmemory-policy", policy)
		wantRefusal(t, server.URL(), policy)
	}
	if keys := storetest.Do(t, server, "DBSIZE"); keys != "0" {
		t.Errorf("a refused server was given %s keys", keys)
	}
	wantRefusal(t, replicaOf(t, server).URL(), "is a replica of "+server.Addr)
}

func TestServingOnARedisThatKeepsNoLogWarnsOnce(t *testing.T) {
	server := storetest.OwnRedis(t)
	logOfOpening := func(serving bool) string {
		var log strings.Builder
		s, err := store.Open(t.Context(), store.Options{URL: server.URL(), Serving: serving, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if err != nil {
			t.Fatal(err)
		}
		_ = s.Close()
		return log.String()
	}
	if log := logOfOpening(true); strings.Count(log, "level=WARN") != 1 || !strings.Contains(log, "appendonly yes") || !strings.Contains(log, server.Addr) {
		t.Errorf("a server logged %q", log)
	}
	if log := logOfOpening(false); log != "" {
		t.Errorf("a command logged %q", log)
	}
	storetest.Do(t, server, "CONFIG", "SET", "appendonly", "yes")
	if log := logOfOpening(true); log != "" {
		t.Errorf("with appendonly, a server logged %q", log)
	}
}

func replicaOf(t *testing.T, primary *redisproc.Server) *redisproc.Server {
	t.Helper()
	storetest.Do(t, primary, "CONFIG", "SET", "repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(primary.Addr)
	replica := storetest.OwnRedis(t, "--replicaof", host, port)
	if err := primary.Await("state=online", "INFO", "replication"); err != nil {
		t.Fatal(err)
	}
	return replica
}

func TestSentinelFindsTheNewPrimary(t *testing.T) {
	t.Parallel()
	primary := storetest.OwnRedis(t)
	replica := replicaOf(t, primary)
	port := freePort(t)
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	settings := fmt.Sprintf("bind 127.0.0.1\nport %d\nsentinel monitor main %s 1\nsentinel down-after-milliseconds main 1500\n"+
		"sentinel failover-timeout main 3000\n", port, strings.Replace(primary.Addr, ":", " ", 1))
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	sentinel, err := redisproc.Launch(port, func(string) *exec.Cmd { return exec.Command(primary.Cmd.Path, config, "--sentinel") })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sentinel.Stop)
	if err := sentinel.Await("master-link-status ok", "SENTINEL", "REPLICAS", "main"); err != nil {
		t.Fatal(err)
	}

	wantRefusal(t, sentinel.URL(), "master_name")
	s := openURL(t, sentinel.URL()+"?master_name=main")
	if err := errors.Join(tagSomeone(t, s), s.AwaitReplicas(t.Context(), s.Forward(store.Tags, "ann"))); err != nil {
		t.Fatal(err)
	}
	primary.Stop()
	if got := storetest.Do(t, replica, "SMEMBERS", s.Forward(store.Tags, "ann")); got != "[tea]" {
		t.Errorf("the replica has %s after AwaitReplicas", got)
	}
	storetest.Eventually(t, func() error {
		err := tagSomeone(t, s)
		if err != nil && !errors.Is(err, fault.ErrUnavailable) {
			t.Fatal(err)
		}
		return err
	})
}

func TestClusterSpreadsKeysAndNoticesALostNode(t *testing.T) {
	t.Parallel()
	cluster := storetest.OwnCluster(t, 0)
	s := openURL(t, fmt.Sprintf("redis://127.0.0.1:%d?addr=%s", freePort(t), cluster.Primaries[2].Addr))
	users := make([]string, 6000)
	for i := range users {
		users[i] = strconv.Itoa(i)
	}
	if _, err := s.Apply(t.Context(), store.Tags, store.ChangeEach(users, []string{"tea"}, nil)); err != nil {
		t.Fatal(err)
	}
	for _, node := range cluster.Primaries {
		if keys, _ := strconv.Atoi(storetest.Do(t, node, "DBSIZE")); s.Partitions() != 64 || keys < 1700 || keys > 2400 {
			t.Errorf("%s has %d keys of 6,000 users in %d partitions", node.Addr, keys, s.Partitions())
		}
	}

	watching, stop := context.WithCancel(t.Context())
	defer stop()
	go s.Watch(watching)
	if _, err := cluster.Primaries[0].Do("EXISTS", s.Meta("format")); err == nil {
		t.Fatal("this test needs a node without the format record")
	}
	if err := cluster.Primaries[0].Restart(); err != nil { // it keeps no data on disk
		t.Fatal(err)
	}
	storetest.Eventually(t, func() error {
		n, err := s.Size(t.Context(), s.Reverses(store.Tags, "tea")...)
		if !errors.Is(err, fault.ErrUnavailable) {
			t.Fatalf("counted %d users with a node's data gone (%v)", n, err)
		}
		if strings.Contains(err.Error(), "has lost its data") {
			return nil
		}
		return err
	})
	wantRefusal(t, cluster.URL(), "has lost its data")

	accepted, err := store.Open(t.Context(), store.Options{URL: cluster.URL(), AcceptLoss: true})
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	storetest.Eventually(t, func() error { return tagSomeone(t, s) })

	storetest.Do(t, cluster.Primaries[1], "CONFIG", "SET", "maxmemory-policy", "allkeys-lfu")
	wantRefusal(t, cluster.URL(), cluster.Primaries[1].Addr+" has maxmemory-policy")
}

func TestAScanFailsWhenItsSlotMoves(t *testing.T) {
	t.Parallel()
	cluster := storetest.OwnCluster(t, 0)
	s := openURL(t, cluster.URL())
	key, members := s.Group("test", "a", "members"), make([]string, 12_000)
	for i := range members {
		members[i] = strconv.Itoa(i)
	}
	if err := s.Client.SAdd(t.Context(), key, members).Err(); err != nil {
		t.Fatal(err)
	}
	scan := func(afterFirstPage func()) (int, error) {
		read := 0
		for page, err := range s.Scan(t.Context(), key) {
			if err != nil {
				return read, err
			}
			if read == 0 {
				afterFirstPage()
			}
			read += len(page)
		}
		return read, nil
	}
	home := slices.IndexFunc(cluster.Primaries, func(node *redisproc.Server) bool { return storetest.Serves(node, key) })
	move := func() {
		storetest.MoveSlot(t, key, cluster.Primaries[home%3], cluster.Primaries[(home+1)%3])
		home++
	}
	if read, err := scan(move); !errors.Is(err, fault.ErrUnavailable) || !strings.Contains(err.Error(), "moved") {
		t.Errorf("across the move, read %d members: %v", read, err)
	}
	if read, err := scan(func() {}); err != nil || read != len(members) {
		t.Errorf("after the move, read %d members: %v", read, err)
	}

	s.Client.AddHook(storetest.AfterReplies(func(redis.Cmder) {
		move()
		move = func() {}
	}))
	if all, err := s.Members(t.Context(), key); err != nil || len(all) != len(members) {
		t.Errorf("with a move after its first reply, Members read %d: %v", len(all), err)
	}
}
