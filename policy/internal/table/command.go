package table

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	styles      = map[string]Style{"single": Single, "exact": Exact, "ordered": Ordered, "bundled": Bundled}
	anyOperands = []Role{{Words: Value | Many}}
)

// define returns the commands that a key such as "a|alias b" names, adding the new ones to known.
func define(known map[string]*Command, parent *Command, key string) []*Command {
	var commands []*Command
	for group := range strings.FieldsSeq(key) {
		name, _, _ := strings.Cut(group, "|")
		c := known[name]
		if c == nil {
			c = &Command{Name: name, parent: parent}
			if parent != nil {
				c.Name = parent.Name + " " + name
			}
		}
		for alias := range strings.SplitSeq(group, "|") {
			if alias == "" {
				continue
			}
			if parent != nil && known[alias] == nil && strings.Contains(alias, "*") {
				parent.patterns = append(parent.patterns, alias)
			}
			known[alias] = c
		}
		commands = append(commands, c)
	}
	return commands
}

// command adds what entry says to c.
func (l *loader) command(c *Command, entry node) {
	if entry.Kind == yaml.ScalarNode {
		c.Class, c.Open = l.class(entry), true
		return
	}
	if outer := l.open[entry.Node]; outer != nil {
		if c.restart = outer; outer == c {
			l.failf(entry, "the entry is like itself")
		}
		return
	}
	l.open[entry.Node] = c
	defer delete(l.open, entry.Node)
	for key, value := range l.pairs(entry) {
		if key.Value == "like" {
			l.like(c, value)
		}
	}
	for key, value := range l.pairs(entry) {
		l.key(c, key, value)
	}
}

func (l *loader) key(c *Command, key, value node) {
	switch key.Value {
	case "like":
	case "class":
		c.Class = l.class(value)
	case "flags":
		l.flags(c, value)
	case "operands":
		l.operands(c, value)
	case "rest":
		rest := l.role(value, strings.TrimSuffix(l.text(value), "..."), programWords)
		c.Rest = &rest
	case "default":
		c.Default = l.text(value)
	case "stdin":
		c.Stdin = l.text(value)
		l.check(value, checkLanguage(c.Stdin))
	case "unknown":
		if c.unknown = l.text(value); c.unknown != "ok" && c.unknown != "unsafe" {
			l.failf(value, "unknown must be ok or unsafe")
		}
	case "style":
		for name := range strings.FieldsSeq(l.text(value)) {
			if c.Style |= styles[name]; styles[name] == 0 {
				l.failf(value, "unknown style %q; use any of: %s", name, list(styles))
			}
		}
	case "commands":
		if c.commands == nil {
			c.commands = map[string]*Command{}
		}
		for names, entry := range l.pairs(value) {
			for _, sub := range define(c.commands, c, names.Value) {
				l.command(sub, entry)
			}
		}
	default:
		l.failf(key, "unknown key %q; use class, flags, operands, rest, default, commands, style, stdin, unknown or like", key.Value)
	}
}

func (l *loader) like(c *Command, target node) {
	program, rest, _ := strings.Cut(l.text(target), " ")
	entries := l.sources[l.table.programs[program]]
	for name := range strings.FieldsSeq(rest) {
		entries = l.subentries(entries, name)
	}
	if len(entries) == 0 {
		l.failf(target, "like names %q, which no table has", target.Value)
	}
	for _, entry := range entries {
		if l.command(c, entry); c.restart != nil {
			return
		}
	}
}

// subentries returns what entries say about their subcommand name.
func (l *loader) subentries(entries []node, name string) (found []node) {
	for _, entry := range entries {
		if entry.Kind != yaml.MappingNode {
			continue
		}
		for key, commands := range l.pairs(entry) {
			if key.Value != "commands" {
				continue
			}
			for names, sub := range l.pairs(commands) {
				if slices.Contains(strings.Fields(strings.ReplaceAll(names.Value, "|", " ")), name) {
					found = append(found, sub)
				}
			}
		}
	}
	return found
}

func (l *loader) flags(c *Command, n node) {
	if c.flags == nil {
		c.flags = map[string]*Flag{}
	}
	for key, value := range l.pairs(n) {
		role := l.role(value, l.text(value), programWords)
		for group := range strings.FieldsSeq(key.Value) {
			if group == "*" {
				if c.Open = true; role != (Role{Words: Switch}) {
					l.failf(value, `"*" can only be a switch`)
				}
				continue
			}
			flag := &Flag{Names: strings.Split(group, "|"), Role: role}
			for _, name := range flag.Names {
				if len(name) < 2 || name[0] != '-' {
					l.failf(key, "%q is not a flag; a flag starts with a dash", name)
				}
				c.flags[name] = flag
			}
		}
	}
}

func (l *loader) operands(c *Command, n node) {
	c.Operands = []Role{}
	many := 0
	for item := range strings.FieldsSeq(l.text(n)) {
		text, repeats := strings.CutSuffix(item, "...")
		role := l.role(n, text, programWords)
		if repeats && role.Has(Env) {
			c.Assignments = true
			continue
		}
		if repeats {
			role.Words |= Many
			many++
		}
		c.Operands = append(c.Operands, role)
	}
	if many > 1 {
		l.failf(n, "only one operand may end in ...")
	}
	if c.Assignments && len(c.Operands) == 0 {
		c.Operands = anyOperands
	}
}

// settle fills in defaults and what a command inherits, once every entry has been read.
func settle(c *Command) {
	if p := c.parent; p != nil {
		c.Style |= p.Style &^ Bundled
		c.Open = c.Open || p.Open
		if c.Class == "" {
			c.Class = p.Class
		}
	}
	if c.Operands == nil && !c.HasCommands() {
		c.Operands = anyOperands
	}
	c.Tolerant = c.unknown == "ok" || (c.unknown == "" && (c.Class == "read_only" || !c.hasClassFlag()))
	c.Wary = c.unknown == "" && c.Class == "read_only" && (c.hasClassFlag() || c.hasActiveFlag())
	for _, sub := range c.commands {
		settle(sub)
	}
}

func (c *Command) hasClassFlag() bool {
	for _, f := range c.flags {
		if f.Role.Class != "" && f.Role.Class != "read_only" {
			return true
		}
	}
	return false
}

// hasActiveFlag reports whether some flag makes the command write a file or run something.
func (c *Command) hasActiveFlag() bool {
	for _, f := range c.flags {
		if f.Role.Has(Write | Delete | Shell | Wrapped | Opaque) {
			return true
		}
	}
	return false
}
