package command_test

import (
	"bufio"
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn/internal/engine/command"
	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/resp"
	"github.com/vennkit/venn/internal/engine/script"
)

// A rig is a server whose log is a slice and whose background work is stepped by the test.
type rig struct {
	*client
	command.Storage
	db       *keyspace.DB
	session  *command.Session
	replies  bytes.Buffer
	log      [][]byte
	waited   uint64
	snapshot [][]byte // stands for the log's first covered records
	covered  int
}

func newRig(t testing.TB, records ...[]byte) *rig {
	t.Helper()
	r := &rig{db: keyspace.New()}
	t.Cleanup(r.db.Close)
	for _, record := range records {
		if err := r.db.Replay(record); err != nil {
			t.Fatal(err)
		}
	}
	r.db.LogTo(r)
	scripts := script.New(script.Options{MemoryLimit: 16 << 20})
	r.session = command.NewServer(command.Config{DB: r.db, Storage: r, Scripts: scripts, MaxReply: 1 << 24}).NewSession("", command.Access{})
	r.client = &client{t, r, bufio.NewReader(r)}
	return r
}

func (r *rig) Append(record []byte) uint64 {
	r.log = append(r.log, bytes.Clone(record))
	return uint64(len(r.log))
}

func (r *rig) Wait(position uint64) error {
	r.waited = position
	return nil
}

func (r *rig) Err() error { return nil }

func (r *rig) Read(p []byte) (int, error) { return r.replies.Read(p) }

func (r *rig) Write(p []byte) (int, error) {
	in := resp.NewReader(bytes.NewReader(p))
	for args, err := in.Read(); err == nil; args, err = in.Read() {
		r.session.Execute(args)
	}
	r.session.Release()
	r.replies.Write(r.session.Replies())
	return len(p), nil
}

func (r *rig) restarted() *rig { return newRig(r.t, slices.Concat(r.snapshot, r.log[r.covered:])...) }

func (r *rig) takeSnapshot(meanwhile func()) {
	s := r.db.BeginSnapshot()
	covered := len(r.log)
	var blocks [][]byte
	for more := true; more; {
		meanwhile()
		more = s.Advance()
		if block := s.Take(); len(block) > 0 {
			blocks = append(blocks, bytes.Clone(block))
		}
	}
	s.End()
	r.snapshot, r.covered = blocks, covered
}

func (r *rig) sweep(meanwhile func()) {
	for r.db.BeginSweep(); r.db.SweepSome(); {
		meanwhile()
	}
}

const runaway = "string.rep('x', 2^28)"

// inScript wraps commands in a script that starts with prelude and ends with finale.
func inScript(prelude, finale string, commands [][]string) []string {
	args := []string{"EVAL", prelude + `
		local i = 1
		while ARGV[i] do
			local last = i + ARGV[i]
			redis.pcall(unpack(ARGV, i + 1, last))
			i = last + 1
		end ` + finale, "0"}
	for _, c := range commands {
		args = append(append(args, strconv.Itoa(len(c))), c...)
	}
	return args
}

func (g generator) commands(n int) (all [][]string) {
	for range n {
		all = append(all, g.command())
	}
	return all
}

func sameDump(t *testing.T, when string, want, got map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s: %.2000s", when, diff)
	}
}

// A twin that never snapshots, sweeps or runs away says what the data should be.
func TestRestartAfterWritesDuringSnapshotsAndSweeps(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, twin, g := newRig(t), newRig(t), newGenerator(seed)
			both := func(args ...string) {
				r.do(args...)
				twin.do(args...)
			}
			traffic := func() {
				for _, c := range g.commands(30) {
					both(c...)
				}
				if g.IntN(2) == 0 {
					r.do(inScript("", runaway, g.commands(20))...)
				}
				if g.IntN(150) == 0 {
					both("FLUSHALL")
				}
			}
			for round := range 10 {
				// Values that take several steps to write, in among the keys that change.
				for i := range 2 {
					pairs := numbered("", round*1000, round*1000+8000)
					both(append([]string{"HSET", fmt.Sprint("h", i)}, pairs...)...)
					both(append([]string{"ZADD", fmt.Sprint("z", i)}, pairs...)...)
					both("SETRANGE", fmt.Sprint("v", i), "40000", "x")
				}
				r.sweep(traffic)
				r.takeSnapshot(traffic)
				traffic()
				want := twin.dump()
				sameDump(t, "while running", want, r.dump())
				sameDump(t, "after a restart", want, r.restarted().dump())
			}
		})
	}
}

