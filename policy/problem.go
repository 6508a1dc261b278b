package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/folder"
)

// Problem is a fault in a policy's files.
type Problem struct {
	// File is relative to the policy's folder. Line is 0 if the fault is the whole file's.
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Warning marks a problem that changes no verdict, such as a slow rule.
	Warning bool `json:"warning,omitempty"`
}

// String returns the problem as compilers print one.
func (p Problem) String() string {
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Warning {
		return place + ": warning: " + p.Message
	}
	return place + ": " + p.Message
}

// Problems is a list of faults, sorted by file and line.
type Problems []Problem

// Error returns one line for each problem.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

func sorted(found []folder.Problem) Problems {
	var problems Problems
	for _, p := range found {
		problems = append(problems, Problem(p))
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}
