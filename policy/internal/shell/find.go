package shell

import (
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
		c.guessed = c.guessed || words[0].loose
		c.args, c.exec.Operands, words = append(c.args, words[0]), append(c.exec.Operands, shown(words[0].text)), words[1:]
	}
	c.exec.Args = c.exec.Operands
	for len(words) > 0 {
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
	var found []word
	for _, root := range roots {
		if !narrowed && !slices.Contains(c.exec.Values, action.Pair{Name: "-type", Value: "f"}) && !c.has("-mindepth") {
			found = append(found, word{text: root.text, glob: root.glob})
		}
		found = append(found, word{text: strings.TrimSuffix(root.text, "/") + "/**/" + name, glob: true})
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
		for _, item := range found {
			a.runFor(c, replaced(command, "{}", item))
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

func orAnything(text string) string {
	if text == "" {
		return action.Anything
	}
	return text
}

// replaced returns words with item in place of each placeholder.
func replaced(words []word, placeholder string, item word) []word {
	words = slices.Clone(words)
	for i := range words {
		w := &words[i]
		if count := strings.Count(w.text, placeholder); count > 0 {
			text := item.text
			if count > maxUnroll {
				text = action.Anything
			}
			w.text, w.glob, w.from = strings.ReplaceAll(w.text, placeholder, text), w.glob || item.glob, union(w.from, item.from)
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

// items returns the arguments that xargs or parallel takes from its input.
func (a *analyzer) items(c *invocation, lines bool) []word {
	in := a.stdin
	unknown := []word{{text: action.Anything, loose: !lines, from: in.from}}
	if !in.known || c.has("--arg-file") || c.has("--delimiter") || (!in.glob && (c.has("--null") || strings.ContainsAny(in.text, `"'\`))) {
		return unknown
	}
	var items []word
	for text := range strings.FieldsFuncSeq(in.text, func(r rune) bool { return r == '\n' || (!lines && (r == ' ' || r == '\t')) }) {
		if len(items) == maxUnroll {
			return unknown
		}
		items = append(items, word{text: strings.TrimLeft(text, blanks), glob: in.glob, from: in.from})
	}
	if len(items) == 0 {
		return unknown
	}
	return items
}

func (a *analyzer) xargs(c *invocation) {
	if len(c.wrapped) == 0 {
		return
	}
	placeholder, replaces := c.value("-I")
	if !replaces {
		if placeholder, replaces = c.value("--replace"); placeholder.text == "" {
			placeholder.text = "{}"
		}
	}
	items := a.items(c, replaces)
	switch {
	case !placeholder.known() || placeholder.text == "":
		a.opaque()
	case replaces:
		for _, item := range items {
			a.runFor(c, replaced(c.wrapped, placeholder.text, item))
		}
	case len(items) > 1 && !items[0].glob && (c.has("--max-args") || c.has("-L")):
		a.runFor(c, append(slices.Clone(c.wrapped), word{text: action.Anything, loose: true}))
	default:
		a.runFor(c, slices.Concat(c.wrapped, items))
	}
	a.out = stream{from: a.out.from}
}

// parallel follows GNU parallel with one list of arguments. It hands each command to a shell.
func (a *analyzer) parallel(c *invocation) {
	isList := func(w word) bool { return strings.HasPrefix(w.text, ":::") }
	command, items := c.args, a.items(c, true)
	if at := slices.IndexFunc(c.args, isList); at >= 0 {
		command, items = c.args[:at], c.args[at+1:]
		if c.args[at].text != ":::" || len(items) > maxUnroll || slices.ContainsFunc(items, isList) {
			items, c.exec.Understood = []word{unknownWord}, false
		}
	}
	template := joinWords(command)
	if strings.Count(template.text, "{") != strings.Count(template.text, "{}") || strings.Count(template.text, "{}") > maxUnroll {
		c.exec.Understood = false
		template.text = strings.ReplaceAll(template.text, "{}", gapVariable)
	}
	if len(command) > 0 && !strings.Contains(template.text, "{}") {
		template.text += " {}"
	}
	for _, item := range items {
		line := item
		if len(command) > 0 {
			quoted := Quote(item.text)
			if !item.known() {
				quoted = `"` + gapVariable + `"`
			} else if item.glob && !strings.ContainsAny(item.text, " ;&|<>()$`'\"\\\n") {
				quoted = item.text
			}
			line = word{text: strings.ReplaceAll(template.text, "{}", quoted), from: template.from}
		}
		a.shellCode(c, &shellValue, word{text: line.text, from: line.from, listed: line.listed})
	}
}
