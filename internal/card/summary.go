package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An Action is as much of one action of a call as a summary needs. Its text should be masked.
// What cannot be known before the call runs is empty.
type Action struct {
	Kind string // exec, read, write, delete, fetch or tool

	Program    string // exec
	Subcommand string // exec

	Path        string // read, write, delete: absolute
	Relative    string // the same, relative to the workspace
	InWorkspace bool
	Recursive   bool

	Host   string // fetch
	Method string // fetch

	Name   string // tool
	Server string // tool: its MCP server
}

const (
	maxNamed = 3  // how many programs, hosts or tools a phrase names
	maxName  = 80 // and how long a name may be
	later    = "known only when it runs"
)

// Summary says in plain words what the actions will do, gravest first, in a bounded number of
// phrases that are safe to show: "deletes 3 paths outside the workspace", "runs git push".
func Summary(actions []Action) []string {
	return slices.Concat(
		paths(actions, "delete", "deletes"),
		paths(actions, "write", "writes"),
		requests(actions),
		tools(actions),
		programs(actions),
		paths(actions, "read", "reads"),
	)
}

func paths(actions []Action, kind, verb string) []string {
	var outside, inside, unknown group
	for _, a := range actions {
		if a.Kind != kind {
			continue
		}
		into, name := &outside, a.Path
		switch {
		case a.Path == "":
			unknown.count++
			continue
		case a.InWorkspace && a.Relative == ".":
			into, name = &inside, "the workspace"
		case a.InWorkspace:
			into, name = &inside, cmp.Or(a.Relative, a.Path)
		}
		into.add(name)
		into.recursive = into.recursive || a.Recursive
	}

	var phrases []string
	if unknown.count > 0 {
		phrases = append(phrases, verb+" "+counted(unknown.count, "a path", "paths")+" "+later)
	}
	switch {
	case outside.count == 1:
		phrases = append(phrases, verb+" "+outside.names[0]+outside.contents(" and everything in it")+", outside the workspace")
	case outside.count > 1:
		phrases = append(phrases, fmt.Sprintf("%s %d paths outside the workspace%s", verb, outside.count, outside.contents(", with their contents")))
	}
	switch {
	case inside.count == 1:
		phrases = append(phrases, verb+" "+inside.names[0]+inside.contents(" and everything in it"))
	case inside.count > 1:
		phrases = append(phrases, fmt.Sprintf("%s %d paths in the workspace%s", verb, inside.count, inside.contents(", with their contents")))
	}
	return phrases
}

func requests(actions []Action) []string {
	var phrases []string
	for _, method := range []string{"DELETE", "PUT", "PATCH", "POST", "", "GET"} {
		var hosts group
		for _, a := range actions {
			if a.Kind == "fetch" && methodOf(a) == method {
				hosts.add(cmp.Or(a.Host, "an address "+later))
			}
		}
		switch {
		case hosts.count == 0:
		case method == "GET":
			phrases = append(phrases, "fetches from "+hosts.list())
		default:
			phrases = append(phrases, "sends a "+cmp.Or(method, "request")+" to "+hosts.list())
		}
	}
	return phrases
}

// methodOf returns a method that has a phrase of its own, or "".
func methodOf(a Action) string {
	switch method := strings.ToUpper(a.Method); method {
	case "DELETE", "PUT", "PATCH", "POST", "GET":
		return method
	default:
		return ""
	}
}

func tools(actions []Action) []string {
	var names group
	for _, a := range actions {
		if a.Kind == "tool" && a.Server != "" {
			names.add(a.Name + " on " + a.Server)
		} else if a.Kind == "tool" {
			names.add(a.Name)
		}
	}
	if names.count == 0 {
		return nil
	}
	return []string{"calls " + names.list()}
}

func programs(actions []Action) []string {
	var names group
	unknown := false
	for _, a := range actions {
		switch {
		case a.Kind != "exec":
		case a.Program == "":
			unknown = true
		case commandWord(a.Subcommand) && !slices.Contains(plainPrograms, a.Program):
			names.add(a.Program + " " + a.Subcommand)
		default:
			names.add(a.Program)
		}
	}
	var phrases []string
	if unknown {
		phrases = append(phrases, "runs a program "+later)
	}
	if names.count > 0 {
		phrases = append(phrases, "runs "+names.list())
	}
	return phrases
}

// plainPrograms have no subcommands, so their first operand adds nothing to a summary.
var plainPrograms = strings.Fields("cat cd chmod chown cp echo find grep head ln ls mkdir mv printf rg rm rmdir tail tee touch")

func commandWord(text string) bool {
	return text != "" && len(text) <= 24 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-:") == "" && text[0] >= 'a'
}

// A group counts distinct names and keeps the first few.
type group struct {
	seen      map[string]bool
	names     []string
	count     int
	recursive bool
}

func (g *group) add(name string) {
	if g.seen[name] {
		return
	}
	if g.seen == nil {
		g.seen = map[string]bool{}
	}
	g.seen[name] = true
	if g.count++; g.count <= maxNamed {
		g.names = append(g.names, shorten(Line(name)))
	}
}

func (g *group) list() string {
	names := g.names
	if more := g.count - len(names); more > 0 {
		names = append(slices.Clone(names), fmt.Sprintf("%d more", more))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func (g *group) contents(words string) string {
	if g.recursive {
		return words
	}
	return ""
}

// shorten cuts the middle out of a long name: the end of a host or a path says most about it.
func shorten(name string) string {
	runes := []rune(name)
	if len(runes) <= maxName {
		return name
	}
	return string(runes[:maxName/3]) + "…" + string(runes[len(runes)-maxName*2/3:])
}

func counted(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return fmt.Sprintf("%d %s", n, many)
}
