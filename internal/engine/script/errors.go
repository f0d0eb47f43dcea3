package script

import (
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// thrown is a Lua error in flight, as a panic.
type thrown struct {
	opaque
	value lua.LValue
}

// throw raises value as a Lua error. It does not return.
func throw(L *lua.LState, value lua.LValue) int {
	L.Error(&thrown{value: value}, 0)
	return 0
}

// try calls the function at the bottom of an idle thread's stack with the rest as
// arguments. After an error the thread can be inspected but not used again.
func try(L *lua.LState, results int) (err *thrown) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(*thrown); err == nil {
				panic(cause)
			}
		}
	}()
	L.Call(L.GetTop()-1, results)
	return nil
}

// Other types reach plainMeta or stringMeta, so what is left here concerns tables.
var rewordings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`(?s)attempt to index a non-table object\((\w+)\).*`), "attempt to index a $1 value"},
	{regexp.MustCompile(`attempt to call a non-function object$`), "attempt to call a table value"},
	{regexp.MustCompile(`(cannot perform \w+ operation between .*|__unm undefined)$`), "attempt to perform arithmetic on a table value"},
	{regexp.MustCompile(`too many recursions in (\w+)$`), "loop in $1"},
	{regexp.MustCompile(`compare (?:(nil) with nil|(boolean) with boolean|(table) with table|(function) with function)$`), "compare two $1$2$3$4 values"},
}

// raise is gopher-lua's panic hook. It puts the interpreter's own errors in Lua's words.
func raise(L *lua.LState) {
	value := L.Get(-1)
	if err, ok := value.(*thrown); ok {
		panic(err)
	}
	message := value.String()
	if strings.HasSuffix(message, "registry overflow") || strings.HasSuffix(message, "stack overflow") {
		panic(stopStack)
	}
	for _, r := range rewordings {
		message = r.from.ReplaceAllString(message, r.to)
	}
	panic(&thrown{value: lua.LString(message)})
}

// position returns "name:line: " for the Lua function at a level of the stack, or "".
func position(L *lua.LState, level int) string {
	at := L.Where(level)
	if at == "" || at == "[G]:" {
		return ""
	}
	return at + " "
}
