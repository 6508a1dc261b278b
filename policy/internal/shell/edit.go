package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// The expansions that edit a value: ${name%x}, ${name/x/y}, ${name:1:2} and ${name^^}. Each gives up, and the
// result is unknown, wherever shells or locales differ.

// maxEdited bounds a value that is matched against a pattern at every position.
const maxEdited = 256

// edited returns the value of a replacement or a substring.
func (a *analyzer) edited(p *syntax.ParamExp) word {
	value := a.variable(p.Param.Value)
	unknown := word{text: action.Anything, from: value.from}
	ok := false
	if p.Repl != nil {
		old, with := a.single(p.Repl.Orig), a.single(p.Repl.With)
		unknown.from = union(unknown.from, with.from)
		if isSpelt(p.Repl.Orig) && a.spend(len(value.text)*(1+len(with.text))) {
			value.text, ok = substituted(value, old, with, p.Repl.All)
		}
	} else {
		a.hidden(p)
		value.text, ok = substring(value, p.Slice)
	}
	if !ok || value.listed || !value.known() {
		return unknown
	}
	value.from = unknown.from
	return value
}

// isSpelt reports whether w is one piece of unquoted text, so that its pattern characters are sure to be live.
func isSpelt(w *syntax.Word) bool { return w != nil && w.Lit() != "" }

func substituted(value, old, with word, all bool) (string, bool) {
	text := value.text
	if !value.known() || isPattern(old.text) || strings.ContainsAny(with.text, `&\~`+globCharacters) {
		return "", false
	}
	var found bool
	switch anchor, plain := old.text[:min(1, len(old.text))], old.text[min(1, len(old.text)):]; {
	case anchor == "" || (all && (anchor == "#" || anchor == "%")):
		return "", false
	case anchor == "#":
		if text, found = strings.CutPrefix(text, plain); found {
			text = with.text + text
		}
	case anchor == "%":
		if text, found = strings.CutSuffix(text, plain); found {
			text += with.text
		}
	case all:
		return strings.ReplaceAll(text, old.text, with.text), !value.glob
	default:
		// In a pattern the match may lie within a star, so the edit must keep the name in its folder.
		found = strings.Contains(text, old.text) && !strings.Contains(old.text+with.text, "/")
		text = strings.Replace(text, old.text, with.text, 1)
	}
	return text, found || !value.glob
}

func substring(value word, bounds *syntax.Slice) (string, bool) {
	text := value.text
	start, ok := count(bounds.Offset)
	if !ok || value.glob || !value.known() || !isASCII(text) {
		return "", false
	}
	if text = text[min(start, len(text)):]; bounds.Length == nil {
		return text, true
	}
	length, ok := count(bounds.Length)
	return text[:min(length, len(text))], ok
}

// count returns the value of a plain decimal number.
func count(expr syntax.ArithmExpr) (int, bool) {
	w, ok := expr.(*syntax.Word)
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(w.Lit())
	if err != nil || n < 0 || strconv.Itoa(n) != w.Lit() {
		return 0, false
	}
	return n, true
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 })
}

// recased follows ${name^}, ${name^^}, ${name,} and ${name,,}.
func recased(value word, exp *syntax.Expansion) (string, bool) {
	text, end := value.text, len(value.text)
	if exp.Op == syntax.UpperFirst || exp.Op == syntax.LowerFirst {
		end = min(1, end)
	}
	change := strings.ToLower
	if exp.Op == syntax.UpperFirst || exp.Op == syntax.UpperAll {
		change = strings.ToUpper
	}
	return change(text[:end]) + text[end:], exp.Word == nil && value.known() && !value.glob && !value.listed && isASCII(text)
}

// trimmed follows ${name#x}, ${name##x}, ${name%x} and ${name%%x}.
func (a *analyzer) trimmed(value word, exp *syntax.Expansion, pattern word) (string, bool) {
	text, cut := value.text, pattern.text
	suffix := exp.Op == syntax.RemSmallSuffix || exp.Op == syntax.RemLargeSuffix
	switch {
	case !value.known() || !pattern.known() || value.listed:
		return "", false
	case !isPattern(cut) && suffix:
		rest, found := strings.CutSuffix(text, cut)
		return rest, found || !value.glob
	case !isPattern(cut):
		rest, found := strings.CutPrefix(text, cut)
		return rest, found || !value.glob
	case !isSpelt(exp.Word) || strings.ContainsAny(exp.Word.Lit(), `\[(`) || len(text)+len(cut) > maxEdited:
		return "", false
	case strings.Contains(cut, "?") && !isASCII(text):
		return "", false
	case value.glob && !cutsPattern(text, exp.Op, cut), !a.spend(len(text) * len(text) * len(cut)):
		return "", false
	}
	sizes := make([]int, len(text)+1)
	for i := range sizes {
		sizes[i] = i
	}
	if exp.Op == syntax.RemLargePrefix || exp.Op == syntax.RemLargeSuffix {
		slices.Reverse(sizes)
	}
	for _, size := range sizes {
		gone, rest := text[:size], text[size:]
		if suffix {
			gone, rest = text[len(text)-size:], text[:len(text)-size]
		}
		// To path.Match a slash is special, and here it is not.
		if fits, _ := path.Match(strings.ReplaceAll(cut, "/", action.Token), strings.ReplaceAll(gone, "/", action.Token)); fits {
			return rest, true
		}
	}
	return text, true
}

// cutsPattern reports whether a cut falls at the same place in every name that the pattern text matches.
func cutsPattern(text string, op syntax.ParExpOperator, cut string) bool {
	if op == syntax.RemSmallSuffix && cut == ".*" {
		return path.Ext(text) != "" && !isPattern(path.Ext(text))
	}
	return !strings.Contains(text, "**") && ((op == syntax.RemLargePrefix && cut == "*/") || (op == syntax.RemSmallSuffix && cut == "/*"))
}
