package web_test

import (
	"encoding/json"
	"testing"
)

func TestTheConsoleIsApartFromTheStore(t *testing.T) {
	run := func(command, text string, failed bool) step {
		body, _ := json.Marshal(map[string]any{"command": command})
		reply, _ := json.Marshal(map[string]any{"text": text, "failed": failed})
		return step{"POST /console", string(body), 200, string(reply)}
	}
	newSite(t).play([]step{
		{"POST /users/ann/tags", `{"add":["tea"]}`, 200, ""},
		run("KEYS *", "(empty array)", false),
		run(`EVAL "return redis.call('DBSIZE')" 0`, "(integer) 0", false),
		run("FLUSHALL", "OK", false),
		{"GET /query/count?q=tea", "", 200, `{"count":1}`},

		run("SADD ids 1 2", "(integer) 2", false),
		run("OBJECT ENCODING ids", "intset", false),
		run(`SADD ids "ann lee"`, "(integer) 1", false),
		run("OBJECT ENCODING ids", "hashtable", false),
		run("SMISMEMBER ids 1 3", "1) (integer) 1\n2) (integer) 0", false),
		run("config set maxmemory 0", "(error) CONFIG is not available in the console", true),
		run(`SADD ids "ann`, "(error) type a command, with its quotes closed", true),
		run(" ", "(error) type a command, with its quotes closed", true),
		{"DELETE /console", "", 204, ""},
		run("SCARD ids", "(integer) 0", false),
	})
}
