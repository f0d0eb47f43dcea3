package command_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn/internal/engine"
)

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

func TestDocsListEveryCommand(t *testing.T) {
	page, err := os.ReadFile("../../../docs/engine.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Commands")
	section, _, _ = strings.Cut(section, "\n## ")
	var documented, served []string
	for _, match := range regexp.MustCompile("`([A-Z_ ]+)`").FindAllStringSubmatch(section, -1) {
		documented = append(documented, strings.ToLower(strings.ReplaceAll(match[1], " ", "|")))
	}
	for _, command := range dial(t, open(t, engine.Options{})).do("COMMAND").items {
		if command.items[1].text != "-2" || len(command.items[9].items) == 0 {
			served = append(served, command.items[0].text)
		}
		for _, sub := range command.items[9].items {
			if name := sub.items[0].text; !strings.HasSuffix(name, "|help") {
				served = append(served, name)
			}
		}
	}
	slices.Sort(documented)
	slices.Sort(served)
	if diff := cmp.Diff(served, slices.Compact(documented)); diff != "" {
		t.Fatal(diff)
	}
}

func TestScansReturnAllThatStays(t *testing.T) {
	for _, kind := range []struct{ scan, add, remove string }{
		{"SCAN ?", "SET ? v", "DEL ?"},
		{"SSCAN k ?", "SADD k ?", "SREM k ?"},
		{"HSCAN k ?", "HSET k ? v", "HDEL k ?"},
		{"ZSCAN k ?", "ZADD k 1 ?", "ZREM k ?"},
	} {
		r := newRig(t)
		do := func(template, arg string) reply {
			return r.do(strings.Fields(strings.Replace(template, "?", arg, 1))...)
		}
		for i := range 1000 {
			do(kind.add, fmt.Sprint("stays", i))
			do(kind.add, fmt.Sprint("goes", i))
		}
		seen := map[string]int{}
		for cursor, step := "0", 0; step == 0 || cursor != "0"; step++ {
			page := do(kind.scan, cursor+" COUNT 50")
			cursor = page.items[0].text
			for _, name := range page.items[1].texts() {
				seen[name]++
			}
			for i := step * 30; i < step*30+30; i++ {
				do(kind.remove, fmt.Sprint("goes", 999-i))
				do(kind.add, fmt.Sprint("comes", i))
			}
			r.sweep(func() {})
		}
		for _, name := range numbered("stays", 0, 1000) {
			if seen[name] != 1 {
				t.Fatalf("%s gave %s %d times", kind.scan, name, seen[name])
			}
		}
	}
}

func TestOnlyAHashOfShortValuesIsScannedWhole(t *testing.T) {
	c := dial(t, open(t, engine.Options{}))
	for size, want := range map[int]int{64: 20, 65: 4} {
		key := fmt.Sprint("hash", size)
		for _, field := range numbered("f", 0, 20) {
			c.do("HSET", key, field, strings.Repeat("v", size))
		}
		if got := len(c.do("HSCAN", key, "0", "COUNT", "4").items[1].items) / 2; got != want {
			t.Errorf("with values of %d bytes, got %d fields, want %d", size, got, want)
		}
	}
}

func TestRandomPicksAreUniform(t *testing.T) {
	c := dial(t, open(t, engine.Options{}))
	for _, size := range []int{50, 400} {
		c.do("DEL", "all")
		c.do(append([]string{"SADD", "all"}, numbered("m", 0, size)...)...)
		for _, pick := range []string{
			"{redis.call('SRANDMEMBER','all')}", "redis.call('SRANDMEMBER','all',2)", "redis.call('SRANDMEMBER','all',-20)",
			"redis.call('COPY','all','s','REPLACE') and redis.call('SPOP','s',20)",
		} {
			picks := c.do("EVAL", "local t={} while #t<8000 do for _,m in ipairs("+pick+") do t[#t+1]=m end end return t", "0").texts()
			counts := map[string]float64{}
			for _, m := range picks {
				counts[m]++
			}
			expected, chiSquare := float64(len(picks))/float64(size), 0.0
			for _, m := range numbered("m", 0, size) {
				chiSquare += (counts[m] - expected) * (counts[m] - expected) / expected
			}
			// A fair pick passes this bound less than once in a billion runs.
			if len(picks) < 8000 || chiSquare > 1.4*float64(size)+70 {
				t.Errorf("%s of %d: chi-square %.0f over %d picks", pick, size, chiSquare, len(picks))
			}
		}
	}
	c.expect("SRANDMEMBER all -9223372036854775807", "-ERR value is out of range")
}

