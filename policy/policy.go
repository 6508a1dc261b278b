// Package policy turns a tool call into actions, and the actions into a verdict, by Rego rules.
//
// [Load] compiles a policy folder on top of the shipped packs, and [Policy.Judge] judges a call or its result.
// Judging is pure: it uses no network, disk or store, and rules see only the [Input]. docs/rules.md is the
// reference for rule authors; [Check], [Test] and [Policy.Explain] are their tools.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/extract"
	"github.com/sayso-gate/sayso/policy/internal/folder"
	"github.com/sayso-gate/sayso/policy/internal/table"
	"github.com/sayso-gate/sayso/rego"
)

// Policy is a loaded set of rules, tables and settings. It never changes, and is safe for concurrent use.
type Policy struct {
	engine   *engine.Engine
	table    *table.Table
	settings settings
	revision string
}

// Open returns the files of a policy folder, an OPA bundle or a single Rego file, for [Load], [Check] and
// [Test]. An empty path gives nil, which means the shipped packs alone.
func Open(path string) (fs.FS, error) {
	if path == "" {
		return nil, nil
	}
	fsys, err := folder.Open(path)
	if err != nil {
		return nil, fmt.Errorf("opening the policy: %w", err)
	}
	return fsys, nil
}

// Load compiles the policy in fsys on top of the shipped packs; nil loads those alone. The error is a [Problems].
func Load(fsys fs.FS) (*Policy, error) {
	files, problems := read(fsys, false)
	if len(problems) > 0 {
		return nil, sorted(problems)
	}
	p, problems := build(files)
	if len(problems) > 0 {
		return nil, sorted(problems)
	}
	return p, nil
}

// read returns the shipped files and then those of fsys. The shipped tests are read only for their own sake.
func read(fsys fs.FS, withTests bool) ([]folder.File, []folder.Problem) {
	files, problems := folder.Read(rego.Files(), withTests && fsys == nil)
	for i := range files {
		files[i].Shipped = true
	}
	if fsys == nil {
		return files, problems
	}
	own, more := folder.Read(fsys, withTests)
	for _, file := range own {
		if file.Kind != folder.Table && slices.ContainsFunc(files, func(f folder.File) bool { return f.Name == file.Name }) {
			more = append(more, folder.Problemf(file.Name, 1, "a shipped file has this name; rename yours"))
		}
	}
	return append(files, own...), append(problems, more...)
}

// build goes as far as it can, so that all problems are reported at once. With problems, the policy is partial.
func build(files []folder.File) (*Policy, []folder.Problem) {
	p := &Policy{revision: revisionOf(files)}
	var tableProblems, problems, more []folder.Problem
	loaded := make(chan struct{})
	go func() {
		defer close(loaded)
		p.table, tableProblems = loadTables(files)
	}()
	p.settings, problems = readSettings(files)
	if p.engine, more = engine.Load(files, p.settings.packNames()); p.engine != nil {
		more = append(more, p.settings.checkPacks(p.engine.Rules)...)
	}
	<-loaded
	return p, slices.Concat(problems, more, tableProblems)
}

func loadTables(files []folder.File) (*table.Table, []folder.Problem) {
	var tables []table.File
	for _, file := range files {
		if file.Kind == folder.Table {
			tables = append(tables, table.File{Name: file.Name, Data: []byte(file.Text)})
		}
	}
	loaded, err := table.Load(tables...)
	return loaded, tableProblems(err)
}

func tableProblems(err error) (problems []folder.Problem) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			problems = append(problems, tableProblems(err)...)
		}
	} else if mistake, ok := errors.AsType[*table.Error](err); ok {
		problems = append(problems, folder.Problemf(mistake.File, mistake.Line, "%s", mistake.Message))
	} else if err != nil {
		problems = append(problems, folder.Problemf("tables", 0, "%v", err))
	}
	return problems
}

func revisionOf(files []folder.File) string {
	var parts []string
	for _, file := range files {
		if file.Kind < folder.Tests {
			parts = append(parts, file.Name, file.Text)
		}
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// Revision is a short hash of the rules, tables, data and settings, shipped ones included. Tests do not count.
func (p *Policy) Revision() string { return p.revision }

// Rule describes one loaded rule.
type Rule struct {
	ID      string `json:"id"`
	Set     string `json:"set"`
	Pack    string `json:"pack"`
	Shipped bool   `json:"shipped"`
	// Reason and Instead have "…" for each part that the rule works out from the call.
	Reason  string `json:"reason,omitempty"`
	Instead string `json:"instead,omitempty"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// Source is the rule's Rego text.
	Source string `json:"source"`
}

// Rules lists the rules in force: the shipped ones first, by file and line.
func (p *Policy) Rules() []Rule {
	var rules []Rule
	for _, r := range p.engine.Rules {
		if !r.Off {
			rules = append(rules, describe(r))
		}
	}
	return rules
}

func describe(r *engine.Rule) Rule {
	return Rule{
		ID: r.ID, Set: r.Set, Pack: r.Pack, Shipped: r.Shipped, Reason: r.Reason, Instead: r.Instead,
		File: r.File, Line: r.Line, Source: string(r.Compiled.Location.Text),
	}
}

// Identity returns a call's arguments in a form that is equal for two calls that do the same: key order,
// spacing and cosmetic arguments, such as a description, make no difference. It does not cover the tool's
// name or the working directory. Arguments that cannot be read are their own identity.
func (p *Policy) Identity(c Call) []byte {
	call := c.internal()
	identity, err := extract.Identity(p.table, &call)
	if err != nil {
		return c.Arguments
	}
	return identity
}
