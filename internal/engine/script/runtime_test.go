package script_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vennkit/venn/internal/engine/resp"
	"github.com/vennkit/venn/internal/engine/script"
)

func TestRunawaysAreStopped(t *testing.T) {
	const slow, greedy, deep = "ran for more than", "of memory", "stack"
	for _, c := range []struct{ why, source string }{
		{slow, `while true do end`},
		{slow, `repeat until false`},
		{slow, `for i=1,math.huge do end`},
		{slow, `for _ in tostring,1 do end`},
		{slow, `local function f() return f() end f()`},
		{slow, `local function f(n) if n>0 then f(n-1) f(n-1) end end f(99)`},
		{slow, `local t=setmetatable({},{__index=function(t,n) return n>0 and t[n-1]==t[n-1] end}) return t[99]`},
		{slow, `while true do pcall(function() while true do end end) end`},
		{slow, `xpcall(error,function() while true do end end)`},
		{slow, `coroutine.resume(coroutine.create(function() while true do end end))`},
		{slow, `loadstring('while true do end')()`},
		{slow, `while true do redis.pcall('PING') end`},
		{slow, `string.find(('a'):rep(50),('a*'):rep(30)..'b')`},
		{slow, `table.insert({},-2^30,1)`},
		{deep, `local function f() return 1+f() end f()`},
		{deep, `local function f() pcall(f) end f()`},
		{deep, `local function f() coroutine.wrap(f)() end f()`},
		{deep, `local function f(...) return 1+f(1,2,3,4,5,6,7,8,9,...) end f()`},
		{deep, `local function f() string.gsub('a','a',f) end f()`},
		{deep, `string.find(('a'):rep(1e5),('a?'):rep(1e5))`},
		{greedy, `local s='x' while true do s=s..s end`},
		{greedy, `pcall(string.rep,'x',1e12)`},
		{greedy, `local t,s={},('x'):rep(1000) while true do t[#t+1]=s..#t end`},
		{greedy, `local t while true do t={t,t,t,t,t,t,t,t} end`},
		{greedy, `local t={} t[60000000]=1`},
		{greedy, `local t={[60000000]=1}`},
		{greedy, `rawset({},60000000,1)`},
		{greedy, `local s=('x'):rep(1e5) s:gsub('.',s)`},
		{greedy, `local s,t=('x'):rep(1e6),{} for i=1,1e4 do t[i]=s end table.concat(t)`},
		{greedy, `local t={('x'):rep(1e4)} for i=1,60 do t={t,t} end return t`},
		{greedy, `local t={('x'):rep(1e4)} for i=1,60 do t={t,t} end cjson.encode(t)`},
		{greedy, `local s,t=('x'):rep(1e6),{} for i=1,7000 do t[i]=s end redis.call('SADD',unpack(t))`},
		{greedy, `local t={} while true do t[#t+1]=coroutine.create(function() end) end`},
	} {
		t.Run(c.source, func(t *testing.T) {
			opts := map[string]script.Options{
				slow:   {TimeLimit: 20 * time.Millisecond},
				greedy: {TimeLimit: time.Minute, MemoryLimit: 16 << 20},
				deep:   {TimeLimit: time.Minute},
			}[c.why]
			runtime.GC()
			rt := script.New(opts)
			if reply, err := eval(rt, c.source); err == nil || !strings.Contains(err.Error(), c.why) || reply != "" {
				t.Errorf("got reply %.80q and error %v", reply, err)
			}
			if reply := mustEval(t, rt, "return 1"); reply != ":1\r\n" {
				t.Errorf("the next script replied %q", reply)
			}
		})
	}
}

