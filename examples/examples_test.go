package examples_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The examples are built as another module, which cannot import Venn's internal packages.
func TestExamplesRunFromAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds three programs")
	}
	const module = "github.com/vennkit/venn"
	dir := t.TempDir()
	root, rootErr := filepath.Abs("..")
	mod, modErr := os.ReadFile("../go.mod")
	sum, sumErr := os.ReadFile("../go.sum")
	own := strings.Replace(string(mod), module, "example.com/shop", 1) +
		"\nrequire " + module + " v0.0.0\nreplace " + module + ` => "` + filepath.ToSlash(root) + "\"\n"
	if err := errors.Join(rootErr, modErr, sumErr, os.CopyFS(dir, os.DirFS(".")),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(own), 0o600), os.WriteFile(filepath.Join(dir, "go.sum"), sum, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, example := range []struct{ name, want string }{
		{"tagging", "gold without tea: 1\nann and bob share: [tea]\n"},
		{"lottery", "wins a teapot\nthe receipt verifies\n"},
		{"social", "ann's friends: [bob]\nann might follow cy because of [bob]\n"},
	} {
		run := exec.CommandContext(t.Context(), "go", "run", "-ldflags=-w", "./"+example.name)
		run.Dir = dir
		if out, err := run.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), example.want) {
			t.Errorf("%s: %v\n%s", example.name, err, out)
		}
	}
}
