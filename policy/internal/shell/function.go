package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// function is a shell function that the line declares.
type function struct {
	name    string
	body    *syntax.Stmt
	scope   scope
	called  bool
	running bool
}

func (a *analyzer) declareFunction(c *syntax.FuncDecl) {
	if c.Name == nil || c.Body == nil {
		a.opaque()
		return
	}
	at := slices.IndexFunc(a.functions, func(f *function) bool { return f.body == c.Body })
	if at < 0 {
		at, a.functions = len(a.functions), append(a.functions, &function{name: c.Name.Value, body: c.Body, scope: a.scope})
	}
	if len(a.functions) > maxNames {
		a.exceedf("it declares more than %d functions", maxNames)
	}
	a.set(variable{name: c.Name.Value + "()", value: unknownWord, function: a.functions[at]})
}

// callFunction walks the functions that words may call, and reports whether they surely call one.
func (a *analyzer) callFunction(words []word) bool {
	if len(a.functions) == 0 {
		return false
	}
	if v := a.state.lookup(words[0].text + "()"); v != nil && v.function != nil {
		a.call(v.function, words)
		return true
	}
	for _, f := range a.functions {
		if f.name == words[0].text {
			before := a.state
			a.call(f, words)
			a.state = a.merge(before, a.state)
		}
	}
	return false
}

func (a *analyzer) call(f *function, args []word) {
	if f.running || a.depth >= maxNesting {
		a.opaque()
		return
	}
	before, scope, nested := a.state, a.scope, a.nested
	a.text, a.within, a.fixed, a.nested = f.scope.text, f.scope.within, f.scope.fixed, true
	a.depth++
	a.state.args = nil
	if len(args) > 0 {
		a.state.args = append([]word{unknownWord}, args[1:]...)
	}
	f.called, f.running = true, true
	a.loop(func() { a.block(f.body) })
	f.running = false

	// What the body assigned may have been local.
	a.state.args, a.scope, a.nested = before.args, scope, nested
	a.doubt(before)
}
