package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// variable returns the value of $name.
func (a *analyzer) variable(name string) word {
	if v := a.state.lookup(name); v != nil {
		if name == "PATH" && strings.Contains(v.value.text, inheritedPath) {
			return unknownWord
		}
		return v.value
	}
	switch name {
	case "HOME":
		return word{text: a.Places.Home}
	case "PWD":
		return a.workingDirectory()
	case "$", "?", "!", "#", "RANDOM", "PPID", "UID", "EUID", "SECONDS", "BASHPID", "LINENO", "EPOCHSECONDS":
		return word{text: action.Token}
	}
	if name == "" || name[0] < '0' || name[0] > '9' {
		return unknownWord
	}
	if n, err := strconv.Atoi(name); err == nil && a.state.args != nil {
		if n < len(a.state.args) {
			return a.state.args[n]
		}
		return word{}
	}
	return unknownWord
}

func (a *analyzer) workingDirectory() word {
	if dir := a.state.dir(); dir != "" {
		return word{text: dir}
	}
	return unknownWord
}

func (x *expansion) parameter(p *syntax.ParamExp, q quoting) {
	if p.Param == nil {
		x.opaque()
		x.write(action.Anything)
		return
	}
	name := p.Param.Value
	plain := isPlain(p)
	switch {
	case plain && p.Exp == nil && (name == "@" || name == "*") && x.state.args != nil:
		x.elements(x.state.args[1:], name == "*", q)
	case x.wholeArray(p) != nil:
		x.elements(x.wholeArray(p), false, q)
	case plain && p.Exp == nil:
		x.value(x.variable(name), q)
		x.current.loose = x.current.loose || name == "@"
	case plain:
		x.value(x.modified(name, p.Exp), q)
	case (p.Repl != nil || p.Slice != nil) && !p.Excl && !p.Length && p.Index == nil:
		x.value(x.edited(p), q)
		x.current.loose = x.current.loose || name == "@"
	default:
		x.hidden(p)
		if p.Length {
			x.write(action.Token)
		} else {
			x.value(word{text: action.Anything, from: x.variable(name).from}, q)
			x.current.loose = x.current.loose || p.Index != nil
		}
	}
}

// elements adds a list, such as "$@", as one field for each element unless they are joined.
func (x *expansion) elements(list []word, joined bool, q quoting) {
	for i, element := range list {
		if i > 0 && (x.whole || (joined && q != unquoted)) {
			x.write(" ")
		} else if i > 0 {
			x.flush()
		}
		x.value(element, q)
	}
}

// wholeArray returns the elements for ${name[@]}, if they are known.
func (a *analyzer) wholeArray(p *syntax.ParamExp) []word {
	index, ok := p.Index.(*syntax.Word)
	if !ok || index.Lit() != "@" || p.Excl || p.Length || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return nil
	}
	if v := a.state.lookup(p.Param.Value); v != nil {
		return v.items
	}
	return nil
}

// hidden walks the commands inside an expansion whose value is not followed.
func (a *analyzer) hidden(p *syntax.ParamExp) {
	if p.Index != nil {
		a.arithmetic(p.Index)
	}
	if p.Slice != nil {
		for _, bound := range [...]syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
			if bound != nil {
				a.arithmetic(bound)
			}
		}
	}
	if p.Repl != nil {
		a.single(p.Repl.Orig)
		a.single(p.Repl.With)
	}
	if p.Exp != nil {
		a.modified(p.Param.Value, p.Exp)
	}
}

// modified returns the value of an expansion such as ${name:-word} or ${name%word}.
func (a *analyzer) modified(name string, exp *syntax.Expansion) word {
	value, operand := a.variable(name), a.single(exp.Word)
	set := withoutGaps(value.text) != "" && !value.listed
	unknown := word{text: action.Anything, from: union(value.from, operand.from)}
	if exp.Word != nil {
		for _, part := range exp.Word.Parts {
			// Inside double quotes these single quotes are plain text, and what they hold is run.
			if quoted, ok := part.(*syntax.SglQuoted); ok && (strings.Contains(quoted.Value, "$(") || strings.Contains(quoted.Value, "`")) {
				a.opaque()
			}
		}
	}
	switch exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if set {
			return value
		}
		if name == "TMPDIR" && operand.text == "/tmp" && a.state.lookup(name) == nil {
			return operand // Either way it is a temporary folder.
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if set {
			return value
		}
		a.set(variable{name: name, value: unknown})
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if text, ok := a.trimmed(value, exp, operand); ok {
			value.text = text
			return value
		}
	case syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll:
		if text, ok := recased(value, exp); ok {
			value.text = text
			return value
		}
	case syntax.OtherParamOps:
		if operand.text == "P" { // Expands the value as a prompt, running what it holds.
			a.opaque()
		}
	}
	return unknown
}

