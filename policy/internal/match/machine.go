package match

import (
	"context"
	"fmt"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/builtins"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
)

const (
	// timeLimit is how long the rules may spend on one call.
	timeLimit = 2 * time.Second
	// pollEvery is the number of steps between looks at the clock, as long as steps are quick.
	pollEvery = 16
)

var errTooSlow = fmt.Errorf("it ran for more than %v", timeLimit)

// Machine evaluates rules for one call. It is not safe for concurrent use.
type Machine struct {
	Doc     document.Doc
	program *Program

	// stack holds the variables of the rule and helpers in progress; the innermost has base up to top.
	stack     []cell
	base, top int
	// failed is set when the closures meet an error, which OPA is then asked to confirm.
	failed bool

	// A memo is current if it bears the stamp of this call or, if it depends on the action, of this action.
	memos                  []memo
	callStamp, actionStamp uint64

	entries    []*ast.Term
	candidates []int

	builtins topdown.BuiltinContext
	operands []*ast.Term
	output   *ast.Term
	capture  func(*ast.Term) error

	steps   int // until the next look at the clock
	polled  time.Time
	spent   time.Duration
	stopped error
}

// cell is a variable. A string, or a list of strings, is boxed into a term only when something needs one.
type cell struct {
	term *ast.Term
	text string
	list []string
}

type memo struct {
	stamp uint64
	value *ast.Term
}

// Start returns a machine for one call. Give it facts and an action before use, and release it after.
func (p *Program) Start(ctx context.Context) *Machine {
	m, ok := p.machines.Get().(*Machine)
	if !ok {
		m = p.newMachine()
	}
	m.builtins.Context = ctx
	m.steps, m.polled, m.spent, m.stopped = pollEvery, time.Time{}, 0, nil
	return m
}

func (p *Program) newMachine() *Machine {
	m := &Machine{program: p, memos: make([]memo, p.memos)}
	m.builtins = topdown.BuiltinContext{
		Context:                     context.Background(),
		Metrics:                     metrics.NoOp(),
		Cancel:                      m,
		Cache:                       builtins.Cache{},
		InterQueryBuiltinValueCache: p.patterns,
	}
	m.capture = func(t *ast.Term) error {
		m.output = t
		return nil
	}
	return m
}

// Reset sets the call. A call and its rewrites share one time limit.
func (m *Machine) Reset(facts *document.Facts) {
	m.Doc.Reset(facts)
	m.actionStamp++
	m.callStamp = m.actionStamp
}

// SetAction makes a the value of input.action.
func (m *Machine) SetAction(a *action.Action) {
	m.Doc.SetAction(a)
	m.actionStamp++
}

// Release gives the machine back.
func (m *Machine) Release() {
	m.Doc.Reset(&document.Facts{})
	m.builtins.Context, m.output = nil, nil
	clear(m.stack)
	clear(m.builtins.Cache)
	m.program.machines.Put(m)
}

func (m *Machine) grow() {
	for len(m.stack) < m.top {
		m.stack = append(m.stack, cell{})
	}
}

func (m *Machine) set(slot int, t *ast.Term) { m.stack[m.base+slot] = cell{term: t} }

// fail gives the rule up to OPA. It returns true, to stop the search.
func (m *Machine) fail() bool {
	m.failed = true
	return true
}

// Cancel is part of [topdown.Cancel].
func (m *Machine) Cancel() { m.stopped = context.Canceled }

// Cancelled counts a step and reports whether the time is up. OPA and the closures both poll it, so the
// limit needs no timer. One pause counts for a quarter of the limit at most: a process that was suspended,
// or starved for a moment, has no slow rule.
func (m *Machine) Cancelled() bool {
	if m.steps--; m.steps > 0 || m.stopped != nil {
		return m.stopped != nil
	}
	now := time.Now()
	var lap time.Duration
	if !m.polled.IsZero() {
		lap = min(now.Sub(m.polled), timeLimit/4)
	}
	m.steps, m.polled, m.spent = pollEvery, now, m.spent+lap
	if lap > timeLimit/100 {
		m.steps = 1
	}
	if m.spent >= timeLimit {
		m.stopped = errTooSlow
	} else if m.spent > timeLimit/2 { // a caller that leaves must not make a sound rule look broken
		m.stopped = m.builtins.Context.Err()
	}
	return m.stopped != nil
}
