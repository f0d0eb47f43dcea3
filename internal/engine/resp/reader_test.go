package resp_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/vennkit/venn/internal/engine/resp"
)

// transcript lists the commands in src and then the error, unless that is io.EOF.
func transcript(src io.Reader, limits resp.Limits) string {
	r := resp.NewReader(src)
	r.Limits = limits
	var out strings.Builder
	for {
		args, err := r.Read()
		if errors.Is(err, io.EOF) {
			return out.String()
		} else if err != nil {
			return out.String() + strings.TrimPrefix(err.Error(), "Protocol error: ")
		}
		fmt.Fprintf(&out, "%q", args)
	}
}

var readCases = map[string]string{
	"*2\r\n$4\r\nECHO\r\n$0\r\n\r\n":           `["ECHO" ""]`,
	"*1\r\n$12\r\na\r\nb\x00c\xffdefgh\r\n":    `["a\r\nb\x00c\xffdefgh"]`,
	"*0\r\n*-1\r\n\r\n  \nPING\n":              `["PING"]`,
	"PING\r\n*1\r\n$1\r\na\r\n*2\r\n$1\r\nb\r": `["PING"]["a"]`,
	"SADD  k\t\"a b\" 'c\\'d\\n' \"\"\r\n":     `["SADD" "k" "a b" "c'd\\n" ""]`,
	`x"\x41\xZ\n\"" y` + "\n":                  `["xAxZ\n\"" "y"]`,
	"a \"b\n":                                  "unbalanced quotes in request",
	"a 'b'c\n":                                 "unbalanced quotes in request",
	"*x\r\n":                                   "invalid multibulk length",
	"*01\r\n":                                  "invalid multibulk length",
	"*99999999999\r\n":                         "invalid multibulk length",
	"*1\r\n:1\r\n":                             "expected '$', got ':'",
	"*1\r\n$-1\r\n":                            "invalid bulk length",
	"*1\r\n$536870913\r\n":                     "invalid bulk length",
	strings.Repeat("a", 70000):                 "too big inline request",
	"*" + strings.Repeat("1", 70000):           "too big mbulk count string",
	"*1\r\n$" + strings.Repeat("1", 70000):     "too big bulk count string",
}

func TestRead(t *testing.T) {
	for input, want := range readCases {
		for _, src := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			if got := transcript(src, resp.DefaultLimits); got != want {
				t.Errorf("%.40q: got %s, want %s", input, got, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		limits      resp.Limits
		input, want string
	}{
		{resp.BeforeAuth, "*11\r\n", "unauthenticated multibulk length"},
		{resp.BeforeAuth, "*1\r\n$16385\r\n", "unauthenticated bulk length"},
		{resp.Limits{Args: 9, Bulk: 9, Frame: 20}, "*2\r\n$5\r\nhello\r\n$5\r\n", "too big request"},
	} {
		if got := transcript(strings.NewReader(c.input), c.limits); got != c.want {
			t.Errorf("%q: got %s, want %s", c.input, got, c.want)
		}
	}
}

func TestDeclaredLengthAllocatesNothing(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	transcript(strings.NewReader("*16000000\r\n$500000000\r\nabc"), resp.DefaultLimits)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestPipelineIsOneBatchWithoutAllocation(t *testing.T) {
	src, input := &strings.Reader{}, "*2\r\n$1\r\na\r\n$1\r\nb\r\nc \"d\"\r\n"
	r := resp.NewReader(src)
	allocations := testing.AllocsPerRun(100, func() {
		src.Reset(input)
		first, _ := r.Read()
		second, _ := r.Next()
		if third, _ := r.Next(); string(first[1]) != "b" || string(second[1]) != "d" || third != nil {
			t.Fatalf("got %q, %q, %q", first, second, third)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestCommandsLargerThanTheBuffer(t *testing.T) {
	var e resp.Encoder
	sizes := []int{3 << 20, 1, 20000, 5 << 20, 0}
	for _, size := range sizes {
		e.Array(1)
		e.Bulk(bytes.Repeat([]byte{byte(size)}, size))
	}
	r := resp.NewReader(iotest.HalfReader(bytes.NewReader(e.Buf)))
	for _, size := range sizes {
		if args, err := r.Read(); err != nil || !bytes.Equal(args[0], bytes.Repeat([]byte{byte(size)}, size)) {
			t.Fatalf("%d bytes were misread: %v", size, err)
		}
	}
}

// How the bytes are split up must make no difference, and any bytes must survive as an argument.
func FuzzRead(f *testing.F) {
	for input := range readCases {
		f.Add(input[:min(len(input), 100)])
	}
	f.Fuzz(func(t *testing.T, input string) {
		input = input[:min(len(input), 60000)]
		whole := transcript(strings.NewReader(input), resp.DefaultLimits)
		if split := transcript(iotest.OneByteReader(strings.NewReader(input)), resp.DefaultLimits); split != whole {
			t.Errorf("whole: %s\nsplit: %s", whole, split)
		}
		var e resp.Encoder
		e.Array(1)
		e.BulkString(input)
		if got := transcript(bytes.NewReader(e.Buf), resp.DefaultLimits); got != fmt.Sprintf("[%q]", input) {
			t.Errorf("read back as %s", got)
		}
	})
}
