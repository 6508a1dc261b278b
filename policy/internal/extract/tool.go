package extract

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/patch"
	"github.com/sayso-gate/sayso/policy/internal/rawjson"
	"github.com/sayso-gate/sayso/policy/internal/shell"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

const effects = table.Paths | table.Shell | table.Code | table.Fetch | table.Patch | table.URLs

var urlPattern = regexp.MustCompile(`(?i)\b[a-z][a-z0-9+.-]{0,15}://[^\s<>"']+`)

func hasEffect(a table.Argument) bool { return a.Role.Has(effects) }

// extraction reads a call's arguments against its tool's entry.
type extraction struct {
	table    *table.Table
	call     *action.Call
	tool     *table.Tool
	members  []rawjson.Member
	places   action.Places
	observer func([]string)
	dir      string
	content  *string // the text that the call writes, once it is needed
	actions  []action.Action
}

// each calls visit with every value of an argument. Keys match in any letter case, as they do for some servers.
func (x *extraction) each(argument *table.Argument, visit func(key string, v rawjson.Value)) {
	for _, m := range x.members {
		for _, keys := range argument.Paths {
			if strings.EqualFold(m.Key, keys[0]) {
				descend(m.Value, keys[1:], argument.Role.Has(table.Shell), func(v rawjson.Value) { visit(m.Key, v) })
			}
		}
	}
}

func descend(v rawjson.Value, keys []string, wholeArrays bool, visit func(rawjson.Value)) {
	switch {
	case v.Text == "null":
	case len(keys) == 0 && (wholeArrays || !v.IsArray()):
		visit(v)
	default:
		for m := range v.Members() {
			if v.IsArray() {
				descend(m.Value, keys, wholeArrays, visit)
			} else if strings.EqualFold(m.Key, keys[0]) {
				descend(m.Value, keys[1:], wholeArrays, visit)
			}
		}
	}
}

// texts returns the values of the arguments that have a role.
func (x *extraction) texts(role table.Word) (texts []string) {
	for i := range x.tool.Arguments {
		if argument := &x.tool.Arguments[i]; argument.Role.Has(role) {
			x.each(argument, func(_ string, v rawjson.Value) { texts = append(texts, text(v)) })
		}
	}
	return texts
}

// only returns the one value that has a role: empty if there is none, unknown if there are several.
func (x *extraction) only(role table.Word) string {
	switch texts := x.texts(role); len(texts) {
	case 0:
		return ""
	case 1:
		return texts[0]
	}
	return action.Anything
}

func text(v rawjson.Value) string {
	if !v.IsString() {
		return action.Anything
	}
	return v.String()
}

func (x *extraction) effects() (err error) {
	x.dir = x.places.Cwd
	if dir := x.only(table.Cwd); dir != "" {
		x.dir = action.Join(x.dir, x.places.Tilde(dir))
	}
	for i := range x.tool.Arguments {
		argument := &x.tool.Arguments[i]
		if !hasEffect(*argument) {
			continue
		}
		given := false
		x.each(argument, func(key string, v rawjson.Value) {
			if given = true; err == nil && len(x.actions) <= shell.MaxActions {
				err = x.effect(&argument.Role, key, argumentText(&argument.Role, v))
			}
		})
		switch {
		case err != nil:
			return err
		case given:
		case argument.Role.Has(table.Optional) && argument.Role.Has(table.Paths):
			err = x.effect(&argument.Role, "", ".")
		case !argument.Role.Has(table.Optional):
			err = x.effect(&argument.Role, "", action.Anything)
		}
	}
	return err
}

// argumentText is text, except that an argv array becomes a shell line.
func argumentText(role *table.Role, v rawjson.Value) string {
	if !role.Has(table.Shell) || !v.IsArray() {
		return text(v)
	}
	var words []string
	for m := range v.Members() {
		words = append(words, shell.Quote(text(m.Value)))
	}
	return strings.Join(words, " ")
}

