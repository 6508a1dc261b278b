package code

import (
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// span is a run of tokens.
type span struct {
	start, end int
	each       bool // the value meant is any element of the expression
}

var (
	unknown = []string{action.Anything}

	listChangers = setOf("append extend insert push")

	// pathMakers give the path that they are handed, joining several.
	pathMakers = setOf("Path PurePath PosixPath str join resolve abspath realpath normpath expanduser")
)

// program is Python or JavaScript as tokens, with the strings that its variables may hold.
type program struct {
	*Report

	tokens   []token
	assigned map[string][]span // an empty span is a value that cannot be traced
	traced   map[string][]string
	work     int  // bytes of traced strings so far
	vague    bool // some read has a path that cannot be traced
}

func newProgram(r *Report, d dialect, text string) *program {
	tokens, ok := lex(d, text)
	if !ok {
		r.trait(eval)
	}
	p := &program{Report: r, tokens: tokens, assigned: map[string][]span{}, traced: map[string][]string{}}
	p.findAssignments()
	return p
}

func (p *program) at(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{}
	}
	return p.tokens[i]
}

func opens(t token) bool { return t.is("(") || t.is("[") || t.is("{") }

// until returns the index of the first of the stops at or after i, skipping brackets. It gives up early,
// so that asking at every token stays linear.
func (p *program) until(i int, stops ...string) int {
	const maxTokens = 64
	for n := 0; i < len(p.tokens) && n < maxTokens; i, n = i+1, n+1 {
		t := p.tokens[i]
		for _, stop := range stops {
			if t.is(stop) {
				return i
			}
		}
		if t.is(")") || t.is("]") || t.is("}") {
			return i
		}
		if opens(t) {
			i = t.mate
		}
	}
	return min(i, len(p.tokens))
}

// elements returns the strings in a list, or the pattern of a glob.
func (p *program) elements(s span, depth int) (values []string) {
	var items []span
	switch first := p.at(s.start); {
	case (first.is("[") || first.is("(")) && first.mate == s.end-1:
		items = p.arguments(s.start)
	case first.is("glob") && p.at(s.start+2).is("glob") && p.at(s.start+3).is("(") && p.at(s.start+3).mate == s.end-1:
		items = p.arguments(s.start + 3)
		items = items[:min(1, len(items))]
	case first.kind == name && s.end-s.start == 1 && len(p.assigned[first.text]) == 1 && !p.assigned[first.text][0].each:
		items = []span{p.assigned[first.text][0]}
		items[0].each = true
	}
	if p.work += len(items); len(items) == 0 || len(items) > maxValues {
		return unknown
	}
	for _, item := range items {
		values = append(values, p.values(item, depth+1)...)
	}
	return values
}

// arguments returns the items between the bracket at open and its mate.
func (p *program) arguments(open int) (args []span) {
	if !opens(p.at(open)) {
		return nil
	}
	end := p.tokens[open].mate
	for start, i := open+1, open+1; i <= end; i++ {
		if t := p.at(i); i == end || t.is(",") {
			for start < i && p.tokens[start].is("\n") {
				start++
			}
			if start < i {
				args = append(args, span{start: start, end: i})
			}
			start = i + 1
		} else if opens(t) {
			i = t.mate
		}
	}
	return args
}

// argument returns the strings that the nth argument of the call of the name at i may be.
func (p *program) argument(i, n int) []string {
	if args := p.arguments(i + 1); p.at(i+1).is("(") && n < len(args) {
		return p.values(args[n], 0)
	}
	return unknown
}

// receiver returns the paths that the object of the method at i may be.
func (p *program) receiver(i int) []string {
	start := i - 2
	if p.at(start).is(")") {
		if start = p.at(start).mate; p.at(start-1).kind == name {
			start--
		}
	}
	if p.at(start-1).is(".") && p.at(start-2).is("pathlib") {
		start -= 2
	}
	if !p.at(i-1).is(".") || start < 0 || p.at(start-1).is(".") {
		return unknown
	}
	return p.values(span{start: start, end: i - 1}, 0)
}

