package suggest

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
	"github.com/sayso-gate/sayso/internal/learn/runner"
	"github.com/sayso-gate/sayso/policy"
)

const maxSubcommands = 5

var (
	subcommandWord = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)
	// launcherWord is a subcommand of an unlisted program that suggests that another command follows.
	launcherWord = regexp.MustCompile(`^(exec|execute|run|eval|shell|sh|x|call|do|proxy|with|spawn|start)$`)
)

// subcommands returns the words after the program that say what it is to do. For a program that the table does not
// list, those are all the plain words that lead its line.
func (s *sample) subcommands() []string {
	if s.Command != "" {
		return s.Operands[:max(0, len(s.Operands)-len(s.Args))]
	}
	n := 1
	for n < len(s.Argv) && n <= maxSubcommands && subcommandWord.MatchString(s.Argv[n]) {
		n++
	}
	return s.Argv[min(1, len(s.Argv)):min(n, len(s.Argv))]
}

// words returns the program and its subcommands.
func (s *sample) words() []string { return append([]string{s.Program}, s.subcommands()...) }

func (s *sample) execFamily() []string {
	switch {
	case s.Script != "":
		return []string{s.Command, "script", s.area(s.Script)}
	case s.Command == "git push":
		return append([]string{s.Command, s.Push.Remote}, s.guardedPush()...)
	case s.Class == "api":
		return append(s.words(), endpoint(s.Args), encode(s.method()))
	}
	return append(s.words(), s.Class)
}

// begin starts the shape of a family of commands with what they all share.
func begin(seen []*sample) shape {
	first := seen[0]
	sh := shape{name: strings.Join(first.words(), " "), description: shown(first.words()...)}
	sh.near = nearCall{tool: "Bash", arguments: map[string]any{"command": "another-program"}}
	sh.test(`input.action.kind == "exec"`, regotext.OneOf("input.action.program", distinct(seen, func(s *sample) string { return s.Program })...))
	return sh
}

// approvedExec returns the commands that approvals of these stand for: the same line or, if widen is set, the same
// program and subcommands with the flags that were seen, and other operands only of a kind that varied.
func (m *miner) approvedExec(ctx context.Context, seen []*sample, widen bool) (sh shape, cause string) {
	first, sh := seen[0], begin(seen)
	understood := !slices.ContainsFunc(seen, func(s *sample) bool { return !s.Understood })
	switch {
	case !widen:
		cause = sh.sameLine(seen)
	case first.Command == "":
		kinds, ok := m.unlistedOperands(ctx, first)
		if !ok {
			return sh, causeVaried
		}
		sh.unlisted(seen, kinds)
	case !understood:
		cause = sh.sameLine(seen)
	default:
		cause = sh.listed(seen)
	}
	if cause != "" {
		return sh, cause
	}
	sh.surroundings(seen)
	sh.near.arguments["command"] = shellLine(slices.Insert(slices.Clone(first.Argv), min(1, len(first.Argv)), "--another-flag"))
	return sh, ""
}

func (sh *shape) sameLine(seen []*sample) (cause string) {
	first := seen[0]
	switch {
	case len(distinct(seen, (*sample).identity)) > 1:
		return causeVaried
	case slices.ContainsFunc(first.Argv, tooLong) || tooLong(first.Stdin):
		return causeLong
	}
	sh.name, sh.description = strings.Join(first.Argv, " "), "Exactly "+shown(shellLine(first.Argv))
	sh.test(regotext.OneListOf("input.action.argv", first.Argv))
	if first.Script != "" {
		sh.test(regotext.OneOf("input.action.script", first.Script))
	}
	if first.Command == "git push" {
		sh.test(regotext.OneOf("input.action.push.remote", first.Push.Remote), regotext.OneListOf("input.action.push.branches", first.Push.Branches))
	}
	return ""
}

