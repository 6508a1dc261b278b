// Package lint finds the mistakes in a policy that compile, but do not do what their author meant.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/folder"
)

type linter struct {
	engine   *engine.Engine
	ids      []string
	classes  []string
	problems []folder.Problem
}

// Check looks at the given files of a loaded policy.
func Check(e *engine.Engine, files []folder.File) []folder.Problem {
	l := &linter{engine: e, classes: classesIn(files)}
	first := map[string]*engine.Rule{}
	for _, rule := range e.Rules {
		if first[rule.ID] == nil {
			first[rule.ID], l.ids = rule, append(l.ids, rule.ID)
		}
	}
	// Mistakes are looked for in rules as they were written, but with imports and names resolved.
	modules, _ := engine.Parse(files, folder.Rules)
	written := resolve(e, modules)
	for _, file := range files {
		if file.Kind == folder.Stray {
			l.warn(file.Name, 1, "sayso does not read this file; its YAML files are sayso.yaml, data.yaml, *cases.yaml and tables/*.yaml")
		}
		if modules[file.Name] == nil {
			continue
		}
		for _, rule := range written[file.Name].Rules {
			l.setName(rule)
			l.references(rule)
			l.values(rule)
		}
	}
	for _, rule := range e.Rules {
		if modules[rule.File] == nil {
			continue
		}
		// A shipped id may stand for several rules, since it is permanent while its rules are not.
		if other := first[rule.ID]; other != rule && (!rule.Shipped || other.Set != rule.Set) {
			l.fail(rule.File, rule.Line, "the id %s is already used at %s:%d; give each rule its own", rule.ID, other.File, other.Line)
		}
		if waived := rule.Head.Waives; waived != "" && first[waived] == nil {
			l.fail(rule.File, rule.Line, "the except names no rule: there is no %s%s", waived, suggestID(waived, l.ids))
		}
		source := written[rule.File].Rules[slices.Index(e.Compiler.Modules[rule.File].Rules, rule.Compiled)]
		l.vanishing(rule, source)
		l.phase(rule, source)
		l.speed(rule, source)
	}
	return l.problems
}

// resolve returns the modules with every name replaced by the full reference that it stands for.
func resolve(e *engine.Engine, modules map[string]*ast.Module) map[string]*ast.Module {
	all := map[string]*ast.Module{}
	for name, module := range e.Compiler.Modules {
		all[name] = cmp.Or(modules[name], module)
	}
	compiler := engine.NewCompiler().WithOnlyStagesUpTo(ast.StageResolveRefs)
	compiler.Compile(all)
	return compiler.Modules
}

func (l *linter) fail(file string, line int, format string, args ...any) {
	l.problems = append(l.problems, folder.Problemf(file, line, format, args...))
}

func (l *linter) warn(file string, line int, format string, args ...any) {
	l.problems = append(l.problems, folder.Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...), Warning: true})
}

// suggestID also helps with an id that lacks its pack, or has too much in front of it.
func suggestID(id string, ids []string) string {
	for _, known := range ids {
		if strings.HasSuffix(known, "."+id) || strings.HasSuffix(id, "."+known) {
			return "; did you mean " + known + "?"
		}
	}
	return folder.Suggest(id, ids)
}

// setName reports a rule that nothing uses and that looks meant for a set, by its name or by its entry.
func (l *linter) setName(rule *ast.Rule) {
	name := rule.Head.Ref()[0].String()
	if slices.Contains(engine.Sets(), name) || len(rule.Head.Args) > 0 || strings.HasPrefix(name, "test_") || l.used(rule) {
		return
	}
	isSet := rule.Head.RuleKind() == ast.MultiValue
	hasID := isSet && rule.Head.Key.Get(ast.InternedTerm("id")) != nil
	limit := 1
	if isSet {
		limit = 3
	}
	switch nearest := folder.Nearest(name, engine.Sets(), min(limit, (len(name)+1)/2)); {
	case nearest != "":
		l.fail(rule.Location.File, rule.Location.Row, "there is no set %s, so this rule never runs; did you mean %s?", name, nearest)
	case hasID:
		l.fail(rule.Location.File, rule.Location.Row, "there is no set %s, so this rule never runs; the sets are %s", name, strings.Join(engine.Sets(), ", "))
	}
}

func (l *linter) used(rule *ast.Rule) bool {
	return slices.ContainsFunc(l.engine.Compiler.GetRulesExact(rule.Ref().GroundPrefix()), func(compiled *ast.Rule) bool {
		return len(l.engine.Compiler.Graph.Dependents(compiled)) > 0
	})
}

func (l *linter) phase(rule *engine.Rule, source *ast.Rule) {
	before := slices.Contains([]string{engine.Deny, engine.Ask, engine.Rewrite, engine.Advise}, rule.Set)
	readsResult := false
	l.scopeOf(source).eachInput(source, func(_ *ast.Term, ref ast.Ref) {
		readsResult = readsResult || len(ref) > 1 && ref[1].Equal(ast.InternedTerm("result"))
	})
	if before && readsResult {
		l.fail(rule.File, rule.Line, "%s rules run before the tool does, when there is no input.result; did you mean %s_result?", rule.Set, rule.Set)
	}
}

// speed warns of a rule about actions that every action has to be tried against.
func (l *linter) speed(rule *engine.Rule, source *ast.Rule) {
	switch {
	case rule.Matcher.Reads.Action && !strings.HasSuffix(rule.Set, "_result") && !rule.Matcher.Reads.Result && !indexable(source) && !rule.Shipped:
		l.warn(rule.File, rule.Line, "%s defeats OPA's rule index; start it with a plain test such as input.action.kind == \"exec\" "+
			"(functions, aliases, regular expressions and `not` are not indexed)", rule.ID)
	case rule.Matcher.Slow != "":
		l.warn(rule.File, rule.Line, "%s uses %s, which makes it several times slower", rule.ID, rule.Matcher.Slow)
	}
}
