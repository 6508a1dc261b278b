package grant

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso-gate/sayso/policy"
)

// pattern spells out the actions that are like a, or returns "" if no wider grant is safe.
// The words are the pattern: two actions match if they are spelled alike, so a grant is never wider than it reads.
func pattern(a policy.Action, call policy.Call) string {
	if a.Dynamic || a.Remote { // An action does not say which other machine it is on.
		return ""
	}
	switch a.Kind {
	case "exec":
		return commandPattern(a, call)
	case "read", "write", "delete":
		return filePattern(a, call)
	case "fetch":
		return fmt.Sprintf("any %s request to %q", a.Method, a.Host)
	case "tool":
		if a.Server != "" {
			return fmt.Sprintf("the tool %q of %q, with any arguments", a.Name, a.Server)
		}
		return fmt.Sprintf("the tool %q, with any arguments", a.Name)
	}
	return ""
}

// commandPattern keeps the program, its subcommands, its options and its folder, and frees the other operands.
func commandPattern(a policy.Action, call policy.Call) string {
	// Here the operands are the program, or the environment decides what runs.
	if a.Class == "inline" || a.Class == "wrapper" || a.Class == "privileged" || a.Code != "" || len(a.Env) > 0 {
		return ""
	}
	fixed := min(len(a.Operands), max(1, len(a.Operands)-len(a.Args)))
	if fixed == 0 {
		return ""
	}
	rest := "no options"
	if list := options(a); len(list) > 0 {
		rest = "exactly the options `" + spell(list) + "`"
	}
	// Elsewhere, the same words may name another script, Makefile or repository.
	if a.Cwd != cmp.Or(call.Workspace, call.Cwd) {
		rest += fmt.Sprintf(", in %q", a.Cwd)
	}
	return fmt.Sprintf("`%s …` with any further operands and %s", spell(slices.Concat(a.Wrappers, []string{a.ProgramPath}, a.Operands[:fixed])), rest)
}

// options returns the words of a command that are not operands: its flags, with their values.
func options(a policy.Action) (list []string) {
	operands := a.Operands
	for _, word := range slices.Backward(a.Argv[min(1, len(a.Argv)):]) {
		if last := len(operands) - 1; last >= 0 && operands[last] == word {
			operands = operands[:last]
		} else {
			list = append(list, word)
		}
	}
	slices.Reverse(list)
	return list
}

// spell joins words so that no two lists read alike.
func spell(words []string) string {
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n`\"") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// filePattern covers the files beside this one, unless that would be a whole tree, a home or a top-level folder.
func filePattern(a policy.Action, call policy.Call) string {
	dir := path.Dir(a.Path)
	switch {
	case a.Recursive:
		return fmt.Sprintf("%s %q and everything below it", a.Kind, a.Path)
	case dir == call.Home || strings.Count(dir, "/") < 2:
		return fmt.Sprintf("%s %q", a.Kind, a.Path)
	}
	return fmt.Sprintf("%s any file directly in %q", a.Kind, dir)
}
