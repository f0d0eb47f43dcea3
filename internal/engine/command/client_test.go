package command_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/redisproc"
)

// A reply keeps the wire types that a client library would blur.
type reply struct {
	kind  byte
	text  string
	items []reply
}

func (r reply) String() string {
	if r.items != nil {
		return fmt.Sprintf("%c%v", r.kind, r.items)
	}
	return string(r.kind) + r.text
}

func (r reply) texts() []string {
	texts := make([]string, len(r.items))
	for i, item := range r.items {
		texts[i] = item.text
	}
	return texts
}

// sorted orders the items, in groups of the given size.
func (r reply) sorted(group int) reply {
	if len(r.items) > 0 {
		groups := slices.Collect(slices.Chunk(r.items, group))
		slices.SortFunc(groups, func(a, b []reply) int { return strings.Compare(a[0].text, b[0].text) })
		r.items = slices.Concat(groups...)
	}
	return r
}

type client struct {
	t    testing.TB
	conn io.ReadWriter
	in   *bufio.Reader
}

func newClient(t testing.TB, conn net.Conn, err error) *client {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return &client{t, conn, bufio.NewReader(conn)}
}

func open(t testing.TB, options engine.Options) *engine.Engine {
	t.Helper()
	e, err := engine.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func dial(t testing.TB, e *engine.Engine) *client {
	t.Helper()
	conn, err := e.Dial(t.Context(), "", "")
	return newClient(t, conn, err)
}

func connect(t testing.TB, addr string) *client {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	return newClient(t, conn, err)
}

func listen(t testing.TB, e *engine.Engine, access engine.Access) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = e.Serve(listener, access) }()
	return listener.Addr().String()
}

// realRedis starts the release of Redis that the engine follows.
func realRedis(t *testing.T) *client {
	t.Helper()
	missing := t.Skipf
	if os.Getenv("CI") != "" {
		missing = t.Fatalf
	}
	for _, program := range []redisproc.Program{{Name: "redis-server", Variable: "VENN_REDIS7_SERVER"}, redisproc.Redis} {
		if _, err := program.Path(); err != nil {
			continue
		}
		server, err := program.Start()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(server.Stop)
		if c := connect(t, server.Addr); strings.Contains(c.do("INFO", "server").text, "redis_version:7.0.") {
			return c
		}
	}
	missing("Redis 7.0 is not installed; put it on PATH or in VENN_REDIS7_SERVER")
	return nil
}

func encode(args ...string) []byte {
	frame := fmt.Appendf(nil, "*%d\r\n", len(args))
	for _, arg := range args {
		frame = fmt.Appendf(frame, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return frame
}

func (c *client) write(frames []byte) {
	c.t.Helper()
	if _, err := c.conn.Write(frames); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) do(args ...string) reply {
	c.t.Helper()
	c.write(encode(args...))
	return c.read()
}

// expect runs a command of space-separated words, whose reply must start with want.
func (c *client) expect(command, want string) {
	c.t.Helper()
	if got := c.do(strings.Fields(command)...).String(); !strings.HasPrefix(got, want) {
		c.t.Fatalf("%s: got %s, want %s", command, got, want)
	}
}

func (c *client) read() reply {
	c.t.Helper()
	line, err := c.in.ReadString('\n')
	if err != nil {
		c.t.Fatal(err)
	}
	r := reply{kind: line[0], text: strings.TrimSuffix(line[1:], "\r\n")}
	n, _ := strconv.Atoi(r.text)
	switch {
	case n < 0:
	case r.kind == '$' || r.kind == '=':
		body := make([]byte, n+2)
		if _, err := io.ReadFull(c.in, body); err != nil {
			c.t.Fatal(err)
		}
		r.text = string(body[:n])
	case r.kind == '*' || r.kind == '~' || r.kind == '%':
		if r.kind == '%' {
			n *= 2
		}
		r.text, r.items = "", make([]reply, n)
		for i := range r.items {
			r.items[i] = c.read()
		}
	}
	return r
}

// dump describes every key, with its value and deadline.
func (c *client) dump() map[string]string {
	c.t.Helper()
	all := map[string]string{}
	for _, key := range c.do("KEYS", "*").texts() {
		var value any
		switch c.do("TYPE", key).text {
		case "set":
			value = c.do("SMEMBERS", key).sorted(1).texts()
		case "hash":
			value = c.do("HGETALL", key).sorted(2).texts()
		case "zset":
			value = c.do("ZRANGE", key, "0", "-1", "WITHSCORES")
		default:
			value = c.do("GET", key)
		}
		all[key] = fmt.Sprint(value, c.do("PEXPIRETIME", key))
	}
	return all
}

func (c *client) info(field string) int {
	c.t.Helper()
	_, rest, _ := strings.Cut(c.do("INFO").text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	n, err := strconv.Atoi(value)
	if err != nil {
		c.t.Fatalf("INFO has no number %s", field)
	}
	return n
}

func numbered(prefix string, from, to int) []string {
	var names []string
	for i := from; i < to; i++ {
		names = append(names, prefix+strconv.Itoa(i))
	}
	return names
}
