package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/redisproc"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/lottery"
)

const crowd = 3000

// A load keeps two app processes busy, and holds every reply to being right or a 503.
type load struct {
	t       *testing.T
	lottery string
	stop    atomic.Bool
	workers sync.WaitGroup
	// progress counts each worker's successes.
	progress []*atomic.Int64
	refusals atomic.Int64

	mu      sync.Mutex
	winners map[int]string // by the number of the draw
}

// run repeats a step, with the same number until it has succeeded.
func (l *load) run(step func(n int) (status int, reply string), right func(n int, reply string) bool) {
	done := new(atomic.Int64)
	l.progress = append(l.progress, done)
	l.workers.Go(func() {
		for ; !l.stop.Load(); time.Sleep(10 * time.Millisecond) {
			n := int(done.Load())
			switch status, reply := step(n); {
			case status == http.StatusServiceUnavailable:
				l.refusals.Add(1)
			case status/100 == 2 && right(n, reply):
				done.Add(1)
			default:
				l.t.Errorf("step %d got %d %.300s", n, status, reply)
				time.Sleep(time.Second)
			}
		}
	})
}

func (l *load) start(app *process, name string) {
	holds := func(want string) func(int, string) bool {
		return func(_ int, reply string) bool { return strings.Contains(reply, want) }
	}
	l.run(func(n int) (int, string) {
		return app.call(fmt.Sprintf("POST /users/%s%d/tags", name, n), strings.NewReader(`{"add":["new","`+name+`"]}`))
	}, holds(`"added"`))
	l.run(func(int) (int, string) {
		return app.call("GET /query/count?q=(gold+OR+tea)+AND+NOT+(gold+AND+tea)", nil)
	},
		holds(fmt.Sprintf(`"count":%d}`, crowd/2)))
	l.run(func(int) (int, string) { return app.call("GET /tags/gold/users?limit=1", nil) }, holds(fmt.Sprintf(`"total":%d`, crowd)))
	l.run(func(n int) (int, string) {
		return app.call(fmt.Sprintf("PUT /users/%d/%s/%d", n%40, []string{"following", "blocks"}[n%2], 40+n%7), nil)
	}, holds(""))
	l.run(func(n int) (int, string) {
		return app.call("POST /lotteries/"+l.lottery+"/draws", strings.NewReader(`{"count":1}`), "Idempotency-Key", strconv.Itoa(n))
	}, l.sameWinner)
}

// sameWinner reports whether a draw filled its own slot, with the winner that the other process saw.
func (l *load) sameWinner(n int, reply string) bool {
	var list struct{ Items []lottery.Winner }
	if json.Unmarshal([]byte(reply), &list) != nil || len(list.Items) != 1 || list.Items[0].Slot != n+1 {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, seen := l.winners[n]; !seen {
		l.winners[n] = list.Items[0].User
	}
	return l.winners[n] == list.Items[0].User
}

// awaitRecovery returns once every worker has succeeded a few more times.
func (l *load) awaitRecovery(after string) {
	l.t.Helper()
	for i, done := range l.progress {
		goal := done.Load() + 3
		storetest.Eventually(l.t, func() error {
			if done.Load() < goal {
				return fmt.Errorf("worker %d is stuck after %s", i, after)
			}
			return nil
		})
	}
	l.t.Logf("after %s: %d 503s so far", after, l.refusals.Load())
}

func (l *load) finish() {
	l.stop.Store(true)
	l.workers.Wait()
}

func TestClusterFailuresUnderLoad(t *testing.T) {
	// Only the first primary has a replica, so the second comes back from its own log.
	cluster := storetest.OwnCluster(t, 1, "--appendonly", "yes", "--cluster-node-timeout", "2000", "--cluster-replica-validity-factor", "0",
		"--cluster-allow-replica-migration", "no")
	first, second := cluster.Primaries[0], cluster.Primaries[1]
	apps := []*process{launch(t, "--redis", cluster.URL(), "--partitions", "16"), launch(t, "--redis", second.URL())}
	l := &load{t: t, winners: map[int]string{}}
	for l.lottery = "a"; !storetest.Serves(first, "{lottery:"+l.lottery+"}"); {
		l.lottery += "a"
	}
	prepare(t, apps[0], l.lottery)
	defer l.finish()
	l.start(apps[0], "left")
	l.start(apps[1], "right")
	l.awaitRecovery("starting")

	for range 20 {
		for _, node := range cluster.Primaries {
			storetest.Do(t, node, "CLIENT", "KILL", "TYPE", "normal")
		}
		time.Sleep(15 * time.Millisecond)
	}
	l.awaitRecovery("dropped connections")

	for _, tag := range []string{"{lottery:" + l.lottery + "}", "{meta}", "{0}", "{3}"} {
		home := cluster.Primaries[slices.IndexFunc(cluster.Primaries, func(node *redisproc.Server) bool { return storetest.Serves(node, tag) })]
		away := first
		if home == first {
			away = second
		}
		storetest.MoveSlot(t, tag, home, away)
		l.awaitRecovery("moving " + tag)
		storetest.MoveSlot(t, tag, away, home)
	}
	l.awaitRecovery("moving slots back")

	if err := second.Restart(); err != nil {
		t.Fatal(err)
	}
	l.awaitRecovery("a restart")
	// Up to here no acknowledged write may be lost; a failover can lose the last few.
	acknowledged := int(l.progress[0].Load())
	var tagged struct{ Count int }
	if err := json.Unmarshal([]byte(apps[1].mustCall(t, "GET /query/count?q=left", "")), &tagged); err != nil || tagged.Count < acknowledged {
		t.Errorf("%d of %d acknowledged writes are there (%v)", tagged.Count, acknowledged, err)
	}

	first.Stop()
	l.awaitRecovery("a failover")
	l.finish()
	if l.refusals.Load() == 0 {
		t.Error("no failure reached the apps")
	}

	receipt, err := lottery.ReadReceipt(strings.NewReader(apps[1].mustCall(t, "GET /lotteries/"+l.lottery+"/receipt", "")))
	if err == nil {
		_, err = receipt.Verify(lottery.Published{})
	}
	if err != nil || len(receipt.Winners) != len(l.winners) {
		t.Errorf("the receipt does not match %d draws: %v", len(l.winners), err)
	}
	// An operation cut off by the failover is finished once its lease has lapsed.
	storetest.Eventually(t, func() error {
		if out, err := exec.CommandContext(t.Context(), "venn", "check", "--redis", second.URL()).CombinedOutput(); err != nil {
			return fmt.Errorf("venn check: %w\n%s", err, out)
		}
		return nil
	})
	// The cluster still lists the dead node as a primary.
	wantOutput(t, true, "Backed up", "backup", filepath.Join(t.TempDir(), "backup"), "--redis", second.URL())
}

func prepare(t *testing.T, app *process, lottery string) {
	users := make([]string, crowd)
	for i := range users {
		users[i] = strconv.Itoa(i)
	}
	app.mustCall(t, "POST /tags/gold/users", `{"add":[`+strings.Join(users, ",")+`]}`)
	app.mustCall(t, "POST /tags/tea/users", `{"add":[`+strings.Join(users[:crowd/2], ",")+`]}`)
	app.mustCall(t, "PUT /lotteries/"+lottery, `{"prizes":[{"name":"mug","count":20000}],"repeat_winners":true}`)
	app.mustCall(t, "POST /lotteries/"+lottery+"/entries", `{"query":"tea"}`)
	app.mustCall(t, "POST /lotteries/"+lottery+"/close", "")
}
