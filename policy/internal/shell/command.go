package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// The classes that mean something here. The others are only passed on to rules.
const (
	classWrapper    = "wrapper"
	classReadOnly   = "read_only"
	classEffects    = "effects"
	classInline     = "inline"
	classRun        = "run"
	classSQL        = "sql"
	classSystem     = "system"
	classPrivileged = "privileged"
)

var programFolders = []string{
	"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/usr/local/go/bin",
	"/opt/homebrew/bin", "/opt/local/bin", "/snap/bin", "/run/current-system/sw/bin", "/home/linuxbrew/.linuxbrew/bin",
}

// simple walks a simple command.
func (a *analyzer) simple(c *syntax.CallExpr) (failed state) {
	words := a.fields(c.Args)
	before := a.state
	var env []variable
	for _, as := range c.Assigns {
		v := a.assignment(as)
		a.set(v) // Each assignment sees those before it.
		v.exported = true
		env = append(env, v)
	}
	if len(words) == 0 {
		a.out = stream{}
		return a.state
	}
	a.state = before
	if len(a.functions) > 0 {
		for _, v := range env {
			a.set(v)
		}
		called := a.callFunction(words)
		if a.doubt(before); called {
			return a.state
		}
	}
	return a.runEverywhere(words, env)
}

// runEverywhere runs a command in each folder that the shell may be in.
func (a *analyzer) runEverywhere(words []word, env []variable) (failed state) {
	if len(a.state.dirs) == 1 {
		return a.run(words, env)
	}
	before := a.state
	var succeeded state
	var out stream
	for i := range before.dirs {
		a.state = before
		a.state.dirs = before.dirs[i : i+1 : i+1]
		f := a.run(words, env)
		switch {
		case i == 0:
			succeeded, failed, out = a.state, f, a.out
			continue
		case out.text != a.out.text:
			out = stream{from: out.from}
		}
		succeeded, failed = a.merge(succeeded, a.state), a.merge(failed, f)
	}
	a.state, a.out = succeeded, out
	return failed
}

// run adds the actions of a command, in the one folder of the current state.
func (a *analyzer) run(words []word, env []variable) (failed state) {
	if !a.spend(stepCost*len(words) + stepCost/4*len(a.state.env)) {
		return a.state
	}
	if a.depth >= maxNesting {
		a.opaque()
		return a.state
	}
	c := &invocation{words: words, env: env, dir: a.state.dir(), rest: -1}
	a.begin(c)
	switch c.entry.Name {
	case "find":
		a.readFind(c)
	case "echo", "test": // Their words are text, however they look.
		c.args = words[1:]
		c.exec.Operands = c.exec.Argv[1:]
		c.exec.Args = c.exec.Operands
	default:
		a.readArguments(c)
		c.assignRoles()
	}
	if len(c.exec.Flags) > maxFlags {
		a.exceedf("a command has more than %d flags", maxFlags)
		return a.state
	}
	a.classify(c)
	a.via = action.Via{Program: c.exec.Program, Subcommand: c.exec.Subcommand}
	via := a.via

	hidden := c.exec.Class == classWrapper && c.exec.Understood && len(c.wrapped) > 0 && c.exec.ProgramZone == action.System
	if !hidden {
		act := a.base(action.Exec)
		act.Exec, act.Via, c.index = c.exec, action.Via{}, len(a.actions)
		a.actions = append(a.actions, act)
		a.describe(c)
	}
	a.out = stream{}
	a.effects(c)
	failed = a.special(c)

	if !hidden && a.err == nil {
		a.out.from = union(union(a.stdin.from, a.out.from), append(a.strings(1), c.exec.Program))
		if len(a.out.from) > maxNames {
			a.exceedf("one stream passes through more than %d programs", maxNames)
		}
		a.via = via
	}
	return failed
}

