package permission

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
	"github.com/sayso-gate/sayso/internal/learn/runner"
	"github.com/sayso-gate/sayso/policy"
)

// nextWord stands for whatever follows a prefix.
const nextWord = "next-word"

// split returns the words of a line that is one plain command.
func split(line string) (words []string, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return nil, false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil, false
	}
	for node := range syntax.Preorder(call) {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ExtGlob:
			return nil, false
		}
	}
	// The home folder stays as it is written, and with no ReadDir2 so do globs.
	words, err = expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=~")}, call.Args...)
	return words, err == nil && len(words) > 0
}

func join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// command carries over an entry for some words, alone or, for a prefix, with any that follow.
func (im *Importer) command(ctx context.Context, e entry, words []string, prefix bool) {
	j := im.try(ctx, "", "Bash", map[string]string{"command": join(words)})
	actions := j.Actions()
	// Rules see a command without its wrappers, so the action's words may be only the last of these.
	index := slices.IndexFunc(actions, func(a policy.Action) bool {
		return a.Kind == "exec" && len(a.Argv) > 0 && len(a.Argv) <= len(words) && slices.Equal(a.Argv, words[len(words)-len(a.Argv):])
	})
	if index < 0 || j.Arguments != nil {
		actions, index = []policy.Action{{Kind: "exec", Program: words[0][strings.LastIndex(words[0], "/")+1:], Argv: words}}, 0
	}
	a := actions[index]
	switch {
	case slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "~") }):
		im.leave(e.text, "It has a ~ in it, and rules see the folder that this stands for. Write the path out.")
	case e.set != "allow":
		im.add(e, strings.Join(words, " "), stopping(a, prefix))
	case prefix && im.runsAnything(ctx, a, words) || !prefix && (a.Code != "" || a.Dynamic):
		im.leave(e.text, "It would let an interpreter, a shell or a wrapper run anything.")
	default:
		tests := append(begin(a), regotext.OneListOf("input.action.argv", a.Argv))
		if prefix {
			tests[len(tests)-1] = regotext.Starts("input.action.argv", a.Argv)
		}
		classes, waived := []string{a.Class}, im.waivers(e, j, index)
		// An operand may change what the command is: `pip install` installs a manifest, or a package.
		if longer := im.try(ctx, "", "Bash", map[string]string{"command": join(words) + " " + nextWord}); prefix && longer.Verdict == policy.Ask {
			if more := longer.Actions(); index < len(more) && more[index].Command == a.Command {
				classes, waived = append(classes, more[index].Class), append(waived, waivable(longer, index)...)
			}
		}
		if len(waived) > 0 {
			// A flag that makes the command graver changes its class, and is then asked about as before.
			tests = append(tests, regotext.OneOf("input.action.class", classes...))
		}
		im.add(e, strings.Join(words, " "), tests, waived...)
	}
}

func begin(a policy.Action) []string {
	tests := []string{`input.action.kind == "exec"`, regotext.OneOf("input.action.program", a.Program)}
	if len(a.Wrappers) > 0 {
		tests = append(tests, regotext.OneListOf("input.action.wrappers", a.Wrappers))
	}
	return tests
}

// stopping returns tests for a deny or an ask. For a prefix they hold wherever its flags stand, and however they are spelt.
func stopping(a policy.Action, prefix bool) []string {
	tests := begin(a)
	if a.Class == "wrapper" && prefix && len(a.Argv) == 1 {
		return []string{`input.action.kind == "exec"`, regotext.String(a.Program) + " in array.concat(input.action.wrappers, [input.action.program])"}
	}
	plain := slices.DeleteFunc(slices.Clone(a.Argv[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	switch rest := "array.slice(input.action.argv, 1, count(input.action.argv))"; {
	case !prefix:
		return append(tests, regotext.OneListOf(rest, a.Argv[1:]))
	case !slices.Equal(plain, a.Operands) || len(plain) < len(a.Argv)-1 && len(a.Flags) == 0: // A flag has a value.
		return append(tests, regotext.Starts(rest, a.Argv[1:]))
	case len(plain) > 0:
		tests = append(tests, regotext.Starts("input.action.operands", plain))
	}
	for _, flag := range a.Flags {
		tests = append(tests, regotext.String(flag)+" in input.action.flags")
	}
	return tests
}

// runsAnything reports whether what follows a prefix would be run as code, a script or a command.
func (im *Importer) runsAnything(ctx context.Context, a policy.Action, words []string) bool {
	if a.Class == "privileged" || a.Class == "wrapper" || len(a.Argv) == 1 && runner.Is(a.Program) {
		return true
	}
	j := im.try(ctx, "", "Bash", map[string]string{"command": join(words) + " " + nextWord})
	return slices.ContainsFunc(j.Actions(), func(a policy.Action) bool {
		return a.Program == nextWord || strings.HasSuffix(a.Script, "/"+nextWord) || a.Code == nextWord
	})
}

// wildcard carries over an entry for a line with * in it.
func (im *Importer) wildcard(e entry, pattern string) {
	program, _, _ := strings.Cut(pattern, " ")
	fixed, _, _ := strings.Cut(pattern, "*")
	switch {
	case strings.ContainsAny(pattern, "'\"\\$`|&;<>~"):
		im.leave(e.text, "It mixes * with shell syntax, and rules see words, not the line as it was typed.")
		return
	case e.set == "allow" && (strings.Contains(program, "*") || fixed == program+" " || runner.Is(program)):
		im.leave(e.text, "Its * stands where the program, its subcommand or its code is named, so it allows almost anything.")
		return
	}
	tests := []string{`input.action.kind == "exec"`}
	if !strings.ContainsAny(program, "*/") {
		tests = append(tests, regotext.OneOf("input.action.program", program))
	}
	line := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
	im.add(e, pattern, append(tests, regotext.Match(line, `concat(" ", input.action.argv)`)))
}
