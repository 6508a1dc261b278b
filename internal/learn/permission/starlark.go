package permission

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Codex's rules are Starlark. This reads the part of it that such files use, and runs nothing: calls and assignments
// at the top level, whose values are strings, lists and names that were assigned such values.

const maxNesting = 32

var token = regexp.MustCompile(`^(?s:#[^\n]*|[ \t]+|\\\n|\n|r?"""(?:\\.|[^\\])*?"""|r?'''(?:\\.|[^\\])*?'''|` +
	`r?"(?:\\.|[^"\\\n])*"|r?'(?:\\.|[^'\\\n])*'|\w+|[^"'])`)

// A statement is a call. Its function is empty if it is anything else, or has a value that is not plain.
type statement struct {
	line     int
	source   string
	function string
	// arguments holds the first one without a name under "".
	arguments map[string]any
}

func parseStarlark(text string) (statements []statement, err error) {
	p := parser{names: map[string]any{}}
	line, first, start, depth := 1, 1, 0, 0
	text += "\n"
	for at := 0; at < len(text); {
		word := token.FindString(text[at:])
		at, line = at+len(word), line+strings.Count(word, "\n")
		switch {
		case word == "":
			return nil, fmt.Errorf("a string on line %d never ends", line)
		case word == "\n" && depth == 0:
			if s, ok := p.statement(text[start:at]); ok {
				s.line = first
				statements = append(statements, s)
			}
			p.tokens, first, start = nil, line, at
		case strings.Contains("#\\ \t\n", word[:1]):
		default:
			if strings.Contains("([{", word) {
				depth++
			} else if strings.Contains(")]}", word) {
				depth--
			}
			if depth > maxNesting {
				return nil, fmt.Errorf("brackets nest more than %d deep on line %d", maxNesting, line)
			}
			p.tokens = append(p.tokens, word)
		}
	}
	if depth != 0 {
		return nil, fmt.Errorf("the brackets from line %d on do not match", first)
	}
	return statements, nil
}

type parser struct {
	tokens []string
	names  map[string]any
}

// statement reads the tokens of one logical line. It reports false for an empty one, and for a plain assignment.
func (p *parser) statement(source string) (s statement, ok bool) {
	if len(p.tokens) == 0 {
		return s, false
	}
	s.source = source
	name := p.tokens[0]
	p.tokens = p.tokens[1:]
	indented := source[0] == ' ' || source[0] == '\t' // It depends on a condition or a loop.
	if !indented && p.take("=") {
		if p.names[name] = p.value(); p.names[name] != nil && len(p.tokens) == 0 {
			return s, false
		}
	}
	delete(p.names, name) // Whatever else is done to a name, its value is no longer known.
	if indented || !p.take("(") {
		return s, true
	}
	arguments := map[string]any{}
	for !p.take(")") {
		key := ""
		if len(p.tokens) > 1 && p.tokens[1] == "=" {
			key, p.tokens = p.tokens[0], p.tokens[2:]
		}
		value := p.value()
		if value == nil || arguments[key] != nil || !p.separated(")") {
			return s, true
		}
		arguments[key] = value
	}
	if len(p.tokens) == 0 {
		s.function, s.arguments = name, arguments
	}
	return s, true
}

func (p *parser) take(word string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != word {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

// separated takes a comma, or else reports whether end comes next.
func (p *parser) separated(end string) bool {
	return p.take(",") || len(p.tokens) > 0 && p.tokens[0] == end
}

// value returns a string, a list, or nil for anything else.
func (p *parser) value() any {
	if p.take("[") {
		list := []any{}
		for !p.take("]") {
			item := p.value()
			if item == nil || !p.separated("]") {
				return nil
			}
			list = append(list, item)
		}
		return list
	}
	if len(p.tokens) == 0 {
		return nil
	}
	word := p.tokens[0]
	if p.tokens = p.tokens[1:]; !strings.ContainsAny(word, `"'`) {
		return p.names[word]
	}
	word, raw := strings.CutPrefix(word, "r")
	quotes := 1
	if len(word) >= 6 && word[1] == word[0] {
		quotes = 3
	}
	if word = word[quotes : len(word)-quotes]; raw {
		return word
	}
	var text strings.Builder
	for word != "" {
		if strings.HasPrefix(word, `\"`) || strings.HasPrefix(word, `\'`) {
			word = word[1:]
		}
		c, _, rest, err := strconv.UnquoteChar(word, 0)
		if err != nil {
			return nil
		}
		text.WriteRune(c)
		word = rest
	}
	return text.String()
}
