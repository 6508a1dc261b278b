package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A variable that branches disagree about is unknown, but keeps its choices: the values that it may have.
// A statement that expands it is walked once for each.

const (
	maxChoices = 6  // values of one variable; further ones count as one that is unknown
	maxWays    = 36 // combinations of values for which one command is walked
)

// possible returns every value that v may have.
func (v *variable) possible() []word {
	if v.choices != nil {
		return v.choices
	}
	return []word{v.value}
}

// either makes v a variable that has its own value or that of other.
func (v *variable) either(other *variable) {
	choices := slices.Clone(v.possible())
	for _, w := range other.possible() {
		at := slices.IndexFunc(choices, func(c word) bool { return sameWord(c, w) })
		if at < 0 && len(choices) >= maxChoices { // The earlier ones stay, so that a loop settles.
			w = word{text: unknownWord.text, from: w.from}
			at = slices.IndexFunc(choices, func(c word) bool { return sameWord(c, w) })
		}
		if at < 0 {
			choices = append(choices, w)
		} else {
			choices[at].from = union(choices[at].from, w.from)
		}
	}
	if v.forget(union(v.value.from, other.value.from)); len(choices) > 1 {
		v.choices = choices
	}
}

func sameWord(x, y word) bool { return x.text == y.text && x.glob == y.glob && x.listed == y.listed }

// undecided returns a variable with choices that s itself expands, or nil.
func (a *analyzer) undecided(s *syntax.Stmt) *variable {
	for i := range a.state.vars {
		v := &a.state.vars[i]
		if v.choices == nil || max(a.ways, 1)*len(v.choices) > maxWays {
			continue
		}
		if text := a.ownText(s); a.spend(len(text)) && mentions(text, v.name) {
			return v
		}
	}
	return nil
}

// ownText returns the source of s without the statements in its body, which are walked by themselves.
func (a *analyzer) ownText(s *syntax.Stmt) string {
	var text strings.Builder
	add := func(n syntax.Node) {
		if start, end := int(n.Pos().Offset()), int(n.End().Offset()); start < end && end <= len(a.text) {
			text.WriteString(a.text[start:end] + " ")
		}
	}
	switch c := s.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause:
		return a.source
	case *syntax.ForClause:
		add(c.Loop)
	}
	for _, r := range s.Redirs {
		add(r.Word)
	}
	return text.String()
}

// mentions reports whether text has $name or ${name.
func mentions(text, name string) bool {
	for part := range strings.SplitSeq(text[strings.IndexByte(text, '$')+1:], "$") {
		rest, ok := strings.CutPrefix(strings.TrimPrefix(part, "{"), name)
		if ok && (rest == "" || !isNameRune(rune(rest[0]))) {
			return strings.Contains(text, "$")
		}
	}
	return false
}

// eachChoice walks s once for each value that v may have.
func (a *analyzer) eachChoice(s *syntax.Stmt, v *variable) (failed state) {
	before, ways := a.state, a.ways
	a.ways = max(ways, 1) * len(v.choices)
	var succeeded state
	var out stream
	for i, choice := range v.choices {
		a.state = before.with(variable{name: v.name, value: choice})
		f := a.stmt(s)
		if i == 0 {
			succeeded, failed, out = a.state, f, a.out
			continue
		}
		succeeded, failed = a.merge(succeeded, a.state), a.merge(failed, f)
		out = stream{from: union(out.from, a.out.from)}
	}
	a.state, a.out, a.ways = succeeded, out, ways
	return failed
}