// listed covers a command that the table accounts for.
func (sh *shape) listed(seen []*sample) (cause string) {
	first := seen[0]
	sh.test(regotext.OneOf("input.action.command", first.Command), "input.action.understood")
	if strings.Contains(first.Command, "*") {
		sh.test(regotext.Starts("input.action.operands", first.subcommands()))
	}
	sh.test(regotext.OneOf("input.action.class", distinct(seen, func(s *sample) string { return s.Class })...))
	args := func(s *sample) []string { return s.Args }
	switch {
	case first.Script != "":
		sh.name += " scripts"
		sh.description += " running " + sh.paths("input.action.script", distinct(seen, func(s *sample) string { return s.Script }), first.home)
	case first.Command == "git push":
		if len(first.guardedPush()) > 0 {
			return causeVaried
		}
		sh.push(seen)
	case first.Class == "api" && !slices.ContainsFunc(first.method(), func(method string) bool { return strings.EqualFold(method, "DELETE") }):
		sh.name += " " + lastWord(first.Args)
		sh.description += " " + shown(digits.ReplaceAllString(strings.Join(first.Args, " "), "/N"))
		sh.test(regotext.Match("^"+endpoint(first.Args)+"$", `concat(" ", input.action.args)`))
	case first.Class == "install":
		sh.operands("input.action.args", collect(seen, args), []kind{packageName})
	case first.Class == "forge":
		sh.operands("input.action.args", collect(seen, args), []kind{number})
	case slices.Contains([]string{"build", "read_only", "query", "local", "effects", "resolve", "restore"}, first.Class):
		sh.operands("input.action.args", collect(seen, args), []kind{number, relativePath, plainName})
	default:
		return causeVaried
	}
	sh.flags(seen)
	return ""
}

// unlisted covers a program that the table does not know, and so cannot tell a flag's value from an operand.
func (sh *shape) unlisted(seen []*sample, kinds []kind) {
	n := len(seen[0].words())
	rest := "array.slice(input.action.argv, " + strconv.Itoa(n) + ", count(input.action.argv))"
	sh.test("array.slice(input.action.argv, 1, " + strconv.Itoa(n) + ") == " + regotext.List(seen[0].subcommands()))
	firstUse := len(sh.tests)
	sh.operands("words", collect(seen, func(s *sample) []string { return s.Argv[n:] }), kinds)
	sh.tests[firstUse] = "words := " + rest + "\n" + sh.tests[firstUse]
}

// unlistedOperands returns the kinds of operand that may be left open for an unlisted program. If a listed one is among
// its subcommands, it is taken for a wrapper, and the policy must allow the wrapped command with any such operand.
func (m *miner) unlistedOperands(ctx context.Context, s *sample) (kinds []kind, ok bool) {
	words, kinds := s.subcommands(), []kind{number, relativePath, plainName}
	if len(words) == 0 || runner.Is(s.Program) {
		return nil, false
	}
	for i, word := range words {
		arguments, _ := json.Marshal(map[string]string{"command": strings.Join(words[i:], " ") + " some/file"})
		j := m.running.Judge(ctx, policy.Input{Call: policy.Call{Tool: "Bash", Arguments: arguments, Cwd: "/project"}})
		actions := j.Actions()
		if len(actions) == 0 {
			return nil, false
		}
		switch inner := actions[0]; {
		case inner.Command == "" && inner.Program == word && !runner.Is(word):
		case j.Verdict != policy.Allow || slices.ContainsFunc(actions, func(a policy.Action) bool { return a.Kind == "write" || a.Kind == "delete" }):
			return nil, false
		case inner.Class == "local":
			return append(kinds, sentence), true
		default:
			return kinds, slices.Contains([]string{"read_only", "build"}, inner.Class) || inner.Class == "task" && len(inner.Args) > 1
		}
	}
	return kinds, !launcherWord.MatchString(words[len(words)-1])
}

