package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// special adds what the table cannot say about a command: how it changes the shell, and what it prints.
func (a *analyzer) special(c *invocation) (failed state) {
	if c.exec.Name == "" || a.err != nil {
		return a.state
	}
	if c.exec.ProgramPath == c.exec.Program {
		if failed, ok := a.builtin(c); ok {
			return failed
		}
	}
	switch c.exec.Name {
	case "find":
		a.find(c)
	case "xargs":
		a.xargs(c)
	case "parallel":
		a.parallel(c)
	case "dd":
		a.dd(c)
	case "tar":
		a.tar(c)
	case "unzip", "7z x", "7z e":
		a.unzip(c)
	case "rsync":
		a.rsync(c)
	case "grep", "rg":
		a.search(c)
	case "less": // +COMMAND can start a shell.
		if slices.ContainsFunc(c.args, func(w word) bool {
			return strings.HasPrefix(w.text, "+") && strings.Trim(w.text, "+FG0123456789") != ""
		}) {
			c.exec.Understood = false
		}
	case "sysctl":
		if strings.Contains(joinWords(c.args).text, "=") {
			c.exec.Class = a.table.Graver(c.exec.Class, classSystem)
		}
	case "ln":
		a.link(c)
	case "patch", "apply_patch", "git apply":
		a.patch(c)
	case "curl":
		if c.has("--remote-name") {
			a.download(c)
		}
	case "wget":
		if !c.has("--output-document") && c.supplied&table.Dry == 0 {
			a.download(c)
		}
	case "git show", "git cat-file":
		a.showsFile(c)
	case "git push":
		a.push(c)
	case "git checkout", "git switch", "git branch", "git rebase", "gh pr checkout":
		failed = a.state
		a.checkout(c)
		return failed
	}
	if out := a.output(c); (out.known || out.numbered) && c.exec.Understood {
		a.out = out
	}
	return a.state
}

func (a *analyzer) builtin(c *invocation) (failed state, ok bool) {
	switch c.exec.Name {
	case "cd", "pushd", "popd":
		return a.cd(c), true
	case "command", "builtin":
		if len(c.wrapped) > 0 && c.exec.Class != classReadOnly {
			a.inShell(c, func() { failed = a.run(c.wrapped, nil) })
			return failed, true
		}
	case "source":
		if c.exec.Language != "" || len(a.written[c.exec.Script].texts) > 0 { // It ran in this shell, not in a child.
			a.forgetAll()
			a.state.dirs, a.state.args = []string{""}, nil
		}
	case "eval":
		a.eval(c)
	case "trap":
		if len(c.args) > 1 && c.args[0].text != "-" {
			a.noteCode(c, languageShell, c.args[0])
			a.subshell(func() { a.nestedLine(c.args[0]) })
			a.traps = append(a.traps, word{text: c.args[0].text})
		}
	case "export", "local", "declare", "typeset", "readonly":
		a.declared(c)
	case "read", "unset", "mapfile", "getopts", "printf", "wait":
		a.assigns(c)
		return a.state, c.exec.Name != "printf"
	case "test":
		for _, arg := range c.args {
			a.checkSubscript(arg.text)
		}
	case "set":
		a.setOptions(c)
	case "shift":
		a.state.args = nil
	case "break", "continue", "return":
		a.jump()
	case "exit":
		a.state.dead = a.state.dead || len(c.words) == 1 || (len(c.words) == 2 && isNumber(c.words[1].text))
	default:
		return a.state, false
	}
	return a.state, true
}

// inShell runs walk as a wrapped command that can change the current shell.
func (a *analyzer) inShell(c *invocation, walk func()) {
	scope, before, nested := a.scope, a.state, a.nested
	a.enter(c)
	a.nested = true
	walk()
	if a.scope, a.nested = scope, nested; len(c.env) > 0 {
		a.doubt(before)
	}
}

func (a *analyzer) eval(c *invocation) {
	if len(c.args) == 0 {
		return
	}
	text := c.args[0]
	if len(c.args) > 1 {
		text = joinWords(c.args)
	}
	known := a.noteCode(c, languageShell, text)
	a.inShell(c, func() { a.nestedLine(text) })
	if !known {
		a.forgetAll()
	}
}

func (a *analyzer) cd(c *invocation) (failed state) {
	const maxPath = 4096
	dir := a.destination(c)
	if len(dir) > maxPath {
		dir = ""
	}
	failed = a.state
	failed.dead = failed.dead || a.Places.IsFolder(dir) || a.written[dir].folder
	a.state.dirs, a.state.previous = append(a.strings(1), dir), c.dir
	switch c.exec.Name {
	case "pushd":
		a.state.pushed = c.dir
	case "popd":
		a.state.pushed = ""
	}
	return failed
}

// destination returns the folder that cd, pushd or popd changes to, or "" if that is unknown.
func (a *analyzer) destination(c *invocation) string {
	target := a.variable("HOME")
	if len(c.args) > 0 {
		target = c.args[0]
	}
	switch {
	case c.exec.Name == "popd" && len(c.words) == 1:
		return a.state.pushed
	case c.exec.Name != "cd" && (len(c.args) != 1 || len(c.words) != 2 || strings.HasPrefix(target.text, "+")):
		return "" // It works on the stack of folders.
	case target.listed || len(c.env) > 0 || len(c.args) > 1:
		return ""
	case a.state.lookup("CDPATH") != nil && !strings.HasPrefix(target.text, "/"):
		return ""
	case target.text == "-":
		return a.state.previous
	case target.text == "":
		return c.dir
	}
	return action.Join(c.dir, target.text)
}

// assigns forgets the variables that a builtin such as read sets.
func (a *analyzer) assigns(c *invocation) {
	names := c.args
	switch c.exec.Name {
	case "printf", "wait":
		names = nil
	case "getopts":
		names = append(slices.Clone(names[min(1, len(names)):min(2, len(names))]), word{text: "OPTARG"})
	}
	for _, u := range c.uses {
		if u.flag != nil && u.role.Has(table.Env) {
			names = append(slices.Clip(names), u.value)
		}
	}
	value := word{text: action.Anything, from: a.stdin.from}
	if c.exec.Name == "read" && len(names) == 1 && a.stdin.glob && strings.Count(a.stdin.text, "\n") == 1 && !c.has("-n") {
		value = word{text: strings.TrimSuffix(a.stdin.text, "\n"), glob: true, listed: true}
	}
	for _, name := range names {
		if !syntax.ValidName(name.text) || c.has("-f") {
			a.checkSubscript(name.text)
			a.forgetAll()
			c.exec.Understood = c.exec.Understood && name.known()
			continue
		}
		a.set(variable{name: name.text, value: value})
		if f := a.state.lookup(name.text + "()"); f != nil && c.exec.Name == "unset" {
			a.set(variable{name: f.name, value: unknownWord})
		}
	}
}

func (a *analyzer) setOptions(c *invocation) {
	for i, w := range c.words[1:] {
		switch previous := c.words[i].text; {
		case w.text == "--" || !w.known():
			a.state.args, a.state.errexit = nil, false
			return
		case strings.HasPrefix(w.text, "-") || strings.HasPrefix(w.text, "+"):
			if strings.Contains(w.text, "e") {
				a.state.errexit = w.text[0] == '-'
			}
		case i > 0 && strings.HasSuffix(previous, "o"):
			if w.text == "errexit" {
				a.state.errexit = previous[0] == '-'
			}
		default:
			a.state.args = nil
			return
		}
	}
}
