package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/patch"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// This file holds the programs whose effects on files follow from several of their words at once.

func (a *analyzer) dd(c *invocation) {
	for _, arg := range c.args {
		key, name, _ := strings.Cut(arg.text, "=")
		arg.text = name
		switch {
		case key == "if":
			a.file(action.Read, c.dir, arg, action.File{})
		case key == "of":
			a.file(action.Write, c.dir, arg, action.File{})
		case !action.Known(key) || arg.loose:
			a.file(action.Write, c.dir, unknownWord, action.File{})
		}
	}
}

// link remembers a new link, so that later paths through it are also judged by its target.
func (a *analyzer) link(c *invocation) {
	if len(c.args) == 1 && !c.has("-t") {
		a.file(action.Write, c.dir, word{text: path.Base(c.args[0].text)}, action.File{})
		c.args = append(c.args, word{text: "."})
	}
	if len(c.args) != 2 {
		return
	}
	target, name := c.args[0].text, action.Join(c.dir, c.args[1].text)
	if name == "" {
		return
	}
	if strings.HasSuffix(c.args[1].text, "/") || a.Places.IsFolder(name) {
		name = action.Join(name, path.Base(target))
	}
	from := c.dir
	if c.has("-s") && !c.has("-r") {
		from = path.Dir(name)
	}
	if target = action.Join(from, target); target == "" {
		target = action.Anything
	}
	a.Places.Link(name, target)
}

// patch adds the changes of a patch that is given on the line. Of one in a file, only the folder is known.
func (a *analyzer) patch(c *invocation) {
	if c.supplied&table.Dry != 0 || c.exec.Class == classReadOnly {
		return
	}
	text := a.stdin.text
	if c.exec.Name == "apply_patch" && len(c.args) > 0 {
		text = c.args[0].text
	}
	changes := patch.Parse(text)
	for _, change := range changes {
		kind := action.Write
		if change.Deleted {
			kind = action.Delete
		}
		a.file(kind, c.dir, word{text: change.Path}, action.File{Content: withoutGaps(change.Added)})
	}
	switch {
	case c.exec.Name == "apply_patch" && (len(changes) == 0 || !action.Known(text)):
		a.file(action.Write, c.dir, unknownWord, action.File{})
	case c.exec.Name == "patch" && len(c.args) == 0:
		a.file(action.Write, c.dir, word{text: "."}, action.File{Recursive: true})
	}
}

// download adds the write of a download that is named after its URL.
func (a *analyzer) download(c *invocation) {
	dir := c.dir
	if folder, ok := c.value("--directory-prefix"); ok {
		dir = action.Join(dir, folder.text)
	}
	for _, u := range c.uses {
		if u.role.Has(table.Fetch) && !u.role.Has(table.Opaque) {
			url, _, _ := strings.Cut(u.value.text, "?")
			name := word{text: path.Base(url)}
			if !name.known() || name.text == ".." {
				name.text = action.Token
			}
			a.file(action.Write, dir, name, action.File{})
			a.remember(dir, name, stream{from: []string{c.exec.Program}}, false)
		}
	}
}

func (a *analyzer) tar(c *invocation) {
	if archive, ok := c.value("-f"); ok && archive.text != "-" && (c.has("-c") || c.has("-r") || c.has("-u")) {
		a.file(action.Write, a.state.dir(), archive, action.File{})
	}
	if c.has("-x") && !c.has("-O") {
		a.file(action.Write, c.dir, word{text: "."}, action.File{Recursive: true})
	}
}

func (a *analyzer) unzip(c *invocation) {
	if c.supplied&table.Dry != 0 || (c.exec.Name != "unzip" && c.has("-o")) {
		return
	}
	folder, ok := c.value("-d")
	if !ok {
		folder.text = "."
	}
	a.file(action.Write, c.dir, folder, action.File{Recursive: true})
}

func (a *analyzer) rsync(c *invocation) {
	if last := len(c.args) - 1; c.has("--delete") && c.supplied&table.Dry == 0 && last > 0 && !isRemote(c.args[last].text) {
		a.file(action.Delete, c.dir, c.args[last], action.File{Recursive: true})
	}
}

// search adds the folder that grep -r and rg read when they are given none, and the names that they pick.
func (a *analyzer) search(c *invocation) {
	if c.has("--files") || c.supplied&table.Dry != 0 {
		return
	}
	var roots []word
	for _, u := range c.uses {
		if u.flag == nil && u.role.Has(table.Read) && len(roots) < maxUnroll {
			roots = append(roots, u.value)
		}
	}
	if mode, _ := c.value("--directories"); mode.text == "recurse" {
		c.supplied |= table.Recursive
		for _, root := range roots {
			a.file(action.Read, c.dir, root, action.File{Recursive: true})
		}
	}
	piped := a.stdin.known || a.stdin.file != "" || len(a.stdin.from) > 0
	if len(roots) == 0 && (c.supplied&table.Recursive != 0 || (c.exec.Name == "rg" && !piped)) {
		roots = []word{{text: "."}}
		a.file(action.Read, c.dir, roots[0], action.File{Recursive: true})
	}
	for _, u := range c.uses {
		picks := u.flag != nil && slices.ContainsFunc(u.flag.Names, func(name string) bool { return name == "--include" || name == "--glob" || name == "--iglob" })
		if picks && !strings.HasPrefix(u.value.text, "!") {
			for _, root := range roots {
				a.file(action.Read, c.dir, word{text: root.text + "/**/" + u.value.text, glob: true}, action.File{})
			}
		}
	}
}
