package lint

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/folder"
)

// scope expands the names that a rule has for parts of the input.
type scope struct {
	compiler *ast.Compiler
	// values holds what the body assigns to its variables.
	values map[ast.Var]*ast.Term
}

func (l *linter) scopeOf(rule *ast.Rule) scope {
	s := scope{l.engine.Compiler, map[ast.Var]*ast.Term{}}
	for _, expr := range rule.Body {
		if expr.IsAssignment() {
			if name, ok := expr.Operand(0).Value.(ast.Var); ok {
				s.values[name] = expr.Operand(1)
			}
		}
	}
	return s
}

// inputRef returns the reference to input that a term stands for, or nil. It sees through variables and
// through rules such as `action := input.action`.
func (s scope) inputRef(t *ast.Term) ast.Ref {
	ref, ok := t.Value.(ast.Ref)
	if _, isVar := t.Value.(ast.Var); isVar {
		ref = ast.Ref{t}
	} else if !ok {
		return nil
	}
	name, _ := ref[0].Value.(ast.Var)
	switch {
	case ref[0].Equal(ast.InputRootDocument):
		return ref
	case s.values[name] != nil:
		if base := s.inputRef(s.values[name]); base != nil {
			return base.Concat(ref[1:])
		}
	case ref[0].Equal(ast.DefaultRootDocument):
		if rules := s.compiler.GetRulesForVirtualDocument(ref.GroundPrefix()); len(rules) == 1 && len(rules[0].Head.Args) == 0 {
			if base := aliasOf(rules[0]); base != nil && len(ref) >= len(rules[0].Ref()) {
				return base.Concat(ref[len(rules[0].Ref()):])
			}
		}
	}
	return nil
}

// aliasOf returns the part of the input that a compiled rule has for its value.
func aliasOf(rule *ast.Rule) ast.Ref {
	for _, expr := range rule.Body {
		if rule.Head.Value != nil && expr.IsEquality() && expr.Operand(0).Equal(rule.Head.Value) {
			if ref, ok := expr.Operand(1).Value.(ast.Ref); ok && ref.HasPrefix(ast.InputRootRef) {
				return ref
			}
		}
	}
	return nil
}

// eachInput visits the references to input within a node.
func (s scope) eachInput(node any, visit func(at *ast.Term, ref ast.Ref)) {
	ast.WalkTerms(node, func(t *ast.Term) bool {
		if _, ok := t.Value.(ast.Ref); ok {
			if ref := s.inputRef(t); ref != nil {
				visit(t, ref)
			}
		}
		return false
	})
}

// references reports the fields that no input has.
func (l *linter) references(rule *ast.Rule) {
	s, file := l.scopeOf(rule), rule.Location.File
	s.eachInput(rule, func(at *ast.Term, ref ast.Ref) {
		field, rest := document.Resolve(document.Root, ref[1:])
		if len(rest) == 0 || field.Open() && field.List == nil {
			return
		}
		name, ok := rest[0].Value.(ast.String)
		switch {
		case !ok:
		case field.Leaf():
			l.fail(file, lineOf(at, rule), "%s has no fields, so %v is never defined", field.Path, ref)
		default:
			l.fail(file, lineOf(at, rule), "there is no field %s.%s%s", field.Path, string(name), suggestField(field, string(name)))
		}
	})
}

func lineOf(t *ast.Term, rule *ast.Rule) int {
	if t.Location != nil {
		return t.Location.Row
	}
	return rule.Location.Row
}

// suggestField also helps with a field that is looked for in the wrong place.
func suggestField(parent *document.Field, name string) string {
	if suggestion := folder.Suggest(name, parent.Names()); suggestion != "" {
		return suggestion
	}
	for _, part := range document.Root.Names() {
		if field := document.Root.Child(part).Child(name); field != nil {
			return "; did you mean " + field.Path + "?"
		}
	}
	return "; it has " + strings.Join(parent.Names(), ", ")
}

func isCall(expr *ast.Expr, builtins ...*ast.Builtin) bool {
	return expr.IsCall() && slices.ContainsFunc(builtins, func(b *ast.Builtin) bool {
		return expr.Operator().Equal(b.Ref()) && len(expr.Operands()) == b.Decl.Arity()
	})
}

