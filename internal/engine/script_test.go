package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/redisproc"
	"github.com/vennkit/venn/internal/storetest"
)

// K stands for a random key and V for a random value. No reply here depends on a set's order.
var scriptCommands = []string{
	`'SADD',K,V,V`, `'sadd',K,V`, `'SREM',K,V`, `'SCARD',K`, `'SISMEMBER',K,V`, `'SMISMEMBER',K,V,V`, `'SMOVE',K,K,V`,
	`'SINTERCARD',2,K,K`, `'SUNIONSTORE',K,K,K`, `'SDIFFSTORE',K,K,K`, `'SMEMBERS','none'`, `'SPOP','none'`, `'SSCAN','none',0`,
	`'SET',K,V`, `'GET',K`, `'MGET',K,K`, `'INCRBY',K,V`, `'DEL',K,K`, `'TYPE',K`, `'TTL',K`, `'PING'`, `'ECHO',V`,
	`'HSET',K,'f',V`, `'HGETALL',K`, `'ZADD',K,2.5,V`, `'ZSCORE',K,V`, `'ZRANGE',K,0,-1,'WITHSCORES'`, `'ZPOPMIN',K`,
	`'SADD',K`, `'NOSUCH'`, `'MULTI'`, `'EVAL','return 1',0`,
}

func randomScript(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	source := pick("", "", "#!lua\n", "#!lua flags=no-writes\n") + pick("", "redis.setresp(3) ") + "local r = {}\n"
	for i := range 1 + r.IntN(5) {
		args := strings.Split(pick(scriptCommands...), ",")
		for j, arg := range args {
			switch arg {
			case "K":
				args[j] = fmt.Sprintf("KEYS[%d]", 1+r.IntN(4))
			case "V":
				args[j] = pick("1", "-7", "2.5", "2^53", "'007'", "''", `'\0\255'`, "ARGV[1]")
			}
		}
		call := pick("redis.call(", "redis.pcall(", "redis.pcall(", "select(2, pcall(redis.call, ") + strings.Join(args, ",")
		source += fmt.Sprintf("r[%d] = %s%s\n", i+1, call, strings.Repeat(")", strings.Count(call, "(")))
	}
	return source + pick("return r", "return r", "return r[1]", "return type(r[1])")
}

func TestScriptsAgreeWithRedis(t *testing.T) {
	if _, err := redisproc.Redis.Path(); err != nil {
		storetest.Missing(t, err)
	}
	peer, err := redisproc.Redis.Start()
	check(t, err)
	defer peer.Stop()
	_, ours := open(t, engine.Options{})
	for _, protocol := range []int{2, 3} {
		var clients [2]*redis.Client
		for i, addr := range []string{ours.Options().Addr, peer.Addr} {
			clients[i] = redis.NewClient(&redis.Options{Addr: addr, Protocol: protocol})
			defer clients[i].Close()
		}
		r := rand.New(rand.NewPCG(uint64(protocol), 0))
		for range 2000 {
			command := []any{[]string{"EVAL", "EVAL", "EVAL", "EVAL_RO"}[r.IntN(4)], randomScript(r), 4, "a", "b", "c", "d", "é"}
			var replies [2]string
			for i, client := range clients {
				reply, err := client.Do(t.Context(), command...).Result()
				replies[i] = fmt.Sprintf("%#v %v", reply, err)
			}
			if replies[0] != replies[1] {
				t.Fatalf("RESP%d: %s\n%s\n got %s\nwant %s", protocol, command[0], command[1], replies[0], replies[1])
			}
		}
	}
}