func TestEverNewMembersLeaveMemoryFlat(t *testing.T) {
	c := dial(t, open(t, engine.Options{}))
	c.expect("SADD kept a b", ":2")
	for round := range 20 {
		members := numbered(fmt.Sprint("member-", round, "-"), 0, 5000)
		c.do(append([]string{"SADD", "s"}, members...)...)
		c.do(append([]string{"SREM", "s"}, members...)...)
		eventually(t, "the ids are reclaimed", func() bool { return c.info("interned_members") == 2 })
	}
	if used := c.info("used_memory"); used > 200_000 {
		t.Errorf("%d bytes are in use", used)
	}
	c.expect("SMEMBERS kept", "*[$a $b]")
}

func TestKeysExpireUnread(t *testing.T) {
	dir := t.TempDir()
	e := open(t, engine.Options{Dir: dir})
	c := dial(t, e)
	c.expect("SADD s old", ":1")
	c.expect("PEXPIRE s 1", ":1")
	eventually(t, "the key is gone", func() bool { return c.do("DBSIZE").text == "0" })
	c.expect("SADD s new", ":1")
	if _, err := engine.Open(engine.Options{Dir: dir}); !errors.Is(err, engine.ErrLocked) {
		t.Errorf("a second Open gave %v", err)
	}
	if err := e.Close(); err != nil {
		t.Fatal(err)
	}
	c = dial(t, open(t, engine.Options{Dir: dir}))
	c.expect("SMEMBERS s", "*[$new]")
	c.expect("TTL s", ":-1")
}

func TestTheLogIsCompacted(t *testing.T) {
	options := engine.Options{Dir: t.TempDir(), SnapshotAfter: 64 << 10}
	e := open(t, options)
	c := dial(t, e)
	for i := range 40 {
		c.do("SET", "k", strings.Repeat("x", 10_000)+fmt.Sprint(i))
	}
	eventually(t, "the files shrink", func() bool { return c.info("aof_current_size") < 100_000 })
	c.expect("SAVE", "+OK")
	if err := e.Close(); err != nil {
		t.Fatal(err)
	}
	dial(t, open(t, options)).expect("GETRANGE k -3 -1", "$x39")
}

func TestMaxMemoryRefusesWritesAndEvictsNothing(t *testing.T) {
	c := dial(t, open(t, engine.Options{MaxMemory: 1 << 20}))
	c.expect("SADD s a", ":1")
	c.do("EVAL", "for i=1,1000 do redis.call('SET',i,string.rep('x',1e6)) end", "0")
	c.expect("DBSIZE", ":1")
	c.expect("SETRANGE big 2000000 x", ":2000001")
	c.expect("SADD s b", "-OOM")
	c.expect("EVAL return(redis.call('SADD','s','b')) 0", "-OOM")
	c.expect("EVAL redis.set_repl(redis.REPL_NONE);return{redis.call('SUNIONSTORE','t','s'),redis.call('DEL','t')} 0", "*[:1 :1]")
	c.expect("DEL big", ":1")
	c.expect("SADD s b", ":1")
}

func (c *client) expectEnd() {
	c.t.Helper()
	if rest, _ := io.ReadAll(c.in); len(rest) > 0 {
		c.t.Fatalf("got %.100q, not the end of the connection", rest)
	}
}

