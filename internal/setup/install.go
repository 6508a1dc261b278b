package setup

import (
	"bytes"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/clients/hook"
	"github.com/sayso-gate/sayso/internal/setup/jsonc"
)

// Install plans the files that make a harness call the hook.
func (m Machine) Install(h Harness, scope Scope, k Hook) ([]Change, error) {
	return m.plan(h, scope, k.argv(h))
}

// Remove plans the removal of what [Machine.Install] added.
func (m Machine) Remove(h Harness, scope Scope) ([]Change, error) {
	return m.plan(h, scope, nil)
}

// Supports reports whether a harness has settings of a scope.
func (m Machine) Supports(h Harness, scope Scope) bool { return m.path(h, scope) != "" }

// plan installs the hook that argv starts or, with nil, removes it.
func (m Machine) plan(h Harness, scope Scope, argv []string) ([]Change, error) {
	path := m.path(h, scope)
	if path == "" {
		return nil, fmt.Errorf("%s has no %s settings: set it up for each user", h, scope)
	}
	if !usesExtension(h) {
		change, err := editJSON(path, func(root jsonc.Node) error {
			if argv == nil {
				removeHooks(root)
				return nil
			}
			return addHooks(root, h, argv)
		})
		return []Change{change}, err
	}

	change, err := planFor(path)
	if err != nil {
		return nil, err
	}
	if change.Old != nil && hook.ExtensionCommand(change.Old) == nil {
		return nil, fmt.Errorf("%s was not written by sayso, so it was left alone: give it another name", path)
	}
	if change.New = nil; argv != nil {
		change.New = hook.Extension(string(h), argv)
	}
	if scope != Managed {
		return []Change{change}, nil
	}
	// opencode looks for no plugins among its machine-wide settings, but loads those that they list.
	listed, err := editJSON(filepath.Join(filepath.Dir(path), "opencode.json"), func(root jsonc.Node) error {
		return setListed(root, "plugin", fileURL(filepath.Join(managedFolder(h), filepath.Base(path))), argv != nil)
	})
	return []Change{change, listed}, err
}

func usesExtension(h Harness) bool { return h == Pi || h == Opencode }

// editJSON plans an edit of a settings file. A file that the edit leaves with nothing in it is removed.
func editJSON(path string, edit func(jsonc.Node) error) (Change, error) {
	change, err := planFor(path)
	if err != nil {
		return Change{}, err
	}
	file, err := jsonc.Parse(change.Old)
	if err != nil {
		return Change{}, fmt.Errorf("%s cannot be parsed, so nothing was changed: %w", path, err)
	}
	before := file.Bytes()
	if err := edit(file.Root()); err != nil {
		return Change{}, fmt.Errorf("%s is not as expected, so nothing was changed: %w", path, err)
	}
	if after := file.Bytes(); !bytes.Equal(before, after) {
		change.New = after
		if target, _ := filepath.EvalSymlinks(path); strings.TrimSpace(string(after)) == "{}" && target == path {
			change.New = nil
		}
	}
	return change, nil
}

// setListed puts a string in an object's list, or takes it out.
func setListed(object jsonc.Node, key, item string, listed bool) error {
	at := slices.Index(listOf(object.Get(key)), item)
	if at >= 0 && !listed {
		object.Get(key).Delete(at)
		deleteIfEmpty(object, key)
	}
	if at >= 0 || !listed {
		return nil
	}
	list, err := object.Array(key)
	if err != nil {
		return err
	}
	return list.Append(item)
}

func listOf(list jsonc.Node) []string {
	items := make([]string, list.Len())
	for i := range items {
		items[i] = list.At(i).String()
	}
	return items
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// An Installed is a sayso hook that was found in a harness's settings.
type Installed struct {
	Scope Scope
	Path  string
	argv  []string
}

// Installed returns the sayso hooks that a harness would run here, the machine's first and the project's last.
func (m Machine) Installed(h Harness) ([]Installed, error) {
	var found []Installed
	for _, scope := range []Scope{Managed, User, Project} {
		path := m.path(h, scope)
		if path == "" || scope == Project && path == m.path(h, User) {
			continue
		}
		var argv []string
		if usesExtension(h) {
			file, err := planFor(path)
			if err != nil {
				return nil, err
			}
			argv = hook.ExtensionCommand(file.Old)
		} else {
			file, err := readJSON(path)
			if err != nil {
				return nil, err
			}
			argv = installedArgv(file.Root())
		}
		if argv != nil {
			found = append(found, Installed{Scope: scope, Path: path, argv: argv})
		}
	}
	return found, nil
}

// readJSON reads a settings file. One that does not exist is empty.
func readJSON(path string) (*jsonc.File, error) {
	change, err := planFor(path)
	if err != nil {
		return nil, err
	}
	file, err := jsonc.Parse(change.Old)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be parsed: %w", path, err)
	}
	return file, nil
}
