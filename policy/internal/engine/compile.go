package engine

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/util"
	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/policy/internal/folder"
)

// capabilities leaves out the clock, randomness and the network.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	c := ast.CapabilitiesForThisVersion()
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool { return b.Nondeterministic })
	c.AllowNet = []string{}
	return c
})

// NewCompiler returns a compiler with the built-in functions that rules may use.
func NewCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(capabilities()).SetErrorLimit(0)
}

// Parse parses the files of the given kinds.
func Parse(files []folder.File, kinds ...folder.Kind) (map[string]*ast.Module, []folder.Problem) {
	modules := map[string]*ast.Module{}
	var problems []folder.Problem
	for _, file := range files {
		if !slices.Contains(kinds, file.Kind) {
			continue
		}
		module, err := ast.ParseModuleWithOpts(file.Name, file.Text, ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities()})
		if err != nil {
			problems = append(problems, RegoProblems(file.Name, err)...)
			continue
		}
		modules[file.Name] = module
	}
	return modules, problems
}

// RegoProblems converts OPA's errors. file is used for those that name none.
func RegoProblems(file string, err error) []folder.Problem {
	list, ok := errors.AsType[ast.Errors](err)
	if one, isOne := errors.AsType[*ast.Error](err); !ok && isOne {
		list = ast.Errors{one}
	} else if !ok {
		return []folder.Problem{{File: file, Message: err.Error()}}
	}
	problems := make([]folder.Problem, len(list))
	for i, e := range list {
		problems[i] = folder.Problem{File: file, Message: e.Message}
		if e.Location != nil {
			problems[i].File, problems[i].Line = cmp.Or(e.Location.File, file), e.Location.Row
		}
		if name, ok := strings.CutPrefix(e.Message, "undefined function "); ok && ast.BuiltinMap[name] != nil {
			problems[i].Message = name + " is not available: rules have no clock, randomness or network (the time is input.now)"
		} else if e.Details != nil && e.Code == ast.TypeErr {
			problems[i].Message += " (" + strings.Join(strings.Fields(strings.Join(e.Details.Lines(), "; ")), " ") + ")"
		}
	}
	return problems
}

// readData merges the data files, each under the path of its folder, as OPA does.
func readData(files []folder.File) (ast.Object, []folder.Problem) {
	data := ast.NewObject()
	var problems []folder.Problem
	for _, file := range files {
		if file.Kind != folder.Data || strings.TrimSpace(file.Text) == "" {
			continue
		}
		value, err := decodeData(file)
		if err != nil {
			problems = append(problems, folder.YAMLProblems(file.Name, err)...)
			continue
		}
		for dir := path.Dir(file.Name); dir != "."; dir = path.Dir(dir) {
			value = ast.NewObject(ast.Item(ast.StringTerm(path.Base(dir)), ast.NewTerm(value)))
		}
		object, ok := value.(ast.Object)
		if ok {
			object, ok = data.Merge(object)
		}
		if !ok {
			problems = append(problems, folder.Problemf(file.Name, 1, "the data is not an object, or sets a key that another data file sets"))
			continue
		}
		data = object
	}
	return data, problems
}

func decodeData(file folder.File) (ast.Value, error) {
	text := []byte(file.Text)
	if !strings.EqualFold(path.Ext(file.Name), ".json") {
		var node yaml.Node
		err := yaml.Unmarshal(text, &node)
		if err != nil || node.IsZero() {
			return ast.NewObject(), err
		}
		if text, err = folder.JSON(&node); err != nil {
			return nil, err
		}
	}
	var value any
	if err := util.UnmarshalJSON(text, &value); err != nil {
		return nil, err
	}
	return ast.InterfaceToValue(value)
}

// occupied returns the function by which the compiler finds rules that clash with data.
func occupied(data ast.Object) func([]string) (bool, error) {
	return func(names []string) (bool, error) {
		var value ast.Value = data
		for _, name := range names {
			object, ok := value.(ast.Object)
			if !ok {
				break
			}
			next := object.Get(ast.StringTerm(name))
			if next == nil {
				return false, nil
			}
			value = next.Value
		}
		return true, nil
	}
}
