package command_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vennkit/venn/internal/engine"
)

var seeds = flag.Uint64("seeds", 4, "number of seeds for the randomised tests")

// normalised removes what Redis leaves open: order, and the spelling of a score.
func normalised(command []string, r reply) reply {
	switch command[0] {
	case "SMEMBERS", "SINTER", "SUNION", "SDIFF", "KEYS", "HKEYS", "HVALS":
		return r.sorted(1)
	case "HGETALL":
		return r.sorted(2)
	case "SCAN", "SSCAN", "HSCAN", "ZSCAN":
		if r.items != nil {
			r.items[1] = r.items[1].sorted(map[bool]int{true: 1, false: 2}[command[0][0] == 'S'])
		}
	}
	if command[0][0] != 'Z' {
		return r
	}
	if f, err := strconv.ParseFloat(r.text, 64); err == nil && r.kind != ':' && (strings.Contains(r.text, ".") || r.text == "-0") {
		r.text = fmt.Sprint(f + 0)
	}
	for i, item := range r.items {
		r.items[i] = normalised([]string{"Z"}, item)
	}
	return r
}

func compare(t *testing.T, ours, theirs *client, command ...string) {
	t.Helper()
	got, want := normalised(command, ours.do(command...)).String(), normalised(command, theirs.do(command...)).String()
	if got != want {
		t.Fatalf("%.40q\n engine: %.400q\n  Redis: %.400q", command[:min(len(command), 12)], got, want)
	}
}

func TestRandomCommandsMatchRedis(t *testing.T) {
	theirs := realRedis(t)
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ours, g := dial(t, open(t, engine.Options{})), newGenerator(seed)
			theirs.t = t
			theirs.do("FLUSHALL")
			for _, c := range []*client{ours, theirs} {
				c.do("HELLO", fmt.Sprint(2+seed%2))
			}
			for range 5000 {
				compare(t, ours, theirs, g.command()...)
			}
			if diff := cmp.Diff(theirs.dump(), ours.dump()); diff != "" {
				t.Fatal(diff)
			}
		})
	}
}

// Inside a script, a combination is read while its scores are still a tally.
func TestRankingsMatchRedis(t *testing.T) {
	ours, theirs, g := dial(t, open(t, engine.Options{})), realRedis(t), newGenerator(1)
	keys := numbered("s", 0, 6)
	for i, key := range keys {
		members := slices.DeleteFunc(numbered("u", 0, 20_000), func(string) bool { return g.IntN(2+3*i*i) != 0 })
		compare(t, ours, theirs, append([]string{"SADD", key}, members...)...)
	}
	const script = `
		redis.call('ZUNIONSTORE', 'r', 5, 's0', 's1', 's2', 's3', 's4', 'WEIGHTS', unpack(ARGV, 3))
		local k = ARGV[1]
		local first = redis.call('ZRANGE', 'r', 0, k, 'WITHSCORES')
		redis.call('ZREM', 'r', first[1], 'u7')
		redis.call(ARGV[2], 'r', 2, 'r', 's1')
		return {first, redis.call('ZREVRANGE', 'r', 2, k, 'WITHSCORES'), redis.call('ZCOUNT', 'r', 2, 5),
			redis.call('ZRANGEBYSCORE', 'r', '(1', 4, 'LIMIT', 3, k), redis.call('ZREMRANGEBYSCORE', 'r', '-inf', 1),
			redis.call('ZINCRBY', 'r', 2, 'new' .. k), redis.call('ZRANGE', 'r', 0, k), redis.call('ZCARD', 'r')}`
	for i := range 30 {
		args := []string{"EVAL", script, "0", fmt.Sprint(g.IntN(300)), []string{"ZDIFFSTORE", "ZINTERSTORE", "ZUNIONSTORE"}[i%3]}
		for range 5 {
			args = append(args, []string{"1", "1", "2", "-1", "3", "0.5"}[g.IntN(6)])
		}
		compare(t, ours, theirs, args...)
	}
}

