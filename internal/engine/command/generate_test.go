package command_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// Templates are commands with placeholders in angle brackets. A word that ends
// in ? is optional, one that ends in + repeats, and commas join words that go together.
var templates = strings.Split(strings.TrimSpace(`
SADD <s> <m>+
SADD <s> <m>+
SADD <s> <int>+
SADD <s> <many>
SREM <s> <m>+
SREM <s> <many>
SCARD <s>
SISMEMBER <s> <m>
SMISMEMBER <s> <m>+
SMEMBERS <s>
SMOVE <s> <s> <m>
SPOP <s> <nothing>
SRANDMEMBER <s> <nothing>
SSCAN <s> 0 COUNT,100000 MATCH,<glob>?
SINTER <s>+
SUNION <s>+
SDIFF <s>+
SINTERSTORE <s> <s>+
SUNIONSTORE <s> <s>+
SDIFFSTORE <s> <s>+
SINTERCARD 2 <s> <s> LIMIT,<n>?
SINTERCARD <n> <s>+
DEL <k>
UNLINK <k> <k>
EXISTS <k>+
TOUCH <k>+
TYPE <k>
KEYS <glob>
SCAN 0 COUNT,1000 MATCH,<glob>? TYPE,<type>?
DBSIZE
RENAME <s> <s>
RENAME <k> <k>
RENAMENX <k> <k>
COPY <k> <k> REPLACE? DB,0?
EXPIREAT <k> <at> <when>? <when>?
PEXPIREAT <k> <atms> <when>?
EXPIRE <k> <past>
PEXPIRE <k> <past>
EXPIRETIME <k>
PEXPIRETIME <k>
PERSIST <k>
GET <v>
SET <v> <m> <setoption>? <setoption>?
SET <v> <n>
SETNX <v> <m>
SETEX <v> <past> <m>
PSETEX <v> <past> <m>
GETSET <v> <m>
GETDEL <v>
GETEX <v> <setoption>?
MGET <k>+
MSET <v>,<m>+
MSETNX <v>,<m>+
INCR <v>
DECR <v>
INCRBY <v> <n>
DECRBY <v> <n>
INCRBYFLOAT <v> <score>
APPEND <v> <m>
STRLEN <v>
GETRANGE <v> <n> <n>
SETRANGE <v> <n> <m>
HSET <h> <m>,<m>+
HSET <h> <pairs>
HMSET <h> <m>,<n>+
HSETNX <h> <m> <m>
HGET <h> <m>
HMGET <h> <m>+
HDEL <h> <m>+
HDEL <h> <many>
HLEN <h>
HEXISTS <h> <m>
HSTRLEN <h> <m>
HGETALL <h>
HKEYS <h>
HVALS <h>
HINCRBY <h> <m> <n>
HINCRBYFLOAT <h> <m> <score>
HSCAN <h> 0 COUNT,100000 MATCH,<glob>?
ZADD <z> <score>,<m>+
ZADD <z> <zoption>? <zoption>? <score>,<m>+
ZADD <z> <pairs>
ZINCRBY <z> <score> <m>
ZREM <z> <m>+
ZREM <z> <many>
ZCARD <z>
ZSCORE <z> <m>
ZMSCORE <z> <m>+
ZRANK <z> <m>
ZREVRANK <z> <m>
ZPOPMIN <z> <n>?
ZPOPMAX <z> <n>?
ZSCAN <z> 0 COUNT,100000 MATCH,<glob>?
ZCOUNT <z> <bound> <bound>
ZRANGE <z> <n> <n> REV? WITHSCORES?
ZRANGE <z> <bound> <bound> BYSCORE REV? LIMIT,<n>,<n>? WITHSCORES?
ZREVRANGE <z> <n> <n> WITHSCORES?
ZRANGEBYSCORE <z> <bound> <bound> WITHSCORES? LIMIT,<n>,<n>?
ZREVRANGEBYSCORE <z> <bound> <bound> WITHSCORES? LIMIT,<n>,<n>?
ZRANGESTORE <z> <z> <n> <n> REV?
ZREMRANGEBYRANK <z> <n> <n>
ZREMRANGEBYSCORE <z> <bound> <bound>
ZADD lex 0,<m>+
ZLEXCOUNT lex <lex> <lex>
ZRANGE lex <lex> <lex> BYLEX REV? LIMIT,<n>,<n>?
ZRANGEBYLEX lex <lex> <lex> LIMIT,<n>,<n>?
ZREVRANGEBYLEX lex <lex> <lex> LIMIT,<n>,<n>?
ZREMRANGEBYLEX lex <lex> <lex>
ZUNIONSTORE <z> 3 <s> <s> <s> WEIGHTS,<weight>,<weight>,<weight>?
ZUNIONSTORE <z> 2 <s> <z> WEIGHTS,<weight>,<weight>? AGGREGATE,<aggregate>?
ZINTERSTORE <z> 2 <z> <s> WEIGHTS,<weight>,<weight>? AGGREGATE,<aggregate>?
ZDIFFSTORE <z> 2 <z> <s>
ZUNION <n> <z>+ WITHSCORES?
ZINTER 2 <z> <z> AGGREGATE,<aggregate>? WITHSCORES?
ZDIFF 2 <s> <z> WITHSCORES?
ZINTERCARD 2 <z> <s> LIMIT,<n>?
PING <m>?
ECHO <m>
NOSUCH <m>+`), "\n")

