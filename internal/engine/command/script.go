package command

import (
	"github.com/vennkit/venn/internal/engine/resp"
	"github.com/vennkit/venn/internal/engine/script"
)

// A scriptHost runs the commands that a session's script calls.
type scriptHost struct {
	call     call
	readOnly bool
	// As in Redis, a script that has begun to write may go on past the memory
	// limit, so that it is not left half done. Far past it, it is taken back.
	mayGrow bool
	overran bool
}

// Call implements script.Host.
func (h *scriptHost) Call(args [][]byte, w resp.Writer) {
	cmd, err := h.call.resolve(args)
	switch {
	case cmd == nil:
		err = replyError("ERR Unknown Redis command called from script")
	case err != nil:
		err = replyError("ERR Wrong number of args calling Redis command from script")
	case cmd.has(noScript):
		err = replyError("ERR This Redis command is not allowed from script")
	case cmd.has(write):
		err = h.admitWrite(cmd)
	}
	if err != nil {
		w.Error(err.Error())
		return
	}
	h.call.server.executed++
	h.call.run(cmd, args, w)
}

func (h *scriptHost) admitWrite(cmd *command) error {
	server, db := h.call.server, h.call.db
	if h.readOnly {
		return replyError("ERR Write commands are not allowed from read-only scripts.")
	}
	const leeway = 64 << 20
	if limit := server.config.MaxMemory; limit > 0 && cmd.has(grows) && db.Memory()-limit > limit/4+leeway {
		h.overran = true
		return errOutOfMemory
	}
	// Scratch is how queries are computed, and a full store must still answer them.
	if h.mayGrow || db.Scratch {
		return nil
	}
	err := server.admit(cmd.flags)
	h.mayGrow = err == nil
	return err
}

// SetRepl implements script.Host.
func (h *scriptHost) SetRepl(logged bool) { h.call.db.Scratch = !logged }

func eval(c *call) error {
	keys, args, err := scriptArguments(c.args)
	if err != nil {
		return err
	}
	s, err := c.server.config.Scripts.Load(c.args[1])
	if err != nil {
		return err
	}
	return c.runScript(s, keys, args)
}

func evalsha(c *call) error {
	keys, args, err := scriptArguments(c.args)
	if err != nil {
		return err
	}
	s := c.server.config.Scripts.Lookup(c.args[1])
	if s == nil {
		return replyError("NOSCRIPT No matching script. Please use EVAL.")
	}
	return c.runScript(s, keys, args)
}

func scriptArguments(command [][]byte) (keys, args [][]byte, err error) {
	n, err := parseInt(command[2])
	rest := command[3:]
	switch {
	case err != nil:
		return nil, nil, err
	case n > int64(len(rest)):
		return nil, nil, replyError("ERR Number of keys can't be greater than number of args")
	case n < 0:
		return nil, nil, replyError("ERR Number of keys can't be negative")
	}
	return rest[:n], rest[n:], nil
}

func (c *call) runScript(s *script.Script, keys, args [][]byte) error {
	h := &c.host
	h.readOnly, h.mayGrow, h.overran = c.cmd.has(readOnly) || s.NoWrites, s.AllowOOM, false
	if s.Shebang && !s.NoWrites {
		if c.cmd.has(readOnly) {
			return replyError("ERR Can not execute a script with write flag using *_ro command.")
		}
		needs := adds
		if s.AllowOOM {
			needs = write
		}
		if err := c.server.admit(needs); err != nil {
			return err
		}
		h.mayGrow = true
	}

	start := len(c.out.Buf)
	c.db.PrefetchKeys(keys[:min(len(keys), maxPrefetchedKeys)])
	c.db.Begin()
	err := c.server.config.Scripts.Run(s, h, keys, args, c.w)
	c.db.Scratch = false
	if err == nil && h.overran {
		c.out.Buf, err = c.out.Buf[:start], errOutOfMemory
	}
	if err != nil {
		c.db.Rollback()
		return err
	}
	c.db.End()
	return nil
}

func scriptLoad(c *call) error {
	s, err := c.server.config.Scripts.Load(c.args[2])
	if err == nil {
		c.w.BulkString(s.SHA)
	}
	return err
}

func scriptExists(c *call) error {
	c.w.Array(len(c.args) - 2)
	for _, sha := range c.args[2:] {
		_ = c.truth(c.server.config.Scripts.Lookup(sha) != nil)
	}
	return nil
}

func scriptFlush(c *call) error {
	if !isFlushMode(c.args[2:]) {
		return replyError("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	c.server.config.Scripts.Flush()
	return c.ok()
}

func scriptKill(c *call) error {
	if !c.server.config.Scripts.Kill() {
		return replyError("NOTBUSY No scripts in execution right now.")
	}
	return c.ok()
}
