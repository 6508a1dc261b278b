package shell

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/code"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

const (
	languageShell = "shell"

	// gapVariable stands for unknown text in a line that is parsed again.
	gapVariable = "${_sayso_gap}"
)

// runs adds what the command runs: inline code, a script, its input, or another command.
func (a *analyzer) runs(c *invocation) {
	if ownRunner(c.entry.Name) {
		return
	}
	ran := c.wrapRole != nil
	var pieces []word // sed -e and perl -e join theirs
	language := ""
	for _, u := range c.uses {
		switch {
		case a.err != nil:
			return
		case u.role.Has(table.Script):
			a.script(c, u.value, c.entry.Stdin)
		case u.role.Has(table.Shell) || u.role.Language == languageShell:
			a.shellCode(c, u.role, u.value)
		case u.role.Has(table.Code):
			pieces, language = append(pieces, u.value), u.role.Language
		case strings.HasPrefix(u.value.text, "data:") && c.entry.Stdin == "javascript": // a module that is its own text
			c.exec.Understood = false
		}
		// perl -M adds code, but the program still comes from somewhere else.
		ran = ran || u.role.Has(table.Script|table.Shell|table.First) || (u.role.Has(table.Code) && u.role.Language != "perl")
	}
	if len(pieces) > 0 {
		a.inline(c, language, joinLines(pieces))
	}
	if len(c.wrapped) > 0 {
		a.child(c, c.wrapRole, func() { a.run(c.wrapped, nil) })
	}
	interactive := c.has("-i") && c.entry.Stdin == "python"
	if c.entry.Stdin != "" && c.exec.Class != classReadOnly && (!ran || interactive) {
		a.script(c, word{text: "-"}, c.entry.Stdin)
	}
	if strings.Contains(c.exec.ProgramPath, "/") {
		a.writtenScript(c, action.Join(a.state.dir(), c.exec.ProgramPath), "")
	}
}

func joinLines(words []word) word {
	joined := joinWords(words)
	if len(words) > 1 {
		lines := make([]string, len(words))
		for i, w := range words {
			lines[i] = w.text
		}
		joined.text = strings.Join(lines, "\n")
	}
	return joined
}

// script adds the running of a file, which may be standard input.
func (a *analyzer) script(c *invocation, file word, language string) {
	if c.entry.Stdin == languageShell && c.has("-s") {
		file.text = "-"
	}
	if isPipe(file.text) && (a.stdin.file == "" || file.text == substitutePipe) {
		input := a.stdin.word()
		if file.text != "-" && file.text != "/dev/stdin" {
			input = word{text: action.Anything, from: file.from}
		}
		stdin := a.stdin
		a.stdin = stream{from: stdin.from}
		if language == languageShell {
			a.shellCode(c, &shellValue, input)
		} else {
			a.inline(c, language, input)
		}
		a.stdin = stdin
		return
	}
	if isPipe(file.text) {
		file = word{text: a.stdin.file}
	} else {
		a.file(action.Read, c.dir, file, action.File{})
	}
	if c.supplied&table.Dry != 0 {
		return
	}
	c.exec.Script = action.Join(c.dir, file.text)
	c.exec.ScriptZone = a.zone(c.exec.Script)
	if c.exec.Class == classWrapper || c.exec.Class == classEffects || c.exec.Class == classReadOnly {
		c.exec.Class = classRun
	}
	if c.exec.Script == "" {
		a.unknown(c, "script")
		c.exec.Understood = false
	}
	a.writtenScript(c, c.exec.Script, language)
}

// writtenScript follows a script that the same line wrote or downloaded.
func (a *analyzer) writtenScript(c *invocation, name, language string) {
	content, ok := a.written[name]
	if !ok {
		return
	}
	c.exec.PipedFrom = union(c.exec.PipedFrom, content.from)
	if slices.ContainsFunc(content.from, isDecoder) {
		c.exec.Understood = false
		a.unknown(c, "code")
	}
	text := strings.Join(content.texts, "")
	shebang, _, _ := strings.Cut(text, "\n")
	if language == "" && (!strings.HasPrefix(shebang, "#!") || strings.Contains(shebang, "sh")) {
		language = languageShell
	}
	if a.spend(len(text)) && text != "" && language == languageShell {
		delete(a.written, name) // It may run itself.
		a.child(c, &shellValue, func() { a.newShell(nil, word{text: text}) })
		a.written[name] = content
	}
}

