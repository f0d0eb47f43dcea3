package script_test

import (
	"fmt"
	"testing"

	"github.com/vennkit/venn/internal/engine/resp"
	"github.com/vennkit/venn/internal/engine/script"
)

// idleHost answers SMEMBERS with its members and anything else with 1.
type idleHost struct{ members [][]byte }

func (*idleHost) SetRepl(bool) {}

func (h *idleHost) Call(args [][]byte, w resp.Writer) {
	if string(args[0]) != "SMEMBERS" {
		w.Int(1)
		return
	}
	w.Set(len(h.members))
	for _, m := range h.members {
		w.Bulk(m)
	}
}

func words(n int) [][]byte {
	list := make([][]byte, n)
	for i := range list {
		list[i] = fmt.Appendf(nil, "user%d@example.com", i)
	}
	return list
}

func BenchmarkRun(b *testing.B) {
	for _, bench := range []struct {
		name, source string
		keys, args   int
	}{
		{"two SADDs", `redis.call('SADD', KEYS[1], ARGV[1]) return redis.call('SADD', KEYS[2], ARGV[2])`, 2, 2},
		{"bulk", `local n = 0 for i = 1, #KEYS do n = n + redis.call('SADD', KEYS[i], unpack(ARGV, i*10-9, i*10)) end return n`, 2000, 20000},
		{"5000 members", `return redis.call('SMEMBERS', KEYS[1])`, 1, 0},
		{"fill 10000", `local t = {} for i = 1, 10000 do t[i] = 'k' .. i end local u = {} for _, v in ipairs(t) do u[#u+1] = v end return #u`, 0, 0},
		{"pcall", `return pcall(function() return redis.call('SADD', KEYS[1], ARGV[1]) end)`, 1, 1},
	} {
		b.Run(bench.name, func(b *testing.B) {
			rt := script.New(script.Options{})
			s, err := rt.Load([]byte(bench.source))
			if err != nil {
				b.Fatal(err)
			}
			host, keys, args, out := &idleHost{words(5000)}, words(bench.keys), words(bench.args), &resp.Encoder{}
			b.ReportAllocs()
			for b.Loop() {
				out.Buf = out.Buf[:0]
				if err := rt.Run(s, host, keys, args, out); err != nil || out.Buf[0] == '-' {
					b.Fatal(err, string(out.Buf))
				}
			}
		})
	}
}
