package journal_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/journal/faultfs"
)

func TestSnapshotReplacesOnlyItsOwnFiles(t *testing.T) {
	opts := journal.Options{Dir: t.TempDir(), SegmentSize: 2000}
	others := []string{"engine-1.log", "notes.tmp", "token"}
	for _, name := range others {
		check(t, os.WriteFile(filepath.Join(opts.Dir, name), nil, 0o600))
	}
	c := mustOpen(t, opts)
	check(t, c.add(50))
	before, _ := c.Sizes()
	c.append()
	c.BeginSnapshot().Abort()
	check(t, c.snapshot())
	if log, snapshot := c.Sizes(); log > before/10 || snapshot == 0 {
		t.Errorf("sizes are %d and %d, with %d of log before", log, snapshot, before)
	}
	check(t, c.Close())
	if err := c.add(1); !errors.Is(err, journal.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}

	if got := mustOpen(t, opts).count; got != 53 {
		t.Errorf("read back %d records", got)
	}
	entries, err := os.ReadDir(opts.Dir)
	check(t, err)
	ours := slices.DeleteFunc(slices.Clone(entries), func(e os.DirEntry) bool { return slices.Contains(others, e.Name()) })
	if len(ours) != 2 || len(entries) != 2+len(others) {
		t.Errorf("the directory holds %v", entries)
	}
	for _, entry := range ours {
		if info, _ := entry.Info(); runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%s has mode %v", entry.Name(), info.Mode())
		}
	}
}

func TestWaitersShareASync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := faultfs.New()
		c := mustOpen(t, journal.Options{FS: fs})
		var syncs atomic.Int64
		fs.SetHook(func(op faultfs.Op, _ string) error {
			if op == faultfs.Sync {
				syncs.Add(1)
				time.Sleep(time.Millisecond)
			}
			return nil
		})
		var group sync.WaitGroup
		for range 50 {
			group.Go(func() {
				if p := c.Append([]byte("x")); c.Wait(p) != nil || c.Durable() < p {
					t.Errorf("position %d did not become durable", p)
				}
			})
		}
		if group.Wait(); syncs.Load() > 2 {
			t.Errorf("50 writers caused %d syncs", syncs.Load())
		}
	})
}

func TestEverySecondSyncsEverySecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := faultfs.New()
		check(t, mustOpen(t, journal.Options{FS: fs, EverySecond: true}).add(5))
		for _, want := range []int{0, 5} {
			if got := mustOpen(t, journal.Options{FS: fs.AfterPowerLoss(nil)}).count; got != want {
				t.Errorf("%d records survived, want %d", got, want)
			}
			time.Sleep(1100 * time.Millisecond)
		}
	})
}

// workload commits, rotates and takes snapshots, keeping acknowledged up to date.
func workload(opts journal.Options, acknowledged *atomic.Int64) error {
	c, err := openCounter(opts)
	if err != nil {
		return err
	}
	defer c.Close()
	for round := range 12 {
		c.append()
		if err := c.add(1); err != nil {
			return err
		}
		if acknowledged.Store(int64(c.count)); round%5 == 4 {
			_ = c.snapshot() // if that matters, the next commit fails
		}
	}
	return c.Close()
}

func TestPowerLossAtEveryStep(t *testing.T) {
	for _, everySecond := range []bool{false, true} {
		r, fs := rand.New(rand.NewPCG(1, 1)), faultfs.New()
		var acknowledged atomic.Int64
		var turn sync.Mutex // the sync of each second calls the hook too
		fs.SetHook(func(op faultfs.Op, name string) error {
			turn.Lock()
			defer turn.Unlock()
			promised := acknowledged.Load()
			for range 4 {
				after := fs.AfterPowerLoss(r)
				c, err := openCounter(journal.Options{FS: after, EverySecond: true})
				if err != nil || !everySecond && int64(c.count) < promised {
					t.Fatalf("before %s %s: %d of %d records survived: %v", op, name, c.count, promised, err)
				}
				// What follows the recovery must not be confused with what it dropped.
				check(t, errors.Join(c.add(1), c.Close()))
				again := mustOpen(t, journal.Options{FS: after.AfterPowerLoss(r)})
				if check(t, again.Close()); again.count != c.count {
					t.Fatalf("before %s %s: %d records became %d", op, name, c.count, again.count)
				}
			}
			return nil
		})
		check(t, workload(journal.Options{FS: fs, SegmentSize: 3000, EverySecond: everySecond}, &acknowledged))
	}
}

func TestFailureAtEveryStep(t *testing.T) {
	for failAt := int64(1); ; failAt++ {
		fs := faultfs.New()
		var step, acknowledged atomic.Int64
		fs.SetHook(func(faultfs.Op, string) error {
			if step.Add(1) == failAt {
				return syscall.ENOSPC
			}
			return nil
		})
		if err := workload(journal.Options{FS: fs, SegmentSize: 3000}, &acknowledged); err != nil && !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("step %d: %v", failAt, err)
		}
		if step.Load() < failAt {
			break
		}
		fs.SetHook(nil)
		for _, after := range []*faultfs.FS{fs.AfterPowerLoss(nil), fs} {
			if c, err := openCounter(journal.Options{FS: after}); err != nil || int64(c.count) < acknowledged.Load() || c.Close() != nil {
				t.Fatalf("step %d: %d of %d records survived: %v", failAt, c.count, acknowledged.Load(), err)
			}
		}
	}
}

func TestFailureIsFinal(t *testing.T) {
	for op, cause := range map[faultfs.Op]error{faultfs.Write: syscall.ENOSPC, faultfs.Sync: syscall.EIO} {
		t.Run(fmt.Sprint(op), func(t *testing.T) {
			fs := faultfs.New()
			c := mustOpen(t, journal.Options{FS: fs})
			check(t, c.add(3))
			fs.SetHook(func(o faultfs.Op, _ string) error { return map[faultfs.Op]error{op: cause}[o] })
			first := c.add(1)
			fs.SetHook(nil)
			for _, err := range []error{first, c.add(1), c.Err(), c.snapshot(), c.Close()} {
				if !errors.Is(err, cause) {
					t.Errorf("got %v, want %v", err, cause)
				}
			}
			if got := mustOpen(t, journal.Options{FS: fs}).count; got != 3 || c.Durable() != 3 {
				t.Errorf("%d records were kept and %d acknowledged, want 3", got, c.Durable())
			}
		})
	}
}
