package suggest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
)

// A kind is a sort of operand that may be left open. None matches a flag, a URL, or a path that leaves its folder.
type kind struct {
	noun, pattern string
	match         *regexp.Regexp
}

func newKind(noun, pattern string) kind {
	return kind{noun, pattern, regexp.MustCompile("^(" + pattern + ")$")}
}

var (
	number       = newKind("number", `\d+`)
	plainName    = newKind("name", `\w[\w.+-]*`)
	packageName  = newKind("package", `(@[\w-]+/)?\w[\w.+\[\],-]*([=<>~@]+[\w.^~*,<>=-]+)?`)
	relativePath = newKind("relative path", `\w[\w.+-]*(/\w[\w.+-]*)+/?`)
	sentence     = newKind("message", `\w\S*\s(?s:.*)`)

	digits = regexp.MustCompile(`/\d+\b`)
	// guardedBranch is lib.shared_branch, and what looks like a tag.
	guardedBranch = regexp.MustCompile(
		`^(main|master|trunk|default|develop|development|dev|next|stable|staging|prod|production|releases?([/-].*)?)$|` + tagPattern)
	// fixedFlag is a flag whose value says where a request goes or what it does there.
	fixedFlag = regexp.MustCompile(`^--(method|repo|hostname|header|base|input)$`)
)

const tagPattern = `^(v?\d+\.|v\d|refs/|tags/)|[@*]`

// operands holds a list of words to those that were seen, but for the kinds of which there was a variety.
func (sh *shape) operands(expr string, lists [][]string, kinds []kind) {
	left := unique(slices.Concat(lists...))
	var patterns, nouns []string
	for _, k := range kinds {
		if others := slices.DeleteFunc(slices.Clone(left), k.match.MatchString); len(left)-len(others) >= variety {
			left, patterns, nouns = others, append(patterns, k.pattern), append(nouns, k.noun)
		}
	}
	if patterns == nil {
		sh.description += " with the operands seen"
		sh.test(regotext.OneListOf(expr, slices.DeleteFunc(lists, func(list []string) bool { return slices.ContainsFunc(list, tooLong) })...))
		return
	}
	for _, word := range slices.DeleteFunc(left, tooLong) {
		patterns = append(patterns, regexp.QuoteMeta(word))
	}
	sh.description += " with any " + strings.Join(nouns, " or ")
	if !slices.ContainsFunc(lists, func(list []string) bool { return len(list) == 0 }) {
		sh.test(expr + " != []")
	}
	sh.test(regotext.Every("word", expr, regotext.Match("^("+strings.Join(patterns, "|")+")$", "word"), "not lib.secret_path(word)"))
}

// flags holds a command to the flags that were seen, and those to the values that were seen. Only the text that is
// posted to a forge may be other than that.
func (sh *shape) flags(seen []*sample) {
	first := seen[0]
	posts := first.Class == "forge" || first.Class == "api" && !slices.Contains(first.Args, "graphql")
	// The spellings of one flag have the same values in every sample.
	spellings := map[string][]string{}
	for _, flag := range union(seen, func(s *sample) []string { return slices.Collect(maps.Keys(s.Values)) }) {
		key := encode(collect(seen, func(s *sample) []string { return s.Values[flag] }))
		spellings[key] = append(spellings[key], flag)
	}
	flags := union(seen, func(s *sample) []string { return s.Flags })
	var tests []string
	for _, names := range spellings {
		values := union(seen, func(s *sample) []string { return s.Values[names[0]] })
		if posts && len(values) >= variety && !slices.ContainsFunc(names, fixedFlag.MatchString) {
			continue
		}
		if values = slices.DeleteFunc(values, tooLong); len(values) == 0 {
			flags = slices.DeleteFunc(flags, func(flag string) bool { return slices.Contains(names, flag) })
			continue
		}
		for _, name := range names {
			// Two long names may be two flags that happened to be given the same value.
			if name == names[0] || strings.HasPrefix(name, "--") || !strings.HasPrefix(names[0], "--") {
				tests = append(tests, regotext.Only("value", "lib.flag_values(input.action, "+regotext.String(name)+")", values))
			}
		}
	}
	slices.Sort(tests)
	sh.test(regotext.Only("flag", "input.action.flags", flags))
	sh.test(tests...)
	if len(flags) > 0 {
		sh.description += ", with no flag but " + shown(flags...)
	}
}

// guardedPush returns what makes a push more than an ordinary one to a topic branch.
func (s *sample) guardedPush() []string {
	if s.Push.Force || s.Push.Delete || s.Push.All || len(s.Push.Branches) == 0 || slices.ContainsFunc(s.Push.Branches, guardedBranch.MatchString) ||
		slices.Contains(s.Flags, "--force-with-lease") || slices.Contains(s.Flags, "--tags") {
		return []string{encode(s.Push, s.Flags)}
	}
	return nil
}

func (sh *shape) push(seen []*sample) {
	sh.test(regotext.OneOf("input.action.push.remote", seen[0].Push.Remote),
		"not input.action.push.force", "not input.action.push.delete", "not input.action.push.all", "input.action.push.branches != []")
	sh.description += " to " + shown(seen[0].Push.Remote)
	branches := union(seen, func(s *sample) []string { return s.Push.Branches })
	if len(branches) < variety {
		sh.description += " of " + shown(strings.Join(branches, " or "))
		sh.test(regotext.Only("branch", "input.action.push.branches", branches))
		return
	}
	sh.description += " of any branch that is not shared"
	sh.test(regotext.Every("branch", "input.action.push.branches",
		"not lib.shared_branch(branch)", "branch != input.call.git.default_branch", "not "+regotext.Match(tagPattern, "branch")))
}

// endpoint returns a pattern for an API's path with any numbers in it.
func endpoint(args []string) string {
	return digits.ReplaceAllLiteralString(regexp.QuoteMeta(strings.Join(args, " ")), `/\d+`)
}

// method returns the method that an API call names, if it is not the POST that sending fields means anyway.
func (s *sample) method() []string {
	if methods := s.Values["--method"]; !slices.Equal(methods, []string{"POST"}) {
		return methods
	}
	return nil
}

func lastWord(args []string) string {
	path := digits.ReplaceAllString(strings.Join(args, " "), "")
	return path[strings.LastIndex(path, "/")+1:]
}
