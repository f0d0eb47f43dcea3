package command

import (
	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/keyspace"
)

// table lists every command. Those that Redis has check their arguments before
// their key's type have no on* flag, and open the key themselves.
func table() []spec {
	const session = noScript | lockFree
	return []spec{
		// Sets
		{"sadd", -3, adds | onSet, oneKey, sadd},
		{"srem", -3, write | onSet, oneKey, srem},
		{"scard", 2, readOnly | onSet, oneKey, scard},
		{"sismember", 3, readOnly | onSet, oneKey, sismember},
		{"smismember", -3, readOnly | onSet, oneKey, smismember},
		{"smembers", 2, readOnly | onSet, oneKey, smembers},
		{"srandmember", -2, readOnly, oneKey, srandmember},
		{"spop", -2, write, oneKey, spop},
		{"smove", 4, write | onSet, twoKeys, smove},
		{"sscan", -3, readOnly, oneKey, sscan},
		{"sinter", -2, readOnly, allKeys, combineSets(idset.Inter)},
		{"sunion", -2, readOnly, allKeys, combineSets(idset.Union)},
		{"sdiff", -2, readOnly, allKeys, combineSets(idset.Diff)},
		{"sinterstore", -3, adds, allKeys, storeSets(idset.Inter)},
		{"sunionstore", -3, adds, allKeys, storeSets(idset.Union)},
		{"sdiffstore", -3, adds, allKeys, storeSets(idset.Diff)},
		{"sintercard", -3, readOnly, countedKeys, sintercard},

		// Keys
		{"del", -2, write, allKeys, del},
		{"unlink", -2, write, allKeys, del},
		{"exists", -2, readOnly, allKeys, exists},
		{"touch", -2, readOnly, allKeys, exists},
		{"type", 2, readOnly, oneKey, typeOf},
		{"keys", 2, readOnly, noKeys, keys},
		{"scan", -2, readOnly, noKeys, scan},
		{"rename", 3, write, twoKeys, rename},
		{"renamenx", 3, write, twoKeys, renamenx},
		{"copy", -3, adds, twoKeys, copyKey},
		{"object|encoding", 3, readOnly, subKey, objectEncoding},
		{"object|help", 2, lockFree, noKeys, help},
		{"memory|usage", -3, readOnly, subKey, memoryUsage},
		{"memory|help", 2, lockFree, noKeys, help},
		{"expire", -3, write, oneKey, expire(inSeconds)},
		{"pexpire", -3, write, oneKey, expire(inMillis)},
		{"expireat", -3, write, oneKey, expire(atSeconds)},
		{"pexpireat", -3, write, oneKey, expire(atMillis)},
		{"ttl", 2, readOnly, oneKey, ttl(inSeconds)},
		{"pttl", 2, readOnly, oneKey, ttl(inMillis)},
		{"expiretime", 2, readOnly, oneKey, ttl(atSeconds)},
		{"pexpiretime", 2, readOnly, oneKey, ttl(atMillis)},
		{"persist", 2, write, oneKey, persist},

		// Strings
		{"get", 2, readOnly | onString, oneKey, get},
		{"set", -3, adds, oneKey, set},
		{"setnx", 3, adds, oneKey, msetnx},
		{"setex", 4, adds, oneKey, setExpiring(inSeconds)},
		{"psetex", 4, adds, oneKey, setExpiring(inMillis)},
		{"getset", 3, adds | onString, oneKey, getset},
		{"getdel", 2, write | onString, oneKey, getdel},
		{"getex", -2, write, oneKey, getex},
		{"mget", -2, readOnly, allKeys, mget},
		{"mset", -3, adds, keyPairs, mset},
		{"msetnx", -3, adds, keyPairs, msetnx},
		{"incr", 2, adds, oneKey, increment(1)},
		{"decr", 2, adds, oneKey, increment(-1)},
		{"incrby", 3, adds, oneKey, increment(1)},
		{"decrby", 3, adds, oneKey, increment(-1)},
		{"incrbyfloat", 3, adds | onString, oneKey, incrbyfloat},
		{"append", 3, adds | onString, oneKey, appendString},
		{"strlen", 2, readOnly | onString, oneKey, strlen},
		{"getrange", 4, readOnly, oneKey, getrange},
		{"setrange", 4, adds, oneKey, setrange},

		// Hashes
		{"hset", -4, adds, oneKey, hset},
		{"hmset", -4, adds, oneKey, hset},
		{"hsetnx", 4, adds | onHash, oneKey, hsetnx},
		{"hget", 3, readOnly | onHash, oneKey, hget},
		{"hmget", -3, readOnly | onHash, oneKey, hmget},
		{"hdel", -3, write | onHash, oneKey, hdel},
		{"hlen", 2, readOnly | onHash, oneKey, hlen},
		{"hexists", 3, readOnly | onHash, oneKey, hexists},
		{"hstrlen", 3, readOnly | onHash, oneKey, hstrlen},
		{"hgetall", 2, readOnly | onHash, oneKey, hgetall},
		{"hkeys", 2, readOnly | onHash, oneKey, hkeys},
		{"hvals", 2, readOnly | onHash, oneKey, hvals},
		{"hincrby", 4, adds, oneKey, hincrby},
		{"hincrbyfloat", 4, adds, oneKey, hincrbyfloat},
		{"hscan", -3, readOnly, oneKey, hscan},

		// Sorted sets
		{"zadd", -4, adds, oneKey, zadd},
		{"zincrby", 4, adds, oneKey, zadd},
		{"zrem", -3, write | onZSet, oneKey, zrem},
		{"zcard", 2, readOnly | onZSet, oneKey, zcard},
		{"zscore", 3, readOnly | onZSet, oneKey, zscore},
		{"zmscore", -3, readOnly | onZSet, oneKey, zmscore},
		{"zrank", 3, readOnly | onZSet, oneKey, zrank(ascending)},
		{"zrevrank", 3, readOnly | onZSet, oneKey, zrank(descending)},
		{"zpopmin", -2, write, oneKey, zpop(ascending)},
		{"zpopmax", -2, write, oneKey, zpop(descending)},
		{"zscan", -3, readOnly, oneKey, zscan},
		{"zcount", 4, readOnly, oneKey, zcount(byScore)},
		{"zlexcount", 4, readOnly, oneKey, zcount(byName)},
		{"zrange", -4, readOnly, oneKey, zrange(byOption, ascending)},
		{"zrevrange", -4, readOnly, oneKey, zrange(byRank, descending)},
		{"zrangebyscore", -4, readOnly, oneKey, zrange(byScore, ascending)},
		{"zrevrangebyscore", -4, readOnly, oneKey, zrange(byScore, descending)},
		{"zrangebylex", -4, readOnly, oneKey, zrange(byName, ascending)},
		{"zrevrangebylex", -4, readOnly, oneKey, zrange(byName, descending)},
		{"zrangestore", -5, adds, twoKeys, zrangestore},
		{"zremrangebyrank", 4, write, oneKey, zremrange(byRank)},
		{"zremrangebyscore", 4, write, oneKey, zremrange(byScore)},
		{"zremrangebylex", 4, write, oneKey, zremrange(byName)},
		{"zunion", -3, readOnly, countedKeys, combineSorted(idset.Union)},
		{"zinter", -3, readOnly, countedKeys, combineSorted(idset.Inter)},
		{"zdiff", -3, readOnly, countedKeys, combineSorted(idset.Diff)},
		{"zunionstore", -4, adds, storeCounted, combineSorted(idset.Union)},
		{"zinterstore", -4, adds, storeCounted, combineSorted(idset.Inter)},
		{"zdiffstore", -4, adds, storeCounted, combineSorted(idset.Diff)},
		{"zintercard", -3, readOnly, countedKeys, zintercard},

		// Transactions and scripts
		{"multi", 1, session | noQueue, noKeys, multi},
		{"exec", 1, noScript | noQueue, noKeys, exec},
		{"discard", 1, noScript | noQueue, noKeys, discard},
		{"watch", -2, noScript | noQueue, allKeys, watch},
		{"unwatch", 1, noScript, noKeys, unwatch},
		{"eval", -3, noScript, scriptKeys, eval},
		{"evalsha", -3, noScript, scriptKeys, evalsha},
		{"eval_ro", -3, noScript | readOnly, scriptKeys, eval},
		{"evalsha_ro", -3, noScript | readOnly, scriptKeys, evalsha},
		{"script|load", 3, session, noKeys, scriptLoad},
		{"script|exists", -3, session, noKeys, scriptExists},
		{"script|flush", -2, session, noKeys, scriptFlush},
		{"script|kill", 2, session, noKeys, scriptKill},
		{"script|help", 2, lockFree, noKeys, help},

		// Connections
		{"auth", -2, session | noAuth, noKeys, auth},
		{"hello", -1, session | noAuth, noKeys, hello},
		{"quit", -1, session | noAuth | noQueue, noKeys, quit},
		{"reset", 1, noScript | noAuth | noQueue, noKeys, reset},
		{"ping", -1, lockFree, noKeys, ping},
		{"echo", 2, lockFree, noKeys, echo},
		{"select", 2, lockFree, noKeys, selectDB},
		{"client|id", 2, session, noKeys, clientID},
		{"client|getname", 2, session, noKeys, clientGetName},
		{"client|setname", 3, session, noKeys, clientSetName},
		{"client|setinfo", 4, session, noKeys, clientSetInfo},
		{"client|info", 2, session, noKeys, clientInfo},
		{"client|list", 2, session, noKeys, clientList},
		{"client|help", 2, lockFree, noKeys, help},

		// The server
		{"command", -1, lockFree, noKeys, commandInfo},
		{"command|info", -2, lockFree, noKeys, commandInfo},
		{"command|count", 2, lockFree, noKeys, commandCount},
		{"command|list", 2, lockFree, noKeys, commandList},
		{"command|getkeys", -3, lockFree, noKeys, commandGetKeys},
		{"command|help", 2, lockFree, noKeys, help},
		{"config|get", -3, noScript, noKeys, configGet},
		{"config|set", -4, noScript, noKeys, configSet},
		{"config|help", 2, lockFree, noKeys, help},
		{"info", -1, 0, noKeys, info},
		{"dbsize", 1, readOnly, noKeys, dbsize},
		{"flushdb", -1, write, noKeys, flush},
		{"flushall", -1, write, noKeys, flush},
		{"time", 1, lockFree, noKeys, serverTime},
		{"wait", 3, session, noKeys, wait},
		{"save", 1, session | noMulti, noKeys, save},
		{"bgsave", -1, session, noKeys, bgsave},
		{"bgrewriteaof", 1, session, noKeys, bgsave},
		{"lastsave", 1, lockFree, noKeys, lastsave},
	}
}

// Shorter names for the types.
const (
	aString = keyspace.String
	aSet    = keyspace.Set
	aHash   = keyspace.Hash
	aZSet   = keyspace.SortedSet
)
