package code

import (
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// harmlessPipes only filter the text that awk sends them.
var harmlessPipes = setOf("sort cat uniq wc")

func scanAwk(r *Report, text string) {
	tokens, ok := lex(awk, text)
	p := &program{Report: r, tokens: tokens}
	if !ok {
		p.trait(eval)
	}
	if strings.Contains(strings.ReplaceAll(text, " ", ""), "system(") { // in case a slash was misread
		p.trait(process)
	}
	for i, t := range tokens {
		switch {
		case t.is("system"):
			p.trait(process)
			if p.at(i + 3).is(")") {
				p.line(p.awkString(i + 2))
			}
		case t.is("|") && p.at(i+1).is("getline"):
			p.trait(process)
			p.line(p.awkString(i - 1))
		case t.is("|") || t.is("|="):
			if command := p.awkString(i + 1); !harmlessPipes[command] {
				p.trait(process)
				p.line(command)
			}
		case t.is("print") || t.is("printf"):
			p.awkOutput(i)
		case t.is("getline"):
			if at := p.until(i, "<", ";", "\n"); p.at(at).is("<") {
				p.awkFile(action.Read, at+1)
			}
		case t.is("ENVIRON"):
			if secretName(p.awkString(i + 2)) {
				p.trait(env)
			}
		case t.is("@") || t.is("ARGV") || t.is("SYMTAB") || t.is("extension"):
			p.trait(eval)
		}
	}
}

// awkOutput looks for a redirection in the print statement at i.
func (p *program) awkOutput(i int) {
	for at := i; at < len(p.tokens); {
		at = p.until(at+1, ">", ">>", ";", "\n", "print", "printf")
		switch t := p.at(at); {
		case t.is(">") || t.is(">>"):
			p.awkFile(action.Write, at+1)
			return
		case t.is("\n") && p.at(at-1).is(","):
		case t.kind == none || t.is(";") || t.is("\n") || t.is("}") || t.is(")") || t.is("]") || t.is("print") || t.is("printf"):
			return
		default: // until gave up here
			at--
		}
	}
}

func (p *program) awkFile(kind action.Kind, i int) {
	name := p.awkString(i)
	if strings.HasPrefix(name, "/inet") {
		p.trait(network)
		return
	}
	p.file(kind, false, name)
}

// awkString returns the string at i, unless it is only a part of what awk joins together.
func (p *program) awkString(i int) string {
	before, next := p.at(i-1), p.at(i+1)
	if p.at(i).kind != literal || before.kind > none && before.kind < symbol || next.kind > none && next.kind < symbol || next.is("$") || next.is("(") {
		return action.Anything
	}
	return p.at(i).text
}
