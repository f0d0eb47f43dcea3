//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/vennkit/venn/internal/demo"
)

func TestDemoLeavesNothingBehind(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	p := launch(t, "--demo", "--data", filepath.Join(scratch, "mine"))
	if got, want := p.mustCall(t, "GET /query/count?q=country:*", ""), fmt.Sprintf(`{"count":%d}`, demo.Customers); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := errors.Join(p.cmd.Process.Signal(syscall.SIGINT), p.cmd.Wait()); err != nil {
		t.Fatalf("%v\n%s", err, &p.log)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
