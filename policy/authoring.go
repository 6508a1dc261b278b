package policy

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/folder"
	"github.com/sayso-gate/sayso/policy/internal/lint"
)

// Check returns all that would fail [Load], and the mistakes that would load but not do what was meant,
// such as a misspelt input field. With a nil fsys it checks the shipped packs.
func Check(fsys fs.FS) Problems {
	files, problems := read(fsys, true)
	if len(problems) > 0 {
		return sorted(problems)
	}
	p, problems := build(files)
	_, caseProblems := readCases(files)
	_, testProblems := engine.Parse(files, folder.Tests)
	if p.engine != nil {
		own := slices.DeleteFunc(slices.Clone(files), func(f folder.File) bool { return f.Shipped && fsys != nil })
		problems = append(problems, lint.Check(p.engine, own)...)
	}
	return sorted(slices.Concat(problems, caseProblems, testProblems))
}

// Report is the outcome of a policy's tests.
type Report struct {
	// Results are sorted by file and line.
	Results []TestResult `json:"results"`
	// Rules counts the policy's own rules, and Untested lists those of them that no test made fire.
	Rules    int    `json:"rules"`
	Untested []Rule `json:"untested"`
}

// TestResult is the outcome of one Rego test or case.
type TestResult struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Failure says what went wrong. It is empty if the test passed or was skipped.
	Failure string `json:"failure,omitempty"`
	Skipped bool   `json:"skipped,omitempty"`
}

// Test runs the Rego tests and the cases in fsys or, if that is nil, those of the shipped packs. A test that
// fails is no error. The error is a [Problems] if the policy or its tests do not load.
func Test(ctx context.Context, fsys fs.FS) (Report, error) {
	files, problems := read(fsys, true)
	if len(problems) > 0 {
		return Report{}, sorted(problems)
	}
	p, problems := build(files)
	cases, more := readCases(files)
	if problems = append(problems, more...); len(problems) > 0 {
		return Report{}, sorted(problems)
	}
	covered := map[*engine.Rule]bool{}
	tests, problems := p.engine.RunTests(ctx, files, covered)
	if len(problems) > 0 {
		return Report{}, sorted(problems)
	}

	report := Report{Results: []TestResult{}, Untested: []Rule{}}
	for _, test := range tests {
		report.Results = append(report.Results, TestResult(test))
	}
	for _, c := range cases {
		report.Results = append(report.Results, p.runCase(ctx, c, covered))
	}
	slices.SortStableFunc(report.Results, func(a, b TestResult) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	for _, rule := range p.engine.Rules {
		if rule.Off || rule.Shipped && fsys != nil {
			continue
		}
		if report.Rules++; !covered[rule] {
			report.Untested = append(report.Untested, describe(rule))
		}
	}
	return report, ctx.Err()
}
