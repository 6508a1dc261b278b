package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/internal/yamlerr"
)

// File is the text of one table.
type File struct {
	Name string // shown in errors
	Data []byte
}

// Error is a mistake in a table.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// node is a piece of YAML that knows its file.
type node struct {
	*yaml.Node

	file string
}

func (n node) child(c *yaml.Node) node {
	if c.Kind == yaml.AliasNode {
		c = c.Alias
	}
	return node{c, n.file}
}

type loader struct {
	table   *Table
	sources map[*Command][]node     // each program's entries, in order
	open    map[*yaml.Node]*Command // the entries being read, with what each describes
	errs    []Error
}

// Load merges files in order, so a policy folder's tables go after the shipped ones.
// It reports every mistake: the error is an [errors.Join] of [*Error] values.
func Load(files ...File) (*Table, error) {
	l := &loader{
		table:   &Table{programs: map[string]*Command{}, tools: map[string]*Tool{}, ranks: map[string]int{}},
		sources: map[*Command][]node{},
		open:    map[*yaml.Node]*Command{},
	}
	// Classes and program names come first, so that any file may refer to those of any other.
	var tools []node
	for _, file := range files {
		if root, ok := l.parse(file); ok {
			tools = append(tools, l.declare(root)...)
		}
	}
	for program, entries := range l.sources {
		for _, entry := range entries {
			l.command(program, entry)
		}
		settle(program)
	}
	for _, section := range tools {
		l.tools(section)
	}
	if len(l.errs) > 0 {
		return nil, l.joined()
	}
	return l.table, nil
}

func (l *loader) parse(file File) (node, bool) {
	var doc, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(file.Data))
	err := decoder.Decode(&doc)
	if err == nil {
		if err = decoder.Decode(&extra); errors.Is(err, io.EOF) {
			return node{doc.Content[0], file.Name}, true
		} else if err == nil {
			l.failf(node{&extra, file.Name}, "a table is one YAML document; remove the ---")
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		line, message := yamlerr.Split(err.Error())
		l.errs = append(l.errs, Error{File: file.Name, Line: line, Message: message})
	}
	return node{}, false
}

// declare reads a file's classes and program names, and returns its tools for later.
func (l *loader) declare(root node) (tools []node) {
	versioned := false
	for key, value := range l.pairs(root) {
		switch key.Value {
		case "version":
			versioned = true
			if value.Value != "1" {
				l.failf(value, "this sayso reads tables of version 1, not %q", value.Value)
			}
		case "classes":
			l.classes(value)
		case "programs":
			for names, entry := range l.pairs(value) {
				for _, program := range define(l.table.programs, nil, names.Value) {
					l.sources[program] = append(l.sources[program], entry)
				}
			}
		case "tools":
			tools = append(tools, value)
		default:
			l.failf(key, "unknown key %q; use version, classes, programs or tools", key.Value)
		}
	}
	if !versioned {
		l.failf(root, "the table has no version; start it with `version: 1`")
	}
	return tools
}

func (l *loader) classes(n node) {
	if n.Kind != yaml.SequenceNode {
		l.failf(n, "classes must be a list of names")
		return
	}
	for _, item := range n.Content {
		if name := l.text(n.child(item)); name != "" && l.table.ranks[name] == 0 {
			l.table.ranks[name] = len(l.table.ranks) + 1
		}
	}
}

// pairs yields the keys and values of a mapping. Nothing at all counts as an empty one.
func (l *loader) pairs(n node) iter.Seq2[node, node] {
	return func(yield func(node, node) bool) {
		if n.Kind != yaml.MappingNode {
			if n.Tag != "!!null" {
				l.failf(n, "expected keys with values here")
			}
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := n.child(n.Content[i])
			if strings.TrimSpace(key.Value) == "" {
				l.failf(key, "expected a name here")
			} else if !yield(key, n.child(n.Content[i+1])) {
				return
			}
		}
	}
}

func (l *loader) text(n node) string {
	if n.Kind != yaml.ScalarNode {
		l.failf(n, "expected words here, not a list or keys")
	}
	return n.Value
}

func (l *loader) class(n node) string {
	l.check(n, l.table.checkClass(l.text(n)))
	return n.Value
}

func (l *loader) role(n node, text string, words map[string]Word) Role {
	role, err := l.table.parseRole(text, words)
	l.check(n, err)
	return role
}

func (l *loader) check(n node, err error) {
	if err != nil {
		l.failf(n, "%v", err)
	}
}

func (l *loader) failf(n node, format string, args ...any) {
	l.errs = append(l.errs, Error{File: n.file, Line: n.Line, Message: fmt.Sprintf(format, args...)})
}

func (l *loader) joined() error {
	slices.SortFunc(l.errs, func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	var errs []error
	for _, e := range slices.Compact(l.errs) {
		errs = append(errs, &e)
	}
	return errors.Join(errs...)
}

func (l *loader) tools(section node) {
	for names, entry := range l.pairs(section) {
		for name := range strings.FieldsFuncSeq(names.Value, func(r rune) bool { return r == ' ' || r == '|' }) {
			l.tool(l.defineTool(name), entry)
		}
	}
}

func (l *loader) defineTool(name string) *Tool {
	key := strings.ToLower(name)
	tool := l.table.tools[key]
	if tool == nil {
		tool = &Tool{}
		if strings.Contains(key, "*") {
			slash := strings.IndexByte(key, '/')
			l.table.patterns = append(l.table.patterns, toolPattern{server: key[:max(slash, 0)], name: key[slash+1:], tool: tool})
		}
	}
	l.table.tools[key], l.table.tools[name] = tool, tool
	return tool
}

func (l *loader) tool(tool *Tool, entry node) {
	if entry.Kind == yaml.ScalarNode {
		tool.Class = l.class(entry)
		return
	}
	for key, value := range l.pairs(entry) {
		switch key.Value {
		case "class":
			tool.Class = l.class(value)
		case "arguments":
			for names, text := range l.pairs(value) {
				role := l.role(text, l.text(text), toolWords)
				for group := range strings.FieldsSeq(names.Value) {
					tool.setArgument(group, role)
				}
			}
		default:
			l.failf(key, "unknown key %q; a tool has class and arguments", key.Value)
		}
	}
}

func (t *Tool) setArgument(names string, role Role) {
	argument := Argument{Role: role}
	for name := range strings.SplitSeq(names, "|") {
		argument.Paths = append(argument.Paths, strings.Split(name, "."))
	}
	t.Arguments = slices.DeleteFunc(t.Arguments, func(a Argument) bool { return slices.Equal(a.Paths[0], argument.Paths[0]) })
	t.Arguments = append(t.Arguments, argument)
}