func TestCornersMatchRedis(t *testing.T) {
	ours, theirs := dial(t, open(t, engine.Options{})), realRedis(t)
	const commands = `
		SADD n 3 1 2; OBJECT ENCODING n; SADD n 007; OBJECT ENCODING n; SREM n 007; OBJECT ENCODING n; OBJECT ENCODING none
		SUNIONSTORE m n; OBJECT ENCODING m; COPY n o; OBJECT ENCODING o; SMOVE n p 1; OBJECT ENCODING p
		CONFIG SET set-max-intset-entries 3; SADD q 1 2 3; OBJECT ENCODING q; SADD q 3; OBJECT ENCODING q; SADD q 4; OBJECT ENCODING q
		CONFIG GET set-max-intset-*; CONFIG SET set-max-intset-entries x; CONFIG SET set-max-intset-entries -1; CONFIG SET nosuch 1
		CONFIG SET maxmemory 100mb; CONFIG GET maxmemory; CONFIG SET maxmemory 0; CONFIG GET nosuch; CONFIG NOSUCH; CONFIG; OBJECT ENCODING
		SET v 12; OBJECT ENCODING v; SET v x; OBJECT ENCODING v; HSET h a b; OBJECT ENCODING h; ZADD z 1 a; OBJECT ENCODING z
		SADD one a; SRANDMEMBER one; SRANDMEMBER one -3; SRANDMEMBER one 9223372036854775807; SRANDMEMBER one -9223372036854775808
		SRANDMEMBER none; SRANDMEMBER none -3; SRANDMEMBER v 1; SRANDMEMBER one 1 2; SPOP one -1; SPOP one 1 2; SPOP v; SPOP none; SPOP none 2
		SPOP one 9223372036854775807; EXISTS one; SADD one a; SPOP one; EXISTS one
		SSCAN n x; SSCAN n 0 COUNT 0; SSCAN n 0 COUNT; SSCAN n 0 TYPE set; SSCAN none 0 BAD; SSCAN v 0; SCAN 0 COUNT x
		SET f 0.1; INCRBYFLOAT f 0.2; INCRBYFLOAT f 5.0e3; DECRBY v -9223372036854775808; ZADD z 0x10 b; ZSCORE z b; ZADD z 1e999 c
		SET t 1 EX 100; TTL t; APPEND t 2; INCR t; TTL t; RENAME t u; TTL u; SET u 1; TTL u; PTTL none; SET u 1 PXAT 1; GET u
		EXPIRE m 100; SUNIONSTORE m m; TTL m; SADD e a; EXPIRE e 100; SREM e a; SADD e a; TTL e; COPY e e; COPY e f DB 99
		ZRANGE z 0 1 LIMIT 0 1; ZRANGE z - + BYLEX WITHSCORES; ZREVRANGE z 0 1 REV; ZRANGE z 0 1 BYLEX BYSCORE; ZRANGESTORE y z 0 1 WITHSCORES
		EXEC; DISCARD; MULTI; MULTI; WATCH a; SADD v a; INCR c; PING; EXEC; MULTI; NOSUCH; INCR c; EXEC; MULTI; GET; EXEC; MULTI; EXEC 1; EXEC
		MULTI; INCR c; DISCARD; GET c; WATCH c; INCR c; MULTI; INCR c; EXEC; WATCH c; INCR c; UNWATCH; MULTI; INCR c; EXEC
		WATCH n; SADD n 2; MULTI; EXEC; WATCH none; FLUSHDB; MULTI; EXEC; SET c 1; WATCH c; FLUSHALL ASYNC; MULTI; EXEC; FLUSHALL NOW; MULTI; RESET; EXEC
		SELECT 0; SELECT 99; SELECT x; AUTH x; AUTH default x; AUTH nobody x; HELLO 4; HELLO x; HELLO 2 BAD; PING a b; WAIT 0 0; WAIT 0 -1
		CLIENT GETNAME; CLIENT SETNAME me; CLIENT GETNAME; CLIENT NOSUCH; MEMORY USAGE none; MEMORY USAGE none BAD
		COMMAND GETKEYS MSET a 1 b 2; COMMAND GETKEYS ZUNIONSTORE d 2 a b; COMMAND GETKEYS EVAL s 1 a b; COMMAND GETKEYS PING x; COMMAND INFO nosuch
		EVAL return(1) -1; EVAL return(1) 2 a; EVAL return(1) x; EVALSHA 0000000000000000000000000000000000000000 0; SCRIPT KILL; SCRIPT FLUSH NOW
		SCRIPT LOAD return(1); SCRIPT EXISTS a; EVAL return(redis.pcall('nosuch')) 0; EVAL return(redis.pcall('get')) 0
		EVAL return(redis.pcall('multi')) 0; EVAL_RO return(redis.pcall('set','a','b')) 0; EVAL return(redis.call('zscore','none','a')) 0`
	for command := range strings.FieldsFuncSeq(commands, func(r rune) bool { return r == ';' || r == '\n' }) {
		compare(t, ours, theirs, strings.Fields(command)...)
	}
}

func TestCommandTableMatchesRedis(t *testing.T) {
	ours, theirs := dial(t, open(t, engine.Options{})), realRedis(t)
	describe := func(r reply) string {
		flags := slices.DeleteFunc(r.items[2].texts(), func(flag string) bool {
			return !slices.Contains([]string{"write", "denyoom", "noscript", "no_auth", "no_multi", "movablekeys"}, flag)
		})
		return fmt.Sprint(r.items[1], flags, r.items[3:6])
	}
	for _, command := range ours.do("COMMAND").items {
		name := command.items[0].text
		if got, want := describe(command), describe(theirs.do("COMMAND", "INFO", name).items[0]); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