// indexable reports whether the body makes a test of the kind that OPA's index uses.
func indexable(rule *ast.Rule) bool {
	isInput := func(t *ast.Term) bool {
		ref, ok := t.Value.(ast.Ref)
		return ok && ref.HasPrefix(ast.InputRootRef) && ref.IsGround()
	}
	isFixed := func(t *ast.Term) bool {
		ref, isRef := t.Value.(ast.Ref)
		return ast.IsConstant(t.Value) || isRef && ref.HasPrefix(ast.DefaultRootRef) && ref.IsGround()
	}
	return slices.ContainsFunc(rule.Body, func(expr *ast.Expr) bool {
		if expr.Negated || len(expr.With) > 0 {
			return false
		}
		if t, ok := expr.Terms.(*ast.Term); ok {
			return isInput(t)
		}
		return isCall(expr, ast.Equal, ast.Equality, ast.Member, ast.StartsWith, ast.EndsWith, ast.GlobMatch, ast.AnyPrefixMatch, ast.AnySuffixMatch) &&
			slices.ContainsFunc(expr.Operands(), isInput) && slices.ContainsFunc(expr.Operands(), isFixed)
	})
}

// vanishing reports a deny or ask whose entry reads something that its conditions do not make sure of.
// An undefined value there makes the whole rule undefined, and so lets the call by.
func (l *linter) vanishing(rule *engine.Rule, source *ast.Rule) {
	if !strings.HasPrefix(rule.Set, engine.Deny) && !strings.HasPrefix(rule.Set, engine.Ask) {
		return
	}
	s := l.scopeOf(source)
	conditions, wording := s.split(source)
	var tested []ast.Ref
	for _, expr := range conditions {
		eachRequired(expr, func(t *ast.Term) {
			if ref := s.inputRef(t); ref != nil {
				tested = append(tested, ref)
			}
		})
	}
	for _, term := range wording {
		eachRequired(term, func(t *ast.Term) {
			ref := s.inputRef(t)
			if ref == nil || slices.ContainsFunc(tested, func(other ast.Ref) bool { return other.HasPrefix(ref) }) {
				return
			}
			if why := mayBeAbsent(rule, ref, tested); why != "" {
				l.fail(rule.File, lineOf(t, source), "%s would vanish, and let the call by, whenever %v is absent: %s", rule.ID, ref, why)
			}
		})
	}
}

// split parts a rule into its conditions and the terms that only word its entry.
func (s scope) split(rule *ast.Rule) (conditions []*ast.Expr, wording []*ast.Term) {
	wording = []*ast.Term{rule.Head.Key}
	needed := ast.NewVarSet()
	for _, expr := range slices.Backward(rule.Body) {
		if expr.IsAssignment() {
			if name, ok := expr.Operand(0).Value.(ast.Var); ok && !needed.Contains(name) {
				wording = append(wording, expr.Operand(1))
				continue
			}
		}
		conditions = append(conditions, expr)
		ast.WalkVars(expr, func(name ast.Var) bool {
			needed.Add(name)
			return false
		})
	}
	return conditions, wording
}

// eachRequired visits the references that must be defined for a node to be. Those in a negation, a
// comprehension or a template string need not.
func eachRequired(node any, visit func(*ast.Term)) {
	ast.NewGenericVisitor(func(x any) bool {
		switch x := x.(type) {
		case *ast.Expr:
			_, isNot := x.Terms.(*ast.Not)
			return x.Negated || isNot
		case *ast.Term:
			switch x.Value.(type) {
			case *ast.ArrayComprehension, *ast.SetComprehension, *ast.ObjectComprehension, *ast.TemplateString:
				return true
			case ast.Ref:
				visit(x)
			}
		}
		return false
	}).Walk(node)
}

// mayBeAbsent returns advice if a reference can be undefined although the conditions hold.
func mayBeAbsent(rule *engine.Rule, ref ast.Ref, tested []ast.Ref) string {
	field, rest := document.Resolve(document.Root, ref[1:])
	switch {
	case !field.Leaf():
		return "" // an object that is always there, or a misspelling that is reported as one
	case strings.HasPrefix(field.Path, "input.session.counts."):
		return ""
	case ref.String() == "input.action.argv[0]":
	case len(rest) > 0 && ref.IsGround() || field.Key():
		return "test it in the body, or use object.get with a default"
	}
	for _, kind := range kinds {
		possible := rule.Matcher.Admits(action.Kind(kind)) && !slices.ContainsFunc(tested, func(other ast.Ref) bool {
			f, _ := document.Resolve(document.Root, other[1:])
			return !f.On(action.Kind(kind))
		})
		if possible && !field.On(action.Kind(kind)) {
			return "an action of the kind " + kind + " does not have it; test input.action.kind"
		}
	}
	return ""
}
