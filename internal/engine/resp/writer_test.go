package resp_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine/resp"
)

func TestEncoder(t *testing.T) {
	for v3, want := range map[bool]string{
		false: "+OK|-ERR a  b|:-1|:42|:100|$1|x|$0||$-1|*-1|$3|1.5|:1|$2|12|$2|hi|*3|*4|*10|",
		true:  "+OK|-ERR a  b|:-1|:42|:100|$1|x|$0||_|_|,1.5|#t|(12|=6|txt:hi|*3|~4|%5|",
	} {
		e := &resp.Encoder{V3: v3}
		e.Simple("OK")
		e.Error("ERR a\r\nb")
		e.Int(-1)
		e.Int(42)
		e.Int(100)
		e.Bulk([]byte("x"))
		e.BulkString("")
		e.Null()
		e.NullArray()
		e.Double(1.5)
		e.Bool(true)
		e.BigNumber("12")
		e.Verbatim("txt", "hi")
		e.Array(3)
		e.Set(4)
		e.Map(5)
		if got := strings.ReplaceAll(string(e.Buf), "\r\n", "|"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAppendDouble(t *testing.T) {
	for f, want := range map[float64]string{
		0: "0", -3: "-3", 0.1: "0.1", 1e17: "100000000000000000", 1e30: "1e+30", 1.5e-7: "1.5e-7", 1e-20: "1e-20", math.Inf(-1): "-inf",
	} {
		if got := string(resp.AppendDouble(nil, f)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParseInt(t *testing.T) {
	for _, s := range []string{
		"0", "7", "-7", "007", "-0", "+1", " 1", "1 ", "", "-", "1.0",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "18446744073709551617",
	} {
		want, err := strconv.ParseInt(s, 10, 64)
		canonical := err == nil && strconv.FormatInt(want, 10) == s
		if got, ok := resp.ParseInt(s); ok != canonical || ok && got != want {
			t.Errorf("%q: got %d, %t", s, got, ok)
		}
	}
}
