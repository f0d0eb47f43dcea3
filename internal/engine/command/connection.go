package command

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/engine/resp"
)

// A label is what CLIENT LIST shows of a session.
type label struct {
	id                              int64
	since                           time.Time
	addr, name, library, libVersion string
}

func (l *label) String() string {
	return fmt.Sprintf("id=%d addr=%s name=%s age=%d db=0 user=default lib-name=%s lib-ver=%s\n",
		l.id, l.addr, l.name, int(time.Since(l.since).Seconds()), l.library, l.libVersion)
}

func ping(c *call) error {
	switch len(c.args) {
	case 1:
		c.w.Simple("PONG")
		return nil
	case 2:
		return echo(c)
	}
	return wrongArity("ping")
}

func echo(c *call) error { return c.bulkOrNull(c.args[1], true) }

func selectDB(c *call) error {
	if err := checkDatabase(c.args[1]); err != nil {
		return err
	}
	return c.ok()
}

func quit(c *call) error {
	c.ending = true
	return c.ok()
}

func reset(c *call) error {
	c.endTransaction()
	c.out.V3, c.authenticated = false, c.access.Password == ""
	c.w.Simple("RESET")
	return c.setName(nil)
}

func auth(c *call) error {
	user := []byte("default")
	switch {
	case len(c.args) > 3:
		return errSyntax
	case len(c.args) == 3:
		user = c.args[1]
	case c.access.Password == "":
		return replyError("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if err := c.logIn(user, c.args[len(c.args)-1]); err != nil {
		return err
	}
	return c.ok()
}

func (c *call) logIn(user, password []byte) error {
	// Digests have one length, so the comparison's time tells nothing of the password's.
	given, wanted := sha256.Sum256(password), sha256.Sum256([]byte(c.access.Password))
	if string(user) != "default" || c.access.Password != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return replyError("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.authenticated = true
	return nil
}

func hello(c *call) error {
	version := int64(2)
	if c.out.V3 {
		version = 3
	}
	if len(c.args) > 1 {
		var ok bool
		if version, ok = resp.ParseInt(c.args[1]); !ok {
			return replyError("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return replyError("NOPROTO unsupported protocol version")
		}
		if err := c.applyHelloOptions(c.args[2:]); err != nil {
			return err
		}
	}
	if !c.authenticated {
		return replyError("NOAUTH HELLO must be called with the client already authenticated, otherwise the " +
			"HELLO AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time")
	}
	c.out.V3 = version == 3
	c.w.Map(7)
	c.words("server", "redis", "version", redisVersion, "proto")
	c.w.Int(version)
	c.words("id")
	c.w.Int(c.label.id)
	c.words("mode", "standalone", "role", "master", "modules")
	c.w.Array(0)
	return nil
}

func (c *call) applyHelloOptions(options [][]byte) (err error) {
	for len(options) > 0 && err == nil {
		switch {
		case is(options[0], "auth") && len(options) > 2:
			err, options = c.logIn(options[1], options[2]), options[3:]
		case is(options[0], "setname") && len(options) > 1:
			err, options = c.setName(options[1]), options[2:]
		default:
			err = errorf("ERR Syntax error in HELLO option '%.128s'", options[0])
		}
	}
	return err
}

func (c *call) words(words ...string) {
	for _, word := range words {
		c.w.BulkString(word)
	}
}

func (c *call) setName(name []byte) error { return c.setLabel(&c.label.name, "Client names", name) }

func (c *call) setLabel(field *string, what string, value []byte) error {
	if slices.ContainsFunc(value, func(b byte) bool { return b < '!' || b > '~' }) {
		return errorf("ERR %s cannot contain spaces, newlines or special characters.", what)
	}
	c.server.sessionsMu.Lock()
	defer c.server.sessionsMu.Unlock()
	*field = string(value)
	return nil
}

func clientID(c *call) error { return c.count(int(c.label.id)) }

func clientGetName(c *call) error { return c.bulkOrNull([]byte(c.label.name), c.label.name != "") }

func clientSetName(c *call) error {
	if err := c.setName(c.args[2]); err != nil {
		return err
	}
	return c.ok()
}

func clientSetInfo(c *call) error {
	attribute := lower(c.args[2])
	field := map[string]*string{"lib-name": &c.label.library, "lib-ver": &c.label.libVersion}[attribute]
	if field == nil {
		return errorf("ERR Unrecognized option '%.128s'", c.args[2])
	}
	if err := c.setLabel(field, attribute, c.args[3]); err != nil {
		return err
	}
	return c.ok()
}

func clientInfo(c *call) error {
	c.w.Verbatim("txt", c.label.String())
	return nil
}

func clientList(c *call) error {
	c.server.sessionsMu.Lock()
	defer c.server.sessionsMu.Unlock()
	var list strings.Builder
	byID := func(a, b *Session) int { return cmp.Compare(a.label.id, b.label.id) }
	for _, s := range slices.SortedFunc(maps.Keys(c.server.sessions), byID) {
		list.WriteString(s.label.String())
	}
	c.w.Verbatim("txt", list.String())
	return nil
}
