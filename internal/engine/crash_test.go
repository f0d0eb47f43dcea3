package engine_test

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/journal/faultfs"
)

var crashes = flag.Int("crashes", 8, "how many times to kill the engine, and to cut its power")

// childDir makes the test binary an engine on that directory.
const childDir = "VENN_TEST_ENGINE_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDir); dir != "" {
		log.Fatal(serveAsChild(dir))
	}
	m.Run()
}

func serveAsChild(dir string) error {
	e, err := engine.Open(engine.Options{Dir: dir, SnapshotAfter: 1 << 20})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	go func() { _ = e.Serve(listener, engine.Access{}) }()
	_, _ = io.Copy(io.Discard, os.Stdin)
	return errors.New("the test has gone")
}

func startChild(t *testing.T, dir string) (addr string, kill func()) {
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), childDir+"="+dir), os.Stderr
	_, err := child.StdinPipe()
	check(t, err)
	out, err := child.StdoutPipe()
	check(t, errors.Join(err, child.Start()))
	addr, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(addr), func() {
		check(t, child.Process.Kill())
		_ = child.Wait()
	}
}

// runAWhile returns at a random moment after the first write of a round.
func runAWhile(t *testing.T, l *ledger, r *rand.Rand) {
	for before, start := l.promises(), time.Now(); l.promises() == before; time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("no write was acknowledged")
		}
	}
	time.Sleep(time.Duration(r.Int64N(int64(60 * time.Millisecond))))
}

func TestKillUnderLoad(t *testing.T) {
	var l ledger
	dir, r, midSnapshot := t.TempDir(), rand.New(rand.NewPCG(1, 1)), 0
	for round := 0; ; round++ {
		addr, kill := startChild(t, dir)
		client := connect(t, addr)
		if round == 0 {
			l.prepare(t, client)
		}
		if l.audit(t, client, l.promises()); round == *crashes {
			kill()
			break
		}
		wait := l.start(t.Context(), client, round%2 == 1)
		runAWhile(t, &l, r)
		kill()
		wait()
		client.Close()
		unfinished, _ := filepath.Glob(filepath.Join(dir, "*.snapshot.tmp"))
		midSnapshot += len(unfinished)
	}
	t.Logf("%d kills, %d of them during a snapshot; steps per writer: %v", *crashes, midSnapshot, l.promises())
}

func TestPowerLossUnderLoad(t *testing.T) {
	var l ledger
	var promised [writers]int64
	fs, r := faultfs.New(), rand.New(rand.NewPCG(2, 2))
	for round := 0; ; round++ {
		e, client := open(t, engine.Options{FS: fs, SnapshotAfter: 1 << 20})
		if round == 0 {
			l.prepare(t, client)
		}
		if l.audit(t, client, promised); round == *crashes {
			return
		}
		fs.SetHook(slowSync)
		wait := l.start(t.Context(), client, round%2 == 1)
		runAWhile(t, &l, r)
		promised = l.promises()
		fs = fs.AfterPowerLoss(r)
		check(t, e.Close())
		wait()
		client.Close()
	}
}

// slowSync widens the time in which a write is visible but not durable.
func slowSync(op faultfs.Op, _ string) error {
	if op == faultfs.Sync {
		time.Sleep(2 * time.Millisecond)
	}
	return nil
}

func TestFailingDiskAcknowledgesNothing(t *testing.T) {
	for failing, cause := range map[faultfs.Op]error{faultfs.Write: syscall.ENOSPC, faultfs.Sync: syscall.EIO} {
		t.Run(cause.Error(), func(t *testing.T) {
			var l ledger
			fs := faultfs.New()
			e, client := open(t, engine.Options{FS: fs})
			l.prepare(t, client)
			wait := l.start(t.Context(), client, false)
			runAWhile(t, &l, rand.New(rand.NewPCG(3, 3)))
			fs.SetHook(func(op faultfs.Op, _ string) error { return map[faultfs.Op]error{failing: cause}[op] })
			errs := wait()
			fs.SetHook(nil)

			refused := client.SAdd(t.Context(), "late", "x").Err()
			if text := fmt.Sprint(refused); !strings.HasPrefix(text, "MISCONF") || !strings.Contains(text, cause.Error()) {
				t.Errorf("a later write got %v, and the others %v", refused, errs)
			}
			if n, err := client.SCard(t.Context(), "ballast:1").Result(); err == nil && n != 2 {
				t.Errorf("a read got %d", n)
			}
			if err := e.Close(); !errors.Is(err, cause) {
				t.Errorf("Close returned %v", err)
			}
			_, client = open(t, engine.Options{FS: fs.AfterPowerLoss(nil)})
			l.audit(t, client, l.promises())
		})
	}
}

func TestFailedSnapshotStopsNothing(t *testing.T) {
	fs := faultfs.New()
	var failures atomic.Int64
	fs.SetHook(func(op faultfs.Op, name string) error {
		if op == faultfs.Sync && strings.Contains(name, "snapshot") && failures.Add(1) == 1 {
			return syscall.ENOSPC
		}
		return nil
	})
	_, client := open(t, engine.Options{FS: fs})
	for i, wantFailure := range []bool{true, false} {
		check(t, client.SAdd(t.Context(), "set", i).Err())
		if err := client.Save(t.Context()).Err(); (err != nil) != wantFailure {
			t.Fatalf("snapshot %d: %v", i, err)
		}
		_, restarted := open(t, engine.Options{FS: fs.AfterPowerLoss(nil)})
		if got := restarted.SCard(t.Context(), "set").Val(); got != int64(i+1) {
			t.Errorf("after snapshot %d, %d members survive", i, got)
		}
	}
}

// The journal's own tests have every kind of damage. This is how it reaches a user.
func TestDamageIsReportedAndCanBePutRight(t *testing.T) {
	dir := t.TempDir()
	e, client := open(t, engine.Options{Dir: dir})
	check(t, errors.Join(client.SAdd(t.Context(), "set", "precious").Err(), e.Close()))
	path := filepath.Join(dir, "engine-0000000001.log")
	intact, err := os.ReadFile(path)
	check(t, errors.Join(err, os.WriteFile(path, bytes.Replace(intact, []byte("precious"), []byte("previous"), 1), 0o600)))

	var damage *journal.DamageError
	if _, err := engine.Open(engine.Options{Dir: dir}); !errors.As(err, &damage) || !strings.Contains(err.Error(), path+", offset 28") {
		t.Fatalf("got %v", err)
	}
	check(t, os.WriteFile(path, intact, 0o600))
	if _, client := open(t, engine.Options{Dir: dir}); !client.SIsMember(t.Context(), "set", "precious").Val() {
		t.Error("the member is gone")
	}
}
