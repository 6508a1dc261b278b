package shell

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// word is one argument after expansion.
type word struct {
	text   string // with action.Anything and action.Token for what is unknown
	glob   bool   // text is a pattern that stands for the names it matches
	listed bool   // the pattern describes a program's output, which may also be empty
	loose  bool   // it may split into any number of words
	from   []string
	span   action.Span // its source; empty if it has none
}

var unknownWord = word{text: action.Anything}

func (w *word) known() bool { return action.Known(w.text) }

// stream is a command's input or output. The zero value is unknown text.
type stream struct {
	text     string
	known    bool     // text describes the stream, though it may have gaps
	glob     bool     // each line of text is a pattern, and the stream holds paths that match
	numbered bool     // each line starts with a number and a colon, as from grep -n
	file     string   // the file that it comes from
	from     []string // the programs that it has passed through
}

func (s *stream) word() word {
	if !s.known {
		return word{text: action.Anything, from: s.from}
	}
	return word{text: s.text, glob: s.glob, listed: s.glob, from: s.from}
}

// literal returns the parts of the stream's text that are known.
func (s *stream) literal() string {
	if s.glob {
		return ""
	}
	return withoutGaps(s.text)
}

func withoutGaps(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, action.Anything, ""), action.Token, "")
}

type variable struct {
	name     string
	value    word
	items    []word // for an array whose elements are known
	choices  []word // every value that it may have, where branches disagree
	exported bool
	special  bool      // it has an attribute, such as readonly, that changes what an assignment does
	function *function // for a function, whose name ends in "()"
}

func (v *variable) forget(from []string) {
	v.value, v.items, v.choices, v.function = word{text: action.Anything, from: from}, nil, nil, nil
}

// state is what is known at one point of a line. Its slices are never changed in place, so a copy is a snapshot.
type state struct {
	vars             []variable
	env              []action.Pair // the variables that a program may see
	dirs             []string      // every folder that the shell may be in; "" is unknown
	args             []word        // $0, $1 and so on; nil if unknown
	previous, pushed string        // where `cd -` and popd lead; "" is unknown
	errexit          bool
	dead             bool // this point is never reached
}

func (s *state) dir() string {
	if len(s.dirs) != 1 {
		return ""
	}
	return s.dirs[0]
}

func (s *state) lookup(name string) *variable {
	for i := range s.vars {
		if s.vars[i].name == name {
			return &s.vars[i]
		}
	}
	return nil
}

// with returns a copy of s that holds v.
func (s state) with(v variable) state {
	vars := make([]variable, 0, len(s.vars)+1)
	for _, old := range s.vars {
		if old.name != v.name {
			vars = append(vars, old)
			continue
		}
		v.exported = v.exported || old.exported
		if old.special {
			v.special, v.value, v.items = true, unknownWord, nil
		}
	}
	s.vars = append(vars, v)
	s.env = environment(s.vars)
	return s
}

// environment picks the variables that programs may see. An upper-case name may have been exported before
// the line began, as may the lower-case ones that proxies and npm read.
func environment(vars []variable) (env []action.Pair) {
	for _, v := range vars {
		upper := !strings.ContainsFunc(v.name, func(r rune) bool { return 'a' <= r && r <= 'z' || r == '(' })
		if v.exported || upper || strings.HasSuffix(v.name, "_proxy") || strings.HasPrefix(v.name, "npm_config_") {
			env = append(env, action.Pair{Name: v.name, Value: v.value.text})
		}
	}
	return env
}

// withoutUnknown empties the values that are not known, and reports whether there were any.
func withoutUnknown(pairs []action.Pair) ([]action.Pair, bool) {
	if !slices.ContainsFunc(pairs, func(p action.Pair) bool { return !action.Known(p.Value) }) {
		return pairs, false
	}
	pairs = slices.Clone(pairs)
	for i := range pairs {
		pairs[i].Value = shown(pairs[i].Value)
	}
	return pairs, true
}

// shown is text as a rule sees it.
func shown(text string) string {
	if !action.Known(text) {
		return ""
	}
	return text
}

// identical reports whether two slices are the same snapshot.
func identical[T any](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// join returns what is known when either of two states may hold.
func join(x, y state) state {
	if x.dead != y.dead {
		if x.dead {
			return y
		}
		return x
	}
	if !identical(x.vars, y.vars) {
		x.vars = joinVariables(x.vars, y.vars)
		x.env = environment(x.vars)
	}
	if !identical(x.args, y.args) {
		x.args = nil
	}
	if x.dirs = union(x.dirs, y.dirs); len(x.dirs) > maxDirs {
		x.dirs = []string{""}
	}
	if x.previous != y.previous || x.pushed != y.pushed {
		x.previous, x.pushed = "", ""
	}
	x.errexit = x.errexit && y.errexit
	return x
}

func joinVariables(x, y []variable) []variable {
	others := make(map[string]*variable, len(y))
	for i := range y {
		others[y[i].name] = &y[i]
	}
	vars := slices.Clone(x)
	for i := range vars {
		v, other := &vars[i], others[vars[i].name]
		delete(others, v.name)
		if other == nil {
			other = &variable{value: unknownWord}
		}
		if !sameValue(v, other) {
			v.either(other)
		}
		v.exported, v.special = v.exported || other.exported, v.special || other.special
	}
	for _, v := range y {
		if others[v.name] != nil {
			v.either(&variable{value: unknownWord})
			vars = append(vars, v)
		}
	}
	return vars
}

func sameValue(x, y *variable) bool {
	return sameWord(x.value, y.value) && x.function == y.function && identical(x.items, y.items) &&
		slices.EqualFunc(x.choices, y.choices, sameWord)
}

// union returns x with the strings of y that it lacks. It never writes to either.
func union(x, y []string) []string {
	if len(x) == 0 || identical(x, y) {
		return y
	}
	x = slices.Clip(x)
	for _, s := range y {
		if !slices.Contains(x, s) {
			x = append(x, s)
		}
	}
	return x
}

// set assigns a variable in the current state.
func (a *analyzer) set(v variable) {
	if len(a.state.vars) >= maxNames {
		a.exceedf("it sets more than %d variables and functions", maxNames)
	}
	switch v.name {
	case "_", "PWD", "OLDPWD", "REPLY", "OPTARG", "MAPFILE", "BASH_REMATCH": // The shell changes these by itself.
		v.value = unknownWord
	}
	if a.spend(len(a.state.vars) * stepCost / 4) {
		v.value.span, v.value.loose = action.Span{}, false
		a.state = a.state.with(v)
	}
}

// merge is join, counting the work.
func (a *analyzer) merge(x, y state) state {
	if !identical(x.vars, y.vars) && !a.spend((len(x.vars)+len(y.vars))*stepCost/4) {
		return x
	}
	return join(x, y)
}

// doubt makes every variable that has changed since before unknown, for when the change may be undone.
func (a *analyzer) doubt(before state) {
	after := a.state
	after.vars = before.vars
	a.state = a.merge(a.state, after)
}

// forgetAll makes every variable unknown.
func (a *analyzer) forgetAll() { a.doubt(state{}) }