var choices = map[string][]string{
	"m":         {"a", "b", "c", "d", "1", "2", "3", "007", "-0", "+1", "-5", "x\x00\xff\r\ny", "m7", "m900", "9223372036854775807", "9223372036854775808"},
	"int":       {"1", "2", "3", "4", "10", "-5", "9223372036854775807"},
	"n":         {"0", "0", "1", "1", "2", "3", "5", "40", "-1", "-1", "-2", "-7", "x", "1.5", "9223372036854775807"},
	"nothing":   {"0", "x", "1.5", "9223372036854775808"},
	"score":     {"1", "1", "2", "-3", "0.5", "2.25", "1e2", "inf", "-inf", "nan", "x", "1_0", " 1"},
	"weight":    {"1", "2", "-1", "3", "0.5", "inf", "x"},
	"bound":     {"-inf", "+inf", "0", "1", "(1", "2", "(3", "100", "(-inf", "x"},
	"lex":       {"-", "-", "+", "+", "[a", "(a", "[c", "(2", "[", "a"},
	"glob":      {"*", "*", "s*", "?", "*1", "[a-c]", "[^a-c]*", "m1*0", "\\a", "*[12]*", "[", "[b-a]"},
	"type":      {"set", "ZSET", "hash", "string", "list"},
	"at":        {"4000000000", "4000000001", "4100000000", "1", "x", "9223372036854775807"},
	"atms":      {"4000000000000", "4000000000499", "4000000000500", "-1"},
	"past":      {"0", "-1", "x", "9223372036854775807"},
	"when":      {"NX", "xx", "GT", "LT", "NEVER"},
	"setoption": {"NX", "XX", "GET", "KEEPTTL", "PERSIST", "EXAT,4000000000", "PXAT,4000000000123", "EX,0", "PX,x"},
	"zoption":   {"NX", "XX", "GT", "LT", "CH", "INCR"},
	"aggregate": {"SUM", "min", "MAX", "AVG"},
}

type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func (g generator) command() []string {
	var args []string
	for word := range strings.FieldsSeq(templates[g.IntN(len(templates))]) {
		times := 1
		if base, optional := strings.CutSuffix(word, "?"); optional {
			word, times = base, g.IntN(2)
		} else if base, repeats := strings.CutSuffix(word, "+"); repeats {
			word, times = base, 1+g.IntN(4)
		}
		for range times {
			args = append(args, g.expand(word)...)
		}
	}
	// A miscounted ZADD could give the set that is read by name unequal scores.
	if len(args) > 1 && args[1] != "lex" && !strings.Contains(" SPOP SRANDMEMBER SCAN SSCAN HSCAN ZSCAN ", " "+args[0]+" ") {
		switch g.IntN(50) {
		case 0:
			return args[:len(args)-1]
		case 1:
			return append(args, "extra")
		}
	}
	return args
}

func (g generator) expand(words string) (args []string) {
	for word := range strings.SplitSeq(words, ",") {
		switch name := strings.Trim(word, "<>"); {
		case name == word:
			args = append(args, word)
		case choices[name] != nil:
			args = append(args, g.expand(choices[name][g.IntN(len(choices[name]))])...)
		case name == "many", name == "pairs":
			from := g.IntN(800)
			for _, member := range numbered([]string{"m", ""}[g.IntN(2)], from, from+1+g.IntN(700)) {
				if name == "pairs" {
					args = append(args, strconv.Itoa(g.IntN(600)))
				}
				args = append(args, member)
			}
		default: // a key, now and then one meant for another type
			if name == "k" || g.IntN(25) == 0 {
				name = []string{"s", "v", "h", "z"}[g.IntN(4)]
			}
			args = append(args, name+strconv.Itoa(g.IntN(4)))
		}
	}
	return args
}
