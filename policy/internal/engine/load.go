package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/folder"
	"github.com/sayso-gate/sayso/policy/internal/match"
)

var (
	saysoPath = ast.MustParseRef("data.sayso")
	stdPath   = ast.MustParseRef("data.sayso.std")
)

// Load compiles the rules and data among files. If the files compile, it returns an engine even with
// problems, holding the sound rules, so that more problems can be looked for. Such an engine must not judge.
func Load(files []folder.File, packsOff []string) (*Engine, []folder.Problem) {
	modules, problems := Parse(files, folder.Rules)
	data, more := readData(files)
	if problems = append(problems, more...); len(problems) > 0 {
		return nil, problems
	}
	for _, file := range files {
		if module := modules[file.Name]; module != nil {
			problems = append(problems, checkModule(file, module)...)
		}
	}
	compiler := NewCompiler().WithPathConflictsCheck(occupied(data)).WithSkipStages(ast.StageBuildRequiredCapabilities)
	if compiler.Compile(modules); compiler.Failed() {
		return nil, append(problems, RegoProblems("", compiler.Errors)...)
	}

	e := &Engine{Compiler: compiler, Data: data, program: match.New(compiler, data)}
	for _, file := range files {
		if module := modules[file.Name]; module != nil && packOf(module) != "" {
			problems = append(problems, e.addRules(file, module, slices.Contains(packsOff, packOf(module)))...)
		}
	}
	e.index()
	return e, problems
}

// packOf returns the name that a module's ids are shown behind, or "" if it is not under sayso.
func packOf(module *ast.Module) string {
	ref := module.Package.Path
	if !ref.HasPrefix(saysoPath) {
		return ""
	}
	if ref.HasPrefix(stdPath) && len(ref) > len(stdPath) {
		ref = ref[len(stdPath):]
	} else {
		ref = ref[len(saysoPath):]
	}
	names := make([]string, len(ref))
	for i, term := range ref {
		name, _ := term.Value.(ast.String)
		names[i] = string(name)
	}
	return strings.Join(names, ".")
}

// setOf returns the set that a rule is named for, or "".
func setOf(rule *ast.Rule) string {
	name := rule.Head.Ref()[0].String()
	if _, ok := furtherKeys[name]; ok {
		return name
	}
	return ""
}

func isContains(rule *ast.Rule) bool {
	return rule.Head.RuleKind() == ast.MultiValue && len(rule.Head.Ref()) == 1
}

func checkModule(file folder.File, module *ast.Module) []folder.Problem {
	line, pack := module.Package.Location.Row, packOf(module)
	switch {
	case module.Package.Path.HasPrefix(stdPath) && !file.Shipped || pack == "sayso":
		return []folder.Problem{folder.Problemf(file.Name, line, "%v is reserved; use a package such as sayso.team", module.Package)}
	case pack == "" && slices.ContainsFunc(module.Rules, func(r *ast.Rule) bool { return setOf(r) != "" }):
		return []folder.Problem{folder.Problemf(file.Name, line, "the rules of %v would never run; use a package under sayso, such as sayso.team", module.Package)}
	}
	var problems []folder.Problem
	for _, rule := range module.Rules {
		if set := setOf(rule); set != "" && !isContains(rule) {
			problems = append(problems, folder.Problemf(file.Name, rule.Location.Row,
				"%s is a set of entries: write `%s contains {\"id\": ...} if {...}`, with no default", set, set))
		}
	}
	return problems
}

func (e *Engine) addRules(file folder.File, module *ast.Module, off bool) (problems []folder.Problem) {
	for i, parsed := range module.Rules {
		if setOf(parsed) == "" || !isContains(parsed) {
			continue
		}
		rule := &Rule{
			Pack: packOf(module), Set: setOf(parsed), Shipped: file.Shipped, Off: off,
			File: file.Name, Line: parsed.Location.Row, Compiled: e.Compiler.Modules[file.Name].Rules[i],
		}
		rule.Matcher = e.program.Add(rule.Compiled)
		if err := rule.readHead(parsed); err != nil {
			problems = append(problems, folder.Problemf(rule.File, rule.Line, "%v", err))
			continue
		}
		e.Rules = append(e.Rules, rule)
	}
	return problems
}

// readHead finds the rule's id, and checks as much of its entry as is written out.
func (r *Rule) readHead(parsed *ast.Rule) (err error) {
	head := r.Matcher.Constant
	if head == nil {
		head = writtenEntry(parsed)
	}
	if call, ok := head.Value.(ast.Call); ok { // such as object.union: only the id can be known
		r.Head = &Entry{}
		ast.WalkTerms(call, func(t *ast.Term) bool {
			if id := t.Get(ast.InternedTerm("id")); id != nil && r.Head.id == "" {
				r.Head.set("id", id)
			}
			return false
		})
	} else if r.Head, err = readEntry(r.Set, head); err != nil {
		return err
	}
	switch {
	case r.Head.id == "":
		return errors.New(`the entry needs an "id", written out as a string`)
	case !validID.MatchString(r.Head.id):
		return fmt.Errorf("the id %q may hold only letters, digits, _ and -", r.Head.id)
	}
	r.ID = r.Pack + "." + r.Head.id
	r.Reason, r.Instead = sketchOf(head, "reason"), sketchOf(head, "instead")
	return nil
}

// writtenEntry returns the head's term or, if that is a variable, what the body assigns to it.
func writtenEntry(rule *ast.Rule) *ast.Term {
	for _, expr := range rule.Body {
		if (expr.IsAssignment() || expr.IsEquality()) && expr.Operand(0).Equal(rule.Head.Key) {
			return expr.Operand(1)
		}
	}
	return rule.Head.Key
}
