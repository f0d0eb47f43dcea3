package script_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// grammar makes random programs that end, and that mostly run without an error.
// <x> expands rule x, whose first choice must not recurse.
var grammar = map[string][]string{
	"var":   {"a", "b", "c"}, // hold anything
	"nvar":  {"i", "j", "k"}, // hold numbers
	"field": {"t.x", "t.y", "t[1]", "t[2]", "t[<num>%4]", "u.x", "u[1]"},
	"const": {"nil", "true", "false", "0", "1", "2.5", "'s'", "'10'"},
	"num": {
		"<nvar>", "1", "2", "7", "010", "(0.1)", "'3'+0", "(<num>+<num>)", "(<num>-<num>)", "(<num>*<num>%97)", "(<num>/4)", "-(<num>)",
		"#<str>", "(<any> and <num> or <num>)", "select('#',<list>)", "bump()", "(id(<num>))", "math.floor(<num>)", "tonumber(<num>..'')",
	},
	"str": {"'ab'", "(<str>..<str>)", "(<num>..<str>..<num>)", "tostring(<num>)", "type((<any>))", "(<str>):sub(<num>,<num>)", "show(<table>)"},
	"any": {
		"<var>", "<var>", "<const>", "<const>", "<num>", "<str>", "<field>", "not <any>", "(<any> and <any>)", "(<any> or <any>)", "<any> and <any>",
		"<any> or <any>", "(<any>)==(<any>)", "(<any>)~=(<any>)", "<num> < <num>", "<num> >= <num>", "<str> <= <str>", "(<multi>)", "<multi>",
	},
	"multi": {"id()", "id(<list>)", "...", "obj:get(<list>)", "unpack({<list>},1,2)", "(<function>)(<list>)", "(pcall(<function>,<list>))"},
	"list":  {"<any>", "<any>,<any>", "<any>,<list>", "<multi>"},
	"table": {"{}", "{<list>}", "{x=<any>,<list>}", "{<list>,y=<any>}", "{[<num>%4]=<any>}"},
	"function": {
		"function(...) return ... end", "function(a,...) <block> return <list> end", "function(c,b,...) <block> return <multi> end",
		"function(...) <block> error('x') end",
	},
	"target": {"<var>", "<var>", "<field>"},
	"block":  {"<stmt>", "<stmt>; <stmt>", "<stmt>; <block>"},
	"body":   {"<block>", "<block>; if <any> then break end", "if <any> then <block>; break end <block>", "do <keep>; if <any> then break end end"},
	"keep":   {"local <var>=<any>; keep(function() return a,b,c,i end)", "keep(function() <nvar>=<nvar>+1 return <var>,j,k end)"},
	"stmt": {
		"note(<list>)", "note(a,b,c,i,j,k)", "<target>=<any>", "<var>=<any>", "<nvar>=<num>", "<target>,<target>=<list>", "<var>,<target>,<var>=<list>",
		"<nvar>,<nvar>=<num>,<num>", "t,u=u,t", "local <var>=<any>", "local <var>,<var>=<list>", "local <var>", "local <nvar>=<num>", "<keep>",
		"if <any> then <block> end", "if <any> then <block> elseif <any> then <block> else <block> end", "if <any> then else <block> end", "do <block> end",
		"for i=1,3 do <body> end", "for j=<num>%3,0,-1 do <body> end", "for k,a in ipairs(<table>) do <body> end", "for k in next,{1,2} do <body> end",
		"while (<any>) and fuel() do <body> end", "repeat <body> until (<any>) or not fuel()", "pcall(<function>)", "note(show(<table>))",
		"xpcall(<function>,note_error)", "note((coroutine.resume(coroutine.create(<function>))))",
	},
}

const (
	programStart = `local log, kept, left, count = {}, {}, 20, 0
local function text(v) return v == 0 and '0' or tostring(v) end
local function note(...) for i = 1, select('#', ...) do log[#log+1] = text((select(i, ...))) end end
local function note_error() note('caught') end
local function show(t) return text(t.x)..text(t.y)..text(t[0])..text(t[1])..text(t[2])..text(t[3]) end
local function keep(f) kept[#kept+1] = f end
local function fuel() left = left - 1 return left > 0 end
local function bump() count = count + 1 return count end
local function id(...) return ... end
local obj = {get = function(self, ...) return ... end}
local a, b, c, i, j, k, t, u = 1, false, nil, 1, 2, 3, {}, {}
`
	programEnd = `
note(a, b, c, i, j, k, show(t), show(u))
for _, f in ipairs(kept) do note(f()) end
return table.concat(log, ' ')`
)

var rule = regexp.MustCompile(`<[a-z]+>`)

func expand(r *rand.Rand, template string, depth int) string {
	return rule.ReplaceAllStringFunc(template, func(name string) string {
		choices := grammar[strings.Trim(name, "<>")]
		if depth <= 0 && name != "<var>" && name != "<nvar>" && name != "<const>" {
			choices = choices[:1]
		}
		return expand(r, choices[r.IntN(len(choices))], depth-1)
	})
}

func randomProgram(r *rand.Rand) string {
	return programStart + expand(r, "<stmt>;\n<stmt>;\n<stmt>;\n<stmt>;", 2+r.IntN(4)) + programEnd
}

func pick(r *rand.Rand, n int, pieces ...string) string {
	var s strings.Builder
	for range r.IntN(n + 1) {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

func randomPatternUse(r *rand.Rand) string {
	text := pick(r, 10, "a", "a", "b", "B", "1", " ", "(", ")", "-", "]", "^", "é")
	pattern := pick(r, 5, "a", "b", ".", "%a", "%A", "%d", "%s", "%p", "%u", "%W", "[ab]", "[^a]", "[a-z1]", "[]]", "[%d-]", "[", "%",
		"*", "+", "-", "?", "(", ")", "(.)", "(a*)", "()", "%1", "%b()", "%f[%w]", "^", "$", "%-")
	return fmt.Sprintf(`local s, p, r = %q, %q, {}
for a, b in s:gmatch(p) do r[#r+1] = {a, b} end
return {r, {s:find(p, %d)}, {s:match(p)}, {s:gsub(p, '<%%1%%0>')}}`, text, pattern, r.IntN(9)-4)
}

func randomNumberUse(r *rand.Rand) string {
	n := fmt.Sprintf("%.*fe%d", r.IntN(17), (r.Float64()-0.5)*100, r.IntN(24)-8)
	spec := pick(r, 1, "-", "+", "0", " ") + pick(r, 1, "8", "20") + pick(r, 1, ".0", ".3", ".12")
	return fmt.Sprintf(`local n = %s
return {n..'', tostring(n %% 7), tostring(tonumber(%q)), cjson.encode(n), bit.tobit(n %% 2^40), ('%%%[3]sf %%%[3]se %%%[3]sg %%%[3]sd'):format(n, n, n, 1 + n %% 1e9)}`,
		n, pick(r, 4, "1", "0", "9", ".", "e", "-", "x", " ", "f"), spec)
}
