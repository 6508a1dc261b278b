package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/builtins"
)

// call compiles a call of a function. A term beyond its arguments takes the result.
func (b *body) call(name ast.Ref, terms []*ast.Term) {
	arity := b.program.compiler.GetArity(name)
	builtin := ast.BuiltinMap[name.String()]
	if arity < 0 || builtin != nil && (builtin.Relation || builtin.Decl.Result() == nil || builtin.Name == ast.Trace.Name) {
		b.giveUp("`" + name.String() + "`")
		return
	}
	args := b.operands(terms[:arity])
	if b.unsupported != "" {
		return
	}
	var result operand
	if builtin == nil {
		result = b.invoke(name, args)
	} else if t := b.test(builtin.Name, args); t.holds == nil {
		result = b.builtin(builtin.Name, args)
	} else if len(terms) == arity {
		b.apply(t)
		return
	} else {
		result = b.compute(func(m *Machine) *ast.Term { return ast.InternedTerm(t.holds(m)) })
		result.implies = t.guards
	}
	if len(terms) == arity {
		b.truth(result)
	} else {
		b.bind(terms[arity], result)
	}
}

// test is a built-in function that gives a boolean, done without boxing its operands.
type test struct {
	// holds fails the machine and returns false where OPA's function would give an error.
	holds func(*Machine) bool
	// guards hold if the test does.
	guards []guard
}

func (b *body) apply(t test) {
	b.guard(t.guards...)
	b.require(t.holds)
}

// test returns the zero test for a function that has no quick form.
func (b *body) test(name string, args []operand) test {
	b.use(args...)
	switch name {
	case ast.Equal.Name:
		return b.equal(args[0], args[1])
	case ast.NotEqual.Name:
		equal := b.equal(args[0], args[1]).holds
		return test{holds: func(m *Machine) bool { return !equal(m) }}
	case ast.Member.Name:
		return b.member(args[0], args[1])
	case ast.StartsWith.Name:
		return affix(args[0], args[1], hasPrefix, strings.HasPrefix)
	case ast.EndsWith.Name:
		return affix(args[0], args[1], hasSuffix, strings.HasSuffix)
	case ast.Contains.Name:
		return test{holds: onStrings(args[0], args[1], strings.Contains)}
	case ast.AnyPrefixMatch.Name:
		return b.anyAffix(name, args, hasPrefix, strings.HasPrefix)
	case ast.AnySuffixMatch.Name:
		return b.anyAffix(name, args, hasSuffix, strings.HasSuffix)
	case ast.RegexMatch.Name:
		return b.pattern(args[0], args[1], "regex", func(pattern string) (func(string) bool, error) {
			re, err := regexp.Compile(pattern)
			return re.MatchString, err
		})
	case ast.GlobMatch.Name:
		return b.glob(args[0], args[1], args[2])
	}
	return test{}
}

func (b *body) equal(x, y operand) test {
	b.use(x, y)
	if _, ok := x.literal(); ok {
		x, y = y, x
	}
	if want, ok := y.literal(); ok {
		return test{guards: guardsOn(x, equals, []string{want}), holds: func(m *Machine) bool {
			s, ok := x.text(m)
			return ok && s == want
		}}
	}
	if y.constant != nil && y.constant.Equal(ast.InternedEmptyArray) && x.field != nil && x.field.List != nil {
		return test{holds: func(m *Machine) bool { return len(x.field.List(&m.Doc)) == 0 }}
	}
	return test{holds: func(m *Machine) bool {
		s, isText := x.text(m)
		t, alsoText := y.text(m)
		if isText || alsoText {
			return isText && alsoText && s == t
		}
		return x.term(m).Equal(y.term(m))
	}}
}

// stringSet is a constant collection of strings.
type stringSet struct {
	list []string
	has  map[string]bool
}

// stringSet returns the values of a constant collection, or nil unless it is one and all are strings.
func (p *Program) stringSet(collection *ast.Term) *stringSet {
	set, seen := p.sets[collection]
	if seen || ast.IsScalar(collection.Value) {
		return set
	}
	set = &stringSet{has: map[string]bool{}}
	for _, element := range elements(collection) {
		s, ok := element.Value.(ast.String)
		if !ok {
			set = nil
			break
		}
		if !set.has[string(s)] {
			set.list, set.has[string(s)] = append(set.list, string(s)), true
		}
	}
	p.sets[collection] = set
	return set
}

func (b *body) oneOf(x operand, set *stringSet) test {
	return test{guards: guardsOn(x, equals, set.list), holds: func(m *Machine) bool {
		s, ok := x.text(m)
		return ok && set.has[s]
	}}
}