func (x *extraction) effect(role *table.Role, key, value string) (err error) {
	base := action.Action{Source: x.call.Tool, Remote: role.Has(table.Remote)}
	line := shell.Line{Text: value, Argument: key, Dir: x.dir, Remote: base.Remote, Places: x.places, Git: x.call.Git, Observe: x.observer}
	if value == action.Anything {
		line.Source = x.call.Tool
	}
	switch {
	case role.Has(table.Shell):
		x.actions, err = shell.Append(x.actions, x.table, line)
	case role.Has(table.Code):
		x.actions, err = shell.AppendCode(x.actions, x.table, line, role.Language)
	case role.Has(table.Patch):
		x.patch(base, value)
	case role.Has(table.Fetch):
		x.actions = x.places.AppendFetch(x.actions, base, cmp.Or(value, action.Anything), cmp.Or(x.only(table.Method), role.Method))
	case role.Has(table.URLs):
		urls := urlPattern.FindAllString(value, shell.MaxActions+1)
		if len(urls) == 0 {
			urls = []string{action.Anything}
		}
		for _, url := range urls {
			x.actions = x.places.AppendFetch(x.actions, base, strings.TrimRight(url, ".,;:!?)]"), role.Method)
		}
	case role.Has(table.Read) && (strings.HasPrefix(value, "https://") || strings.HasPrefix(value, "http://")):
		x.actions = x.places.AppendFetch(x.actions, base, value, "") // Some file tools also take a URL.
		x.paths(base, role, value)
	default:
		x.paths(base, role, value)
	}
	return err
}

func (x *extraction) paths(base action.Action, role *table.Role, name string) {
	if name == "" && role.Has(table.Optional) {
		name = "."
	}
	file := action.File{Recursive: role.Has(table.Recursive), Glob: role.Has(table.Glob) && strings.ContainsAny(name, "*?[{")}
	if role.Has(table.Read) {
		x.file(base, action.Read, name, file)
	}
	if role.Has(table.Read) && !role.Has(table.Glob) {
		if pattern := x.only(table.Glob); pattern != "" && !strings.HasPrefix(pattern, "!") {
			for _, choice := range alternatives(pattern) {
				x.file(base, action.Read, name+"/**/"+choice, action.File{Glob: true})
			}
		}
	}
	if role.Has(table.Delete) {
		x.file(base, action.Delete, name, file)
	}
	if role.Has(table.Write) {
		if x.content == nil {
			x.content = new(strings.Join(x.texts(table.Content), "\n"))
		}
		file.Content = *x.content
		x.file(base, action.Write, name, file)
	}
}

// alternatives returns the patterns that one such as *.{js,ts} stands for. Only its first braces are expanded.
func alternatives(pattern string) []string {
	const maxPattern = 1024
	before, rest, _ := strings.Cut(pattern, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !closed || len(pattern) > maxPattern {
		return []string{pattern}
	}
	choices := strings.Split(list, ",")
	for i, choice := range choices {
		choices[i] = before + choice + after
	}
	return choices
}

func (x *extraction) file(base action.Action, kind action.Kind, name string, file action.File) {
	base.Kind = kind
	x.actions = x.places.AppendFile(x.actions, base, x.dir, x.places.Tilde(name), file)

	// Harnesses tidy a path before they use it, each in its own way, so the tidy path counts too.
	if tidy := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(name), "@"), "file://"); tidy != name && tidy != "" {
		x.actions = x.places.AppendFile(x.actions, base, x.dir, x.places.Tilde(tidy), file)
	}
}

func (x *extraction) patch(base action.Action, text string) {
	changes := patch.Parse(text)
	if len(changes) == 0 {
		changes = []patch.Change{{Path: action.Anything}}
	}
	for _, change := range changes[:min(len(changes), shell.MaxActions+1)] {
		if change.Deleted {
			x.file(base, action.Delete, change.Path, action.File{})
		} else {
			x.file(base, action.Write, change.Path, action.File{Content: change.Added})
		}
	}
}