func TestKill(t *testing.T) {
	rt := script.New(script.Options{TimeLimit: time.Hour})
	if rt.Kill() {
		t.Error("killed a script when none ran")
	}
	go func() {
		for !rt.Kill() {
			time.Sleep(time.Millisecond)
		}
	}()
	if _, err := eval(rt, `while true do end`); err == nil || !strings.Contains(err.Error(), "SCRIPT KILL") {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsCarriedOver(t *testing.T) {
	rt := script.New(script.Options{})
	for range 20 { // the pool may hand out a new machine now and then
		mustEval(t, rt, `KEYS.x=1 ARGV[9]=1 setmetatable(ARGV,{__index=function() return 1 end}) redis.setresp(3)`)
		if got := mustEval(t, rt, `return KEYS.x~=nil or ARGV[9]~=nil or ARGV.y~=nil`); got != "$-1\r\n" {
			t.Fatalf("got %q", got)
		}
	}
	for _, name := range []string{"setfenv", "getfenv", "newproxy", "os", "package", "module"} {
		if got := mustEval(t, rt, "return "+name); !strings.Contains(got, "nonexistent global variable") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\nreturn +":                 "-ERR Error compiling script (new function): user_script:2: ",
		"if true then":               "near '<eof>'",
		"::top:: goto top":           "Error compiling script",
		"break":                      "no loop to break",
		"#!lua":                      "-ERR Invalid script shebang",
		"#!js\nreturn":               "-ERR Unexpected engine in script shebang: #!js",
		"#!lua name=x\nreturn":       "-ERR Unknown lua shebang option: name=x",
		"#!lua flags=allow-oom,x\n":  "-ERR Unexpected flag in script shebang: x",
		"#!lua flags=\n\nerror('x')": "user_script:3: x",
		strings.Repeat(" ", 5<<20):   "longer than",
		"return " + strings.Repeat("-(", 50000) + "1" + strings.Repeat(")", 50000): "too many syntax levels",
		strings.Repeat("do local f=function() end end ", 5000):                     "too many constants and functions",
	} {
		if got := mustEval(t, script.New(script.Options{}), source); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %q, want %q", source, got, want)
		}
	}
}

func TestCache(t *testing.T) {
	rt := script.New(script.Options{})
	s, err := rt.Load([]byte("#!lua flags=no-writes,allow-oom\nreturn 1"))
	if err != nil || !s.Shebang || !s.NoWrites || !s.AllowOOM {
		t.Fatalf("got %+v, %v", s, err)
	}
	sha := bytes.ToUpper([]byte(s.SHA))
	if rt.Lookup(sha) != s {
		t.Fatal("not found by its SHA in capitals")
	}
	var flood [][]byte
	for i := range 40 {
		once, err := rt.Load(fmt.Appendf(nil, "return %d%s", i, strings.Repeat(" ", 1<<20)))
		if err != nil {
			t.Fatal(err)
		}
		flood = append(flood, []byte(once.SHA))
	}
	kept := 0
	for _, sha := range flood {
		if rt.Lookup(sha) != nil {
			kept++
		}
	}
	if kept == len(flood) || rt.Lookup(sha) != s {
		t.Errorf("kept %d one-off scripts, and for the one in use found %v", kept, rt.Lookup(sha))
	}
	if rt.Flush(); rt.Lookup(sha) != nil {
		t.Error("found after Flush")
	}
}

// echoHost replies with one value of each type, after noting what it was asked.
type echoHost struct{ asked []string }

func (h *echoHost) SetRepl(logged bool) { h.asked = append(h.asked, fmt.Sprint(logged)) }

func (h *echoHost) Call(args [][]byte, w resp.Writer) {
	h.asked = append(h.asked, string(bytes.Join(args, []byte(" "))))
	w.Array(9)
	w.Simple("OK")
	w.Error("ERR inner")
	w.Double(1.5)
	w.Bool(true)
	w.BigNumber("12")
	w.Verbatim("txt", "hi")
	w.Set(1)
	w.BulkString("m")
	w.Map(1)
	w.BulkString("k")
	w.Array(0)
	w.Null()
}

func TestHostConversation(t *testing.T) {
	var log bytes.Buffer
	rt := script.New(script.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	s, err := rt.Load([]byte(`redis.setresp(ARGV[1]) redis.log(redis.LOG_WARNING, 'low', 3)
		redis.set_repl(redis.REPL_NONE) redis.set_repl(redis.REPL_ALL) return redis.call('X', 0.1, 2^53, -7)`))
	if err != nil {
		t.Fatal(err)
	}
	for version, want := range map[string]string{
		"2": "*9 +OK -ERR inner $3 1.5 :1 $2 12 $2 hi *1 $1 m *2 $1 k *0 _ ",
		"3": "*8 +OK -ERR inner ,1.5 #t (12 =6 txt:hi ~1 $1 m %1 $1 k *0 ",
	} {
		host, out := &echoHost{}, &resp.Encoder{V3: true}
		if err := rt.Run(s, host, nil, list(version), out); err != nil {
			t.Fatal(err)
		}
		if got := strings.ReplaceAll(string(out.Buf), "\r\n", " "); got != want {
			t.Errorf("RESP%s: got %q, want %q", version, got, want)
		}
		if got := strings.Join(host.asked, "|"); got != "false|true|X 0.1 9007199254740992 -7" {
			t.Errorf("the host was asked %q", got)
		}
	}
	if !strings.Contains(log.String(), `level=WARN msg="script log" message="low 3"`) {
		t.Errorf("logged %q", &log)
	}
}

func TestConcurrentRuns(t *testing.T) {
	rt := script.New(script.Options{})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 200 {
				got, err := eval(rt, `local n=0 for _ in pairs(string) do n=n+1 end pcall(error) return KEYS[1]..ARGV[2]:upper()`)
				if got != "$2\r\nkX\r\n" {
					t.Errorf("got %q, %v", got, err)
				}
			}
		})
	}
	group.Wait()
}

func FuzzScript(f *testing.F) {
	for _, line := range recordedLines(f) {
		if isScript(line) {
			f.Add(line)
		}
	}
	rt := script.New(script.Options{TimeLimit: 50 * time.Millisecond, MemoryLimit: 32 << 20})
	f.Fuzz(func(t *testing.T, source string) {
		reply, err := eval(rt, source)
		if (err == nil) == (reply == "") || strings.Contains(fmt.Sprint(err, reply), "internal error") {
			t.Errorf("got reply %q and error %v", reply, err)
		}
	})
}
