package script

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"log/slog"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/vennkit/venn/internal/engine/resp"
)

const replAOF = 1

func redisTable() *lua.LTable {
	t := library{
		"call":               func(c call) int { return runCommand(c, true) },
		"pcall":              func(c call) int { return runCommand(c, false) },
		"error_reply":        errorReplyTable,
		"status_reply":       statusReplyTable,
		"sha1hex":            sha1Hex,
		"set_repl":           setRepl,
		"setresp":            setResp,
		"log":                redisLog,
		"replicate_commands": func(c call) int { return c.push(lua.LTrue) },
	}.table()
	for name, n := range map[string]lua.LNumber{
		"LOG_DEBUG": 0, "LOG_VERBOSE": 1, "LOG_NOTICE": 2, "LOG_WARNING": 3,
		"REPL_NONE": 0, "REPL_AOF": replAOF, "REPL_SLAVE": 2, "REPL_REPLICA": 2, "REPL_ALL": 3,
		"REDIS_VERSION_NUM": 7 << 16,
	} {
		t.RawSetString(name, n)
	}
	t.RawSetString("REDIS_VERSION", lua.LString("7.0.0"))
	return t
}

func (c call) errorTable(message string) lua.LValue { return record(c.L, "err", lua.LString(message)) }

func (c call) refuse(message string) int { return throw(c.L, c.errorTable("ERR "+message)) }

func runCommand(c call, raiseErrors bool) int {
	c.spend(commandFuel)
	b := &c.result
	b.begin(c)
	if problem := c.gatherCommand(); problem != "" {
		b.Error(problem)
	} else {
		c.host.Call(c.command, b)
	}
	clear(c.command)
	reply := b.finish()
	if b.failed && raiseErrors {
		throw(c.L, reply)
	}
	return c.push(reply)
}

func (c call) gatherCommand() (problem string) {
	args, size := c.command[:0], 0
	for i := range c.L.GetTop() {
		switch v := c.L.Get(i + 1).(type) {
		case lua.LString:
			args, size = append(args, asBytes(string(v))), size+len(v)
		case lua.LNumber:
			args = append(args, resp.AppendDouble(c.buffer(maxNumberText), float64(v)))
		default:
			problem = "ERR Lua redis lib command arguments must be strings or integers"
		}
	}
	c.reserve(size)
	if c.command = args; c.L.GetTop() == 0 {
		return "ERR Please specify at least one argument for this redis lib call"
	}
	return problem
}

const errReplyArgs = "ERR wrong number or type of arguments"

func errorReplyTable(c call) int {
	s, ok := c.L.Get(1).(lua.LString)
	if !ok || c.L.GetTop() != 1 {
		return c.push(c.errorTable(errReplyArgs))
	}
	c.reserve(len(s))
	code, message, hasCode := strings.Cut(strings.TrimPrefix(string(s), "-"), " ")
	if !hasCode {
		code, message = "ERR", code
	}
	return c.push(c.errorTable(code + " " + strings.Trim(message, "\r\n")))
}

func statusReplyTable(c call) int {
	if c.L.Get(1).Type() != lua.LTString || c.L.GetTop() != 1 {
		return c.push(c.errorTable(errReplyArgs))
	}
	return c.push(record(c.L, "ok", c.L.Get(1)))
}

func sha1Hex(c call) int {
	if c.L.GetTop() != 1 {
		c.refuse("wrong number of arguments")
	}
	s, _ := toText(c.L.Get(1))
	c.spend(len(s))
	sum := sha1.Sum(asBytes(s))
	return c.pushBytes(hex.AppendEncode(c.buffer(2*len(sum)), sum[:]))
}

// setting returns the first argument as C's int would hold it, 0 if it is no number.
func (c call) setting() int64 {
	n, _ := toNumber(c.L.Get(1))
	return toInt64(n)
}

func setRepl(c call) int {
	if c.L.GetTop() != 1 {
		c.refuse("redis.set_repl() requires two arguments.")
	}
	flags := c.setting()
	if flags&^3 != 0 {
		c.refuse("Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	c.host.SetRepl(flags&replAOF != 0)
	return 0
}

func setResp(c call) int {
	if c.L.GetTop() != 1 {
		c.refuse("redis.setresp() requires one argument.")
	}
	version := c.setting()
	if version != 2 && version != 3 {
		c.refuse("RESP version must be 2 or 3.")
	}
	c.result.resp3 = version == 3
	return 0
}

func redisLog(c call) int {
	if c.L.GetTop() < 2 {
		c.refuse("redis.log() requires two arguments or more.")
	}
	if _, ok := toNumber(c.L.Get(1)); !ok {
		c.refuse("First argument must be a number (log level).")
	}
	levels := [...]slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}
	level := c.setting()
	if level < 0 || level >= int64(len(levels)) {
		c.refuse("Invalid debug level.")
	}
	var message []byte
	for i := 2; i <= c.L.GetTop(); i++ {
		if s, ok := toText(c.L.Get(i)); ok {
			message = append(c.append(message, s), ' ')
		}
	}
	c.spend(commandFuel)
	c.rt.opts.Logger.Log(context.Background(), levels[level], "script log", "message", strings.TrimSuffix(asString(message), " "))
	return 0
}
