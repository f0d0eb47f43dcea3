package script

import (
	"fmt"
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// passes counts loop passes down to the next look at the budget. Like the other
// variables made up here, it has a name that no script can spell.
const passes = "(passes)"

// body rewrites a function's statements.
func (r *rewriter) body(stmts []ast.Stmt, line int) []ast.Stmt {
	stmts = r.block(stmts)
	if r.fn.loops > 0 {
		stmts = slices.Insert(stmts, 0, local(line, []string{passes}, number(line, passesPerRound)))
	}
	// Only a function that can call another can recurse for ever.
	if !r.fn.noVarargs && (r.fn.calls > 0 || r.metatables) {
		stmts = slices.Insert(stmts, 0, callStmt(r.callOperator(line, opEnter)))
	}
	return stmts
}

// block rewrites stmts in a new scope that starts with names.
func (r *rewriter) block(stmts []ast.Stmt, names ...string) []ast.Stmt {
	outer := len(r.locals)
	r.locals = append(r.locals, names...)
	r.statements(stmts)
	r.locals = r.locals[:outer]
	return stmts
}

func (r *rewriter) statements(stmts []ast.Stmt) {
	for i, s := range stmts {
		r.enter(s)
		stmts[i] = r.statement(s)
		r.leave()
	}
}

func (r *rewriter) statement(stmt ast.Stmt) ast.Stmt {
	line := stmt.Line()
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		return r.assignment(s)
	case *ast.LocalAssignStmt:
		r.localAssignment(s)
	case *ast.FuncCallStmt:
		s.Expr = r.expr(s.Expr)
	case *ast.ReturnStmt:
		r.exprs(s.Exprs)
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expr(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.FuncDefStmt:
		target := s.Name.Func
		if target == nil {
			target = at(line, &ast.AttrGetExpr{Object: s.Name.Receiver, Key: at(line, &ast.StringExpr{Value: s.Name.Method})})
			s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
		}
		return r.statement(assign(line, target, s.Func))
	case *ast.WhileStmt:
		// The test moves into the body: a backward jump onto a jump is miscompiled.
		exit := ifThen(line, at(line, &ast.UnaryNotOpExpr{Expr: s.Condition}), at(line, &ast.BreakStmt{}))
		s.Condition = at(line, &ast.TrueExpr{})
		s.Stmts = r.loop(line, slices.Insert(s.Stmts, 0, exit), nil, nil)
	case *ast.RepeatStmt:
		s.Stmts = r.loop(line, s.Stmts, nil, &s.Condition)
	case *ast.NumberForStmt:
		s.Init, s.Limit = r.forBound(s.Init, "initial value"), r.forBound(s.Limit, "limit")
		if s.Step != nil {
			s.Step = r.forBound(s.Step, "step")
		}
		s.Stmts = r.loop(line, s.Stmts, []string{s.Name}, nil)
	case *ast.GenericForStmt:
		return r.genericFor(s)
	case *ast.BreakStmt:
		r.fn.breaks++
	default: // Lua 5.1 has no goto
		panic(syntaxError{line, "'=' expected near 'goto'"})
	}
	return stmt
}

func (r *rewriter) localAssignment(s *ast.LocalAssignStmt) {
	// Only "local function f" has a last line, and only it may see itself.
	if s.LastLine() != 0 {
		r.declare(s.Line(), s.Names...)
		r.exprs(s.Exprs)
		return
	}
	r.exprs(s.Exprs)
	r.declare(s.Line(), s.Names...)
	if len(s.Exprs) == 1 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok { // keep the compiler from confusing the two
			s.Exprs = append(s.Exprs, at(s.Line(), &ast.NilExpr{}))
		}
	}
}

// assignment evaluates everything before it stores anything, which gopher-lua does not.
func (r *rewriter) assignment(s *ast.AssignStmt) ast.Stmt {
	line := s.Line()
	for _, target := range s.Lhs {
		r.target(target)
	}
	r.exprs(s.Rhs)
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		return r.store(line, s.Lhs[0], s.Rhs[0])
	}
	var stmts []ast.Stmt
	values := make([]string, len(s.Lhs))
	for i, target := range s.Lhs {
		values[i] = fmt.Sprintf("(value %d)", i)
		if field, ok := target.(*ast.AttrGetExpr); ok {
			names := []string{fmt.Sprintf("(table %d)", i), fmt.Sprintf("(key %d)", i)}
			stmts = append(stmts, local(line, names, field.Object, field.Key))
			field.Object, field.Key = ident(line, names[0]), ident(line, names[1])
		}
	}
	stmts = append(stmts, local(line, values, s.Rhs...))
	for i, target := range slices.Backward(s.Lhs) {
		stmts = append(stmts, r.store(line, target, ident(line, values[i])))
	}
	return doBlock(line, stmts...)
}

