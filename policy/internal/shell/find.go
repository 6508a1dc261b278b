package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// readFind reads the arguments of find, whose flags form an expression that follows the operands.
func (a *analyzer) readFind(c *invocation) {
	words := c.words[1:]
	for len(words) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s", "-d", "--"}, words[0].text) {
		c.exec.Flags, words = append(c.exec.Flags, words[0].text), words[1:]
	}
	for len(words) > 0 && !strings.HasPrefix(words[0].text, "-") && words[0].text != "(" && words[0].text != "!" {
		// Where a path could end, an unknown word could start the expression: -delete, say.
		if words[0].text == action.Anything && (len(c.args) > 0 || (len(words) == 1 && words[0].loose)) {
			c.exec.Understood = false
		}
		c.args, c.exec.Operands, words = append(c.args, words[0]), append(c.exec.Operands, shown(words[0].text)), words[1:]
	}
	c.exec.Args = c.exec.Operands
	for len(words) > 0 && len(c.exec.Flags) <= maxFlags {
		w := words[0]
		words = words[1:]
		switch flag := c.entry.Flag(w.text); {
		case slices.Contains([]string{"(", ")", "!", ","}, w.text):
			c.exec.Flags = append(c.exec.Flags, w.text)
		case flag != nil && flag.Role.Has(table.Wrapped):
			end := 0
			for end < len(words) && words[end].text != ";" && (words[end].text != "+" || end == 0 || words[end-1].text != "{}") {
				end++
			}
			c.exec.Flags, c.found = append(c.exec.Flags, w.text), append(c.found, words[:end])
			words = words[min(end+1, len(words)):]
		default:
			words = c.take(w.text, flag, nil, words)
		}
	}
}

// find adds what find does to the files that it finds, and what it prints.
func (a *analyzer) find(c *invocation) {
	roots := c.args
	if len(roots) == 0 {
		roots = []word{{text: "."}}
	}
	if c.has("-files0-from") {
		roots = []word{unknownWord}
	}
	name, narrowed := c.findName()
	onlyFiles := slices.Contains(c.exec.Values, action.Pair{Name: "-type", Value: "f"}) && !c.has("-o") && !c.has("!") && !c.has("-not")
	var found []word
	for _, root := range roots {
		if !a.spend(len(name) + len(c.exec.Flags)) {
			return
		}
		if fits, _ := path.Match(name, path.Base(root.text)); fits && !onlyFiles && !c.has("-mindepth") && (!narrowed || root.text != ".") {
			found = append(found, word{text: root.text, glob: root.glob})
		}
		found = append(found, word{text: strings.TrimSuffix(root.text, "/") + "/**/" + name, glob: true})
		if hidden := c.hiddenName(); hidden != "" && !narrowed {
			found = append(found, word{text: strings.TrimSuffix(root.text, "/") + "/**/" + hidden, glob: true})
		}
	}
	switch {
	case c.has("-delete") && narrowed:
		for _, w := range found {
			a.file(action.Delete, c.dir, w, action.File{})
		}
	case c.has("-delete"):
		for _, root := range roots {
			a.file(action.Delete, c.dir, root, action.File{Recursive: true})
		}
	}
	if c.has("-execdir") || c.has("-okdir") {
		for i := range found {
			found[i].text = orAnything(action.Join(c.dir, found[i].text))
		}
		c.dir = ""
	}
	for _, command := range c.found {
		for i, item := range found {
			if a.err == nil && (i == 0 || holds(command, "{}")) {
				a.runFor(c, a.replaced(command, "{}", item))
			}
		}
	}
	a.out = stream{from: a.out.from}
	if len(c.found) == 0 && !c.has("-printf") && !c.has("-ls") && c.exec.Understood {
		patterns := make([]string, len(found))
		for i, w := range found {
			patterns[i] = w.text
		}
		a.out = globStream(patterns)
	}
}

// findName returns a pattern that every found name matches, and whether that leaves anything out.
func (c *invocation) findName() (pattern string, narrowed bool) {
	if c.has("-o") || c.has(",") {
		return "*", false
	}
	// A test counts only if it is not negated and comes before the first action.
	var names []string
	for _, u := range c.uses {
		if u.flag != nil && u.flag.Names[0] == "-name" {
			names = append(names, u.value.text)
		}
	}
	for i, flag := range c.exec.Flags {
		negated := i > 0 && (c.exec.Flags[i-1] == "!" || c.exec.Flags[i-1] == "-not")
		switch {
		case flag == "-delete" || strings.HasPrefix(flag, "-exec") || strings.HasPrefix(flag, "-ok") || strings.HasPrefix(flag, "-print"):
			return "*", false
		case negated && (flag == "(" || flag == "!" || flag == "-not"):
			return "*", false
		case flag == "-name" && len(names) > 0:
			name := names[0]
			if names = names[1:]; !negated && action.Known(name) && strings.Trim(name, "*?.") != "" && !strings.Contains(name, "/") {
				return name, true
			}
		}
	}
	return "*", false
}

// hiddenName returns the dot file that -path picks, which the pattern * would leave out.
func (c *invocation) hiddenName() string {
	pattern, _ := c.value("-path")
	if name := path.Base(pattern.text); len(name) > len("..") && name[0] == '.' && !c.has("-prune") && !c.has("-not") && !c.has("!") {
		return name
	}
	return ""
}

func orAnything(text string) string {
	if text == "" {
		return action.Anything
	}
	return text
}

func holds(words []word, placeholder string) bool {
	return slices.ContainsFunc(words, func(w word) bool { return strings.Contains(w.text, placeholder) })
}

// replaced returns words with item in place of each placeholder.
func (a *analyzer) replaced(words []word, placeholder string, item word) []word {
	words = slices.Clone(words)
	for i := range words {
		w := &words[i]
		if count := strings.Count(w.text, placeholder); count > 0 && a.spend(count*len(item.text)) {
			w.text, w.glob, w.from = strings.ReplaceAll(w.text, placeholder, item.text), w.glob || item.glob, union(w.from, item.from)
			w.span = action.Span{}
		}
	}
	return words
}

// runFor runs a command that find or xargs puts together.
func (a *analyzer) runFor(c *invocation, words []word) {
	for _, w := range words {
		a.spend(len(w.text))
	}
	if len(words) > 0 {
		a.child(c, &plainValue, func() {
			a.stdin = stream{from: a.stdin.from}
			a.run(words, nil)
		})
	}
}
