package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/sayso-gate/sayso/policy/internal/folder"
)

// Test is the outcome of one Rego test.
type Test struct {
	Name    string
	File    string
	Line    int
	Failure string
	Skipped bool
}

// RunTests runs the Rego tests among the engine's files as `opa test` would, but with strict built-in
// errors and only the built-in functions that rules have. It adds the rules that fired to covered.
func (e *Engine) RunTests(ctx context.Context, files []folder.File, covered map[*Rule]bool) ([]Test, []folder.Problem) {
	if !slices.ContainsFunc(files, func(f folder.File) bool {
		return f.Kind == folder.Tests || f.Kind == folder.Rules && strings.Contains(f.Text, "\ntest_")
	}) {
		return nil, nil
	}
	modules, problems := Parse(files, folder.Rules, folder.Tests)
	if problems != nil {
		return nil, problems
	}
	coverage := cover.New()
	results, err := tester.NewRunner().
		SetCompiler(NewCompiler().WithEnablePrintStatements(true)).
		SetStore(inmem.NewFromASTObject(e.Data)).
		SetModules(maps.Clone(modules)).
		SetCoverageQueryTracer(coverage).
		RaiseBuiltinErrors(true).
		CapturePrintOutput(true).
		SetTimeout(time.Minute).
		RunTests(ctx, nil)
	if err != nil {
		return nil, RegoProblems("", err)
	}
	var tests []Test
	for result := range results {
		tests = append(tests, testOf(result))
	}
	report := coverage.Report(modules)
	for _, rule := range e.Rules {
		if report.IsCovered(rule.File, rule.Line) {
			covered[rule] = true
		}
	}
	return tests, nil
}

func testOf(result *tester.Result) Test {
	test := Test{
		Name: strings.TrimPrefix(result.Package, "data.") + "." + result.Name,
		File: result.Location.File, Line: result.Location.Row, Skipped: result.Skip,
	}
	switch {
	case result.Error != nil:
		test.Failure = result.Error.Error()
	case result.Fail:
		test.Failure = "the test is false or undefined"
	default:
		return test
	}
	test.Failure = strings.TrimSpace(test.Failure + "\n" + string(result.Output))
	return test
}
