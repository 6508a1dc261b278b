package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// SwitchedOff returns what keeps a harness from running a hook of some scope, if anything does.
func (m Machine) SwitchedOff(ctx context.Context, h Harness, scope Scope) error {
	if (h == ClaudeCode || h == Codex) && scope != oneRun {
		if err := ignored(ctx, h, m.path(h, scope)); err != nil {
			return err
		}
	}
	switch h {
	case ClaudeCode:
		paths := []string{m.path(h, Managed)}
		if scope != Managed {
			if path, on := firstSetting(paths, "allowManagedHooksOnly"); on == "true" {
				return fmt.Errorf("%s sets allowManagedHooksOnly", path)
			}
		}
		if scope == User || scope == Project {
			paths = append(paths, filepath.Join(m.folder(h, Project), "settings.local.json"), m.path(h, Project), m.path(h, User))
		}
		if path, on := firstSetting(paths, "disableAllHooks"); on == "true" {
			return fmt.Errorf("%s sets disableAllHooks", path)
		}
	case Gemini:
		paths := []string{m.path(h, Managed), m.path(h, Project), m.path(h, User)}
		if path, on := firstSetting(paths, "hooksConfig", "enabled"); on == "false" {
			return fmt.Errorf("%s sets hooksConfig.enabled to false", path)
		}
		for _, path := range paths {
			if file, err := readJSON(path); err == nil && slices.Contains(listOf(file.Root().Get("hooksConfig").Get("disabled")), geminiHookName) {
				return fmt.Errorf("%s lists %s in hooksConfig.disabled", path, geminiHookName)
			}
		}
	case Opencode:
		if m.Getenv("OPENCODE_PURE") != "" {
			return errors.New("OPENCODE_PURE is set, which skips every plugin")
		}
	}
	return nil
}

// ignored says why Claude Code or Codex would pass over the whole of a settings file.
func ignored(ctx context.Context, h Harness, path string) error {
	file, err := readJSON(path)
	if err != nil {
		return err
	}
	if !file.Standard() {
		return fmt.Errorf("%s has a comment or a trailing comma, for which %s ignores the whole file", path, h)
	}
	if h == ClaudeCode {
		if objection := claudeObjection(ctx, file.Bytes()); objection != "" {
			return fmt.Errorf("%s has a mistake (%s), for which %s ignores the whole file", path, objection, h)
		}
	}
	return nil
}

// geminiTrustsProject follows Gemini CLI's own rule: the setting for the nearest folder counts.
func (m Machine) geminiTrustsProject() bool {
	if forced := m.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced == "true" || forced == "false" {
		return forced == "true"
	}
	if _, on := firstSetting([]string{m.path(Gemini, Managed), m.path(Gemini, User)}, "security", "folderTrust", "enabled"); on == "false" {
		return true
	}
	file, err := readJSON(cmp.Or(m.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(m.folder(Gemini, User), "trustedFolders.json")))
	if err != nil {
		return false
	}
	trusted, longest := false, -1
	for i, path := range file.Root().Keys() {
		level, folder := file.Root().At(i).String(), path
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(path)
		}
		if below, err := filepath.Rel(folder, m.Project); err == nil && filepath.IsLocal(below) && len(path) > longest {
			trusted, longest = level == "TRUST_FOLDER" || level == "TRUST_PARENT", len(path)
		}
	}
	return trusted
}

// firstSetting returns the first file that has a setting, and its value there.
func firstSetting(paths []string, keys ...string) (path, value string) {
	for _, path := range paths {
		file, err := readJSON(path)
		if err != nil {
			continue
		}
		node := file.Root()
		for _, key := range keys {
			node = node.Get(key)
		}
		if node.Exists() {
			return path, node.String()
		}
	}
	return "", ""
}
