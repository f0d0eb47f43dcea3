package command

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/resp"
)

func (s *Server) settings() map[string]string {
	fsync, appendOnly := s.config.Storage.Status().Fsync, "yes"
	if fsync == "" {
		appendOnly = "no"
	}
	return map[string]string{
		"appendfsync":            cmp.Or(fsync, "no"),
		"appendonly":             appendOnly,
		"cluster-enabled":        "no",
		"databases":              "1",
		"maxclients":             strconv.Itoa(s.config.MaxClients),
		"maxmemory":              strconv.FormatInt(s.config.MaxMemory, 10),
		"maxmemory-policy":       "noeviction",
		"proto-max-bulk-len":     strconv.Itoa(keyspace.MaxString),
		"save":                   "",
		"set-max-intset-entries": strconv.Itoa(s.config.DB.MaxIntset),
		"timeout":                "0",
	}
}

func configGet(c *call) error {
	settings := c.server.settings()
	maps.DeleteFunc(settings, func(name, _ string) bool {
		return !slices.ContainsFunc(c.args[2:], func(pattern []byte) bool { return glob([]byte(lower(pattern)), []byte(name)) })
	})
	c.w.Map(len(settings))
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		c.words(name, settings[name])
	}
	return nil
}

func configSet(c *call) error {
	if len(c.args)%2 != 0 {
		return errSyntax
	}
	settings := c.server.settings()
	maxIntset, maxMemory := c.db.MaxIntset, c.server.config.MaxMemory
	for pairs := c.args[2:]; len(pairs) > 0; pairs = pairs[2:] {
		name, value, problem := lower(pairs[0]), pairs[1], ""
		switch current, known := settings[name]; {
		case !known:
			return errorf("ERR Unknown option or number of arguments for CONFIG SET - '%.128s'", pairs[0])
		case name == "set-max-intset-entries":
			n, ok := resp.ParseInt(value)
			if maxIntset = int(min(n, math.MaxInt)); !ok {
				problem = "argument couldn't be parsed into an integer"
			} else if n < 0 {
				problem = "argument must be between 0 and 9223372036854775807 inclusive"
			}
		case name == "maxmemory":
			// To Redis, "kb" is 1,024 bytes and "k" 1,000.
			n, err := humanize.ParseBytes(strings.NewReplacer("kb", "kib", "mb", "mib", "gb", "gib").Replace(lower(value)))
			if maxMemory = int64(n); err != nil || maxMemory < 0 {
				problem = "argument must be a memory value"
			}
		case !is(value, current):
			problem = "can't set immutable config"
		}
		if problem != "" {
			return errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %s", name, problem)
		}
	}
	c.db.MaxIntset, c.server.config.MaxMemory = maxIntset, maxMemory
	return c.ok()
}
