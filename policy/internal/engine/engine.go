// Package engine loads rules under sayso's contract, and says which of them fire for each action of a call
// and which of those count. Package policy makes a verdict of that.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/policy/internal/match"
)

// maxEntries bounds what one rule may say about one action.
const maxEntries = 100

// Engine is a set of compiled rules. It is safe for concurrent use.
type Engine struct {
	// Rules are in order of file and line. They include those of packs that are off.
	Rules    []*Rule
	Compiler *ast.Compiler
	Data     ast.Object

	program       *match.Program
	labels        []string
	before, after phase
}

// Rule is one `contains` rule of a set.
type Rule struct {
	ID, Pack, Set string
	File          string
	Line          int
	Shipped, Off  bool
	// Reason and Instead are for listings, with gaps for what depends on the call.
	Reason, Instead string
	// Head is the part of the entry that is the same every time.
	Head     *Entry
	Compiled *ast.Rule
	Matcher  *match.Rule
}

// phase holds the rules for before, or after, the tool runs: those of all packages and sets together.
// The rules that never look at the action are evaluated once for a call.
type phase struct{ perCall, perAction group }

type group struct {
	rules []*Rule
	index *match.Index
}

func (p *phase) add(r *Rule) {
	g := &p.perCall
	if r.Matcher.Reads.Action {
		g = &p.perAction
	}
	g.rules = append(g.rules, r)
}

func (e *Engine) index() {
	for _, r := range e.Rules {
		if r.Off {
			continue
		}
		onResult := strings.HasSuffix(r.Set, "_result")
		if !onResult {
			e.before.add(r)
		}
		if onResult || r.Set == Except || r.Set == Label && r.Matcher.Reads.Result {
			e.after.add(r)
		}
		if r.Set == Label && !slices.Contains(e.labels, r.ID) {
			e.labels = append(e.labels, r.ID)
		}
	}
	for _, g := range []*group{&e.before.perCall, &e.before.perAction, &e.after.perCall, &e.after.perAction} {
		matchers := make([]*match.Rule, len(g.rules))
		for i, r := range g.rules {
			matchers[i] = r.Matcher
		}
		g.index = match.NewIndex(matchers)
	}
}

// Hit is a rule that fired for an action.
type Hit struct {
	Rule   *Rule
	Entry  *Entry
	Action int
	// Ignored says why the hit does not count, if it does not.
	Ignored string
}

// Failure is a rule that could not be evaluated.
type Failure struct {
	Rule   *Rule
	Action int
	Err    error
}

// Run is the evaluation of one call and its rewrites, under one time limit.
type Run struct {
	engine  *Engine
	machine *match.Machine
}

// Start begins a run, which must be closed.
func (e *Engine) Start(ctx context.Context) Run { return Run{e, e.program.Start(ctx)} }

// Close ends the run.
func (r Run) Close() { r.machine.Release() }

// Hits returns the rules that fire, in order of action.
func (r Run) Hits(facts *document.Facts, actions []action.Action) ([]Hit, *Failure) {
	facts.Declared = r.engine.labels
	r.machine.Reset(facts)
	p := &r.engine.before
	if facts.Result != nil {
		p = &r.engine.after
	}
	var shared []Hit
	hits := make([]Hit, 0, len(actions)+2)
	for i := range actions {
		r.machine.SetAction(&actions[i])
		var failure *Failure
		if i == 0 {
			if shared, failure = r.appendHits(nil, &p.perCall, -1); failure != nil {
				return nil, failure
			}
		}
		start := len(hits)
		if hits, failure = r.appendHits(hits, &p.perAction, i); failure != nil {
			return nil, failure
		}
		for _, hit := range shared {
			hit.Action = i
			hits = append(hits, hit)
		}
		weigh(hits[start:], &r.machine.Doc)
	}
	return hits, nil
}

func (r Run) appendHits(hits []Hit, g *group, index int) ([]Hit, *Failure) {
	for _, candidate := range r.machine.Candidates(g.index) {
		rule := g.rules[candidate]
		terms, err := r.machine.Eval(rule.Matcher)
		if err != nil {
			return nil, &Failure{rule, index, err}
		}
		if len(terms) > 1 {
			terms = ast.NewSet(terms...).Slice()
		}
		if len(terms) > maxEntries {
			return nil, &Failure{rule, index, fmt.Errorf("it gave more than %d entries for one action", maxEntries)}
		}
		for _, term := range terms {
			entry, err := rule.entry(term)
			if err != nil {
				return nil, &Failure{rule, index, err}
			}
			hits = append(hits, Hit{Rule: rule, Entry: entry, Action: index})
		}
	}
	return hits, nil
}

func (r *Rule) entry(term *ast.Term) (*Entry, error) {
	if term == r.Matcher.Constant {
		return r.Head, nil
	}
	entry, err := readEntry(r.Set, term)
	if err == nil && entry.id != r.Head.id {
		err = errors.New(`its "id" changed`)
	}
	return entry, err
}

// weigh marks the hits of one action that do not count. An except that is left counts as an allow.
func weigh(hits []Hit, doc *document.Doc) {
	for i := range hits {
		hit := &hits[i]
		if hit.Rule.Set != Allow && hit.Rule.Set != Except {
			continue
		}
		if unknown := hit.Rule.Matcher.Reads.RestsOn(doc); unknown != "" {
			hit.Ignored = "it rests on something unknown: " + unknown
		} else if hit.Rule.Set == Except {
			waive(hit, hits)
		}
	}
}

func waive(except *Hit, hits []Hit) {
	except.Ignored = except.Entry.Waives + " did not fire"
	for i := range hits {
		if hit := &hits[i]; hit.Rule.ID == except.Entry.Waives && hit.Rule.Set != Except {
			hit.Ignored, except.Ignored = "waived by "+except.Rule.ID, ""
		}
	}
}
