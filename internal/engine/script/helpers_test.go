package script_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"testing"

	"github.com/vennkit/venn/internal/engine/resp"
	"github.com/vennkit/venn/internal/engine/script"
	"github.com/vennkit/venn/internal/redisproc"
	"github.com/vennkit/venn/internal/storetest"
)

func list(text string) [][]byte { return bytes.Fields([]byte(text)) }

// eval returns a script's reply in RESP2, given KEYS {k} and ARGV {5, x}.
func eval(rt *script.Runtime, source string) (reply string, stopped error) {
	var out resp.Encoder
	if s, err := rt.Load([]byte(source)); err != nil {
		out.Error(err.Error())
	} else {
		stopped = rt.Run(s, &idleHost{}, list("k"), list("5 x"), &out)
	}
	return string(out.Buf), stopped
}

func mustEval(t *testing.T, rt *script.Runtime, source string) string {
	t.Helper()
	reply, err := eval(rt, source)
	if err != nil {
		t.Fatalf("%s\nwas stopped: %v", source, err)
	}
	return reply
}

// startRedis returns eval's counterpart on a real server.
func startRedis(t *testing.T) func(source string) string {
	if _, err := redisproc.Redis.Path(); err != nil {
		storetest.Missing(t, err)
	}
	server, err := redisproc.Redis.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	conn, err := net.Dial("tcp", server.Addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	in := bufio.NewReader(conn)
	return func(source string) string {
		var request resp.Encoder
		request.Array(6)
		for _, arg := range []string{"EVAL", source, "1", "k", "5", "x"} {
			request.BulkString(arg)
		}
		if _, err := conn.Write(request.Buf); err != nil {
			t.Fatal(err)
		}
		return readReply(t, in)
	}
}

func readReply(t *testing.T, in *bufio.Reader) string {
	reply, err := in.ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	switch n, _ := resp.ParseInt(reply[1 : len(reply)-2]); {
	case reply[0] == '*':
		for range n {
			reply += readReply(t, in)
		}
	case reply[0] == '$' && n >= 0:
		body := make([]byte, n+2)
		if _, err := io.ReadFull(in, body); err != nil {
			t.Fatal(err)
		}
		reply += string(body)
	}
	return reply
}