func (b *body) member(x, collection operand) test {
	if collection.constant != nil {
		if set := b.program.stringSet(collection.constant); set != nil {
			return b.oneOf(x, set)
		}
	}
	if parts := slices.Concat(collection.parts, collection.set); parts != nil {
		return b.anyOf(x, parts)
	}
	f := collection.field
	if f == nil || f.List == nil {
		return test{}
	}
	t := test{holds: func(m *Machine) bool {
		s, ok := x.text(m)
		return ok && slices.Contains(f.List(&m.Doc), s)
	}}
	if values := possibleStrings(x); values != nil {
		t.guards = []guard{{f, hasElement, values}}
	}
	return t
}

func (b *body) anyOf(x operand, parts []operand) test {
	tests := make([]func(*Machine) bool, len(parts))
	for i, part := range parts {
		tests[i] = b.equal(x, part).holds
	}
	return test{holds: func(m *Machine) bool {
		return slices.ContainsFunc(tests, func(equal func(*Machine) bool) bool { return equal(m) })
	}}
}

// possibleStrings returns every value that an operand can have, or nil unless they are known strings.
func possibleStrings(o operand) []string {
	if s, ok := o.literal(); ok {
		return []string{s}
	}
	var values []string
	for _, t := range o.among {
		s, ok := t.Value.(ast.String)
		if !ok {
			return nil
		}
		values = append(values, string(s))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func onStrings(x, y operand, holds func(x, y string) bool) func(*Machine) bool {
	return func(m *Machine) bool {
		s, ok := x.text(m)
		t, alsoOK := y.text(m)
		if !ok || !alsoOK {
			return !m.fail()
		}
		return holds(s, t)
	}
}

func affix(x, part operand, how comparison, has func(s, part string) bool) test {
	t := test{holds: onStrings(x, part, has)}
	if parts := possibleStrings(part); parts != nil {
		t.guards = guardsOn(x, how, parts)
	}
	return t
}

func (b *body) anyAffix(name string, args []operand, how comparison, has func(s, part string) bool) test {
	x, parts := args[0], args[1]
	if parts.constant == nil {
		return test{}
	}
	set := b.program.stringSet(parts.constant)
	if _, isObject := parts.constant.Value.(ast.Object); set == nil || isObject {
		return test{}
	}
	matches := func(s string) bool {
		return slices.ContainsFunc(set.list, func(part string) bool { return has(s, part) })
	}
	call := topdown.GetBuiltin(name)
	t := test{holds: func(m *Machine) bool {
		if s, ok := x.text(m); ok {
			return matches(s)
		}
		if list, ok := x.list(m); ok {
			return slices.ContainsFunc(list, matches)
		}
		result := m.callBuiltin(call, args)
		return !m.failed && !isFalse(result)
	}}
	if x.field != nil && x.field.Text != nil {
		t.guards = guardsOn(x, how, set.list)
	}
	return t
}

// pattern compiles, at load, every pattern that an operand can hold.
func (b *body) pattern(pattern, subject operand, dialect string, compile func(string) (func(string) bool, error)) test {
	patterns := possibleStrings(pattern)
	if patterns == nil {
		return test{}
	}
	matchers := make(map[string]func(string) bool, len(patterns))
	for _, text := range patterns {
		key := dialect + " " + text
		if b.program.matchers[key] == nil {
			matcher, err := compile(text)
			if err != nil {
				return test{}
			}
			b.program.matchers[key] = matcher
		}
		matchers[text] = b.program.matchers[key]
	}
	return test{holds: onStrings(subject, pattern, func(s, pattern string) bool { return matchers[pattern](s) })}
}

func (b *body) glob(pattern, delimiters, subject operand) test {
	if delimiters.constant == nil {
		return test{}
	}
	var runes []rune
	if _, none := delimiters.constant.Value.(ast.Null); !none {
		var err error
		if runes, err = builtins.RuneSliceOperand(delimiters.constant.Value, 2); err != nil {
			return test{}
		}
		if len(runes) == 0 {
			runes = []rune{'.'}
		}
	}
	t := b.pattern(pattern, subject, "glob "+delimiters.constant.String(), func(pattern string) (func(string) bool, error) {
		compiled, err := glob.Compile(pattern, runes...)
		return compiled.Match, err
	})
	// A glob that starts with plain text can be indexed by that.
	prefixes := possibleStrings(pattern)
	for i, text := range prefixes {
		if end := strings.IndexAny(text, `*?[]{}\`); end >= 0 {
			prefixes[i] = text[:end]
		}
	}
	if prefixes != nil && !slices.Contains(prefixes, "") {
		t.guards = guardsOn(subject, hasPrefix, prefixes)
	}
	return t
}
