package grant

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy"
)

// pattern spells out the actions that are like a, or returns "" if no wider grant is safe.
// The words are the pattern: two actions match if they are spelled alike, so a grant is never wider than it reads.
func pattern(a policy.Action, call policy.Call) string {
	if a.Dynamic {
		return ""
	}
	switch a.Kind {
	case "exec":
		return commandPattern(a)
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

// commandPattern keeps the program, its subcommands and its flags, and frees the other operands.
func commandPattern(a policy.Action) string {
	// Here the operands are the program, or the environment decides what runs.
	if a.Class == "inline" || a.Class == "wrapper" || a.Class == "privileged" || a.Code != "" || len(a.Env) > 0 {
		return ""
	}
	fixed := min(len(a.Operands), max(1, len(a.Operands)-len(a.Args)))
	if fixed == 0 {
		return ""
	}
	words := slices.Concat(a.Wrappers, []string{a.ProgramPath}, a.Operands[:fixed])
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n`\"") {
			words[i] = fmt.Sprintf("%q", word)
		}
	}
	flags := "no flags"
	if len(a.Flags) > 0 {
		flags = "the flags " + strings.Join(slices.Compact(slices.Sorted(slices.Values(a.Flags))), " ")
	}
	return fmt.Sprintf("`%s …` with any further operands and %s", strings.Join(words, " "), flags)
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