// values returns the strings that an expression may be.
func (p *program) values(s span, depth int) []string {
	const maxDepth, maxWork = 6, 1 << 20
	if s.start >= s.end || depth > maxDepth || p.work > maxWork {
		return unknown
	}
	if s.each {
		return p.elements(s, depth)
	}
	if op := p.until(s.start, "+", "/"); op < s.end && !p.at(op).is(")") {
		if !p.at(op).is("+") && !p.at(op).is("/") {
			return unknown
		}
		return p.combine(p.values(span{start: s.start, end: op}, depth+1), p.values(span{start: op + 1, end: s.end}, depth+1), p.at(op).is("/"))
	}
	first := p.at(s.start)
	switch {
	case s.end-s.start == 1 && first.kind == literal:
		if len(first.text) > maxPath {
			return unknown
		}
		return []string{first.text}
	case s.end-s.start == 1 && first.kind == name:
		values := p.variable(first.text, depth)
		for _, value := range values {
			p.work += len(value) + 1
		}
		return values
	case first.is("(") && first.mate == s.end-1:
		return p.values(span{start: s.start + 1, end: s.end - 1}, depth+1)
	case (first.is("os") || first.is("path") || first.is("pathlib")) && p.at(s.start+1).is("."):
		return p.values(span{start: s.start + 2, end: s.end}, depth)
	case first.kind == name && pathMakers[first.text] && p.at(s.start+1).is("(") && p.at(s.start+1).mate == s.end-1:
		joined := []string{"."}
		for _, arg := range p.arguments(s.start + 1) {
			joined = p.combine(joined, p.values(arg, depth+1), true)
		}
		return joined
	}
	return unknown
}

const (
	maxValues = 32
	maxPath   = 4096
)

func (p *program) variable(variable string, depth int) []string {
	values, ok := p.traced[variable]
	if ok {
		return values
	}
	p.traced[variable] = unknown // for an assignment that uses the variable itself
	for _, s := range p.assigned[variable] {
		if values = append(values, p.values(s, depth+1)...); len(values) > maxValues {
			return unknown
		}
	}
	if len(values) > 0 {
		p.traced[variable] = values
	}
	return p.traced[variable]
}

func (p *program) combine(left, right []string, asPath bool) (joined []string) {
	if len(left)*len(right) > maxValues {
		return unknown
	}
	for _, l := range left {
		for _, r := range right {
			switch p.work += len(l) + len(r) + 1; {
			case len(l)+len(r) > maxPath:
				return unknown
			case !asPath:
				joined = append(joined, l+r)
			case l == ".":
				joined = append(joined, r)
			case strings.HasPrefix(r, "/"): // Some ways of joining start afresh here, and some do not.
				joined = append(joined, r, l+r)
			default:
				joined = append(joined, l+"/"+r)
			}
		}
	}
	return joined
}

func (p *program) read(paths []string) {
	for _, path := range paths {
		p.vague = p.vague || !action.Known(path)
	}
	p.file(action.Read, false, paths...)
}

// runs notes the command that the call of the name at i starts, where it is spelt out.
func (p *program) runs(i int) {
	p.trait(process)
	args := p.arguments(i + 1)
	if len(args) == 0 || !p.at(i+1).is("(") {
		return
	}
	if len(args) > 1 && p.at(args[1].start).is("[") {
		args = append(args[:1], p.arguments(args[1].start)...)
	} else if p.at(args[0].start).is("[") {
		args = p.arguments(args[0].start)
	} else {
		for _, line := range p.values(args[0], 0) {
			p.line(line)
		}
		return
	}
	var line strings.Builder
	for _, arg := range args {
		if t := p.at(arg.start); t.kind == literal && arg.end-arg.start == 1 && action.Known(t.text) {
			line.WriteString("'" + strings.ReplaceAll(t.text, "'", `'\''`) + "' ")
		} else {
			line.WriteString(`"` + action.Anything + `" `)
		}
	}
	p.line(line.String())
}

// finish counts every path-like string as read, if some read could not be traced.
func (p *program) finish() {
	for _, t := range p.tokens {
		if p.vague && t.kind == literal {
			p.mayRead(t.text)
		}
	}
}
