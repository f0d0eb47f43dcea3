package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// transcript matches a command after its prompt, and the output shown below it.
var transcript = regexp.MustCompile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:[^$`\n].*\n)*)")

func TestTheGuideDoesWhatItShows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the guide quotes for a POSIX shell")
	}
	guide, err := os.ReadFile("../../docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/shop")); err != nil {
		t.Fatal(err)
	}
	// Someone who has followed the guide has left a store there.
	if err := os.RemoveAll(filepath.Join(dir, "venn-data")); err != nil {
		t.Fatal(err)
	}
	steps := transcript.FindAllStringSubmatch(string(guide), -1)
	if prompts := strings.Count(string(guide), "\n$ "); prompts == 0 || len(steps) != prompts {
		t.Fatalf("found %d of the guide's %d commands", len(steps), prompts)
	}
	for _, step := range steps {
		command := exec.CommandContext(t.Context(), "sh", "-c", step[1])
		command.Dir = dir
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", step[1], err, output)
		}
		// The guide may leave lines out.
		for line := range strings.Lines(step[2]) {
			if line != "…\n" && !strings.Contains("\n"+string(output), "\n"+line) {
				t.Errorf("%s does not print %q:\n%s", step[1], line, output)
			}
		}
	}
}
