package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// The methods that walk a statement leave the state after its success in a.state, and return the state
// after its failure. The two differ for cd, which is why `cd x && rm y` is safer than `cd x; rm y`.

func (a *analyzer) list(stmts []*syntax.Stmt) (failed state) {
	failed = a.state
	var from []string
	for i, s := range stmts {
		if i > 0 {
			a.state = a.merge(failed, a.state)
		}
		failed = a.stmt(s)
		if _, simple := s.Cmd.(*syntax.CallExpr); simple && failed.errexit && !a.nested && !s.Negated {
			failed.dead = true
		}
		if a.nested {
			from = union(from, a.out.from)
		}
	}
	if len(stmts) != 1 {
		a.out = stream{from: from}
	}
	return failed
}

// block walks stmts for a caller that does not care whether they succeed.
func (a *analyzer) block(stmts ...*syntax.Stmt) {
	failed := a.list(stmts)
	a.state = a.merge(failed, a.state)
}

// subshell runs walk and takes back what it did to the state and the scope.
func (a *analyzer) subshell(walk func()) {
	state, scope, jumps, nested, via := a.state, a.scope, a.jumps, a.nested, a.via
	a.jumps, a.nested = nil, true
	walk()
	a.state, a.scope, a.jumps, a.nested, a.via = state, scope, jumps, nested, via
}

func (a *analyzer) stmt(s *syntax.Stmt) (failed state) {
	if !a.spend(stepCost) {
		return a.state
	}
	before, stdin := a.state, a.stdin
	a.locate(s)
	if v := a.undecided(s); v != nil {
		return a.eachChoice(s, v)
	}
	if len(s.Redirs) == 0 {
		failed = a.command(s.Cmd)
	} else {
		failed = a.redirected(s)
	}
	a.stdin = stdin
	switch {
	case s.Background || s.Coprocess || s.Disown:
		a.state = before
		return before
	case s.Negated:
		a.state, failed = failed, a.state
	}
	return failed
}

// locate makes s the source of the actions that follow. The body of a here-document is no part of it.
func (a *analyzer) locate(s *syntax.Stmt) {
	if _, binary := s.Cmd.(*syntax.BinaryCmd); binary && len(s.Redirs) == 0 {
		return
	}
	span := action.Span{Start: int(s.Pos().Offset())}
	if s.Cmd != nil {
		span.End = int(s.Cmd.End().Offset())
	}
	for _, r := range s.Redirs {
		span.End = max(span.End, int(r.Word.End().Offset()))
	}
	if span.Start < span.End && span.End <= len(a.text) {
		if a.source = a.text[span.Start:span.End]; a.fixed && a.spend(len(a.source)) {
			a.source = strings.ReplaceAll(a.source, gapVariable, "...")
		}
	}
	if a.depth == 0 {
		a.position = action.Position{Line: int(s.Pos().Line()), Column: int(s.Pos().Col())}
	}
}

func (a *analyzer) command(cmd syntax.Command) (failed state) {
	a.out, a.via = stream{}, action.Via{}
	switch c := cmd.(type) {
	case nil:
		return a.state
	case *syntax.CallExpr:
		return a.simple(c)
	case *syntax.DeclClause:
		a.declare(c)
		return a.state
	}

	defer func(nested bool) { a.nested, a.via = nested, action.Via{} }(a.nested)
	a.nested = true
	switch c := cmd.(type) {
	case *syntax.BinaryCmd:
		return a.binary(c)
	case *syntax.Block:
		return a.list(c.Stmts)
	case *syntax.Subshell:
		a.subshell(func() { a.list(c.Stmts) })
		return a.state
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return a.stmt(c.Stmt)
		}
	case *syntax.CoprocClause:
		a.subshell(func() { a.stmt(c.Stmt) })
	case *syntax.IfClause:
		a.ifClause(c)
	case *syntax.CaseClause:
		a.caseClause(c)
	case *syntax.ForClause:
		a.forClause(c)
	case *syntax.WhileClause:
		a.repeat(func() {
			a.block(c.Cond...)
			a.jump()
			a.block(c.Do...)
		})
	case *syntax.FuncDecl:
		a.declareFunction(c)
	case *syntax.TestClause:
		a.scan(c)
	case *syntax.ArithmCmd, *syntax.LetClause:
		a.arithmetic(c)
	default:
		a.opaque()
	}
	a.out = stream{from: a.out.from}
	return a.state
}

