package facts

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
)

const (
	maxLookups = 100_000   // files that are looked at for one call
	maxSteps   = 2_000_000 // parts of paths that are followed for it
	maxFolders = 64        // that one command may change to
	maxHops    = 40        // links in one path, as in Linux
	maxPath    = 4096      // bytes
)

// symlinks returns each link that the paths in a call pass through, with where it leads.
// It is not whole if the call names too many paths to look at.
func symlinks(arguments rawjson.Object, workspace, dir, home string) (links map[string]string, whole bool) {
	r := resolver{seen: map[string]string{"/": "/"}, home: home}
	r.resolve("", workspace, maxHops)
	dir = r.resolve("", dir, maxHops)
	for key, value := range arguments {
		switch key = strings.ToLower(key); {
		case key == "command" || key == "cmd" || key == "patchtext" || key == "patch" || key == "input":
			for leaf := range value.Leaves() {
				r.visitText(dir, leaf.Value.String())
			}
		case strings.Contains(key, "path") || strings.Contains(key, "file") || strings.Contains(key, "dir") || key == "source" || key == "destination":
			for leaf := range value.Leaves() {
				r.visit(dir, strings.TrimPrefix(leaf.Value.String(), "@")) // Pi drops that sign.
			}
		}
	}
	return r.links, !r.spent
}

type resolver struct {
	home  string
	seen  map[string]string // every path that was looked at, and where it leads; empty if it does not exist
	links map[string]string
	steps int
	spent bool // a limit was reached
}

// visitText visits the files of a patch and the words of a command, from each folder that the command may have changed
// to by then. The gate parses both; here it does no harm to try a word that is no path.
func (r *resolver) visitText(dir, text string) {
	patch := strings.HasPrefix(strings.TrimSpace(text), "*** Begin Patch")
	dirs, previous := []string{dir}, ""
	try := func(word string) {
		enters := previous == "cd" || previous == "pushd" || previous == "-C"
		for _, from := range dirs {
			if to := r.visit(from, word); enters && r.seen[to] != "" && !slices.Contains(dirs, to) {
				dirs = append(dirs, to)
			}
		}
		r.spent = r.spent || len(dirs) > maxFolders
	}
	for line := range strings.Lines(text) {
		if header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** "); ok {
			_, path, _ := strings.Cut(header, ": ")
			try(path)
		}
		if patch {
			continue
		}
		for word := range words(line) {
			if r.spent {
				return
			}
			if word[0] != '-' {
				try(word)
			}
			if word[0] != '-' || word == "-C" {
				previous = word
			}
		}
	}
}

// visit resolves a path as a tool or a shell in dir, which is already resolved, would take it.
func (r *resolver) visit(dir, path string) string {
	if path == "" || len(path) > maxPath {
		return ""
	}
	for _, known := range [...][2]string{{"~", r.home}, {"$HOME", r.home}, {"${HOME}", r.home}, {"$PWD", dir}, {"${PWD}", dir}} {
		if rest, ok := strings.CutPrefix(path, known[0]); ok && known[1] != "" && (rest == "" || rest[0] == '/') {
			path = known[1] + rest
		}
	}
	return r.resolve(dir, path, maxHops)
}

// resolve follows a path as the system would, from dir if it is relative. Unlike filepath.EvalSymlinks, it also follows
// a link to a file that does not exist, which a write would create.
func (r *resolver) resolve(dir, path string, hops int) string {
	current, exists := dir, true
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		current, path = volume+string(filepath.Separator), path[len(volume):]
	}
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if r.steps++; r.steps > maxSteps || len(r.seen) > maxLookups {
			r.spent = true
			return ""
		}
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
		r.seen[path] = r.resolve(filepath.Dir(path), target, hops-1)
		r.links[path] = r.seen[path]
	}
	return r.seen[path]
}
