package script

import (
	"cmp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/vennkit/venn/internal/engine/resp"
)

const (
	scriptName = "user_script"

	// Lua 5.1's limits.
	maxFrames  = 20000
	maxNesting = 200 // of pcall and coroutines
	maxResults = 8000

	// Deeply nested threads get few frames, which bounds the Go stack beneath them all.
	roomyNesting = 4
	fewFrames    = 1000

	keepValues = 1 << 17
)

// machine runs one script at a time. Everything a script can reach is either
// read-only or dropped by reset.
type machine struct {
	opaque
	budget
	slabs

	shared *lua.Global
	// threads[0] runs the script and threads[n] a pcall n deep. An error closes every
	// upvalue of its thread, so it must not be the thread of the code that goes on.
	threads    []*lua.LState
	depth      int
	coroutines map[*lua.LState]*coroutine

	main       lua.LFunction
	keys, argv lua.LTable

	host    Host
	command [][]byte
	result  resultBuilder
	random  uint64 // 0 until seeded
}

func newMachine(rt *Runtime) *machine {
	m := &machine{budget: budget{rt: rt}, threads: make([]*lua.LState, maxNesting+1)}
	L := m.thread()
	L.G.Registry.Metatable = m
	for _, v := range []lua.LValue{lua.LNil, lua.LTrue, lua.LNumber(0), &m.main, L} {
		L.SetMetatable(v, plainMeta)
	}
	L.SetMetatable(lua.LString(""), stringMeta)

	env := &lua.LTable{Metatable: missingGlobalMeta}
	for name, value := range globals {
		env.RawSetString(name, value)
	}
	m.main.Env = freeze(env)
	env.RawSetString("_G", m.main.Env)
	env.RawSetString("KEYS", &m.keys)
	env.RawSetString("ARGV", &m.argv)
	return m
}

func machineOf(L *lua.LState) *machine { return L.G.Registry.Metatable.(*machine) }

func (m *machine) newThread() *lua.LState {
	opts := lua.Options{
		SkipOpenLibs: true, MinimizeStackMemory: true, CallStackSize: maxFrames,
		RegistrySize: 256, RegistryGrowStep: 8 << 10, RegistryMaxSize: 512 << 10,
	}
	if m.depth > roomyNesting {
		opts.CallStackSize = fewFrames
	}
	L := lua.NewState(opts)
	m.shared = cmp.Or(m.shared, L.G)
	L.G, L.Panic = m.shared, raise
	return L
}

// thread returns the idle thread for the current depth.
func (m *machine) thread() *lua.LState {
	if m.threads[m.depth] == nil {
		m.threads[m.depth] = m.newThread()
	}
	return m.threads[m.depth]
}

func (m *machine) descend() {
	if m.depth++; m.depth > maxNesting {
		panic(stopStack)
	}
	m.spend(functionFuel)
}

func (m *machine) run(s *Script, host Host, keys, args [][]byte, w resp.Writer) {
	m.host, m.main.Proto = host, s.proto
	m.expect(len(keys) + len(args))
	m.fill(&m.keys, keys)
	m.fill(&m.argv, args)
	L := m.thread()
	L.Push(&m.main)
	L.Push(&m.keys)
	L.Push(&m.argv)
	if err := try(L, 1); err != nil {
		m.threads[0] = nil
		w.Error(errorReply(L, s, err.value))
		return
	}
	reply := L.Get(1)
	L.Pop(1)
	m.writeReply(reply, w)
}

// fill makes t a list of views of values.
func (m *machine) fill(t *lua.LTable, values [][]byte) {
	t.Metatable = lua.LNil
	array := *arrayOf(t)
	for _, v := range values {
		array = append(array, m.str(asString(v)))
	}
	*arrayOf(t) = array
}

func (m *machine) reset() {
	for _, t := range [...]*lua.LTable{&m.keys, &m.argv} {
		array := *arrayOf(t)
		*t = lua.LTable{}
		if clear(array); cap(array) <= keepValues {
			*arrayOf(t) = array[:0]
		}
	}
	m.slabs.reset()
	m.host, m.result.resp3, m.random = nil, false, 0
}

// errorReply words an error that ended a script. L is as the error left it.
func errorReply(L *lua.LState, s *Script, value lua.LValue) string {
	message := "ERR " + plainText(value)
	if t, ok := value.(*lua.LTable); ok {
		if message, ok = toText(t.RawGetString("err")); !ok {
			message = "ERR unknown error"
		}
	}
	at := cmp.Or(position(L, 0), position(L, 1))
	return message + " script: " + s.SHA + ", on @" + strings.TrimSuffix(at, ": ") + "."
}