func isDecoder(program string) bool {
	return program == "base64" || program == "base32" || program == "xxd"
}

// noteCode records inline code on the exec, and reports whether all of it is known.
func (a *analyzer) noteCode(c *invocation, language string, text word) bool {
	c.exec.Language, c.exec.Code = language, shown(text.text)
	if !strings.Contains(text.text, action.Anything) && !text.listed && (!text.glob || language != languageShell) {
		return true
	}
	if c.exec.Code, c.exec.Understood = "", false; !onlyFillsIn(text.text) {
		c.exec.PipedFrom = union(c.exec.PipedFrom, text.from)
	}
	a.unknown(c, "code")
	return false
}

// onlyFillsIn reports whether every gap in code stands within a statement, as a value does.
func onlyFillsIn(code string) bool {
	for {
		before, after, gap := strings.Cut(code, action.Anything)
		if !gap {
			return true
		}
		if before = strings.TrimRight(before, " \t"); before == "" || strings.ContainsAny(before[len(before)-1:], "\n;&|({") {
			return false
		}
		code = after
	}
}

// shellCode adds a line that the command hands to a shell.
func (a *analyzer) shellCode(c *invocation, role *table.Role, text word) {
	if c.entry.Stdin == languageShell && c.supplied&table.Dry != 0 {
		return
	}
	a.noteCode(c, languageShell, text)
	if c.entry.Stdin == languageShell && c.exec.Class == classRun {
		c.exec.Class = classWrapper
	}
	var args []word
	if c.takesLine() {
		if args = c.args[1:]; len(args) == 0 {
			args = c.words[:1]
		}
		if slices.ContainsFunc(args, isLoose) {
			args = nil
		}
	}
	a.child(c, role, func() { a.newShell(args, text) })
}

// newShell walks a line in a new shell, which is sure only of the exported variables.
func (a *analyzer) newShell(args []word, text word) {
	vars := slices.Clone(a.state.vars)
	for i := range vars {
		if v := &vars[i]; !v.exported {
			v.forget(nil)
		}
	}
	a.state = state{vars: vars, env: a.state.env, dirs: a.state.dirs, args: args}
	a.nestedLine(text)
}

// nestedLine walks a line that is a word of the current one.
func (a *analyzer) nestedLine(text word) {
	if strings.Trim(text.text, action.Anything+blanks) == "" {
		a.out = stream{}
		return // noteCode has marked it.
	}
	if a.depth++; a.depth >= maxNesting {
		a.opaque()
		return
	}
	if a.fixed = a.fixed || !a.spelt(text); !a.fixed {
		a.within = &action.Quote{Text: text.text, Span: text.span, Within: a.within}
	}
	a.line(strings.ReplaceAll(text.text, action.Anything, gapVariable))
}

// spelt reports whether w stands in the current line as it is, so that quoting it afresh loses nothing.
func (a *analyzer) spelt(w word) bool {
	if w.span.End == 0 || w.span.End > len(a.text) || !w.known() {
		return false
	}
	source := a.text[w.span.Start:w.span.End]
	return source == Quote(w.text) || !strings.ContainsAny(source, "$`{")
}

// inline adds what code in another language does.
func (a *analyzer) inline(c *invocation, language string, text word) {
	if language == "" {
		language = "other"
	}
	a.noteCode(c, language, text)
	if c.exec.Class == classRun && c.exec.Script == "" {
		c.exec.Class = classInline
	}
	if !a.spend(len(text.text)) {
		return
	}
	report := code.Scan(language, strings.ReplaceAll(text.text, action.Token, "0"))
	c.exec.Traits = union(c.exec.Traits, report.Traits)
	c.exec.Understood = c.exec.Understood && len(report.Traits) == 0
	for _, f := range report.Files {
		name := word{text: a.Places.Tilde(f.Path), glob: isPattern(f.Path)}
		a.file(f.Kind, c.dir, name, action.File{Recursive: f.Recursive})
	}
	for _, line := range report.Lines {
		a.child(c, &shellValue, func() { a.newShell(nil, word{text: line}) })
	}
	a.out = stream{}
}

// ownRunner reports whether special, and not the table's roles, says how the program runs its command.
func ownRunner(name string) bool {
	switch name {
	case "eval", "trap", "command", "builtin", "xargs", "parallel":
		return true
	}
	return false
}
