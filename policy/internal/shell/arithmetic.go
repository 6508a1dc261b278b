package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// scan expands the words of a test or a sum, for the commands that they hide.
func (a *analyzer) scan(node syntax.Node) {
	a.eachWord(node, a.checkSubscript)
}

// eachWord expands the words below node.
func (a *analyzer) eachWord(node syntax.Node, visit func(text string)) {
	const maxOperators = 1000
	depth := 0
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			visit(a.single(n).text)
			return false
		}
		if depth >= maxOperators {
			a.exceedf("a sum or a test has more than %d operators", maxOperators)
		}
		if !a.spend(stepCost) {
			return false
		}
		depth++
		return true
	})
}

// arithmetic scans a sum. Any variable that it names may be assigned a number.
func (a *analyzer) arithmetic(node syntax.Node) {
	a.eachWord(node, func(text string) {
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
