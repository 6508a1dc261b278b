package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/sayso-gate/sayso/policy/internal/document"
)

const entryVar = ast.Var("__sayso_entry__")

// evalInOPA runs the rule's compiled body as a query, so that only this rule of its set is evaluated.
func (m *Machine) evalInOPA(r *Rule) error {
	p, ctx := m.program, m.builtins.Context
	txn, err := p.store.NewTransaction(ctx, storage.TransactionParams{})
	if err != nil {
		return err
	}
	defer p.store.Abort(ctx, txn)

	bind := ast.Equality.Expr(ast.NewTerm(entryVar), r.source.Head.Key)
	bind.Index = len(r.source.Body)
	return topdown.NewQuery(append(slices.Clip(r.source.Body), bind)).
		WithCompiler(p.compiler).
		WithStore(p.store).
		WithTransaction(txn).
		WithInput(r.opaReads.Input(&m.Doc)).
		WithCancel(m).
		WithMetrics(m.builtins.Metrics).
		WithInterQueryBuiltinValueCache(p.patterns).
		WithStrictBuiltinErrors(true).
		Iter(ctx, func(result topdown.QueryResult) error {
			m.entries = append(m.entries, result[entryVar])
			return nil
		})
}

// describe drops OPA's error code, which says nothing that the message does not.
func describe(err error) error {
	failure, ok := errors.AsType[*topdown.Error](err)
	switch {
	case !ok:
		return err
	case failure.Location == nil:
		return errors.New(failure.Message)
	}
	return fmt.Errorf("%s:%d: %s", failure.Location.File, failure.Location.Row, failure.Message)
}

// readsOf returns the fields that a rule's text names, with those of every rule that it depends on.
func (p *Program) readsOf(rule *ast.Rule) *document.Reads {
	if reads := p.reads[rule]; reads != nil {
		return reads
	}
	reads := &document.Reads{}
	p.reads[rule] = reads
	ast.WalkRefs(rule, func(ref ast.Ref) bool {
		if ref[0].Equal(ast.InputRootDocument) {
			field, _ := document.Resolve(document.Root, ref[1:])
			reads.Add(field)
		}
		return false
	})
	for branch := rule; branch != nil; branch = branch.Else {
		for node := range p.compiler.Graph.Dependencies(branch) {
			if dependency, ok := node.(*ast.Rule); ok {
				reads.Merge(p.readsOf(dependency))
			}
		}
	}
	return reads
}
