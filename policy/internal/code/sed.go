package code

import (
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// scanSed walks a script command by command. What it cannot read gets the eval trait.
func scanSed(r *Report, text string) {
	for ok := true; ; {
		if text = strings.TrimLeft(text, " \t\r\n;{}!,0123456789$~+"); !ok {
			r.trait(eval)
		}
		if text == "" || !ok {
			return
		}
		command, rest := text[0], text[1:]
		switch command {
		case '/':
			text, ok = afterDelimiter(rest, '/', true)
			text = strings.TrimLeft(text, "IM")
		case '\\':
			if ok = rest != ""; ok {
				text, ok = afterDelimiter(rest[1:], rest[0], true)
			}
		case 's', 'y':
			text, ok = sedSubstitution(rest, command == 's') // The flags e and w read like the commands.
		case 'a', 'i', 'c':
			text = afterText(rest)
		case '#':
			_, text, _ = strings.Cut(rest, "\n")
		case ':', 'b', 't', 'T':
			rest = strings.TrimLeft(rest, " \t")
			text = rest[strings.IndexAny(rest[:min(len(rest), maxFindings)]+";", ";\n }"):]
		case 'r', 'R', 'w', 'W', 'e':
			rest, text, _ = strings.Cut(rest, "\n")
			sedEffect(r, command, strings.TrimSpace(rest))
		default:
			text, ok = rest, strings.IndexByte("=dDFgGhHlnNpPqQxz", command) >= 0
		}
	}
}

func sedEffect(r *Report, command byte, operand string) {
	switch command {
	case 'e':
		r.trait(process)
		r.line(operand)
	case 'r', 'R':
		r.file(action.Read, false, operand)
	default:
		r.file(action.Write, false, operand)
	}
}

func sedSubstitution(text string, pattern bool) (rest string, ok bool) {
	if text == "" {
		return "", false
	}
	if rest, ok = afterDelimiter(text[1:], text[0], pattern); ok {
		rest, ok = afterDelimiter(rest, text[0], false)
	}
	return strings.TrimLeft(rest, "gpiImM0123456789 \t"), ok
}

// afterDelimiter skips to just after a delimiter that no backslash or, in a pattern, bracket hides.
func afterDelimiter(text string, delimiter byte, pattern bool) (string, bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == delimiter:
			return text[i+1:], true
		case c == '\\':
			i++
		case c == '[' && pattern:
			i = endOfBracket(text, i)
		}
	}
	return "", false
}

func endOfBracket(text string, open int) int {
	i := open + 1
	if strings.HasPrefix(text[i:], "^") {
		i++
	}
	for first, class := i, false; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "[:"):
			class = true
		case text[i] == ']' && !class && i > first:
			return i
		case text[i] == ']':
			class = false
		}
	}
	return i
}

// afterText skips the text of a, i or c, which a backslash continues on the next line.
func afterText(text string) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return text[i:]
		}
	}
	return ""
}