// assignment returns the variable that NAME=VALUE makes.
func (a *analyzer) assignment(as *syntax.Assign) variable {
	v := variable{name: as.Name.Value, value: a.single(as.Value)}
	if v.name == "PATH" && !as.Append {
		v.value.text = a.extendedPath(as.Value, v.value.text)
	}
	a.checkSubscript(v.value.text)
	if as.Append {
		old := a.variable(v.name)
		v.value = word{text: old.text + v.value.text, glob: old.glob || v.value.glob, from: union(old.from, v.value.from)}
		a.spend(len(v.value.text))
	}
	if as.Index != nil {
		a.arithmetic(as.Index)
		v.value = unknownWord
	}
	if as.Array != nil {
		v.value = unknownWord
		if as.Append || slices.ContainsFunc(as.Array.Elems, func(e *syntax.ArrayElem) bool { return e.Index != nil || e.Value == nil }) {
			a.scan(as.Array)
			return v
		}
		for _, element := range as.Array.Elems {
			v.items = a.appendFields(v.items, element.Value)
		}
		for _, item := range v.items {
			a.checkSubscript(item.text)
		}
	}
	return v
}

// inheritedPath stands, in a value of PATH, for the folders that it had before the line.
const inheritedPath = "$PATH"

// extendedPath returns text, which w expands to, with inheritedPath for its gap if that is a plain $PATH.
func (a *analyzer) extendedPath(w *syntax.Word, text string) string {
	if w == nil || len(w.Parts) == 0 || strings.Count(text, action.Anything) != 1 {
		return text
	}
	parts := w.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	old := inheritedPath
	if v := a.state.lookup("PATH"); v != nil {
		old = v.value.text
	}
	for _, part := range parts {
		if p, ok := part.(*syntax.ParamExp); ok && isPlain(p) && p.Exp == nil && p.Param.Value == "PATH" {
			return strings.Replace(text, action.Anything, old, 1)
		}
	}
	return text
}

// isPlain reports whether p is $name, with at most a default or a trim.
func isPlain(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Names == 0
}

// declare walks export, local, declare and their like.
func (a *analyzer) declare(c *syntax.DeclClause) {
	words := []word{{text: c.Variant.Value}}
	for _, as := range c.Args {
		switch {
		case as.Name == nil:
			words = a.appendFields(words, as.Value)
		case as.Naked:
			if as.Index != nil {
				a.arithmetic(as.Index)
			}
			words = append(words, word{text: as.Name.Value})
		default:
			v := a.assignment(as)
			v.value.text = v.name + "=" + v.value.text
			words = append(words, v.value)
		}
	}
	a.runEverywhere(words, nil)
}

// declared applies the arguments of export, local, declare and their like.
func (a *analyzer) declared(c *invocation) {
	exported := c.exec.Program == "export" || c.has("-x")
	special := c.exec.Program == "readonly" || c.has("-r") || c.has("-i") || c.has("-l") || c.has("-u") || c.has("-a") || c.has("-A")
	if c.has("-n") && c.exec.Program != "export" { // A reference lets one name change another.
		a.opaque()
	}
	for _, arg := range c.args {
		name, text, assigned := strings.Cut(arg.text, "=")
		v := variable{name: name, value: arg, exported: exported, special: special}
		switch {
		case !syntax.ValidName(name):
			a.checkSubscript(arg.text)
			a.forgetAll()
			c.exec.Understood = false
			continue
		case !assigned && (c.exec.Program == "export" || c.exec.Program == "readonly"):
			v.value = a.variable(name)
			if old := a.state.lookup(name); old != nil && !old.special {
				v.choices = old.choices
			}
		case !assigned || (special && c.exec.Program != "readonly" && !c.has("-r")):
			v.value = unknownWord
		default:
			v.value.text = text
		}
		a.set(v)
	}
	c.exec.Env, _ = withoutUnknown(a.state.env)
}
