// Package match finds the Rego rules that fire for an input, quickly.
//
// OPA parses, checks and compiles the rules. This package then turns each compiled body into Go closures
// that read the input's fields in place, and files the rules in an index by the plain tests that they make.
// A rule that uses more of Rego than the closures know, or that fails in them, is evaluated by OPA, whose
// answer counts. Seeded differential tests hold the two equal.
package match

import (
	"context"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown/cache"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
)

// maxPatterns bounds the cache of regular expressions and globs that are known only at run time.
const maxPatterns = 10_000

// Program holds compiled rules. Once all are added it is safe for concurrent use.
type Program struct {
	compiler *ast.Compiler
	data     *ast.Term
	store    storage.Store
	patterns cache.InterQueryValueCache

	helpers  map[string]*helper
	memos    int
	matchers map[string]func(string) bool
	sets     map[*ast.Term]*stringSet
	reads    map[*ast.Rule]*document.Reads

	machines sync.Pool
}

// New returns an empty program for the rules of a compiler that has succeeded. data is the base document.
func New(compiler *ast.Compiler, data ast.Object) *Program {
	limit := maxPatterns
	config := &cache.Config{InterQueryBuiltinValueCache: cache.InterQueryBuiltinValueCacheConfig{MaxNumEntries: &limit}}
	return &Program{
		compiler: compiler,
		data:     ast.NewTerm(data),
		store:    inmem.NewFromASTObject(data),
		patterns: cache.NewInterQueryValueCache(context.Background(), config),
		helpers:  map[string]*helper{},
		matchers: map[string]func(string) bool{},
		sets:     map[*ast.Term]*stringSet{},
		reads:    map[*ast.Rule]*document.Reads{},
	}
}

// Rule is a compiled `contains` rule.
type Rule struct {
	// Reads are the fields that the rule and its helpers read.
	Reads document.Reads
	// Constant is the rule's entry if that is always the same. [Machine.Eval] then returns this very term.
	Constant *ast.Term
	// Slow names what in the rule needs OPA's evaluator. It is empty for most rules.
	Slow string

	source *ast.Rule
	guards []guard
	run    step
	slots  int
	// opaReads is what OPA needs, which does not see through aliases.
	opaReads *document.Reads
}

// Add compiles one of the compiler's `contains` rules.
func (p *Program) Add(source *ast.Rule) *Rule {
	r := &Rule{source: source, opaReads: p.readsOf(source)}
	b := p.newBody()
	b.exprs(source.Body)
	entry := b.operand(source.Head.Key)
	r.guards = b.guards
	if b.unsupported != "" {
		r.Slow, r.Reads = b.unsupported, *r.opaReads
		return r
	}
	b.use(entry)
	r.Constant = entry.constant
	r.run = b.link(func(m *Machine) bool {
		if entry.constant == nil || len(m.entries) == 0 {
			m.entries = append(m.entries, entry.term(m))
		}
		return false // a later way through the body may yet be an error
	})
	r.Reads, r.slots = b.reads, b.slots
	return r
}

// Eval returns the entries that r gives for the machine's action, perhaps with repeats. The slice is valid
// until the next Eval. After an error the machine is of no further use for this call.
func (m *Machine) Eval(r *Rule) ([]*ast.Term, error) {
	m.entries = m.entries[:0]
	if r.run != nil {
		m.base, m.top = 0, r.slots
		m.grow()
		r.run(m)
		if !m.failed {
			return m.entries, nil
		}
		m.failed, m.entries = false, m.entries[:0]
	}
	// A rule whose plain tests fail is skipped, whether or not the index happened to try those tests.
	for i := range r.guards {
		if !r.guards[i].holds(&m.Doc) {
			return nil, nil
		}
	}
	var err error
	if m.stopped == nil {
		err = m.evalInOPA(r)
	}
	if m.stopped != nil {
		return nil, m.stopped
	}
	if err != nil {
		return nil, describe(err)
	}
	return m.entries, nil
}

// Admits reports whether the rule's plain tests let an action of the given kind through.
func (r *Rule) Admits(kind action.Kind) bool {
	return !slices.ContainsFunc(r.guards, func(g guard) bool {
		return !g.field.On(kind) || g.field == kindField && g.how == equals && !slices.Contains(g.values, string(kind))
	})
}

var kindField = document.Action.Child("kind")
