package action

import (
	"path"
	"strings"
)

// Text that is only partly known holds these bytes in place of the missing parts.
const (
	Anything = "\x00" // any text at all
	Token    = "\x01" // a number or a date: no slash, space or syntax
)

// Known reports whether text holds neither [Anything] nor [Token].
func Known(text string) bool {
	return !strings.Contains(text, Anything) && !strings.Contains(text, Token)
}

// unnamedHome stands for the home folder of a call that does not name it, so that ~/.ssh stays recognisable.
const unnamedHome = "/~"

var tempFolders = [...]string{
	"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders", "/dev/shm",
}

// Places knows where paths lie for one call. Its fields are clean absolute paths, or empty if unknown.
type Places struct {
	Cwd, Workspace, Home string

	realWorkspace string
	reported      map[string]string // the call's symlinks
	made          map[string]string // symlinks that the call itself makes
}

// PlacesOf returns the places of call. The root folder never counts as a workspace.
func PlacesOf(call *Call) Places {
	p := Places{Cwd: Join("", call.Cwd), Workspace: Join("", call.Workspace), Home: Join("", call.Home), reported: call.Symlinks}
	if p.Workspace == "" {
		p.Workspace = p.Cwd
	}
	if p.Workspace == "/" {
		p.Workspace = ""
	}
	if p.Home == "" {
		p.Home = unnamedHome
	}
	p.realWorkspace = p.follow(p.Workspace)
	return p
}

// Join returns name as a clean absolute path, or "" if that takes something unknown.
func Join(dir, name string) string {
	switch {
	case name == "" || strings.Contains(name, Anything) || strings.HasPrefix(name, Token+"/"): // A token may be empty.
		return ""
	case name[0] == '/':
		return path.Clean(strings.ReplaceAll(name, Token, "*"))
	case dir == "":
		return ""
	case name == ".":
		return dir
	}
	return path.Clean(dir + "/" + strings.ReplaceAll(name, Token, "*"))
}

// Within reports whether name is dir or lies below it. Both must be clean.
func Within(dir, name string) bool {
	return dir != "" && strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/' || dir == "/")
}

// Tilde expands a leading ~ or ~user in name.
func (p *Places) Tilde(name string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return p.Home + name[1:]
	case strings.HasPrefix(name, "~"):
		return "/" + name
	}
	return name
}

// Link records that the call makes a symlink at name.
func (p *Places) Link(name, target string) {
	if p.made == nil {
		p.made = map[string]string{}
	}
	p.made[name] = target
}

func (p *Places) hasLinks() bool { return len(p.reported)+len(p.made) > 0 }

// follow resolves the symlinks in a clean path.
func (p *Places) follow(name string) string {
	const maxHops, maxPath = 8, 4096
	if !p.hasLinks() || len(name) > maxPath {
		return name
	}
	for range maxHops {
		next := followOne(p.made, name)
		if next == name {
			break
		}
		name = next
	}
	return followOne(p.reported, name)
}

func followOne(links map[string]string, name string) string {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if target, ok := links[name[:end]]; ok {
			return Join("", target+name[end:])
		}
	}
	return name
}

// real returns the path that the system reaches for name, for which ".." leaves a symlink's target.
func (p *Places) real(dir, name string) string {
	if before, after, ok := strings.Cut(name, "/../"); ok && before != "" {
		dir, name = Join(dir, before), "../"+after
	}
	if strings.HasPrefix(name, "..") {
		dir = p.follow(dir)
	}
	return p.follow(Join(dir, name))
}

// IsFolder reports whether a clean path is sure to be an existing folder.
func (p *Places) IsFolder(name string) bool {
	return name == "/tmp" || name == "/var/tmp" || Within(name, p.Cwd) || Within(name, p.Workspace) || Within(name, p.Home)
}

// Zone returns the zone of a clean path, after symlinks.
func (p *Places) Zone(name string) Zone {
	zone, _ := p.locate(p.follow(name))
	return zone
}

func (p *Places) locate(name string) (zone Zone, relative string) {
	if name == "" {
		return "", ""
	}
	for _, root := range [...]string{p.Workspace, p.realWorkspace} {
		if name == root {
			return Workspace, "."
		}
		if Within(root, name) {
			return Workspace, name[len(root)+1:]
		}
	}
	if (p.Home != "/" && Within(p.Home, name)) || strings.HasPrefix(name, unnamedHome) {
		return Home, ""
	}
	for _, root := range tempFolders {
		// A temporary folder that holds the workspace or the home folder is not scratch space.
		if name != root && Within(root, name) && !Within(name, p.Workspace) && !Within(name, p.Home) {
			return Temp, ""
		}
	}
	if Within("/dev", name) {
		return Device, ""
	}
	return Other, ""
}

var unknownPath = []string{"path"}

// AppendFile appends base as an effect on name, which is relative to dir and may be partly unknown.
// file gives the fields that do not follow from the path. A symlink gives a second action, a stream none.
func (p *Places) AppendFile(actions []Action, base Action, dir, name string, file File) []Action {
	full := Join(dir, name)
	if base.Kind != Delete && isStream(full) {
		return actions
	}
	file.Glob = file.Glob || strings.Contains(name, Token)
	if full == "" {
		last := name[strings.LastIndexByte(name, '/')+1:]
		if !strings.Contains(last, Anything) {
			file.Name = strings.ReplaceAll(last, Token, "*")
		}
	}
	actions = append(actions, p.file(base, full, file))
	if full != "" && !base.Remote && p.hasLinks() {
		if target := p.real(dir, name); target != full {
			actions = append(actions, p.file(base, target, file))
		}
	}
	return actions
}

func (p *Places) file(base Action, full string, file File) Action {
	base.File = &file
	if full == "" {
		base.Unknown = unknownPath
		return base
	}
	file.Path, file.Name, file.Zone = full, path.Base(full), Other
	if !base.Remote {
		file.Zone, file.Relative = p.locate(full)
		file.InWorkspace = file.Zone == Workspace
	}
	return base
}

func isStream(name string) bool {
	switch name {
	case "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty":
		return true
	}
	return strings.HasPrefix(name, "/dev/fd/") && !strings.Contains(name[len("/dev/fd/"):], "/")
}