func TestAccess(t *testing.T) {
	addr := listen(t, open(t, engine.Options{MaxClients: 2}), engine.Access{Password: "secret", NoFlush: true})
	c := connect(t, addr)
	c.expect("SADD s a", "-NOAUTH")
	c.expect("HELLO 3", "-NOAUTH")
	c.expect("AUTH wrong", "-WRONGPASS")
	c.expect("HELLO 3 AUTH default secret", "%[$server $redis")
	c.expect("SADD s a", ":1")
	c.expect("FLUSHALL", "-NOPERM")
	c.expect("EVAL return(redis.call('FLUSHDB')) 0", "-NOPERM")
	c.expect("RESET", "+RESET")
	c.expect("SCARD s", "-NOAUTH")

	web := connect(t, addr)
	web.expect("AUTH secret", "+OK")
	if got := connect(t, addr).read().String(); got != "-ERR max number of clients reached" {
		t.Errorf("a third client got %s", got)
	}
	web.write([]byte("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nDEL s\r\n"))
	web.expectEnd()
	c.expect("AUTH secret", "+OK")
	c.expect("SCARD s", ":1")
}

func TestOutput(t *testing.T) {
	e := open(t, engine.Options{MaxOutput: 48 << 20})
	addr, value := listen(t, e, engine.Access{}), strings.Repeat("x", 1<<20)
	for _, c := range []*client{dial(t, e), connect(t, addr)} {
		// More than the sockets hold, in both directions, before any reply is read.
		c.write(bytes.Repeat(encode("ECHO", value), 32))
		for range 32 {
			if c.read().text != value {
				t.Fatal("wrong reply")
			}
		}
		c.do("SET", "k", value)
		c.expect("MGET"+strings.Repeat(" k", 1000), "-ERR the reply is over the limit")
		c.expect("PING", "+PONG")
	}
	connect(t, addr).write(append(encode("SET", "began", "1"), bytes.Repeat(encode("GET", "k"), 1000)...))
	c := dial(t, e)
	eventually(t, "the slow reader is dropped", func() bool {
		return c.do("EXISTS", "began").text == "1" && c.info("connected_clients") == 3
	})
}

func TestCloseTakesBackARunningScript(t *testing.T) {
	options := engine.Options{Dir: t.TempDir(), ScriptTimeLimit: time.Hour}
	e := open(t, options)
	addr := listen(t, e, engine.Access{})
	loop := encode("EVAL", "redis.call('SADD','s','a') while true do end", "0")
	c, other := connect(t, addr), connect(t, addr)
	c.write(loop)
	eventually(t, "the script is killed", func() bool { return other.do("SCRIPT", "KILL").text == "OK" })
	if got := c.read(); got.kind != '-' {
		t.Fatalf("the killed script replied %s", got)
	}
	c.write(loop)
	time.Sleep(50 * time.Millisecond)
	if err := e.Close(); err != nil {
		t.Fatal(err)
	}
	dial(t, open(t, options)).expect("DBSIZE", ":0")
}

// FuzzCommands checks that no run of commands panics or replays differently.
func FuzzCommands(f *testing.F) {
	g := newGenerator(1)
	for range 40 {
		var lines []string
		for _, c := range g.commands(12) {
			lines = append(lines, strings.Join(c[:min(len(c), 12)], " "))
		}
		f.Add(strings.Join(lines, "\n"))
	}
	unsuitable := regexp.MustCompile(`(?i)eval|save|aof|info|config|multi|post|host:|quit|exp|[ep]x|setrange|srandmember`)
	f.Fuzz(func(t *testing.T, text string) {
		r := newRig(t)
		for line := range strings.Lines(text) {
			if args := strings.Fields(line); len(args) > 0 && !unsuitable.MatchString(line) {
				r.do(args...)
			}
		}
		r.do("RESET")
		sameDump(t, "after a restart", r.dump(), r.restarted().dump())
	})
}
