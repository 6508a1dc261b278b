package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// A textFunc is a built-in function for the usual case, in which its operands are strings. It works on
// plain Go strings, where OPA's would box each operand and result. It reports false in any other case.
type textFunc func(*Machine) (cell, bool)

// builtin calls a function's quick form if there is one and it applies, and else OPA's own.
func (b *body) builtin(name string, args []operand) operand {
	b.use(args...)
	call := topdown.GetBuiltin(name)
	if call == nil {
		return b.giveUp("`" + name + "`")
	}
	quick := textFuncOf(name, args)
	if quick == nil {
		return b.compute(func(m *Machine) *ast.Term { return m.callBuiltin(call, args) })
	}
	out := b.newSlot()
	out.splits = name == ast.Split.Name
	b.emit(func(next step) step {
		return func(m *Machine) bool {
			value, ok := quick(m)
			if m.Cancelled() {
				return m.fail()
			}
			if !ok {
				if value = (cell{term: m.callBuiltin(call, args)}); value.term == nil || m.failed {
					return m.failed
				}
			}
			m.stack[m.base+out.slot] = value
			return next(m)
		}
	})
	return out
}

func (m *Machine) callBuiltin(call topdown.BuiltinFunc, args []operand) *ast.Term {
	m.operands, m.output = appendTerms(m.operands[:0], m, args), nil
	if m.Cancelled() || call(m.builtins, m.operands, m.capture) != nil {
		m.fail()
	}
	clear(m.operands)
	return m.output
}

var (
	oneText = map[string]func(string) string{
		ast.Lower.Name: strings.ToLower, ast.Upper.Name: strings.ToUpper, ast.TrimSpace.Name: strings.TrimSpace,
	}
	twoTexts = map[string]func(string, string) string{
		ast.Trim.Name: strings.Trim, ast.TrimLeft.Name: strings.TrimLeft, ast.TrimRight.Name: strings.TrimRight,
		ast.TrimPrefix.Name: strings.TrimPrefix, ast.TrimSuffix.Name: strings.TrimSuffix,
	}
)

func textFuncOf(name string, args []operand) textFunc {
	if f := oneText[name]; f != nil {
		return func(m *Machine) (cell, bool) {
			s, ok := args[0].text(m)
			return cell{text: f(s)}, ok
		}
	}
	if f := twoTexts[name]; f != nil {
		return func(m *Machine) (cell, bool) {
			s, ok := args[0].text(m)
			t, alsoOK := args[1].text(m)
			return cell{text: f(s, t)}, ok && alsoOK
		}
	}
	switch name {
	case ast.Count.Name:
		return count(&args[0])
	case ast.Concat.Name:
		return concat(&args[0], &args[1])
	case ast.Split.Name:
		return func(m *Machine) (cell, bool) {
			s, ok := args[0].text(m)
			separator, alsoOK := args[1].text(m)
			return cell{list: strings.Split(s, separator)}, ok && alsoOK && separator != ""
		}
	case ast.Replace.Name:
		return replace(&args[0], args[1], args[2])
	case ast.Sprintf.Name:
		return sprintf(args[0], args[1].parts)
	}
	return nil
}

func count(o *operand) textFunc {
	return func(m *Machine) (cell, bool) {
		if list, ok := o.list(m); ok {
			return cell{term: ast.InternedTerm(len(list))}, true
		}
		s, ok := o.text(m)
		return cell{term: ast.InternedTerm(utf8.RuneCountInString(s))}, ok
	}
}

func concat(separator, collection *operand) textFunc {
	return func(m *Machine) (cell, bool) {
		between, ok := separator.text(m)
		texts, isList := collection.list(m)
		if collection.parts != nil {
			var room [8]string
			parts, allTexts := appendTexts(room[:0], m, collection.parts)
			return cell{text: strings.Join(parts, between)}, ok && allTexts
		}
		return cell{text: strings.Join(texts, between)}, ok && isList
	}
}

func appendTexts(texts []string, m *Machine, operands []operand) ([]string, bool) {
	for i := range operands {
		s, ok := operands[i].text(m)
		if !ok {
			return nil, false
		}
		texts = append(texts, s)
	}
	return texts, true
}

func replace(subject *operand, old, replacement operand) textFunc {
	from, _ := old.literal()
	to, ok := replacement.literal()
	if from == "" || !ok {
		return nil
	}
	return func(m *Machine) (cell, bool) {
		s, ok := subject.text(m)
		return cell{text: strings.ReplaceAll(s, from, to)}, ok
	}
}

// sprintf handles a format whose only verb is %s, once for each value.
func sprintf(format operand, values []operand) textFunc {
	text, ok := format.literal()
	pieces := strings.Split(text, "%s")
	if !ok || values == nil || len(pieces) != len(values)+1 || slices.ContainsFunc(pieces, func(p string) bool { return strings.Contains(p, "%") }) {
		return nil
	}
	var parts []operand
	for i, piece := range pieces {
		if parts = append(parts, constant(ast.StringTerm(piece))); i < len(values) {
			parts = append(parts, values[i])
		}
	}
	return concat(&operand{constant: ast.InternedEmptyString}, &operand{parts: parts})
}
