package script

import lua "github.com/yuin/gopher-lua"

// These are read-only and shared by all machines.
var (
	globals = map[string]lua.LValue{}

	stringMeta = metaOperators.table()
	// visibleStringMeta is what getmetatable("") returns.
	visibleStringMeta *lua.LTable

	missingGlobalMeta = library{"__index": func(c call) int {
		name, ok := toText(c.L.Get(2))
		if !ok {
			return c.fail("Second argument to luaProtectedTableError must be a string or number")
		}
		return c.fail("Script attempted to access nonexistent global variable '" + name + "'")
	}}.table()
)

// init is needed because loadstring and the compiler refer to each other through globals.
func init() {
	baseLibrary().table().ForEach(func(name, f lua.LValue) { globals[name.String()] = f })
	globals["_VERSION"] = lua.LString(lua.LuaVersion)
	text := stringLibrary.table()
	for name, t := range map[string]*lua.LTable{
		"bit":       bitLibrary.table(),
		"cjson":     jsonTable(),
		"coroutine": coroutineLibrary.table(),
		"math":      mathTable(),
		"redis":     redisTable(),
		"string":    text,
		"table":     tableLibrary.table(),
	} {
		globals[name] = freeze(t)
	}
	stringMeta.RawSetString("__index", text)
	visible := newTable(nil)
	visible.RawSetString("__index", globals["string"])
	visibleStringMeta = freeze(visible)
}