// surroundings holds a command to the paths, wrappers, variables, input and folders that it was seen with.
func (sh *shape) surroundings(seen []*sample) {
	sh.test(regotext.OneOf("input.action.program_path", distinct(seen, func(s *sample) string { return s.ProgramPath })...),
		regotext.Only("wrapper", "input.action.wrappers", union(seen, func(s *sample) []string { return s.Wrappers })),
		regotext.OneListOf("input.action.piped_from", collect(seen, func(s *sample) []string { return s.PipedFrom })...))
	if texts := slices.DeleteFunc(distinct(seen, func(s *sample) string { return s.Stdin }), tooLong); seen[0].Class != "forge" {
		sh.test(regotext.OneOf("input.action.stdin", append(texts, "")...))
	}
	variables := union(seen, func(s *sample) (pairs []string) {
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			pairs = append(pairs, name+"="+s.Env[name])
		}
		return slices.DeleteFunc(pairs, tooLong)
	})
	if len(variables) == 0 {
		sh.test("input.action.env == {}")
	} else {
		sh.test(regotext.Every("name, value", "input.action.env", regotext.OneOf(`concat("=", [name, value])`, variables...)))
	}
	switch zones := distinct(seen, func(s *sample) string { return s.CwdZone }); {
	case slices.Equal(zones, []string{"workspace"}):
		sh.test(`input.action.cwd_zone == "workspace"`)
	case seen[0].Script == "": // A script is named by its whole path.
		sh.test(regotext.OneOf("input.action.cwd", distinct(seen, func(s *sample) string { return s.Cwd })...))
	}
}

// rejectedExec returns the commands that rejections of these stand for. More flags do not get a command past it.
func rejectedExec(seen []*sample) shape {
	first, sh := seen[0], begin(seen)
	if first.Command != "" && !strings.Contains(first.Command, "*") {
		sh.test(regotext.OneOf("input.action.command", first.Command))
	} else if words := first.subcommands(); len(words) > 0 {
		sh.test(regotext.Starts("input.action.operands", words))
	}
	lists := collect(seen, func(s *sample) []string { return s.Args })
	switch variants := distinct(seen, func(s *sample) string { return shellLine(s.Args) }); {
	case first.Script != "":
		sh.description += " running " + sh.paths("input.action.script", distinct(seen, func(s *sample) string { return s.Script }), first.home)
	case first.Command == "git push":
		branches := union(seen, func(s *sample) []string { return s.Push.Branches })
		sh.description += " to " + shown(strings.Join(branches, " or "))
		sh.test(regotext.OneListOf("input.action.push.branches", collect(seen, func(s *sample) []string { return s.Push.Branches })...))
	case first.Class == "api":
		sh.description += " " + shown(digits.ReplaceAllString(strings.Join(first.Args, " "), "/N"))
		sh.test(regotext.Match("^"+endpoint(first.Args)+"$", `concat(" ", input.action.args)`),
			regotext.OneListOf(`lib.flag_values(input.action, "--method")`, collect(seen, func(s *sample) []string { return s.Values["--method"] })...))
	case len(variants) < variety:
		sh.test(regotext.OneListOf("input.action.args", lists...))
		if first.Command != "" {
			sh.description += " " + shown(strings.Join(variants, " or "))
		} else {
			sh.description = shown(first.Program, strings.Join(variants, " or "))
		}
	default:
		sh.description += " with any operands"
	}
	sh.description = strings.TrimSpace(sh.description)
	sh.name = sh.description
	if first.Class != "" {
		sh.test(regotext.OneOf("input.action.class", distinct(seen, func(s *sample) string { return s.Class })...))
	}
	for _, flag := range unique(first.Flags) {
		if !slices.ContainsFunc(seen, func(s *sample) bool { return !slices.Contains(s.Flags, flag) }) {
			sh.test(regotext.String(flag) + " in input.action.flags")
			sh.description += " " + shown(flag)
		}
	}
	return sh
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellLine writes words as a shell would read them.
func shellLine(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
