package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// temporaryName stands for the name that mktemp picks.
const temporaryName = "tmp.XXXXXXXXXX"

// setupCode stands for what a version manager prints for the shell to eval. That only puts its tools on the PATH.
const setupCode = ":"

func printed(text string) stream { return stream{text: text + "\n", known: true} }

// output returns what a command prints, where that can be told.
func (a *analyzer) output(c *invocation) stream {
	switch c.exec.Name {
	case "echo":
		return echo(c.args)
	case "printf":
		return a.printf(c)
	case "pwd":
		return printed(a.workingDirectory().text)
	case "mktemp":
		return a.mktemp(c)
	case "cat", "tee":
		if len(c.words) == 1 || c.exec.Name == "tee" {
			return a.stdin
		}
	case "basename", "dirname":
		return pathPart(c)
	case "mise activate", "pyenv init", "rbenv init", "nodenv init", "goenv init", "jenv init", "fnm env", "brew shellenv",
		"opam env", "conda shell.*":
		return printed(setupCode)
	case "date +*":
		if len(c.words) == 2 && isStamp(c.words[1].text) {
			return printed(action.Token)
		}
	case "nproc", "seq", "pgrep", "pidof":
		if len(c.exec.Flags) == 0 || (c.exec.Name == "pgrep" && !c.has("-l") && !c.has("-a")) {
			return printed(action.Token)
		}
	case "wc":
		if len(c.args) == 0 && len(c.words) == 2 {
			return printed(action.Token)
		}
	case "git rev-parse":
		if len(c.words) == 3 && c.has("--show-toplevel") && c.dir == a.Places.Workspace && c.dir != "" && a.Git.Branch != "" {
			return printed(c.dir)
		}
		if slices.Equal(c.exec.Argv[1:], []string{"rev-parse", "--abbrev-ref", "HEAD"}) {
			return a.printedBranch(c)
		}
	case "git diff":
		plain := []string{"--name-only", "--cached", "--staged", "--diff-filter", "-z"}
		if c.has("--name-only") && c.dir == a.state.dir() && !slices.ContainsFunc(c.exec.Flags, func(f string) bool { return !slices.Contains(plain, f) }) {
			return globStream([]string{"**/*"})
		}
	case "cut":
		if a.stdin.numbered && slices.Equal(c.exec.Argv[1:], []string{"-d:", "-f1"}) {
			return printed(action.Token)
		}
	case "ls", "grep", "rg", "head", "tail", "sort", "uniq", "git ls-files":
		out := a.listing(c)
		out.numbered = a.numbered(c)
		return out
	}
	return stream{}
}

// numbered reports whether every line that the command prints starts with a line number.
func (a *analyzer) numbered(c *invocation) bool {
	switch c.exec.Name {
	case "grep":
		return len(c.args) == 2 && !c.args[1].glob && c.args[1].known() && len(c.words) == 4 && c.words[1].text == "-n"
	case "head", "tail":
		return a.stdin.numbered && len(c.args) == 0 && !c.has("-c")
	}
	return false
}