func TestRunawayScriptLeavesNothing(t *testing.T) {
	r, g := newRig(t), newGenerator(7)
	for round := range 60 {
		for _, c := range g.commands(40) {
			r.do(c...)
		}
		before, records := r.dump(), len(r.log)
		commands := append(g.commands(60), []string{"SPOP", "s0", "100"})
		if round%10 == 0 {
			commands[30] = []string{"FLUSHALL"}
		}
		if got := r.do(inScript("", runaway, commands)...); got.kind != '-' {
			t.Fatalf("the script was not stopped: %s", got)
		}
		sameDump(t, "after the rollback", before, r.dump())
		if len(r.log) != records {
			t.Fatal("the script was logged")
		}
	}
}

func TestScratchNeverChangesWhatDurableKeysReplayTo(t *testing.T) {
	for seed := range *seeds {
		r, g := newRig(t), newGenerator(seed)
		for range 60 {
			r.do(inScript("redis.set_repl(redis.REPL_NONE)", "", g.commands(20))...)
			r.do(inScript("", "", append(g.commands(20), []string{"SPOP", "s1", "3"}))...)
		}
		live := r.dump()
		for key, value := range r.restarted().dump() {
			if live[key] != value {
				t.Fatalf("seed %d: %s is %.200s, but replays to %.200s", seed, key, live[key], value)
			}
		}
	}
}

func TestWhatIsLogged(t *testing.T) {
	r := newRig(t)
	r.do(append([]string{"SADD", "a"}, numbered("u", 0, 50_000)...)...)
	r.do(append([]string{"SADD", "b"}, numbered("u", 20_000, 70_000)...)...)
	const scratch = "redis.set_repl(redis.REPL_NONE)"

	r.do(inScript(scratch, "", [][]string{{"SINTERSTORE", "t", "a", "b"}, {"SADD", "t", "new"}, {"ZUNIONSTORE", "z", "1", "t"}})...)
	r.expect("DEL z", ":1")
	r.expect("SADD a u1", ":0")
	if len(r.log) != 2 {
		t.Fatalf("scratch and writes that change nothing made %d records", len(r.log)-2)
	}
	r.expect("SUNIONSTORE u a b", ":70000")
	if size := len(r.log[2]); size > 100 {
		t.Errorf("a store from durable sets took %d bytes", size)
	}
	r.expect("SUNIONSTORE frozen t", ":30001")
	after := r.restarted()
	after.expect("EXISTS t z", ":0")
	after.expect("SCARD u", ":70000")
	after.expect("SMISMEMBER frozen new u20000 u1", "*[:1 :1 :0]")

	r.expect("PEXPIRE t 100000", ":1")
	r.restarted().expect("SCARD t", ":30001")
}

func TestReadsWaitForTheWritesTheySee(t *testing.T) {
	r := newRig(t)
	r.expect("SADD a 1", ":1")
	r.expect("SET b 1", "+OK")
	r.expect("DEL b", ":1")
	for read, position := range map[string]uint64{"SCARD a": 1, "GET b": 3, "SINTER a b": 3, "DBSIZE": 3, "SCAN 0": 3} {
		r.waited = 0
		if r.expect(read, ""); r.waited < position {
			t.Errorf("%s waited for record %d, not %d", read, r.waited, position)
		}
	}
	r.expect("FLUSHALL", "+OK")
	r.waited = 0
	if r.expect("SCARD a", ":0"); r.waited != 4 {
		t.Errorf("a read after FLUSHALL waited for record %d", r.waited)
	}
}
