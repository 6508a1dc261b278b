// Package table loads what sayso knows about programs and tools. docs/actions.md gives the format.
package table

import (
	"regexp"
	"strings"
)

// Table is the merged content of some files. It is safe for concurrent use.
type Table struct {
	programs map[string]*Command
	tools    map[string]*Tool
	patterns []toolPattern // later ones win
	ranks    map[string]int
}

// Program returns the entry for a program's base name, or nil. A trailing version is ignored.
func (t *Table) Program(name string) *Command {
	if c, ok := t.programs[name]; ok {
		return c
	}
	name = strings.TrimSuffix(strings.TrimRight(name, "0123456789."), "-")
	if c, ok := t.programs[name]; ok || strings.Count(name, "-") < 2 {
		return c
	}
	if match := crossTool.FindStringSubmatch(name); match != nil {
		return t.programs[match[1]]
	}
	return nil
}

// crossTool matches a compiler or one of its tools behind a target's name, as in arm-none-eabi-gcc.
var crossTool = regexp.MustCompile(`^\w+(?:-\w+){1,3}-(gcc|g\+\+|cc|clang|as|ld|ar|nm|objdump|objcopy|readelf|size|strip|gdb)$`)

// Graver returns the graver of two classes. The empty class is milder than any.
func (t *Table) Graver(a, b string) string {
	if t.ranks[b] > t.ranks[a] {
		return b
	}
	return a
}

// Style says how a program reads its flags.
type Style uint8

// The styles.
const (
	Single Style = 1 << iota
	Exact
	Ordered
	Bundled
)

// Command describes a program or one of its subcommands.
type Command struct {
	Name        string // with its parents: "git stash drop"
	Class       string
	Style       Style
	Open        bool   // every unlisted flag is a harmless switch
	Assignments bool   // NAME=VALUE operands set variables
	Tolerant    bool   // an unknown word leaves the command understood
	Wary        bool   // it is tolerant only for being read-only, and has a flag that would change that
	Operands    []Role // at most one is Many
	Rest        *Role
	Default     string
	Stdin       string // the language in which it runs its input

	parent   *Command
	restart  *Command // the outer command that this one is like, as `cargo +nightly` is like cargo
	flags    map[string]*Flag
	commands map[string]*Command
	patterns []string // the keys of commands that hold a star, in the order given
	unknown  string
}

// Flag is a flag with all its spellings.
type Flag struct {
	Names []string
	Role  Role
}

// HasCommands reports whether the command has subcommands.
func (c *Command) HasCommands() bool { return len(c.commands) > 0 }

// Subcommand returns the entry for a subcommand, or nil. Of several patterns, the longest wins.
func (c *Command) Subcommand(name string) *Command {
	sub, ok := c.commands[name]
	if !ok {
		best := ""
		for _, pattern := range c.patterns {
			if len(pattern) >= len(best) && match(pattern, name) {
				best = pattern
			}
		}
		sub = c.commands[best]
	}
	if sub != nil && sub.restart != nil {
		return sub.restart
	}
	return sub
}

// Flag returns the flag with exactly this spelling, or nil.
func (c *Command) Flag(name string) *Flag {
	for ; c != nil; c = c.parent {
		if f, ok := c.flags[name]; ok {
			return f
		}
	}
	return nil
}

// Abbreviated returns the flag that a prefix of a long name stands for, or nil. If several fit, it says so.
func (c *Command) Abbreviated(prefix string) (flag *Flag, ambiguous bool) {
	if c.Style&(Exact|Single) != 0 || len(prefix) <= len("--") {
		return nil, false
	}
	// A subcommand's own flags hide its parent's, which many programs accept only before the subcommand.
	for ; c != nil && flag == nil; c = c.parent {
		for name, f := range c.flags {
			if strings.HasPrefix(name, prefix) {
				if flag != nil && flag != f {
					return nil, true
				}
				flag = f
			}
		}
	}
	return flag, false
}

// Tool describes a harness's or an MCP server's tool.
type Tool struct {
	Class     string
	Arguments []Argument
}

// Argument gives the role of one of a tool's arguments.
type Argument struct {
	Paths [][]string // its names, each as the keys that lead to it
	Role  Role
}

type toolPattern struct {
	server, name string
	tool         *Tool
}

// Tool returns the entry for a tool, or nil. The server is empty for a harness's own tool.
// Letter case does not matter. Of several patterns, the most specific wins.
func (t *Table) Tool(server, name string) *Tool {
	key := name
	if server != "" {
		key = server + "/" + name
	}
	if tool, ok := t.tools[key]; ok {
		return tool
	}
	if tool, ok := t.tools[strings.ToLower(key)]; ok {
		return tool
	}
	server, name = strings.ToLower(server), strings.ToLower(name)
	var best *Tool
	longest := 0
	for _, p := range t.patterns {
		size := len(p.server) + len(p.name)
		if size >= longest && (server == "") == (p.server == "") && match(p.server, server) && match(p.name, name) {
			best, longest = p.tool, size
		}
	}
	return best
}

// match reports whether name fits a pattern with at most one star, or with one at each end.
func match(pattern, name string) bool {
	before, after, star := strings.Cut(pattern, "*")
	if !star {
		return pattern == name
	}
	if middle, ok := strings.CutSuffix(after, "*"); ok && before == "" {
		return strings.Contains(name, middle)
	}
	return len(name) >= len(before)+len(after) && strings.HasPrefix(name, before) && strings.HasSuffix(name, after)
}
