package code

import (
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

type kind uint8

const (
	none kind = iota
	name
	literal // a string, with action.Anything for what it interpolates
	number  // also a regular expression
	symbol  // also a line's end
)

type token struct {
	kind kind
	text string
	mate int // for a bracket, the index of the other one
}

func (t token) is(text string) bool { return t.kind != literal && t.text == text }

// dialect says how a language spells comments and strings.
type dialect uint8

const (
	python dialect = iota
	javascript
	awk
)

const maxInterpolation = 8

// lexer splits Python, JavaScript or awk into tokens.
type lexer struct {
	dialect dialect
	text    string
	tokens  []token
	later   []token // the code inside strings
	broken  bool    // the text is not what this lexer takes it for
}

// lex returns the tokens of text, and whether they can be trusted.
func lex(d dialect, text string) ([]token, bool) {
	l := lexer{dialect: d, text: text, tokens: make([]token, 0, len(text)/4+1)}
	l.code(0)
	tokens := append(l.tokens, l.later...)
	var open []int
	for i, t := range tokens {
		switch {
		case t.is("(") || t.is("[") || t.is("{"):
			open, tokens[i].mate = append(open, i), len(tokens)
		case (t.is(")") || t.is("]") || t.is("}")) && len(open) > 0:
			tokens[i].mate, open = open[len(open)-1], open[:len(open)-1]
			tokens[tokens[i].mate].mate = i
		case t.is(")") || t.is("]") || t.is("}"):
			l.broken, tokens[i].mate = true, i
		}
	}
	return tokens, !l.broken && len(open) == 0
}

// code reads tokens to the end of the text or, inside a string, to the closing brace.
func (l *lexer) code(depth int) {
	braces, brackets := 0, 0
	for l.text != "" {
		c := l.text[0]
		switch {
		case c == ' ' || c == '\t' || (c == '\n' && brackets > 0 && l.dialect == python):
			l.text = l.text[1:]
		case strings.HasPrefix(l.text, "\\\n"):
			l.text = l.text[2:]
		case (c == '#' && l.dialect != javascript && depth == 0) || (l.dialect == javascript && strings.HasPrefix(l.text, "//")):
			l.skipComment()
		case l.dialect == javascript && strings.HasPrefix(l.text, "/*"):
			_, l.text, _ = strings.Cut(l.text[2:], "*/")
		case c == '"' || (c == '\'' && l.dialect != awk) || (c == '`' && l.dialect == javascript):
			l.string("", depth)
		case c == '/' && l.dialect != python && l.expectsOperand():
			l.regexp()
		case isWordByte(c):
			l.word(depth)
		case c == '}' && braces == 0 && depth > 0:
			l.text = l.text[1:]
			return
		default:
			braces += strings.Count(l.text[:1], "{") - strings.Count(l.text[:1], "}")
			if strings.IndexByte("([{", c) >= 0 {
				brackets++
			} else if strings.IndexByte(")]}", c) >= 0 {
				brackets--
			}
			l.symbol()
		}
	}
	l.broken = l.broken || depth > 0
}

func (l *lexer) skipComment() {
	end := strings.IndexAny(l.text, "\n\r\u2028\u2029")
	if end < 0 {
		end = len(l.text)
	}
	l.text = l.text[end:]
}

func isWordByte(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

func (l *lexer) emit(k kind, size int) {
	l.tokens, l.text = append(l.tokens, token{kind: k, text: l.text[:size]}), l.text[size:]
}

func (l *lexer) symbol() {
	c, size := l.text[0], 1
	if len(l.text) > 1 {
		pair := l.text[:2]
		if (pair[1] == '=' && strings.IndexByte("=!<>+-*/%|&^:", c) >= 0) || pair == "=>" || pair == "||" || pair == ">>" || pair == "++" || pair == "--" {
			size = 2
		}
	}
	switch {
	case c == '\r':
		l.tokens, l.text = append(l.tokens, token{kind: symbol, text: "\n"}), l.text[1:]
		return
	case c == '\\' || c >= 0x80: // Both can spell a name in disguise.
		l.broken = true
	}
	l.emit(symbol, size)
}

func (l *lexer) word(depth int) {
	end := 1
	for end < len(l.text) && isWordByte(l.text[end]) {
		end++
	}
	word := l.text[:end]
	switch {
	case l.dialect == python && end <= 2 && end < len(l.text) && strings.IndexByte(`"'`, l.text[end]) >= 0 && strings.Trim(word, "rbfutRBFUT") == "" && word != "if":
		l.text = l.text[end:]
		l.string(strings.ToLower(word), depth)
	case word[0] <= '9':
		l.emit(number, end)
	default:
		l.emit(name, end)
	}
}

// expectsOperand reports whether a slash here starts a regular expression.
func (l *lexer) expectsOperand() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	if last.kind == symbol {
		return !last.is(")") && !last.is("]") && !last.is("++") && !last.is("--")
	}
	return last.is("return") || last.is("print") || last.is("case") || last.is("typeof")
}

func (l *lexer) regexp() {
	class := false
	for i := 1; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			class = c == '['
		case c == '/' && !class:
			l.emit(number, i+1)
			return
		}
	}
	l.broken, l.text = true, ""
}

func (l *lexer) string(prefix string, depth int) {
	quote := l.text[:1]
	if l.dialect == python && strings.HasPrefix(l.text, quote+quote+quote) {
		quote = l.text[:3]
	}
	opener := ""
	if quote == "`" {
		opener = "${"
	} else if strings.ContainsAny(prefix, "ft") {
		opener = "{"
	}
	var value strings.Builder
	for l.text = l.text[len(quote):]; !strings.HasPrefix(l.text, quote); {
		size := 1
		switch {
		case l.text == "" || (l.text[0] == '\n' && len(quote) == 1 && quote != "`"):
			l.broken = true
			return
		case l.text[0] == '\\' && len(l.text) > 1 && (opener != "{" || l.text[1] != '{'):
			size = 2
			value.WriteString(escaped(l.text[:2], strings.Contains(prefix, "r")))
		case opener == "{" && strings.HasPrefix(l.text, "{{"):
			size = 2
			value.WriteByte('{')
		case opener != "" && strings.HasPrefix(l.text, opener):
			size = 0
			value.WriteString(action.Anything)
			l.interpolation(len(opener), depth)
		default:
			value.WriteByte(l.text[0])
		}
		l.text = l.text[size:]
	}
	l.tokens, l.text = append(l.tokens, token{kind: literal, text: value.String()}), l.text[len(quote):]
}

func escaped(pair string, raw bool) string {
	switch {
	case raw:
		return pair
	case pair[1] == 'n':
		return "\n"
	case pair[1] == 't':
		return "\t"
	case strings.IndexByte(`\'"`+"`/", pair[1]) >= 0:
		return pair[1:]
	}
	return action.Anything
}

func (l *lexer) interpolation(skip, depth int) {
	if depth >= maxInterpolation {
		l.broken, l.text = true, ""
		return
	}
	outer := l.tokens
	l.text, l.tokens = l.text[skip:], nil
	l.code(depth + 1)
	l.later = append(append(l.later, token{kind: symbol, text: "\n"}), l.tokens...)
	l.tokens = outer
}
