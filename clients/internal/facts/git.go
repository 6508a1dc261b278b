package facts

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// maxGitFile bounds what is read of one of git's files.
const maxGitFile = 1 << 20

type repository struct {
	root   string // the top of the working tree; empty if there is no repository
	own    string // the folder that holds this working tree's HEAD
	common string // the folder that holds what all working trees share
}

func findRepository(dir string) repository {
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return repository{root: dir, own: dotGit, common: dotGit}
		} else if err == nil {
			// A linked working tree or a submodule.
			own := absolute(strings.TrimPrefix(readSmall(dotGit), "gitdir: "), dir, "")
			return repository{root: dir, own: own, common: absolute(readSmall(filepath.Join(own, "commondir")), own, "")}
		}
		if dir == filepath.Dir(dir) {
			return repository{}
		}
	}
}

func (r repository) facts() *saysov1.Git {
	if r.root == "" {
		return nil
	}
	git := &saysov1.Git{}
	// A repository that keeps its references in a reftable has this placeholder.
	if branch, ok := strings.CutPrefix(readSmall(filepath.Join(r.own, "HEAD")), "ref: refs/heads/"); ok && branch != ".invalid" {
		git.Branch = branch
	}
	config := readSmall(filepath.Join(r.common, "config"))
	git.Remote = setting(config, "branch", git.Branch, "remote")
	git.Upstream = strings.TrimPrefix(setting(config, "branch", git.Branch, "merge"), "refs/heads/")

	remote := cmp.Or(git.Remote, "origin")
	if url := setting(config, "remote", remote, "url"); url != "" {
		git.Remote, git.RemoteUrl = remote, withoutCredentials(url)
		head := readSmall(filepath.Join(r.common, "refs", "remotes", remote, "HEAD"))
		if branch, ok := strings.CutPrefix(head, "ref: refs/remotes/"+remote+"/"); ok {
			git.DefaultBranch = branch
		}
	}
	git.Remote = withoutCredentials(git.Remote) // A branch may track a URL.
	return git
}

// setting returns the last value of a key in a section such as [branch "main"]. It does not follow includes.
func setting(config, section, subsection, key string) (value string) {
	inside := false
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			name, rest, _ := strings.Cut(header, `"`)
			sub, rest, _ := strings.Cut(rest, `"]`)
			inside, line = strings.EqualFold(strings.TrimSpace(name), section) && sub == subsection, rest
		}
		if name, text, ok := strings.Cut(line, "="); inside && ok && strings.EqualFold(strings.TrimSpace(name), key) {
			value = unquote(text)
		}
	}
	return value
}

func unquote(text string) string {
	var value strings.Builder
	for i, quoted := 0, false; i < len(text) && (quoted || text[i] != '#' && text[i] != ';'); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '\\' && i+1 < len(text):
			i++
			value.WriteByte(text[i])
		default:
			value.WriteByte(text[i])
		}
	}
	return strings.TrimSpace(value.String())
}

func withoutCredentials(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		return url
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
}

// readSmall returns a file's text, or nothing. A named pipe in a file's place must not stall the hook,
// because a harness may run the tool when its hook times out.
func readSmall(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	text := make([]byte, min(info.Size(), maxGitFile))
	n, _ := io.ReadFull(file, text) // A short read leaves facts out.
	return strings.ToValidUTF8(strings.TrimSpace(string(text[:n])), "\uFFFD")
}
