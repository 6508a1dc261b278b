// Package facts adds to a call what only the caller's machine knows: the workspace, the repository and symbolic links.
// It starts no program, and what it cannot read it leaves out.
package facts

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// Add completes a call. project is the folder that the harness was started in, if it says: the workspace stays there
// when the agent changes its directory. A call with more paths than can be looked up is marked as partial, so that no
// rule allows it.
func Add(call *sayso.Call, project string) {
	call.Home, _ = os.UserHomeDir() // Empty means unknown.
	if !filepath.IsAbs(call.Cwd) {
		call.Cwd, _ = filepath.Abs(call.Cwd) // So it does here.
	}
	if call.Cwd == "" {
		return
	}
	if !filepath.IsAbs(project) {
		project = call.Cwd
	}
	arguments := rawjson.Value(call.Arguments).Object()
	dir := call.Cwd
	if own := cmp.Or(arguments["workdir"].String(), arguments["dir_path"].String()); own != "" && arguments["command"] != nil {
		dir = filepath.Clean(absolute(own, dir, call.Home))
	}

	repo := findRepository(project)
	call.Workspace = project
	// A repository of dotfiles does not make the whole home folder one project.
	if repo.root != "" && repo.root != filepath.Clean(call.Home) && repo.root != filepath.Dir(repo.root) {
		call.Workspace = repo.root
	}
	if dir != project {
		repo = findRepository(dir)
	}
	call.Git = repo.facts()
	var whole bool
	if call.Symlinks, whole = symlinks(arguments, call.Workspace, dir, call.Home); !whole {
		call.Completeness = max(call.Completeness, saysov1.Completeness_COMPLETENESS_PARTIAL)
	}
}

// absolute keeps "..", which leaves a link's target and not the link's folder.
func absolute(path, dir, home string) string {
	switch {
	case filepath.IsAbs(path):
		return path
	case home != "" && (path == "~" || len(path) > 1 && path[:2] == "~/"):
		return home + path[1:]
	default:
		return dir + string(filepath.Separator) + path
	}
}