func (r *rewriter) target(target ast.Expr) {
	r.expr(target)
	// To the compiler these two are locals, but scripts must find them read-only.
	if v, ok := target.(*ast.IdentExpr); ok && (v.Value == "KEYS" || v.Value == "ARGV") && r.isGlobal(v.Value) {
		v.Value = "(" + v.Value + ")"
	}
}

func (r *rewriter) store(line int, target, value ast.Expr) ast.Stmt {
	if field, ok := target.(*ast.AttrGetExpr); ok {
		if _, literal := field.Object.(ast.ConstExpr); literal || !isSmallKey(field.Key) && !r.isAppend(field) {
			return callStmt(r.callOperator(line, opSet, field.Object, field.Key, value))
		}
		return assign(line, target, value)
	}
	switch value.(type) {
	case *ast.LogicalOpExpr, *ast.FuncCallExpr, *ast.Comma3Expr:
		// Computed straight into a variable, these can miss it or overwrite its neighbours.
		if !isMultiple(value) {
			return doBlock(line, local(line, []string{"(value)"}, value), assign(line, target, ident(line, "(value)")))
		}
	}
	return assign(line, target, value)
}

// isAppend recognises t[#t+1].
func (r *rewriter) isAppend(field *ast.AttrGetExpr) bool {
	sum, ok := field.Key.(*ast.ArithmeticOpExpr)
	if !ok || sum.Operator != "+" || !isSmallKey(sum.Rhs) {
		return false
	}
	length, ok := sum.Lhs.(*ast.UnaryLenOpExpr)
	if !ok {
		return false
	}
	_, isNumber := sum.Rhs.(*ast.NumberExpr)
	a, _ := field.Object.(*ast.IdentExpr)
	b, _ := length.Expr.(*ast.IdentExpr)
	return isNumber && a != nil && b != nil && a.Value == b.Value
}

// loop rewrites a loop's body, and the condition of a repeat, which shares its scope.
func (r *rewriter) loop(line int, stmts []ast.Stmt, names []string, until *ast.Expr) []ast.Stmt {
	outer, functions, breaks := len(r.locals), r.functions, r.fn.breaks
	r.declare(line, names...)
	r.statements(stmts)
	if until != nil {
		*until = r.expr(*until)
	}
	r.locals = r.locals[:outer]
	r.fn.loops++

	prologue := []ast.Stmt{
		assign(line, ident(line, passes), at(line, &ast.ArithmeticOpExpr{Operator: "-", Lhs: ident(line, passes), Rhs: number(line, 1)})),
		ifThen(line, at(line, &ast.RelationalOpExpr{Operator: "<", Lhs: ident(line, passes), Rhs: number(line, 1)}),
			assign(line, ident(line, passes), at(line, &ast.FuncCallExpr{Func: r.constant(line, opRound)}))),
	}
	if r.functions > functions && r.fn.breaks > breaks {
		// break closes upvalues only if the loop's own block has one, so give it one.
		capture := at(line, &ast.FunctionExpr{
			ParList: &ast.ParList{},
			Stmts:   []ast.Stmt{at(line, &ast.ReturnStmt{Exprs: []ast.Expr{ident(line, "(captured)")}})},
		})
		prologue = append(prologue,
			local(line, []string{"(captured)"}),
			ifThen(line, ident(line, "(captured)"), local(line, []string{"(unused)"}, capture)))
	}
	return append(prologue, stmts...)
}

// forBound converts a bound that might be a string, such as ARGV[1].
func (r *rewriter) forBound(e ast.Expr, role string) ast.Expr {
	switch e = r.expr(e); e.(type) {
	case *ast.NumberExpr, *ast.UnaryLenOpExpr:
		return e
	case *ast.ArithmeticOpExpr, *ast.UnaryMinusOpExpr:
		if !r.metatables {
			return e
		}
	}
	return r.callOperator(e.Line(), opForBound, e, at(e.Line(), &ast.StringExpr{Value: role}))
}

func (r *rewriter) genericFor(s *ast.GenericForStmt) ast.Stmt {
	line := s.Line()
	r.fn.calls++
	r.exprs(s.Exprs)
	s.Stmts = r.loop(line, s.Stmts, s.Names, nil)
	if len(s.Exprs) == 1 && isMultiple(s.Exprs[0]) {
		return s
	}
	// In "for k in next, t" the compiler leaves the third value unset.
	names := []string{"(iterator)", "(state)", "(control)"}
	start := local(line, names, s.Exprs...)
	s.Exprs = []ast.Expr{ident(line, names[0]), ident(line, names[1]), ident(line, names[2])}
	return doBlock(line, start, s)
}
