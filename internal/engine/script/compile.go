package script

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// gopher-lua's compiler recurses on the syntax tree and is quadratic in constants.
const (
	maxSource     = 4 << 20
	maxDepth      = 1000
	maxComplexity = 25_000 // distinct constants, with a function counting for ten
)

// placeholderPrefix starts string constants that link replaces with functions. No
// script can know it.
var placeholderPrefix = rand.Text()

// syntaxError is the panic that abandons a rewrite.
type syntaxError struct {
	line    int
	message string
}

// rewriter turns a syntax tree into one that gopher-lua runs as Lua 5.1 would.
type rewriter struct {
	// metatables is whether the chunk could meet a table with a metatable of its own.
	metatables bool
	linked     map[lua.LValue]*lua.LFunction // by placeholder
	constants  map[string]bool
	functions  int
	depth      int
	locals     []string // in scope
	fn         *functionInfo
}

type functionInfo struct {
	// noVarargs marks the script's top level, where "..." carries KEYS and ARGV.
	noVarargs            bool
	calls, loops, breaks int
}

// compile returns a chunk's code. That of a script takes KEYS and ARGV as arguments.
func compile(source, name string, isScript bool) (proto *lua.FunctionProto, err error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("%s: the source is longer than %d bytes", name, maxSource)
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			err = fmt.Errorf("%s:%d: %s", name, cause.line, cause.message)
		default:
			err = fmt.Errorf("%s: cannot be compiled: %v", name, cause)
		}
	}()
	chunk, err := parse.Parse(strings.NewReader(source), name)
	if bad := (*parse.Error)(nil); errors.As(err, &bad) {
		if bad.Pos.Line == parse.EOF {
			bad.Pos.Line, bad.Token = 1+strings.Count(source, "\n"), "<eof>"
		}
		return nil, fmt.Errorf("%s:%d: %s near '%s'", name, bad.Pos.Line, bad.Message, bad.Token)
	} else if err != nil {
		return nil, err
	}

	mentions := func(word string) bool { return strings.Contains(source, word) }
	r := &rewriter{
		metatables: !isScript || mentions("setmetatable") || mentions("_G") || mentions("load"),
		linked:     map[lua.LValue]*lua.LFunction{},
		constants:  map[string]bool{},
		fn:         &functionInfo{noVarargs: isScript},
	}
	chunk = r.body(chunk, 1)
	if isScript {
		chunk = slices.Insert(chunk, 0, local(1, []string{"KEYS", "ARGV"}, at(1, &ast.Comma3Expr{})))
	}
	proto, err = lua.Compile(chunk, name)
	if bad := (*lua.CompileError)(nil); errors.As(err, &bad) {
		return nil, fmt.Errorf("%s:%d: %s", name, bad.Line, bad.Message)
	}
	proto.IsVarArg &^= lua.VarArgNeedsArg // a chunk has no "arg" table to build on each call
	r.link(proto)
	return proto, nil
}

func (r *rewriter) link(proto *lua.FunctionProto) {
	for i, constant := range proto.Constants {
		if f := r.linked[constant]; f != nil {
			proto.Constants[i] = f
		}
	}
	// The compiler leaves 12 KB of spare room in these.
	proto.Code, proto.DbgSourcePositions, proto.DbgCalls = slices.Clone(proto.Code), slices.Clone(proto.DbgSourcePositions), nil
	for _, inner := range proto.FunctionPrototypes {
		r.link(inner)
	}
}

// constant returns an expression for f that needs no lookup. It is only good for calling.
func (r *rewriter) constant(line int, f *lua.LFunction) ast.Expr {
	placeholder := fmt.Sprintf("%s%p", placeholderPrefix, f)
	r.linked[lua.LString(placeholder)] = f
	return at(line, &ast.StringExpr{Value: placeholder})
}

// callOperator returns a call to f that has one result.
func (r *rewriter) callOperator(line int, f *lua.LFunction, args ...ast.Expr) *ast.FuncCallExpr {
	for _, arg := range args {
		single(arg)
	}
	return at(line, &ast.FuncCallExpr{Func: r.constant(line, f), Args: args, AdjustRet: true})
}

func (r *rewriter) enter(node ast.PositionHolder) {
	if r.depth++; r.depth > maxDepth {
		panic(syntaxError{node.Line(), "chunk has too many syntax levels"})
	}
	if len(r.constants)+10*r.functions > maxComplexity {
		panic(syntaxError{node.Line(), "chunk has too many constants and functions"})
	}
}

func (r *rewriter) leave() { r.depth-- }

func (r *rewriter) isGlobal(name string) bool { return !slices.Contains(r.locals, name) }

func (r *rewriter) declare(line int, names ...string) {
	if r.locals = append(r.locals, names...); len(r.locals) > maxDepth {
		panic(syntaxError{line, "too many local variables"})
	}
}

func at[T ast.PositionHolder](line int, node T) T {
	node.SetLine(line)
	return node
}

func ident(line int, name string) ast.Expr { return at(line, &ast.IdentExpr{Value: name}) }

func number(line, n int) ast.Expr { return at(line, &ast.NumberExpr{Value: fmt.Sprint(n)}) }

func local(line int, names []string, values ...ast.Expr) ast.Stmt {
	return at(line, &ast.LocalAssignStmt{Names: names, Exprs: values})
}

func assign(line int, target, value ast.Expr) ast.Stmt {
	return at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{value}})
}

func doBlock(line int, stmts ...ast.Stmt) ast.Stmt { return at(line, &ast.DoBlockStmt{Stmts: stmts}) }

func ifThen(line int, condition ast.Expr, then ast.Stmt) ast.Stmt {
	return at(line, &ast.IfStmt{Condition: condition, Then: []ast.Stmt{then}})
}

func callStmt(e *ast.FuncCallExpr) ast.Stmt { return at(e.Line(), &ast.FuncCallStmt{Expr: e}) }

// single cuts e to one value, as parentheses do.
func single(e ast.Expr) {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
}

func isMultiple(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}
