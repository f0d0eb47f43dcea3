package venn_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each part of the tree, the other parts that its code may import.
var mayImport = map[string][]string{
	"internal/engine":   {},
	"internal/fault":    {},
	"internal/httpconn": {},
	"internal/table":    {"internal/fault"},
	"internal/store":    {"internal/fault"},
	"internal/rank":     {"internal/fault", "internal/store"},
	"internal/orders":   {"internal/fault", "internal/store"},
	"internal/backup":   {"internal/fault", "internal/store"},
	"tagging":           {"internal/fault", "internal/store", "internal/backup", "internal/rank", "internal/orders"},
	"lottery":           {"internal/fault", "internal/store", "internal/backup"},
	"social":            {"internal/fault", "internal/store", "internal/rank"},
}

// engineUsers are the front door, and the tools that test and time the engine.
var engineUsers = []string{".", "internal/storetest", "cmd/bench"}

// partOf returns the part that a package belongs to, such as "tagging" or "internal/store", or "." for the root.
func partOf(pkg string) (part string, ours bool) {
	rest, ours := strings.CutPrefix(pkg+"/", "github.com/vennkit/venn/")
	names := strings.Split(rest, "/")
	switch {
	case !ours || rest == "":
		return ".", ours
	case names[0] == "internal" || names[0] == "cmd":
		return names[0] + "/" + names[1], true
	}
	return names[0], true
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		packages := strings.Fields(line)
		from, _ := partOf(packages[0])
		for _, imported := range packages[1:] {
			to, ours := partOf(imported)
			if !ours || to == from {
				continue
			}
			allowed, restricted := mayImport[from]
			switch {
			case restricted && !slices.Contains(allowed, to),
				to == "web" && !strings.HasPrefix(from, "cmd/"),
				to == "internal/engine" && !slices.Contains(engineUsers, from):
				t.Errorf("%s imports %s", packages[0], imported)
			}
		}
	}
}
