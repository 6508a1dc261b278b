package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// scan expands the words of a test or a sum, for the commands that they hide.
func (a *analyzer) scan(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		w, ok := n.(*syntax.Word)
		if ok {
			a.checkSubscript(a.single(w).text)
		}
		return !ok
	})
}

// arithmetic scans a sum. Any variable that it names may be assigned a number.
func (a *analyzer) arithmetic(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		w, ok := n.(*syntax.Word)
		if !ok {
			return true
		}
		text := a.single(w).text
		a.checkSubscript(text)
		for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isNameRune(r) }) {
			v := a.state.lookup(name)
			switch {
			case v != nil && v.value.text == action.Token:
			case v != nil && isNumber(v.value.text):
				a.set(variable{name: name, value: word{text: action.Token}})
			case v != nil || name == "PATH" || name == "HOME":
				a.set(variable{name: name, value: unknownWord})
			}
		}
		return false
	})
}

// checkSubscript catches text such as 'a[$(cmd)]', which bash runs wherever it expects a name or a number.
func (a *analyzer) checkSubscript(text string) {
	if name, index, ok := strings.Cut(text, "["); ok && name != "" && isNameRune(rune(name[len(name)-1])) {
		if index, _, _ = strings.Cut(index, "\n"); strings.Contains(index, "]") && (strings.Contains(index, "$(") || strings.Contains(index, "`")) {
			a.opaque()
		}
	}
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789"+action.Token) == ""
}

func isNameRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
