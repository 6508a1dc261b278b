package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/document"
)

// helper is a function or a rule that other rules use, compiled for particular constants and fields as
// arguments. Its frame holds the result and then the remaining arguments.
type helper struct {
	// definitions each hold a body followed by its else branches.
	definitions [][]step
	fallback    step // the default, if any
	slots       int
	set         bool // it is a `contains` rule
	// single is set if every definition gives the same constant, so that the first success settles it.
	single bool
	// memo is where a machine keeps the result, if no argument varies, or else -1.
	memo int

	reads       document.Reads
	unsupported string
	// guards hold if the helper has a value other than its default, which is false if falseDefault is set.
	guards       []guard
	falseDefault bool
	// alias is set if the helper is only another name for a constant or a field.
	alias *operand
}

const resultSlot = 0

// invoke goes on with the value of a rule, or of a function for some arguments.
func (b *body) invoke(path ast.Ref, args []operand) operand {
	h := b.program.helper(path, args)
	if h.unsupported != "" {
		return b.giveUp(h.unsupported)
	}
	b.reads.Merge(&h.reads)
	if h.alias != nil {
		return *h.alias
	}
	varying := slices.DeleteFunc(slices.Clone(args), func(o operand) bool { return o.constant != nil || o.field != nil })
	value := b.compute(func(m *Machine) *ast.Term { return h.value(m, varying) })
	switch {
	case h.fallback == nil:
		b.guard(h.guards...)
	case h.falseDefault:
		value.implies = h.guards
	}
	return value
}

func (h *helper) value(m *Machine, args []operand) *ast.Term {
	if h.memo < 0 {
		return h.run(m, args)
	}
	stamp := m.callStamp
	if h.reads.Action {
		stamp = m.actionStamp
	}
	if m.memos[h.memo].stamp != stamp {
		value := h.run(m, nil)
		if m.failed {
			return nil
		}
		m.memos[h.memo] = memo{stamp, value}
	}
	return m.memos[h.memo].value
}

func (h *helper) run(m *Machine, args []operand) *ast.Term {
	if m.Cancelled() {
		m.fail()
		return nil
	}
	base, top, start := m.base, m.top, len(m.entries)
	m.top += h.slots
	m.grow()
	for i := range args {
		m.stack[top+1+i] = args[i].load(m)
	}
	m.base = top

	var result *ast.Term
	for _, branches := range h.definitions {
		value := firstValue(m, branches)
		if value != nil && result != nil && !value.Equal(result) {
			m.fail()
		}
		if value != nil {
			result = value
		}
		if m.failed || result != nil && h.single {
			break
		}
	}
	switch {
	case h.set && len(m.entries) == start:
		result = ast.InternedEmptySet
	case h.set:
		result, m.entries = ast.SetTerm(m.entries[start:]...), m.entries[:start]
	case result == nil && h.fallback != nil && !m.failed:
		result = firstValue(m, []step{h.fallback})
	}
	m.base, m.top = base, top
	return result
}

func firstValue(m *Machine, branches []step) *ast.Term {
	m.set(resultSlot, nil)
	for _, branch := range branches {
		branch(m)
		if value := m.stack[m.base+resultSlot].term; value != nil || m.failed {
			return value
		}
	}
	return nil
}

func (p *Program) helper(path ast.Ref, args []operand) *helper {
	var key strings.Builder
	key.WriteString(path.String())
	varying := 0
	for _, arg := range args {
		switch {
		case arg.field != nil:
			fmt.Fprintf(&key, " field %q", arg.field.Path)
		case arg.constant == nil:
			key.WriteString(" _")
			varying++
		case ast.IsScalar(arg.constant.Value):
			key.WriteString(" " + arg.constant.String())
		default:
			p.stringSet(arg.constant) // also keeps the term alive, so that its address stays its own
			fmt.Fprintf(&key, " %p", arg.constant)
		}
	}
	h := p.helpers[key.String()]
	if h == nil {
		h = p.compileHelper(p.compiler.GetRulesExact(path), args)
		if h.memo = -1; varying == 0 && h.unsupported == "" && h.alias == nil {
			p.settle(h)
		}
		p.helpers[key.String()] = h
	}
	return h
}

// settle evaluates a helper now if the input cannot change it, and otherwise gives it a memo.
func (p *Program) settle(h *helper) {
	if h.reads.Empty() {
		m := p.newMachine()
		m.Reset(&document.Facts{})
		if value := h.run(m, nil); value != nil && !m.failed {
			h.alias = &operand{constant: value}
			return
		}
	}
	h.memo = p.memos
	p.memos++
}

func (p *Program) compileHelper(rules []*ast.Rule, args []operand) *helper {
	h := &helper{single: true}
	var guards [][]guard
	var first *ast.Term
	for _, rule := range rules {
		if !rule.Head.Ref().IsGround() && len(rule.Head.Ref()) > 1 {
			h.unsupported = "a rule that builds an object key by key"
			return h
		}
		h.set = rule.Head.RuleKind() == ast.MultiValue
		var branches []step
		for branch := rule; branch != nil; branch = branch.Else {
			b, value := p.compileBranch(branch, args)
			if h.unsupported = b.unsupported; h.unsupported != "" {
				return h
			}
			if len(rules) == 1 && rule.Else == nil && !h.set && len(b.ops) == 0 && (value.field != nil || value.constant != nil) {
				h.alias, h.reads = &value, b.reads
				return h
			}
			b.use(value)
			h.reads.Merge(&b.reads)
			h.slots = max(h.slots, b.slots)
			branches = append(branches, b.link(h.record(value)))
			if rule.Default {
				h.fallback, h.falseDefault = branches[0], value.constant != nil && isFalse(value.constant)
				continue
			}
			guards = append(guards, b.guards)
			first = cmp.Or(first, branch.Head.Value)
			h.single = h.single && !h.set && first.IsGround() && first.Equal(branch.Head.Value)
		}
		if !rule.Default {
			h.definitions = append(h.definitions, branches)
		}
	}
	if !h.set { // an empty set is still a value
		h.guards = common(guards)
	}
	return h
}

func (p *Program) compileBranch(rule *ast.Rule, args []operand) (*body, operand) {
	b := p.newBody()
	b.newSlot() // resultSlot
	params := make([]operand, len(args))
	for i, arg := range args {
		params[i] = operand{constant: arg.constant, field: arg.field}
		if arg.constant == nil && arg.field == nil {
			params[i] = b.newSlot()
		}
	}
	for i, param := range params {
		b.bind(rule.Head.Args[i], param)
	}
	b.exprs(rule.Body)
	if rule.Head.RuleKind() == ast.MultiValue {
		return b, b.operand(rule.Head.Key)
	}
	return b, b.operand(rule.Head.Value)
}

// record ends a helper's body. Two different values from one body are an error.
func (h *helper) record(value operand) step {
	if h.set {
		return func(m *Machine) bool {
			m.entries = append(m.entries, value.term(m))
			return false
		}
	}
	return func(m *Machine) bool {
		t := value.term(m)
		if earlier := m.stack[m.base+resultSlot].term; earlier != nil && !earlier.Equal(t) {
			return m.fail()
		}
		m.set(resultSlot, t)
		return h.single
	}
}
