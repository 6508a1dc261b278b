package code

import (
	"slices"
	"strings"
)

// findAssignments collects every value that each name is given anywhere, without regard to order or scope.
func (p *program) findAssignments() {
	untracedEnd := 0
	untraced := func(from, to int) {
		for i := max(from, untracedEnd); i < min(to, len(p.tokens)); i++ {
			if t := p.tokens[i]; t.kind == name {
				p.assigned[t.text] = append(p.assigned[t.text], span{})
			}
			untracedEnd = i + 1
		}
	}
	uses := map[string][]int{}
	for i, t := range p.tokens {
		if t.is("def") {
			uses[p.at(i+1).text] = []int{}
		}
	}
	for i, t := range p.tokens {
		if list, ok := uses[t.text]; ok && t.kind == name {
			uses[t.text] = append(list, i)
		}
	}
	statement := 0
	for i, t := range p.tokens {
		next := p.at(i + 1)
		switch {
		case t.is("\n") || t.is(";"):
			statement = i + 1
		case t.is("for") && p.at(i+2).is("in"):
			p.assigned[next.text] = append(p.assigned[next.text], span{start: i + 3, end: p.until(i+3, ":"), each: true})
		case t.is("def") && p.at(i+2).is("(") && p.bindParameters(i+1, uses[next.text]):
		case t.kind == name && next.is(".") && listChangers[p.at(i+2).text]:
			untraced(i, i+1)
		case t.is("for") && next.is("("):
			untraced(i+2, p.until(i+2, "of", "in", ";"))
		case t.is("for"):
			untraced(i+1, p.until(i+1, "in"))
		case t.is("lambda") || t.is("case") || t.is("import"):
			untraced(i+1, p.until(i+1, ":", "\n", ";"))
		case t.is("def") || t.is("function") || t.is("catch"):
			untraced(i+1, p.at(p.until(i+1, "(")).mate)
		case t.is("as"):
			untraced(i+1, i+2)
		case t.is("(") && p.at(t.mate+1).is("=>"), t.is("(") && p.at(t.mate+1).is("{") && !p.at(i-1).is("if") && !p.at(i-1).is("while"):
			untraced(i, t.mate)
		case t.kind == name && next.kind == symbol && len(next.text) == 2 && (next.is("=>") || (next.text[1] == '=' && !strings.Contains("=!<>", next.text[:1]))):
			untraced(i, i+1)
		case t.is("="):
			before := p.at(i - 2)
			if p.at(i - 1).is("]") { // an element of a list
				untraced(p.at(i-1).mate-1, p.at(i-1).mate)
			}
			if p.at(i-1).kind == name && !before.is(",") && !before.is(":") {
				p.assigned[p.at(i-1).text] = append(p.assigned[p.at(i-1).text], span{start: i + 1, end: p.until(i+1, "\n", ";", ",")})
			} else if p.until(statement, "=") == i {
				untraced(statement, i)
			} else {
				untraced(i-1, i)
			}
		}
	}
}

// bindParameters gives the parameters of the function whose name is at i the arguments of its calls.
// It does nothing unless every use of the name is a plain call.
func (p *program) bindParameters(i int, uses []int) bool {
	if len(uses) < 2 || len(uses) > maxValues {
		return false
	}
	parameters := p.arguments(i + 1)
	var calls [][]span
	for _, use := range uses {
		args := p.arguments(use + 1)
		special := slices.ContainsFunc(args, func(s span) bool { return p.at(s.start).is("*") || p.at(s.start+1).is("=") })
		if !p.at(use+1).is("(") || p.at(use-1).is(".") || special || len(args) != len(parameters) || (use != i && p.at(use-1).is("def")) {
			return false
		}
		if use != i {
			calls = append(calls, args)
		}
	}
	for n, parameter := range parameters {
		name := p.at(parameter.start).text
		for _, args := range calls {
			p.assigned[name] = append(p.assigned[name], args[n])
		}
	}
	return true
}
