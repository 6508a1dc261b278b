package facts

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
)

const (
	maxWords = 256  // of one shell command
	maxHops  = 40   // links in one path, as in Linux
	maxPath  = 4096 // bytes
)

// symlinks returns each link that the paths in a call pass through, with where it leads.
func symlinks(arguments rawjson.Object, workspace, dir, home string) map[string]string {
	r := resolver{seen: map[string]string{}}
	visit := func(path string) {
		if path != "" && len(path) <= maxPath {
			r.resolve(absolute(path, dir, home), maxHops)
		}
	}
	visit(workspace)
	for key, value := range arguments {
		switch key = strings.ToLower(key); {
		case key == "command" || key == "cmd" || key == "patchtext" || key == "patch" || key == "input":
			for leaf := range value.Leaves() {
				visitText(leaf.Value.String(), visit)
			}
		case strings.Contains(key, "path") || strings.Contains(key, "file") || strings.Contains(key, "dir") || key == "source" || key == "destination":
			for leaf := range value.Leaves() {
				visit(strings.TrimPrefix(leaf.Value.String(), "@")) // Pi drops that sign.
			}
		}
	}
	return r.links
}

// visitText visits the files of a patch, or else the words of a command. The gate parses both; here it does no harm
// to try a word that is no path.
func visitText(text string, visit func(string)) {
	if strings.Contains(text, "*** Begin Patch") {
		for line := range strings.Lines(text) {
			if header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** "); ok {
				_, path, _ := strings.Cut(header, ": ")
				visit(path)
			}
		}
		return
	}
	words := 0
	for i, quoted := range strings.Split(strings.ReplaceAll(text[:min(len(text), 16*maxPath)], "'", `"`), `"`) {
		if i%2 == 1 && strings.Contains(quoted, " ") && words < maxWords {
			words++
			visit(quoted)
		}
		for word := range strings.FieldsFuncSeq(quoted, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()=`", r) }) {
			if words++; words <= maxWords && word[0] != '-' {
				visit(word)
			}
		}
	}
}

type resolver struct {
	seen  map[string]string // every path that was looked at, and where it leads; empty if it does not exist
	links map[string]string
}

// resolve follows an absolute path as the system would. Unlike filepath.EvalSymlinks, it also follows a link to a file
// that does not exist, which a write would create.
func (r *resolver) resolve(path string, hops int) string {
	volume := filepath.VolumeName(path)
	current, exists := volume+string(filepath.Separator), true
	for name := range strings.SplitSeq(filepath.ToSlash(path[len(volume):]), "/") {
		current = filepath.Join(current, name)
		if exists = exists || name == ".."; !exists || name == "" || name == "." || name == ".." {
			continue
		}
		if target := r.step(current, hops); target == "" {
			exists = false
		} else {
			current = target
		}
	}
	return current
}

// step resolves a path whose folder is already resolved.
func (r *resolver) step(path string, hops int) string {
	if target, ok := r.seen[path]; ok {
		return target
	}
	r.seen[path] = path // This also ends a loop of links.
	// What is under these differs from one process to the next: /dev/stdout is not the tool's.
	if hops == 0 || strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/") || strings.HasPrefix(path, "/proc/") {
		return path
	}
	target, err := os.Readlink(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		r.seen[path] = ""
	} else if err == nil {
		if r.links == nil {
			r.links = map[string]string{}
		}
		r.seen[path] = r.resolve(absolute(target, filepath.Dir(path), ""), hops-1)
		r.links[path] = r.seen[path]
	}
	return r.seen[path]
}
