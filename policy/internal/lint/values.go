package lint

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/policy/internal/folder"
	"github.com/sayso-gate/sayso/rego"
)

var (
	kinds   = []string{"exec", "read", "write", "delete", "fetch", "tool"}
	zones   = []string{"workspace", "temp", "home", "device", "other", "system"}
	presets = []string{"default", "careful", "unattended"}
)

// classesIn returns the shipped classes, and those that the tables among files add.
func classesIn(files []folder.File) (classes []string) {
	shipped, _ := fs.ReadFile(rego.Files(), "tables/classes.yaml")
	for _, file := range append([]folder.File{{Kind: folder.Table, Text: string(shipped)}}, files...) {
		var table struct{ Classes []string }
		if file.Kind == folder.Table && yaml.Unmarshal([]byte(file.Text), &table) == nil {
			classes = append(classes, table.Classes...)
		}
	}
	return classes
}

// values reports the tests that no input can pass, by which a deny would silently never fire.
func (l *linter) values(rule *ast.Rule) {
	s := l.scopeOf(rule)
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		if why := l.neverHolds(s, expr); why != "" {
			l.fail(rule.Location.File, expr.Location.Row, "%s", why)
		}
		return false
	})
	l.mixedKinds(s, rule)
}

// field returns the leaf of the input that a term stands for, or nil.
func (s scope) field(t *ast.Term) *document.Field {
	if ref := s.inputRef(t); ref != nil {
		if field, rest := document.Resolve(document.Root, ref[1:]); len(rest) == 0 && field.Leaf() {
			return field
		}
	}
	return nil
}

func (l *linter) neverHolds(s scope, expr *ast.Expr) string {
	if !isCall(expr, ast.Equal, ast.Equality, ast.NotEqual, ast.Member, ast.StartsWith, ast.RegexMatch) {
		return ""
	}
	left, right := expr.Operand(0), expr.Operand(1)
	if isCall(expr, ast.RegexMatch) {
		if pattern, ok := left.Value.(ast.String); ok {
			if _, err := regexp.Compile(string(pattern)); err != nil {
				return err.Error()
			}
		}
		return ""
	}
	if field := s.field(right); field != nil && isCall(expr, ast.Member) {
		if field.Text != nil {
			return field.Path + " is a string, so nothing is `in` it; use == or contains()"
		}
		return ""
	} else if field != nil && !isCall(expr, ast.StartsWith) {
		left, right = right, left
	}
	field := s.field(left)
	if field == nil || !ast.IsConstant(right.Value) {
		return ""
	}
	constants := []*ast.Term{right}
	if items, ok := right.Value.(interface{ Foreach(func(*ast.Term)) }); ok && isCall(expr, ast.Member) {
		constants = nil
		items.Foreach(func(t *ast.Term) { constants = append(constants, t) })
	}
	for _, constant := range constants {
		if why := l.cannotBe(field, constant, isCall(expr, ast.StartsWith)); why != "" {
			return why
		}
	}
	return ""
}

// cannotBe says why a field never has a value, or never starts with it.
func (l *linter) cannotBe(field *document.Field, value *ast.Term, prefix bool) string {
	text, isText := value.Value.(ast.String)
	switch {
	case field.List != nil && isText:
		return fmt.Sprintf("%s is a list; write %v in %[1]s", field.Path, value)
	case field.Text != nil && !isText:
		return fmt.Sprintf("%s is a string, so it is never %v", field.Path, value)
	case field.Text == nil && !field.Open() && isText:
		return fmt.Sprintf("%s is not a string, so it is never %v", field.Path, value)
	case field.Text == nil || text == "":
		return ""
	}
	if advice := wrongForm(field.Path, string(text)); advice != "" {
		return fmt.Sprintf("%s cannot match %v: %s", field.Path, value, advice)
	}
	what, choices := l.choices(field.Path)
	if prefix || choices == nil || slices.Contains(choices, string(text)) {
		return ""
	}
	if suggestion := folder.Suggest(string(text), choices); suggestion != "" {
		return fmt.Sprintf("there is no %s %v%s", what, value, suggestion)
	}
	return fmt.Sprintf("there is no %s %v; use one of: %s", what, value, strings.Join(choices, ", "))
}

func (l *linter) choices(path string) (what string, choices []string) {
	switch path {
	case "input.action.kind":
		return "kind", kinds
	case "input.action.class":
		return "class", l.classes
	case "input.action.zone", "input.action.cwd_zone", "input.action.script_zone", "input.action.program_zone":
		return "zone", zones
	case "input.settings.preset":
		return "preset", presets
	}
	return "", nil
}

func wrongForm(path, text string) string {
	switch name := strings.TrimPrefix(path, "input.action."); {
	case name == "program" && strings.Contains(text, "/"):
		return "it is a base name; program_path is the program as typed"
	case name == "program" && strings.Contains(text, " "):
		return "it is the program alone; test subcommand too, or use command"
	case name == "path" && text[0] == '~':
		return "it is absolute; the home folder is input.call.home"
	case name == "path" && text[0] != '/':
		return "it is absolute; relative is the path from the workspace"
	case name == "relative" && (text[0] == '/' || strings.HasPrefix(text, "./")):
		return "it starts with a name in the workspace, as in src/main.go"
	case name == "method" && text != strings.ToUpper(text):
		return "it is in upper case"
	case name == "host" && (text != strings.ToLower(text) || strings.Contains(text, "/")):
		return "it is the host's name alone, in lower case"
	}
	return ""
}

// mixedKinds reports a body that needs two things which no one action has, such as a program and a path.
func (l *linter) mixedKinds(s scope, rule *ast.Rule) {
	possible := slices.Clone(kinds)
	for _, expr := range rule.Body {
		if len(expr.With) > 0 || expr.IsEvery() {
			continue
		}
		before := strings.Join(possible, " or ")
		if isCall(expr, ast.Equal) && !expr.Negated && s.field(expr.Operand(0)) == document.Action.Child("kind") {
			if kind, ok := expr.Operand(1).Value.(ast.String); ok && slices.Contains(kinds, string(kind)) {
				possible = slices.DeleteFunc(possible, func(k string) bool { return k != string(kind) })
			}
		}
		eachRequired(expr, func(t *ast.Term) {
			if ref := s.inputRef(t); ref != nil {
				field, _ := document.Resolve(document.Root, ref[1:])
				possible = slices.DeleteFunc(possible, func(k string) bool { return !field.On(action.Kind(k)) })
			}
		})
		if len(possible) == 0 {
			l.fail(rule.Location.File, expr.Location.Row, "the tests before this one leave only actions of the kind %s, which cannot pass it; "+
				"a command and each of its effects are separate actions, and an effect names its program in input.action.via", before)
			return
		}
	}
}