// begin names the program and finds its entry.
func (a *analyzer) begin(c *invocation) {
	c.exec, c.index = &action.Command{Argv: a.strings(len(c.words)), Wrappers: a.wrappers, PipedFrom: a.stdin.from}, -1
	flags := 0
	for _, w := range c.words {
		if strings.HasPrefix(w.text, "-") {
			flags++
		}
	}
	c.exec.Operands, c.exec.Flags = a.strings(len(c.words)-flags), a.strings(2*flags)
	c.args, c.uses = carve(&a.room.words, len(c.words)-1), carve(&a.room.uses, len(c.words)-1)
	for _, w := range c.words {
		c.exec.Argv = append(c.exec.Argv, shown(w.text))
	}
	if a.Observe != nil {
		a.Observe(c.exec.Argv)
	}
	c.entry = unlisted
	name := c.words[0]
	if !name.known() || name.glob || name.text == "" {
		c.exec.PipedFrom = union(c.exec.PipedFrom, name.from)
		return
	}
	c.exec.Program, c.exec.ProgramPath, c.exec.ProgramZone = name.text, name.text, action.System
	if strings.Contains(name.text, "/") {
		full := action.Join(c.dir, name.text)
		if c.exec.Program = path.Base(name.text); !slices.Contains(programFolders, path.Dir(full)) {
			c.exec.ProgramZone = a.zone(full)
		}
	}
	entry := a.table.Program(c.exec.Program)
	if entry == nil { // On macOS, RM is rm.
		if entry = a.table.Program(strings.ToLower(c.exec.Program)); entry != nil {
			c.exec.Program = strings.ToLower(c.exec.Program)
		}
	}
	if entry != nil {
		c.entry, c.exec.Understood = entry, true
	}
}

// classify settles the class, and what the flags say about the operands.
func (a *analyzer) classify(c *invocation) {
	exec := c.exec
	if len(exec.Operands) > 0 {
		exec.Subcommand = exec.Operands[0]
	}
	exec.Name = c.entry.Name
	if c.wrapRole != nil && len(c.wrapped) > 0 {
		exec.Class = c.wrapRole.Class
		exec.Understood = exec.Understood && !c.wrapRole.Has(table.Opaque)
	}
	for _, u := range c.uses {
		// --snapshot=false does not make a release any milder.
		off := u.flag != nil && !u.role.Has(table.Valued) && saysNo(u.value) && a.table.Graver(c.entry.Class, u.role.Class) == c.entry.Class
		if u.role != c.wrapRole && !off {
			exec.Class = a.table.Graver(exec.Class, u.role.Class)
		}
		exec.Understood = exec.Understood && !u.role.Has(table.Opaque)
		c.supplied |= u.role.Words & table.Dry
		if u.role.Has(table.Recursive) && !u.role.Has(table.Paths) {
			c.supplied |= table.Recursive
		}
		if u.role.Has(table.Cwd) {
			c.dir = action.Join(c.dir, a.Places.Tilde(u.value.text))
		}
	}
	// An unknown word before a wrapped command could shift which word is the program.
	if c.guessed && (!c.entry.Tolerant || (c.wrapRole != nil && slices.ContainsFunc(c.words[:len(c.words)-len(c.wrapped)], isLoose))) {
		exec.Understood = false
	}
	if c.guessed && c.entry.Wary && slices.ContainsFunc(c.beforeDashes(), mayBeFlags) {
		exec.Understood = false
	}
	switch {
	case c.asksForHelp():
		exec.Class, exec.Understood, c.uses = classReadOnly, true, nil
		c.supplied |= table.Dry
	case c.unlisted:
		if exec.Class == classReadOnly {
			exec.Class = ""
		}
	case c.supplied&table.Dry != 0:
		exec.Class = classReadOnly
	case exec.Class == "":
		exec.Class = c.entry.Class
	}
}

func isLoose(w word) bool { return w.loose }

// namers print paths, ids and numbers, which do not start with a dash.
var namers = []string{
	"basename", "command", "date", "dirname", "docker", "fd", "find", "gh", "git", "go", "kubectl", "ls", "lsof", "pgrep",
	"readlink", "realpath", "which",
}