// binary walks a chain of &&, || and |. The parser nests it to the left, as deep as it is long, so this loops.
func (a *analyzer) binary(c *syntax.BinaryCmd) (failed state) {
	chain := append(make([]*syntax.BinaryCmd, 0, 8), c)
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || c.X.Negated || len(c.X.Redirs) > 0 {
			break
		}
		c, chain = left, append(chain, left)
	}
	before, stdin := a.state, a.stdin
	failed = a.stmt(c.X)
	for _, link := range slices.Backward(chain) {
		first := a.out
		switch link.Op {
		case syntax.AndStmt:
			failed = a.merge(failed, a.stmt(link.Y))
		case syntax.OrStmt:
			succeeded := a.state
			a.state = failed
			failed = a.stmt(link.Y)
			a.state = a.merge(succeeded, a.state)
		default:
			a.state, a.stdin = before, first
			failed = a.stmt(link.Y)
			// zsh runs the last stage in the current shell, and bash does not.
			a.state, a.stdin = a.merge(before, a.merge(failed, a.state)), stdin
			failed = a.state
			continue
		}
		a.out = stream{from: union(first.from, a.out.from)}
	}
	return failed
}

func (a *analyzer) ifClause(c *syntax.IfClause) {
	end := a.state
	end.dead = true
	var from []string
	for ; c != nil; c = c.Else {
		otherwise := a.list(c.Cond)
		a.block(c.Then...)
		end, from = a.merge(a.state, end), union(from, a.out.from)
		otherwise.dead = otherwise.dead || len(c.Cond) == 0 // Nothing gets past an else.
		a.state = otherwise
	}
	a.state, a.out.from = a.merge(end, a.state), from
}

func (a *analyzer) caseClause(c *syntax.CaseClause) {
	a.single(c.Word)
	start, end := a.state, a.state
	for _, item := range c.Items {
		a.state = start
		for _, pattern := range item.Patterns {
			a.single(pattern)
		}
		a.block(item.Stmts...)
		if end = a.merge(end, a.state); item.Op != syntax.Break {
			start = end
		}
	}
	a.state = end
}

func (a *analyzer) forClause(c *syntax.ForClause) {
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		a.arithmetic(c.Loop)
		a.repeat(func() { a.block(c.Do...) })
		return
	}
	items := a.fields(iter.Items)
	if len(items) == 0 || len(items) > maxUnroll || c.Select {
		items = []word{unknownWord}
	}
	a.loop(func() {
		for _, item := range items {
			item.listed = false // The body does not run for an empty list.
			body := func() {
				a.set(variable{name: iter.Name.Value, value: item})
				a.block(c.Do...)
				a.state = a.merge(a.state, *a.jumps)
			}
			if item.known() && !item.glob {
				body()
			} else {
				a.repeat(body)
			}
		}
	})
}

// loop runs walk, after which the shell may also be wherever a break, continue or return left it.
func (a *analyzer) loop(walk func()) {
	outer := a.jumps
	a.jumps = &state{dead: true, dirs: a.state.dirs}
	walk()
	jumps := *a.jumps
	a.state = a.merge(a.state, jumps)
	if a.jumps = outer; outer != nil { // break 2 and return go further.
		*outer = a.merge(*outer, jumps)
	}
}

func (a *analyzer) jump() {
	if a.jumps != nil {
		*a.jumps = a.merge(*a.jumps, a.state)
	}
}

// repeat walks a body that runs any number of times. If a pass changes something that the next would see,
// that becomes unknown and the body is walked afresh.
func (a *analyzer) repeat(body func()) {
	for count := len(a.actions); a.err == nil; a.actions = a.actions[:count] {
		before, switched := a.state, a.switched
		a.loop(body)
		a.state = a.merge(before, a.state)
		stable := identical(before.args, a.state.args) && switched == a.switched &&
			before.previous == a.state.previous && before.pushed == a.state.pushed
		if !slices.Equal(before.dirs, a.state.dirs) && !slices.Equal(before.dirs, []string{""}) {
			a.state.dirs, stable = []string{""}, false
		}
		for i := range a.state.vars {
			v := &a.state.vars[i]
			if old := before.lookup(v.name); old != nil {
				stable = stable && sameValue(old, v)
			} else {
				stable = stable && v.choices == nil && len(environment([]variable{*v})) == 0
			}
		}
		if stable || before.dead {
			return
		}
	}
}
