// Package shell works out what a shell line would do, without running it.
//
// It walks the parsed line as a shell would, keeping track of what can be known (variables, the working
// directory, piped text) and marking the rest with [action.Anything]. Where the line branches, it follows
// every branch and keeps what each may leave. Each simple command is then read against the program table.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// Limits on one call. They keep time and memory linear in the length of the line.
const (
	MaxLine    = 1 << 20 // bytes
	MaxActions = 10_000

	maxWork    = 32 << 20 // bytes of expanded text; a statement or a word counts as stepCost
	stepCost   = 64
	maxNesting = 32 // shells, wrappers and functions inside each other
	maxFlags   = 1024
	maxNames   = 256
	maxUnroll  = 32 // items for which a loop or xargs is followed one by one
	maxDirs    = 8
)

// ErrLimit is wrapped by the error for a call that is too large to judge.
var ErrLimit = errors.New("the call is too large to judge")

// Line is a shell line with its surroundings.
type Line struct {
	Text     string
	Argument string // the tool's argument that holds it
	Source   string // stands in for Text in actions, if set
	Dir      string // clean; empty if unknown
	Remote   bool
	Places   action.Places
	Git      action.Git

	// Observe, if set, is given the argv of every command, also of wrappers that get no action.
	Observe func(argv []string)
}

// scope is what a command inherits from the text around it.
type scope struct {
	text     string        // the line being walked
	within   *action.Quote // where text stands in the outer line
	fixed    bool          // text cannot be traced back to the call, so it cannot be rewritten
	source   string
	position action.Position
	wrappers []string
	stdin    stream
	remote   bool
	depth    int // 0 in the call's own line
}

// room is spare memory for the small slices of an everyday line.
type room struct {
	strings []string // ends up in actions, so it is never reused
	words   []word
	uses    []use

	wordStore [48]word
	useStore  [24]use
}

var analyzers = sync.Pool{New: func() any { return new(analyzer) }}

type analyzer struct {
	Line
	scope

	table   *table.Table
	state   state
	out     stream // what the latest command printed
	via     action.Via
	jumps   *state // the join of the states at break, continue and return
	actions []action.Action
	room    room
	work    int
	err     error

	functions []*function
	traps     []word
	written   map[string]madeFile // files that the line writes
	ways      int                 // for how many combinations of values the current command is walked
	switched  bool                // the line may have changed branch
	nested    bool                // the walk is inside a compound command or a condition
}

// Append appends the actions of a line, of which there is at least one. It fails only with [ErrLimit].
func Append(actions []action.Action, t *table.Table, line Line) ([]action.Action, error) {
	if len(line.Text) > MaxLine {
		return nil, fmt.Errorf("%w: the shell line is longer than %d bytes; write large text with a file tool", ErrLimit, MaxLine)
	}
	a := newAnalyzer(actions, t, line)
	defer a.release()
	if strings.Contains(line.Text, action.Anything) {
		a.opaque()
	} else {
		a.line(line.Text)
	}
	a.finish()
	if len(a.actions) == len(actions) {
		a.bare(&action.Command{Class: classReadOnly, Understood: true}, nil)
	}
	return a.result()
}

// AppendCode appends the actions of code that a tool runs. The code is line.Text.
func AppendCode(actions []action.Action, t *table.Table, line Line, language string) ([]action.Action, error) {
	if language == languageShell {
		return Append(actions, t, line)
	}
	a := newAnalyzer(actions, t, line)
	defer a.release()
	if len(line.Text) > MaxLine {
		a.exceedf("the code is longer than %d bytes", MaxLine)
		return a.result()
	}
	c := &invocation{dir: line.Dir, index: len(actions), exec: &action.Command{Class: classInline, Understood: true}}
	if language == classSQL {
		c.exec.Class = classSQL
	}
	a.bare(c.exec, nil)
	a.inline(c, language, word{text: line.Text})
	return a.result()
}

