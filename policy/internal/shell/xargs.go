package shell

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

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
		items = append(items, word{text: strings.TrimLeft(text, blanks), glob: in.glob, listed: !in.glob, from: in.from})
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
	items, stdin := a.items(c, replaces), a.stdin
	a.stdin = stream{} // The commands do not share it.
	switch {
	case !placeholder.known() || placeholder.text == "":
		a.opaque()
	case replaces && holds(c.wrapped, placeholder.text):
		for _, item := range items {
			a.runFor(c, a.replaced(c.wrapped, placeholder.text, item))
		}
	case len(items) > 1 && !items[0].glob && (c.has("--max-args") || c.has("-L")):
		a.runFor(c, append(slices.Clone(c.wrapped), word{text: action.Anything, loose: true}))
	default:
		a.runFor(c, slices.Concat(c.wrapped, items))
	}
	a.stdin, a.out = stdin, stream{from: a.out.from}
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
	if len(command) > 1 && holds(command, " ") { // Joined and parsed again, it will not mean what it seems to.
		c.exec.Understood = false
	}
	if len(command) > 0 && !strings.Contains(template.text, "{}") {
		template.text += " {}"
	}
	for _, item := range items {
		line := item
		if len(command) > 0 {
			quoted := Quote(item.text)
			switch {
			case !item.known():
				quoted = `"` + gapVariable + `"`
			case strings.HasPrefix(template.text, "{}"): // An item in the program's place is not quoted.
				quoted = item.text
			case item.glob && !strings.ContainsAny(item.text, " ;&|<>()$`'\"\\\n"):
				quoted = item.text
			}
			line = word{text: strings.ReplaceAll(template.text, "{}", quoted), from: template.from}
		}
		a.shellCode(c, &shellValue, word{text: line.text, from: line.from})
	}
}
