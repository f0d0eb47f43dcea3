package script

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// coroutine runs a thread on a Go coroutine. gopher-lua's own would swallow the
// panic that stops a runaway.
type coroutine struct {
	L      *lua.LState
	status string
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()
	err    *thrown
}

// abandoned unwinds a coroutine that is still suspended when its script ends.
var abandoned = &thrown{}

var coroutineLibrary = library{
	"create": func(c call) int { return c.push(c.newCoroutine().L) },
	"resume": func(c call) int {
		co := c.coroutineArg()
		c.L.Remove(1)
		if failure := c.resume(co); failure != nil {
			return c.push(lua.LFalse, failure)
		}
		c.L.Insert(lua.LTrue, 1)
		return c.L.GetTop()
	},
	"running": func(c call) int {
		if c.coroutines[c.L] == nil {
			return c.push(lua.LNil)
		}
		return c.push(c.L)
	},
	"status": func(c call) int { return c.pushString(c.coroutineArg().status) },
	"wrap": func(c call) int {
		co := c.newCoroutine()
		return c.push(builtin("wrap", func(c call) int {
			failure := c.resume(co)
			if failure == nil {
				return c.L.GetTop()
			}
			if text, ok := toText(failure); ok {
				return c.fail(text)
			}
			return throw(c.L, failure)
		}))
	},
	"yield": func(c call) int {
		co := c.coroutines[c.L]
		if co == nil {
			return throw(c.L, lua.LString("attempt to yield across metamethod/C-call boundary"))
		}
		if !co.yield(struct{}{}) {
			panic(abandoned)
		}
		return c.L.GetTop()
	},
}

func (c call) coroutineArg() *coroutine {
	L, ok := c.L.Get(1).(*lua.LState)
	if !ok {
		c.badArg(1, "coroutine expected")
	}
	return c.coroutines[L]
}

func (c call) newCoroutine() *coroutine {
	f, ok := c.L.Get(1).(*lua.LFunction)
	if !ok || f.IsG {
		c.badArg(1, "Lua function expected")
	}
	c.spend(roundFuel)
	co := &coroutine{L: c.newThread(), status: "suspended"}
	co.L.Push(f)
	co.resume, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		co.yield = yield
		co.err = try(co.L, lua.MultRet)
	})
	if c.coroutines == nil {
		c.coroutines = map[*lua.LState]*coroutine{}
	}
	c.coroutines[co.L] = co
	return co
}

// resume trades c's arguments for what co yields or returns, or returns its error.
func (c call) resume(co *coroutine) (failure lua.LValue) {
	if co.status != "suspended" {
		return lua.LString("cannot resume " + co.status + " coroutine")
	}
	if caller := c.coroutines[c.L]; caller != nil {
		caller.status = "normal"
		defer func() { caller.status = "running" }()
	}
	c.descend()
	c.L.XMoveTo(co.L, c.L.GetTop())
	co.status = "running"
	_, yielded := co.resume()
	c.depth--
	if co.status = "dead"; yielded {
		co.status = "suspended"
	}
	if co.err != nil {
		return co.err.value
	}
	co.L.XMoveTo(c.L, co.L.GetTop())
	return nil
}

func (m *machine) endCoroutines() {
	if m.coroutines == nil {
		return
	}
	for _, co := range m.coroutines {
		co.stop()
	}
	m.coroutines = nil
}
