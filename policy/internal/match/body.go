package match

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/document"
)

// A step is the rest of a body. It tries every way to go on, and returns true to end that search early.
type step func(*Machine) bool

// An op is one step that does not yet know the next.
type op func(next step) step

// body compiles a sequence of expressions. OPA has already ordered them, so that a variable is bound
// before it is read, and has moved nested calls and references into expressions of their own.
type body struct {
	program *Program
	vars    map[ast.Var]operand
	ops     []op
	slots   int
	reads   document.Reads
	// guards are tests that must all hold if the body is to succeed.
	guards []guard
	// unsupported names the first thing that only OPA can evaluate. Nothing is compiled after it.
	unsupported string
}

func (p *Program) newBody() *body { return &body{program: p, vars: map[ast.Var]operand{}} }

func (b *body) giveUp(what string) operand {
	if b.unsupported == "" {
		b.unsupported = what
	}
	return constant(ast.InternedNullTerm)
}

func (b *body) emit(o op) { b.ops = append(b.ops, o) }

// require goes on only if holds returns true. holds may fail the machine.
func (b *body) require(holds func(*Machine) bool) {
	b.emit(func(next step) step {
		return func(m *Machine) bool {
			if holds(m) {
				return next(m)
			}
			return m.failed
		}
	})
}

// never ends the body here, as an undefined value does.
func (b *body) never() operand {
	b.require(func(*Machine) bool { return false })
	return constant(ast.InternedNullTerm)
}

// compute goes on with the value in a new variable, unless it is nil.
func (b *body) compute(value func(*Machine) *ast.Term) operand {
	out := b.newSlot()
	b.emit(func(next step) step {
		return func(m *Machine) bool {
			t := value(m)
			if t == nil || m.failed {
				return m.failed
			}
			m.set(out.slot, t)
			return next(m)
		}
	})
	return out
}

func (b *body) newSlot() operand {
	b.slots++
	return operand{slot: b.slots - 1}
}

func (b *body) guard(guards ...guard) {
	if b.unsupported == "" {
		b.guards = append(b.guards, guards...)
	}
}

// link chains the ops in front of last.
func (b *body) link(last step) step {
	for _, o := range slices.Backward(b.ops) {
		last = o(last)
	}
	return last
}

// nested compiles a scope of its own, which ends in the step that compile returns.
func (b *body) nested(compile func() step) step {
	vars, ops, guards := b.vars, b.ops, b.guards
	b.vars, b.ops, b.guards = maps.Clone(vars), nil, nil
	last := compile()
	run := b.link(last)
	b.vars, b.ops, b.guards = vars, ops, guards
	return run
}

// search compiles a scope that only needs to succeed once.
func (b *body) search(exprs ...*ast.Expr) step {
	return b.nested(func() step {
		b.exprs(exprs)
		return found
	})
}

func found(*Machine) bool { return true }

func (b *body) exprs(exprs []*ast.Expr) {
	for _, expr := range exprs {
		if b.unsupported == "" {
			b.expr(expr)
		}
	}
}

func (b *body) expr(expr *ast.Expr) {
	if len(expr.With) > 0 {
		b.giveUp("`with`")
		return
	}
	if expr.Negated {
		b.not(expr.Complement())
		return
	}
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		b.truth(b.operand(terms))
	case []*ast.Term:
		if expr.IsEquality() {
			b.unify(terms[1], terms[2])
		} else {
			b.call(expr.Operator(), terms[1:])
		}
	case *ast.Not:
		b.not(terms.Body...)
	case *ast.Every:
		b.every(terms)
	case *ast.LogicalAnd:
		left, right := b.search(terms.Lhs...), b.search(terms.Rhs...)
		b.require(func(m *Machine) bool { return left(m) && !m.failed && right(m) && !m.failed })
	case *ast.LogicalOr:
		left, right := b.search(terms.Lhs...), b.search(terms.Rhs...)
		b.require(func(m *Machine) bool { return (left(m) || right(m)) && !m.failed })
	default:
		b.giveUp("this kind of expression")
	}
}

func (b *body) not(exprs ...*ast.Expr) {
	succeeds := b.search(exprs...)
	b.require(func(m *Machine) bool { return !succeeds(m) })
}

// truth requires a value other than false.
func (b *body) truth(o operand) {
	b.guard(o.implies...)
	switch {
	case o.constant != nil:
		if isFalse(o.constant) {
			b.never()
		}
	case o.field == nil || o.field.Leaf():
		b.use(o)
		b.require(func(m *Machine) bool { return !isFalse(o.term(m)) })
	}
}

func isFalse(t *ast.Term) bool {
	value, ok := t.Value.(ast.Boolean)
	return ok && !bool(value)
}

func (b *body) every(e *ast.Every) {
	domain := b.operand(e.Domain)
	b.use(domain)
	b.require(func(m *Machine) bool {
		if _, ok := domain.list(m); ok {
			return true
		}
		switch domain.term(m).Value.(type) {
		case *ast.Array, ast.Set, ast.Object:
			return true
		}
		return false
	})
	exception := b.nested(func() step {
		key := e.Key
		if key == nil {
			key = ast.VarTerm("$key")
		}
		b.bind(e.Value, b.iterate(domain, key))
		b.not(e.Body...)
		return found
	})
	b.require(func(m *Machine) bool { return !exception(m) })
}

// open reports whether t is, or directly holds, a variable that has no value yet.
func (b *body) open(t *ast.Term) bool {
	switch v := t.Value.(type) {
	case ast.Var:
		_, bound := b.vars[v]
		return !bound
	case *ast.Array:
		return !v.IsGround() && v.Until(b.open)
	case ast.Object:
		return !v.IsGround() && v.Until(func(k, value *ast.Term) bool { return b.open(k) || b.open(value) })
	}
	return false
}

func (b *body) unify(left, right *ast.Term) {
	if b.open(right) {
		left, right = right, left
	}
	b.bind(left, b.operand(right))
}

// bind matches a pattern against a value. A new variable becomes another name for the operand, at no cost.
func (b *body) bind(pattern *ast.Term, value operand) {
	if !b.open(pattern) {
		b.apply(b.equal(b.operand(pattern), value))
		return
	}
	switch v := pattern.Value.(type) {
	case ast.Var:
		b.vars[v] = value
	case *ast.Array:
		b.use(value)
		b.require(func(m *Machine) bool {
			array, ok := value.term(m).Value.(*ast.Array)
			return ok && array.Len() == v.Len()
		})
		for i := range v.Len() {
			b.bind(v.Elem(i), b.lookup(value, constant(ast.InternedTerm(i))))
		}
	default:
		b.giveUp("an object as a pattern")
	}
}
