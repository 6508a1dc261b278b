package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// effects adds what the roles of a command's flags and operands say that it does.
func (a *analyzer) effects(c *invocation) {
	method := c.method()
	if len(c.uses) > maxUnroll { // Growing a long slice step by step would copy it many times over.
		a.actions = slices.Grow(a.actions, min(2*len(c.uses), MaxActions))
	}
	for _, u := range c.uses {
		if u.value.text == "" || !a.spend(stepCost) {
			continue
		}
		switch remote := u.role.Has(table.Fetch) && (!u.role.Has(table.Paths) || isRemote(u.value.text)); {
		case remote && u.role.Has(table.Paths):
			a.fetchRemotePath(u)
		case remote:
			a.fetch(u.value.text, method)
		case u.role.Has(table.Paths):
			a.paths(c, u)
		}
	}
	a.runs(c)
}

// method returns the HTTP method that the flags give, of which one that names it wins.
func (c *invocation) method() (method string) {
	named := false
	for _, u := range c.uses {
		if u.role.Has(table.Method) {
			method, named = u.value.text, true
		} else if u.role.Method != "" && !named {
			method = u.role.Method
		}
	}
	return method
}

// isRemote reports whether an operand of scp or rsync names another machine.
func isRemote(text string) bool {
	host, _, ok := strings.Cut(text, ":")
	return ok && !strings.Contains(host, "/")
}

func (a *analyzer) fetchRemotePath(u use) {
	target, method := u.value.text, "GET"
	if !strings.Contains(target, "://") {
		host, rest, _ := strings.Cut(target, ":")
		target = "ssh://" + host + "/" + strings.TrimLeft(rest, ":/")
	}
	if u.role.Has(table.Write | table.Delete) {
		method = "PUT"
	}
	a.fetch(target, method)
}

func (a *analyzer) fetch(target, method string) {
	if a.spend(len(target)) {
		a.actions = a.Places.AppendFetch(a.actions, a.base(action.Fetch), target, method)
	}
}

func (a *analyzer) file(kind action.Kind, dir string, name word, file action.File) {
	if name.text != "" && a.spend(len(dir)+len(name.text)) {
		file.Glob = name.glob
		a.actions = a.Places.AppendFile(a.actions, a.base(kind), dir, name.text, file)
	}
}

// paths adds the effects on the path that u names.
func (a *analyzer) paths(c *invocation, u use) {
	name := u.value
	if u.role.Has(table.At) {
		var ok bool
		if name.text, ok = afterAt(name.text); !ok {
			return
		}
	}
	if name.text == "-" && !u.role.Has(table.Delete) {
		return
	}
	if u.flag != nil && strings.HasPrefix(name.text, "~/") { // Many programs expand --flag=~/x themselves.
		name.text = a.Places.Tilde(name.text)
	}
	dir := c.dir
	if u.flag != nil && c.entry.Style&table.Bundled != 0 { // tar opens its archive before it changes folder.
		dir = a.state.dir()
	}
	file := action.File{Recursive: u.role.Has(table.Recursive) || (c.supplied&table.Recursive != 0 && (u.flag == nil || u.role.Has(table.Into)))}
	if u.role.Has(table.Read) {
		a.file(action.Read, dir, name, file)
	}
	if c.supplied&table.Dry != 0 {
		return
	}
	switch {
	case u.role.Has(table.Write) && u.role.Has(table.Into):
		a.into(c, u, file)
	case u.role.Has(table.Write):
		var content stream
		if c.entry.Name == "tee" && a.spend(len(a.stdin.text)) {
			content = a.stdin
			file.Content = content.literal()
		} else {
			content.from = append(a.strings(1), c.exec.Program)
		}
		a.file(action.Write, dir, name, file)
		a.remember(dir, name, content, true)
	}
	if u.role.Has(table.Delete) {
		file.Recursive = file.Recursive || (u.role.Has(table.Read) && a.Places.IsFolder(action.Join(dir, name.text))) // a move
		a.file(action.Delete, dir, name, file)
		if name.text == "~" || strings.HasPrefix(name.text, "~/") { // Whoever quoted it meant the home folder.
			a.file(action.Delete, dir, word{text: a.Places.Tilde(name.text), glob: name.glob}, file)
		}
	}
}

// afterAt returns the file in a value such as @file, name@file, name=@file;type=x or name=<file.
func afterAt(text string) (string, bool) {
	at := strings.IndexAny(text, "@<")
	switch {
	case at < 0:
		return "", false
	case at > 0 && !isFieldName(strings.TrimSuffix(text[:at], "=")):
		return "", false
	case text[at] == '<' && (at == 0 || text[at-1] != '='):
		return "", false
	}
	name, _, _ := strings.Cut(text[at+1:], ";")
	return strings.Trim(name, `"`), true
}

func isFieldName(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) && !strings.ContainsRune("-.[]:", r) })
}

// into adds the writes of a copy or a move, whose target may be a folder that receives the other operands.
func (a *analyzer) into(c *invocation, target use, file action.File) {
	sources := carve(&a.room.words, len(c.uses))
	for _, u := range c.uses {
		if u.flag == nil && u.role != target.role && u.role.Has(table.Read) {
			sources = append(sources, u.value)
		}
	}
	a.spend(len(c.uses))
	dest := target.value
	folder := len(sources) > 1 || target.flag != nil || strings.HasSuffix(dest.text, "/") || a.Places.IsFolder(action.Join(c.dir, dest.text))
	if !folder || len(sources) == 0 || c.has("--no-target-directory") {
		a.file(action.Write, c.dir, dest, file)
	}
	if name := path.Base(dest.text); !folder && (strings.Contains(name[1:], ".") || !dest.known() || strings.HasPrefix(dest.text, "/dev/")) {
		return
	}
	for _, source := range sources {
		name := path.Base(source.text)
		if strings.Contains(name, action.Anything) {
			name = action.Token // Whatever it is called, it lands in the folder.
		} else if name == ".." || (strings.HasSuffix(source.text, "/") && c.entry.Name == "rsync") {
			name = "."
		}
		a.file(action.Write, c.dir, word{text: dest.text + "/" + name, glob: dest.glob || isPattern(name)}, file)
	}
}