// mayBeFlags reports whether w is unquoted text of which nothing is known, as from $FLAGS or $(cat flags).
func mayBeFlags(w word) bool {
	return w.loose && w.text == action.Anything && (len(w.from) == 0 || !slices.Contains(namers, w.from[0]))
}

// beforeDashes returns the words in which the command may find flags.
func (c *invocation) beforeDashes() []word {
	if c.rest < 0 {
		return c.words
	}
	return c.words[:len(c.words)-len(c.args[c.rest:])]
}

// asksForHelp reports whether a listed command has nothing after it but --help or --version.
func (c *invocation) asksForHelp() bool {
	last := c.words[len(c.words)-1].text
	if (last != "--help" && (last != "--version" || len(c.words) > 2)) || c.entry == unlisted || c.unlisted {
		return false
	}
	flag := c.entry.Flag(last)
	return len(c.args)+len(c.wrapped) == 0 && len(c.words) == len(c.exec.Operands)+2 && (flag == nil || flag.Role == table.Role{Words: table.Switch})
}

// describe fills in the fields of the exec that come from its surroundings.
func (a *analyzer) describe(c *invocation) {
	exec := c.exec
	a.spend(len(a.stdin.text))
	exec.Cwd, exec.CwdZone, exec.Stdin = c.dir, a.zone(c.dir), a.stdin.literal()
	exec.Site = action.Site{Argument: a.Argument, Within: a.within}
	if !a.fixed && !slices.ContainsFunc(c.words, func(w word) bool { return w.span.End == 0 }) {
		exec.Site.Words = make([]action.Span, len(c.words))
		for i, w := range c.words {
			exec.Site.Words[i] = w.span
		}
	}
	env := a.state.env
	if len(c.env) > 0 || c.entry.Assignments {
		env = a.withEnv(c).env
	}
	var gaps bool
	if exec.Env, gaps = withoutUnknown(env); gaps {
		a.unknown(c, "env")
	}
	if exec.Program == "" {
		a.unknown(c, "program")
	}
	if slices.ContainsFunc(c.words, func(w word) bool { return !w.known() }) {
		a.unknown(c, "argv")
	}
	if c.dir == "" {
		a.unknown(c, "cwd")
	}
}

// withEnv returns the state with the variables that the command sets for itself.
func (a *analyzer) withEnv(c *invocation) state {
	before := a.state
	for _, v := range c.env {
		a.set(v)
	}
	for _, u := range c.uses {
		if name, text, ok := strings.Cut(u.value.text, "="); ok && u.role.Has(table.Env) {
			u.value.text = text
			a.set(variable{name: name, value: u.value, exported: true})
		}
	}
	after := a.state
	a.state = before
	return after
}

// unknown names a field of the command's exec as unknown.
func (a *analyzer) unknown(c *invocation, field string) {
	if c.index < 0 {
		return
	}
	if act := &a.actions[c.index]; !slices.Contains(act.Unknown, field) {
		act.Unknown = append(act.Unknown, field)
	}
}

// child runs walk as a process that the command starts.
func (a *analyzer) child(c *invocation, role *table.Role, walk func()) {
	a.subshell(func() {
		a.enter(c)
		a.state.dirs = []string{c.dir}
		if role.Has(table.Remote) {
			a.remote, a.state = true, state{dirs: []string{""}}
		}
		walk()
	})
}

// enter makes the command a wrapper of those that follow.
func (a *analyzer) enter(c *invocation) {
	if c.exec.Class == classPrivileged || (c.exec.Name == "env" && (c.has("-i") || c.has("-u"))) {
		for _, v := range c.env {
			a.set(v)
		}
		c.env = nil
		a.forgetAll() // It may drop variables.
	}
	a.state = a.withEnv(c)
	a.wrappers = append(append(a.strings(len(a.wrappers)+1), a.wrappers...), c.exec.Program)
	a.depth++
}
