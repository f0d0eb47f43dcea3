package command

import (
	"strconv"
	"time"
)

func dbsize(c *call) error { return c.count(c.db.Len()) }

func isFlushMode(args [][]byte) bool {
	return len(args) == 0 || len(args) == 1 && (is(args[0], "sync") || is(args[0], "async"))
}

func flush(c *call) error {
	if c.access.NoFlush {
		return errorf("NOPERM '%s' is refused on this port, which holds an application's data", c.cmd.name)
	}
	if !isFlushMode(c.args[1:]) {
		return errSyntax
	}
	c.db.Flush()
	return c.ok()
}

func serverTime(c *call) error {
	now := time.Now()
	c.w.Array(2)
	c.words(strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond()/1000))
	return nil
}

// wait answers at once, as there are no replicas to wait for.
func wait(c *call) error {
	if _, err := parseInt(c.args[1]); err != nil {
		return err
	}
	timeout, err := parseInt(c.args[2])
	switch {
	case err != nil:
		return replyError("ERR timeout is not an integer or out of range")
	case timeout < 0:
		return replyError("ERR timeout is negative")
	}
	return c.count(0)
}

const errMemoryOnly replyError = "ERR this engine keeps its data in memory only"

func save(c *call) error {
	c.Release() // the snapshot needs the lock
	if c.server.config.Storage.Status().Fsync == "" {
		return errMemoryOnly
	}
	if err := <-c.server.config.Storage.Save(); err != nil {
		return errorf("ERR the snapshot failed: %v", err)
	}
	return c.ok()
}

func bgsave(c *call) error {
	if len(c.args) > 2 || len(c.args) == 2 && !is(c.args[1], "schedule") {
		return errSyntax
	}
	switch status := c.server.config.Storage.Status(); {
	case status.Fsync == "":
		return errMemoryOnly
	case status.Saving:
		return replyError("ERR Background save already in progress")
	}
	c.server.config.Storage.Save()
	if c.cmd.name == "bgsave" {
		c.w.Simple("Background saving started")
	} else {
		c.w.Simple("Background append only file rewriting started")
	}
	return nil
}

func lastsave(c *call) error {
	c.w.Int(c.server.config.Storage.Status().LastSave.Unix())
	return nil
}
