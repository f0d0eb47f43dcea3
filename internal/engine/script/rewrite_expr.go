package script

import (
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

func (r *rewriter) exprs(list []ast.Expr) {
	for i, e := range list {
		list[i] = r.expr(e)
	}
}

func (r *rewriter) expr(expr ast.Expr) ast.Expr {
	r.enter(expr)
	defer r.leave()
	line := expr.Line()
	switch e := expr.(type) {
	case *ast.StringExpr:
		r.constants[e.Value] = true
	case *ast.IdentExpr:
		r.constants[e.Value] = true
	case *ast.NumberExpr: // the compiler would read 010 as octal
		n, ok := parseNumber(e.Value)
		if !ok {
			panic(syntaxError{line, "malformed number near '" + e.Value + "'"})
		}
		e.Value = strconv.FormatFloat(n, 'e', -1, 64)
		r.constants[e.Value] = true
	case *ast.Comma3Expr:
		if r.fn.noVarargs {
			return at(line, &ast.FuncCallExpr{Func: r.constant(line, opNothing), AdjustRet: e.AdjustRet})
		}
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.expr(e.Object), r.expr(e.Key)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expr(e.Lhs), r.expr(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expr(e.Lhs), r.expr(e.Rhs)
	case *ast.ArithmeticOpExpr:
		if e.Lhs, e.Rhs = r.expr(e.Lhs), r.expr(e.Rhs); e.Operator == "%" {
			return r.callOperator(line, opModulo, e.Lhs, e.Rhs)
		}
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.expr(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expr(e.Expr)
	case *ast.UnaryLenOpExpr:
		if e.Expr = r.expr(e.Expr); r.metatables {
			return r.callOperator(line, opLength, e.Expr)
		}
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.TableExpr:
		return r.constructor(e)
	case *ast.FuncCallExpr:
		r.call(e)
	case *ast.FunctionExpr:
		r.function(e)
	}
	return expr
}

func (r *rewriter) function(e *ast.FunctionExpr) {
	fn, outer := r.fn, len(r.locals)
	r.functions++
	r.fn = &functionInfo{}
	r.declare(e.Line(), e.ParList.Names...)
	e.Stmts = r.body(e.Stmts, e.Line())
	r.fn, r.locals = fn, r.locals[:outer]
}

func (r *rewriter) call(e *ast.FuncCallExpr) {
	r.fn.calls++
	if e.Func == nil {
		r.constants[e.Method] = true
		e.Receiver = r.expr(e.Receiver)
	} else if f, ok := r.libraryValue(e.Func).(*lua.LFunction); ok {
		e.Func = r.constant(e.Func.Line(), f)
	} else {
		e.Func = r.expr(e.Func)
	}
	r.exprs(e.Args)
}

// libraryValue resolves a name such as unpack or redis.call, which cannot change.
func (r *rewriter) libraryValue(e ast.Expr) lua.LValue {
	var key *ast.StringExpr
	if field, ok := e.(*ast.AttrGetExpr); ok {
		if key, ok = field.Key.(*ast.StringExpr); !ok {
			return nil
		}
		e = field.Object
	}
	name, ok := e.(*ast.IdentExpr)
	if !ok || !r.isGlobal(name.Value) {
		return nil
	}
	value := globals[name.Value]
	if key == nil {
		return value
	}
	if t, ok := value.(*lua.LTable); ok {
		return contents(t).RawGetString(key.Value)
	}
	return nil
}

// concatenation turns a .. b .. c into one call.
func (r *rewriter) concatenation(e *ast.StringConcatOpExpr) ast.Expr {
	var operands []ast.Expr
	var rest ast.Expr = e
	for link := e; link != nil && len(operands) < 32; link, _ = rest.(*ast.StringConcatOpExpr) {
		operands, rest = append(operands, link.Lhs), link.Rhs
	}
	operands = append(operands, rest)
	r.exprs(operands)
	return r.callOperator(e.Line(), opConcat, operands...)
}

// constructor steers clear of how the compiler stores list items, in batches: it
// miscounts a batch if a keyed field ends in a call, or anything but a plain item follows a full one.
func (r *rewriter) constructor(e *ast.TableExpr) ast.Expr {
	var keyed, items []*ast.Field
	for _, field := range e.Fields {
		if field.Key == nil {
			field.Value, items = r.expr(field.Value), append(items, field)
			continue
		}
		if field.Key = r.expr(field.Key); !isSmallKey(field.Key) {
			field.Key = r.callOperator(field.Key.Line(), opKey, field.Key)
		}
		field.Value, keyed = r.expr(field.Value), append(keyed, field)
		single(field.Value)
	}
	if len(items) < lua.FieldsPerFlush {
		return e
	}
	if len(items) > maxComplexity {
		panic(syntaxError{e.Line(), "too many items in a constructor"})
	}
	if len(keyed) > 0 {
		for _, item := range items { // only the very last field may have several values
			if item != e.Fields[len(e.Fields)-1] {
				single(item.Value)
			}
		}
		e.Fields = slices.Concat(keyed, items)
	}
	last := items[len(items)-1].Value
	if !isMultiple(last) {
		return e
	}
	e.Fields = e.Fields[:len(e.Fields)-1]
	extend := r.callOperator(e.Line(), opExtend, e, number(e.Line(), len(items)))
	extend.Args = append(extend.Args, last)
	return extend
}

// isSmallKey reports whether storing at key is sure to take little memory.
// gopher-lua makes room for all the integer keys below one.
func isSmallKey(key ast.Expr) bool {
	switch key := key.(type) {
	case *ast.StringExpr:
		return true
	case *ast.NumberExpr:
		n, _ := parseNumber(key.Value)
		return n <= 256
	}
	return false
}
