package script_test

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine/script"
)

const (
	repliesFile = "testdata/replies.txt"
	replyMark   = "  => "
)

var record = flag.Bool("record", false, "record Redis's replies in "+repliesFile)

func recordedLines(t testing.TB) []string {
	text, err := os.ReadFile(repliesFile)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n")
}

func isReply(line string) bool  { return strings.HasPrefix(line, replyMark) }
func isScript(line string) bool { return !isReply(line) && !strings.HasPrefix(line, "#") }

// The scripts share one Runtime, so this also shows that none leaves a trace.
func TestRecordedReplies(t *testing.T) {
	if *record {
		recordReplies(t)
	}
	rt, lines := script.New(script.Options{}), recordedLines(t)
	for i, line := range lines {
		if !isScript(line) {
			continue
		}
		if got := replyMark + strconv.Quote(mustEval(t, rt, line)); got != lines[i+1] {
			t.Errorf("%s:%d: %s\n got %s\nwant %s", repliesFile, i+1, line, got, lines[i+1])
		}
	}
}

func recordReplies(t *testing.T) {
	redis := startRedis(t)
	var out strings.Builder
	for _, line := range slices.DeleteFunc(recordedLines(t), isReply) {
		if out.WriteString(line + "\n"); isScript(line) {
			out.WriteString(replyMark + strconv.Quote(redis(line)) + "\n")
		}
	}
	if err := os.WriteFile(repliesFile, []byte(out.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}
