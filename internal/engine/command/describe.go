package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/engine/resp"
)

func names(among map[string]*command) []string { return slices.Sorted(maps.Keys(among)) }

func help(c *call) error {
	parent, _, _ := strings.Cut(c.cmd.name, "|")
	subs := names(commands[parent].subs)
	c.w.Array(1 + len(subs))
	c.w.Simple(strings.ToUpper(parent) + " <subcommand> [<arg> ...]. Subcommands are:")
	for _, sub := range subs {
		c.w.Simple(strings.ToUpper(sub))
	}
	return nil
}

func commandCount(c *call) error { return c.count(len(commands)) }

func commandList(c *call) error {
	c.w.Array(len(commands))
	c.words(names(commands)...)
	return nil
}

func commandInfo(c *call) error {
	if len(c.args) <= 2 {
		c.describeAll(commands)
		return nil
	}
	c.w.Array(len(c.args) - 2)
	for _, arg := range c.args[2:] {
		name, sub, isSub := strings.Cut(lower(arg), "|")
		cmd := commands[name]
		if cmd != nil && isSub {
			cmd = cmd.subs[sub]
		}
		if cmd == nil {
			c.w.Null()
		} else {
			c.describe(cmd)
		}
	}
	return nil
}

func (c *call) describeAll(among map[string]*command) {
	c.w.Array(len(among))
	for _, name := range names(among) {
		c.describe(among[name])
	}
}

func (c *call) describe(cmd *command) {
	var words []string
	for _, f := range []struct {
		word string
		set  bool
	}{
		{"write", cmd.has(write)}, {"readonly", cmd.has(readOnly)}, {"denyoom", cmd.has(grows)},
		{"noscript", cmd.has(noScript)}, {"no_auth", cmd.has(noAuth)}, {"no_multi", cmd.has(noMulti)},
		{"movablekeys", cmd.keys.countAt != 0},
	} {
		if f.set {
			words = append(words, f.word)
		}
	}
	c.w.Array(10)
	c.w.BulkString(cmd.name)
	c.w.Int(int64(cmd.arity))
	c.w.Set(len(words))
	for _, word := range words {
		c.w.Simple(word)
	}
	for _, n := range []int{cmd.keys.first, cmd.keys.last, cmd.keys.step} {
		c.w.Int(int64(n))
	}
	for range 3 { // ACL categories, tips and key specifications
		c.w.Set(0)
	}
	c.describeAll(cmd.subs)
}

func commandGetKeys(c *call) error {
	args := c.args[2:]
	cmd, err := c.resolve(args)
	switch {
	case cmd == nil:
		return replyError("ERR Invalid command specified")
	case cmd.keys == noKeys:
		return replyError("ERR The command has no key arguments")
	case err != nil:
		return replyError("ERR Invalid number of arguments specified for command")
	}
	var found [][]byte
	r := cmd.keys
	for i := r.first; i > 0 && i <= (r.last+len(args))%len(args); i += r.step {
		found = append(found, args[i])
	}
	if r.countAt != 0 {
		rest := args[r.countAt+1:]
		n, ok := resp.ParseInt(args[r.countAt])
		if !ok || n < 0 || n > int64(len(rest)) {
			return replyError("ERR Invalid arguments specified for command")
		}
		found = append(found, rest[:n]...)
	}
	c.w.Array(len(found))
	return c.bulks(found)
}