func echo(args []word) stream {
	newline, escapes := "\n", false
	for len(args) > 0 && len(args[0].text) > 1 && args[0].text[0] == '-' && strings.Trim(args[0].text[1:], "neE") == "" {
		if strings.Contains(args[0].text, "n") {
			newline = ""
		}
		escapes, args = escapes || strings.Contains(args[0].text, "e"), args[1:]
	}
	text := joinWords(args)
	if escapes {
		text.text = unescape(text.text)
	} else if strings.Contains(text.text, `\`) { // Some shells read escapes without -e.
		text.text += action.Anything
	}
	if text.glob {
		return stream{text: strings.ReplaceAll(text.text, " ", "\n") + "\n", known: true, glob: true, from: text.from}
	}
	return stream{text: text.text + newline, known: true, from: text.from}
}

// printf follows formats that use only %s.
func (a *analyzer) printf(c *invocation) stream {
	if len(c.args) == 0 || len(c.exec.Flags) > 0 {
		return stream{}
	}
	all := joinWords(c.args)
	pieces, args := strings.Split(unescape(c.args[0].text), "%s"), c.args[1:]
	gap := strings.NewReplacer("%%", "%", "%", action.Anything)
	var text strings.Builder
	for first := true; (first || (len(args) > 0 && len(pieces) > 1)) && a.spend(len(c.args[0].text)); first = false {
		for i, piece := range pieces {
			if i > 0 && len(args) > 0 {
				text.WriteString(args[0].text)
				args = args[1:]
			}
			if strings.Contains(piece, "%") {
				piece = gap.Replace(piece)
			}
			text.WriteString(piece)
		}
	}
	return stream{text: text.String(), known: !all.glob, from: all.from}
}

func (a *analyzer) mktemp(c *invocation) stream {
	folder := word{text: "/tmp"}
	if env := a.withEnv(c); env.lookup("TMPDIR") != nil {
		folder = env.lookup("TMPDIR").value
	}
	given, named := c.value("-p")
	if !named {
		given, named = c.value("--tmpdir")
	}
	if given.text != "" {
		folder = given
	}
	if len(c.args) > 0 {
		switch within := path.Dir(c.args[0].text); {
		case !c.args[0].known():
			folder = unknownWord
		case named || c.has("-t"):
			folder.text += "/" + within
		default:
			folder.text = within
		}
	}
	name := word{text: folder.text + "/" + temporaryName}
	a.file(action.Write, c.dir, name, action.File{})

	// If it fails it prints nothing, and "$dir/x" becomes "/x".
	if !a.Places.IsFolder(action.Join(c.dir, folder.text)) || len(c.args) > 1 || (len(c.args) == 1 && !strings.Contains(c.args[0].text, "XXX")) {
		return stream{}
	}
	a.made(action.Join(c.dir, name.text), madeFile{folder: c.has("-d") && !c.has("-u")})
	return printed(name.text)
}

func pathPart(c *invocation) stream {
	if len(c.args) == 0 || len(c.words) != len(c.args)+1 || !action.Known(joinWords(c.args).text) || c.args[0].glob {
		return stream{}
	}
	switch name := c.args[0].text; {
	case c.exec.Name == "dirname" && len(c.args) == 1 && name == path.Clean(name):
		return printed(path.Dir(name))
	case c.exec.Name == "basename" && len(c.args) == 1:
		return printed(path.Base(name))
	case c.exec.Name == "basename" && len(c.args) == 2 && !c.args[1].glob && path.Base(name) != c.args[1].text:
		return printed(strings.TrimSuffix(path.Base(name), c.args[1].text))
	}
	return stream{}
}

// isStamp reports whether a format for date gives only digits and plain separators.
func isStamp(format string) bool {
	rest, ok := strings.CutPrefix(format, "+%")
	return ok && strings.Trim(rest, "%YmdHMSsNFTZ3-_:") == ""
}

// listing returns patterns for the paths that a command lists or lets through.
func (a *analyzer) listing(c *invocation) stream {
	only := func(flags ...string) bool {
		return !slices.ContainsFunc(c.exec.Flags, func(f string) bool {
			return !strings.HasPrefix(f, "--") && strings.Trim(f, "-0123456789") != "" && !slices.Contains(flags, f)
		}) && !slices.ContainsFunc(c.words, func(w word) bool { return strings.HasPrefix(w.text, "--") && !strings.Contains(w.text, "clude") })
	}
	var patterns []string
	switch name := c.exec.Name; {
	case name == "git ls-files" && only("-z", "-m") && c.dir == a.state.dir():
		patterns = []string{"**/*"}
		if slices.ContainsFunc(c.args, func(w word) bool {
			return !w.known() || strings.Contains(w.text, "..") || strings.ContainsAny(w.text[:min(1, len(w.text))], "/:")
		}) {
			return stream{}
		}
	case name == "ls" && only("-1", "-t", "-r", "-d"):
		for _, arg := range c.args {
			if !arg.glob {
				return stream{}
			}
			patterns = append(patterns, arg.text)
		}
		if len(c.args) == 0 {
			patterns = []string{"*"}
		}
	case (name == "grep" || name == "rg") && (c.has("-l") || c.has("--files")):
		for _, u := range c.uses {
			if u.flag == nil && u.role.Has(table.Read) {
				patterns = append(patterns, u.value.text+"/**/*")
			}
		}
	case name == "ls" || name == "git ls-files":
	case a.stdin.glob && (name == "grep" || name == "rg") && len(c.args) == 1 && only("-v", "-i", "-E", "-F", "-w"),
		a.stdin.glob && len(c.args) == 0 && only("-n", "-u", "-r", "-z"):
		return a.stdin
	}
	return globStream(patterns)
}

func globStream(patterns []string) stream {
	if len(patterns) == 0 || slices.ContainsFunc(patterns, func(p string) bool { return !action.Known(p) || strings.ContainsAny(p, blanks) }) {
		return stream{}
	}
	return stream{text: strings.Join(patterns, "\n") + "\n", known: true, glob: true}
}
