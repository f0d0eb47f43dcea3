package redisproc_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/redisproc"
	"github.com/vennkit/venn/internal/storetest"
)

func TestAServerEndsWithATestThatCrashes(t *testing.T) {
	if os.Getenv("VENN_TEST_CRASH") != "" {
		fmt.Println(storetest.OwnRedis(t).Addr)
		os.Exit(1)
	}
	if _, err := redisproc.Redis.Path(); err != nil {
		storetest.Missing(t, err)
	}
	crashing := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	crashing.Env = append(os.Environ(), "VENN_TEST_CRASH=1", "TMPDIR="+t.TempDir())
	output, _ := crashing.Output() // it exits with 1
	addr := strings.TrimSpace(string(output))
	if !strings.HasPrefix(addr, "127.0.0.1:") {
		t.Fatalf("no server started: %s", output)
	}
	storetest.Eventually(t, func() error {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return nil
		}
		return errors.Join(errors.New("the server is still running"), conn.Close())
	})
}
