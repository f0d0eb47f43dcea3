package command

import (
	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/resp"
)

func del(c *call) error {
	deleted := 0
	for _, name := range c.args[1:] {
		if k := c.db.Find(name); c.db.Delete(&k) {
			deleted++
		}
	}
	return c.count(deleted)
}

func exists(c *call) error {
	found := 0
	for _, name := range c.args[1:] {
		if c.db.Find(name).Exists() {
			found++
		}
	}
	return c.count(found)
}

func typeOf(c *call) error {
	k := c.db.Find(c.args[1])
	c.w.Simple(k.Type().String())
	return nil
}

const errNoSuchKey replyError = "ERR no such key"

func rename(c *call) error {
	from := c.db.Find(c.args[1])
	if !from.Exists() {
		return errNoSuchKey
	}
	if string(c.args[1]) != string(c.args[2]) {
		c.db.Rename(&from, c.args[2])
	}
	return c.ok()
}

func renamenx(c *call) error {
	from := c.db.Find(c.args[1])
	if !from.Exists() {
		return errNoSuchKey
	}
	vacant := !c.db.Find(c.args[2]).Exists()
	if vacant {
		c.db.Rename(&from, c.args[2])
	}
	return c.truth(vacant)
}

func copyKey(c *call) error {
	replace := false
	for options := c.args[3:]; len(options) > 0; options = options[1:] {
		switch {
		case is(options[0], "replace"):
			replace = true
		case is(options[0], "db") && len(options) > 1:
			options = options[1:]
			if err := checkDatabase(options[0]); err != nil {
				return err
			}
		default:
			return errSyntax
		}
	}
	if string(c.args[1]) == string(c.args[2]) {
		return replyError("ERR source and destination objects are the same")
	}
	from, to := c.db.Find(c.args[1]), c.db.Find(c.args[2])
	copied := from.Exists() && (replace || !to.Exists())
	if copied {
		c.db.Copy(&from, &to)
	}
	return c.truth(copied)
}

func checkDatabase(arg []byte) error {
	index, err := parseInt(arg)
	if index != 0 {
		return errNoDatabase
	}
	return err
}

func objectEncoding(c *call) error {
	k := c.db.Find(c.args[2])
	if !k.Exists() {
		return c.null()
	}
	c.w.BulkString(c.encodingOf(&k))
	return nil
}

// encodingOf names the encoding that Redis would use. It says nothing of how the value is held here.
func (c *call) encodingOf(k *keyspace.Key) string {
	const maxEmbedded, maxHashListpack = 44, 512
	switch t := k.Type(); {
	case t == aSet && k.IsIntset():
		return "intset"
	case t == aHash && c.db.Hash(k).Len() <= maxHashListpack, t == aZSet && c.db.SortedSet(k).Len() <= maxListpack:
		return "listpack"
	case t == aZSet:
		return "skiplist"
	case t != aString:
		return "hashtable"
	}
	value := c.db.String(k)
	if _, ok := resp.ParseInt(value); ok {
		return "int"
	}
	if len(value) <= maxEmbedded {
		return "embstr"
	}
	return "raw"
}

func memoryUsage(c *call) error {
	for options := c.args[3:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "samples") {
			return errSyntax
		}
		if _, err := parseInt(options[1]); err != nil {
			return err
		}
	}
	k := c.db.Find(c.args[2])
	if !k.Exists() {
		return c.null()
	}
	return c.count(c.db.Size(&k))
}
