package command

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/vennkit/venn/internal/engine/keyspace"
)

type flags uint16

const (
	write    flags = 1 << iota // may change data
	readOnly                   // reads data and changes none
	grows                      // refused past the memory limit
	noScript
	noAuth   // allowed before AUTH
	noQueue  // runs at once inside MULTI
	noMulti  // refused inside MULTI
	lockFree // touches nothing that the server's lock guards

	// The first argument is a key of this type, or a missing one. It is looked
	// up, and checked, before the handler runs.
	onString
	onSet
	onHash
	onZSet

	adds = write | grows
)

// keyRange says which arguments are keys: from first to last, where -1 is the
// final one, and then as many as the argument at countAt says.
type keyRange struct{ first, last, step, countAt int }

var (
	noKeys       = keyRange{}
	oneKey       = keyRange{1, 1, 1, 0}
	twoKeys      = keyRange{1, 2, 1, 0}
	allKeys      = keyRange{1, -1, 1, 0}
	keyPairs     = keyRange{1, -1, 2, 0}
	subKey       = keyRange{2, 2, 1, 0}
	countedKeys  = keyRange{countAt: 1}
	scriptKeys   = keyRange{countAt: 2}
	storeCounted = keyRange{1, 1, 1, 2}
)

// A spec is a row of the command table.
type spec struct {
	name  string // "object|encoding" for a subcommand
	arity int    // arguments with the name; negative means at least that many
	flags flags
	keys  keyRange
	run   func(*call) error
}

// A command is a spec with its subcommands.
type command struct {
	spec
	holds keyspace.Type
	subs  map[string]*command
}

var commands = map[string]*command{}

func init() {
	for _, s := range table() {
		cmd := &command{spec: s, holds: keyspace.None}
		for flag, t := range map[flags]keyspace.Type{
			onString: keyspace.String, onSet: keyspace.Set, onHash: keyspace.Hash, onZSet: keyspace.SortedSet,
		} {
			if cmd.has(flag) {
				cmd.holds = t
			}
		}
		name, sub, isSub := strings.Cut(s.name, "|")
		if !isSub {
			commands[name] = cmd
			continue
		}
		if commands[name] == nil {
			commands[name] = &command{spec: spec{name: name, arity: -2}}
		}
		if commands[name].subs == nil {
			commands[name].subs = map[string]*command{}
		}
		commands[name].subs[sub] = cmd
	}
}

func (cmd *command) has(f flags) bool { return cmd.flags&f != 0 }

func findIn(among map[string]*command, name []byte) *command {
	var lower [24]byte
	if len(name) > len(lower) {
		return nil
	}
	for i, b := range name {
		lower[i] = toLower(b)
	}
	return among[string(lower[:len(name)])]
}

// resolve finds the command or subcommand that args call, and checks their
// number. With an arity error it still returns the command.
func (c *call) resolve(args [][]byte) (*command, error) {
	cmd := c.recent
	if cmd == nil || !is(args[0], cmd.name) {
		if cmd = findIn(commands, args[0]); cmd == nil {
			return nil, unknownCommand(args)
		}
		c.recent = cmd
	}
	if cmd.subs != nil && len(args) > 1 {
		parent := cmd
		if cmd = findIn(parent.subs, args[1]); cmd == nil {
			return nil, errorf("ERR unknown subcommand '%.128s'. Try %s HELP.", args[1], strings.ToUpper(parent.name))
		}
	}
	if len(args) < -cmd.arity || cmd.arity > 0 && len(args) != cmd.arity {
		return cmd, wrongArity(cmd.name)
	}
	return cmd, nil
}

func unknownCommand(args [][]byte) error {
	var shown []byte
	for _, arg := range args[1:] {
		if len(shown) >= 128 {
			break
		}
		arg, _, _ = bytes.Cut(arg, []byte{0})
		shown = fmt.Appendf(shown, "'%.*s' ", 128-len(shown), arg)
	}
	return errorf("ERR unknown command '%.128s', with args beginning with: %s", args[0], shown)
}

func wrongArity(name string) error {
	return errorf("ERR wrong number of arguments for '%s' command", name)
}