func newAnalyzer(actions []action.Action, t *table.Table, line Line) *analyzer {
	a := analyzers.Get().(*analyzer)
	a.Line, a.table, a.actions = line, t, actions
	a.room.words, a.room.uses = a.room.wordStore[:], a.room.useStore[:]
	a.state.dirs = append(a.strings(1), line.Dir)
	a.source, a.position, a.remote = cmp.Or(line.Source, line.Text), action.Position{Line: 1, Column: 1}, line.Remote
	return a
}

func (a *analyzer) release() {
	*a = analyzer{}
	analyzers.Put(a)
}

func (a *analyzer) result() ([]action.Action, error) {
	if !a.spend(0) {
		return nil, a.err
	}
	return a.actions, nil
}

// finish judges what the line leaves behind to run later.
func (a *analyzer) finish() {
	a.nested = true
	for i := 0; i < len(a.functions); i++ { // A body may declare more.
		if f := a.functions[i]; !f.called {
			a.state = state{dirs: a.state.dirs}
			a.call(f, nil)
		}
	}
	for i := 0; i < len(a.traps) && a.spend(stepCost); i++ {
		a.subshell(func() { a.nestedLine(a.traps[i]) })
	}
}

// spend counts work, and reports whether the analysis may go on.
func (a *analyzer) spend(work int) bool {
	a.work += work
	switch {
	case a.work > maxWork:
		a.exceedf("it expands to more than %d MiB of commands and text", maxWork>>20)
	case len(a.actions) > MaxActions:
		a.exceedf("it does more than %d things", MaxActions)
	}
	return a.err == nil
}

func (a *analyzer) exceedf(format string, args ...any) {
	if a.err == nil {
		a.err = fmt.Errorf("%w: %s; split it into smaller calls", ErrLimit, fmt.Sprintf(format, args...))
	}
}

// line walks text in the current scope and state.
func (a *analyzer) line(text string) {
	if !a.spend(len(text)) {
		return
	}
	a.text = text
	file, err := parse(text)
	if err != nil || strayReturn(text) {
		a.opaque()
	}
	if err == nil {
		a.state = join(a.list(file.Stmts), a.state)
	}
}

// strayReturn reports whether text has a carriage return that the parser and a real shell read differently.
func strayReturn(text string) bool {
	text = strings.TrimSuffix(text, "\r")
	n := strings.Count(text, "\r")
	return n > 0 && (n != strings.Count(text, "\r\n") || strings.Contains(text, "\\\r"))
}

var unknownProgram = []string{"program", "argv"}

// opaque adds an exec of which nothing is known.
func (a *analyzer) opaque() {
	a.bare(&action.Command{PipedFrom: a.stdin.from}, unknownProgram)
	a.out = stream{}
}

// bare adds an exec that has no words.
func (a *analyzer) bare(exec *action.Command, unknown []string) {
	exec.Cwd, exec.Wrappers = a.state.dir(), a.wrappers
	exec.CwdZone = a.zone(exec.Cwd)
	exec.Env, _ = withoutUnknown(a.state.env)
	act := a.base(action.Exec)
	act.Exec, act.Unknown, act.Via = exec, unknown, action.Via{}
	a.actions = append(a.actions, act)
}

func (a *analyzer) base(kind action.Kind) action.Action {
	return action.Action{Kind: kind, Source: a.source, Position: a.position, Remote: a.remote, Via: a.via}
}

func (a *analyzer) zone(name string) action.Zone {
	if a.remote && name != "" {
		return action.Other
	}
	return a.Places.Zone(name)
}

// strings returns an empty slice with room for n, saving an allocation for most.
func (a *analyzer) strings(n int) []string { return carve(&a.room.strings, n) }

func carve[T any](spare *[]T, n int) []T {
	const chunk = 16
	if n > len(*spare) {
		*spare = make([]T, max(n, chunk))
	}
	s := (*spare)[:0:n]
	*spare = (*spare)[n:]
	return s
}
