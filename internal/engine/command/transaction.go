package command

import (
	"bytes"
	"slices"

	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/resp"
)

type transaction struct {
	open, failed bool
	queue        []queued
	size         int
	flags        flags // of all the queued commands
	watches      map[string]keyspace.Watch
}

type queued struct {
	cmd  *command
	args [][]byte
}

func (s *Session) reject(cmd *command, err error) {
	if cmd != nil && cmd.name == "exec" && s.tx.open {
		s.lock()
		s.endTransaction()
		err = execAborted(err)
	}
	s.tx.failed = s.tx.open
	s.out.Error(err.Error())
}

func execAborted(err error) error {
	return errorf("EXECABORT Transaction discarded because of: %s", bytes.TrimPrefix([]byte(err.Error()), []byte("ERR ")))
}

func (s *Session) enqueue(cmd *command, args [][]byte) {
	const perArgument = 32
	for _, arg := range args {
		s.tx.size += len(arg) + perArgument
	}
	if limit := resp.DefaultLimits.Frame; s.tx.size > limit {
		s.tx.queue = nil
		s.reject(cmd, errorf("ERR the transaction is over the limit of %d bytes", limit))
		return
	}
	kept := slices.Clone(args)
	for i, arg := range kept {
		kept[i] = bytes.Clone(arg)
	}
	s.tx.queue = append(s.tx.queue, queued{cmd, kept})
	s.tx.flags |= cmd.flags
	s.out.Simple("QUEUED")
}

func (s *Session) endTransaction() {
	for _, w := range s.tx.watches {
		s.direct.db.Unwatch(w)
	}
	s.tx = transaction{}
}

func multi(c *call) error {
	if c.tx.open {
		return replyError("ERR MULTI calls can not be nested")
	}
	c.tx.open = true
	return c.ok()
}

func exec(c *call) error {
	if !c.tx.open {
		return replyError("ERR EXEC without MULTI")
	}
	tx, changed := c.tx, false
	for _, w := range tx.watches {
		changed = changed || c.db.Changed(w)
	}
	c.endTransaction()
	if tx.failed {
		return replyError("EXECABORT Transaction discarded because of previous errors.")
	}
	if err := c.server.admit(tx.flags); err != nil {
		return execAborted(err)
	}
	if changed {
		c.w.NullArray()
		return nil
	}
	c.w.Array(len(tx.queue))
	for _, q := range tx.queue {
		c.run(q.cmd, q.args, c.w)
	}
	return nil
}

func discard(c *call) error {
	if !c.tx.open {
		return replyError("ERR DISCARD without MULTI")
	}
	c.endTransaction()
	return c.ok()
}

func watch(c *call) error {
	if c.tx.open {
		return replyError("ERR WATCH inside MULTI is not allowed")
	}
	if c.tx.watches == nil {
		c.tx.watches = map[string]keyspace.Watch{}
	}
	for _, name := range c.args[1:] {
		if _, watching := c.tx.watches[string(name)]; !watching {
			c.tx.watches[string(name)] = c.db.Watch(name)
		}
	}
	return c.ok()
}

// unwatch never runs inside an open transaction, where it is queued.
func unwatch(c *call) error {
	c.endTransaction()
	return c.ok()
}
