package venn_test

import (
	"bytes"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

// The server itself refuses any key outside the prefix, and any command that the docs do not ask for.
func TestEveryFeatureKeepsToItsPrefix(t *testing.T) {
	server := storetest.OwnRedis(t)
	confined := func(user, prefix string) storetest.Target {
		expect.Must(server.Do("ACL", "SETUSER", user, "on", ">password", "~"+prefix+":{*", "+@all", "-@dangerous", "+info"))
		return storetest.Target{URL: "redis://" + user + ":password@" + server.Addr, Prefix: prefix, Partitions: 2}
	}
	outer, inner := confined("outer", "shop"), confined("inner", "shop:copy")
	original := shop{openApp(t, outer), t}
	fillSampleShop(original, func() {})
	var file bytes.Buffer
	expect.Must(original.Backup(t.Context(), &file))
	expect.Must(venn.Restore(t.Context(), optionsFor(inner), &file))

	wantSampleShop(shop{openApp(t, inner), t})
	wantSampleShop(original)
	expect.Equal(t, expect.Must(server.Do("ACL", "LOG")), "[]")
}
