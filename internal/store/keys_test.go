package store

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// If every key parses back to what built it, no two names share a key.
func TestKeysParseBackAndKeepTheirSlot(t *testing.T) {
	keys, random := newKeys("venn", 8), rand.New(rand.NewPCG(3, 4))
	pieces := []string{":", "{", "}", "}:", "{3}", "user:", ":tags", ":users", "tmp:", "split:", "a", "%", " "}
	for range 2000 {
		var name string
		for range 1 + random.IntN(4) {
			name += pieces[random.IntN(len(pieces))]
		}
		rel, p := Relations[random.IntN(len(Relations))], keys.PartitionOf(name)
		for _, want := range []Key{
			{keys.Forward(rel, name), ForwardKey, p, rel, name},
			{keys.Reverse(rel, p, name), ReverseKey, p, rel, name},
			{keys.Split(p, name), SplitKey, p, nil, name},
		} {
			if got := keys.Parse(want.Full); got != want || !strings.HasPrefix(want.Full, keys.heads[p]) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
		if group := keys.Group("lottery", name, "head"); strings.Count(group, "{")+strings.Count(group, "}") != 2 {
			t.Fatalf("%q moves its slot", group)
		}
	}
}

func TestFoldTagIsStable(t *testing.T) {
	for raw, want := range map[string]string{" Tea \t CLUB ": "tea club", "E\u0301": "\u00e9", "a\u00a0b": "a b", "J\u030c": "\u01f0"} {
		if got := FoldTag(raw); got != want || FoldTag(got) != got {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}
