package setup

import (
	"slices"

	"github.com/sayso-gate/sayso/internal/setup/jsonc"
)

// A group is one entry under an event in the settings of Claude Code, Codex and Gemini CLI.
type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Name          string `json:"name,omitempty"`
	Type          string `json:"type"`
	Command       string `json:"command"`
	Timeout       int64  `json:"timeout"`
	OnFailure     string `json:"onFailure,omitempty"`
	StatusMessage string `json:"statusMessage,omitempty"`
}

// geminiHookName is what Gemini CLI lists the hook as, and what its settings can switch off.
const geminiHookName = "sayso"

// events returns the events that a harness's hook handles. The first is the one before a call.
func events(h Harness, argv []string) []string {
	switch {
	case h == Gemini:
		return []string{"BeforeTool", "AfterTool"}
	case h == Codex:
		return []string{"PreToolUse", "PermissionRequest", "PostToolUse"}
	case hasFlag(argv, "--prompt"):
		return []string{"PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"}
	default:
		return []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"}
	}
}

func groupFor(h Harness, argv []string) group {
	hook := handler{Type: "command", Command: shellLine(argv)}
	if h == Gemini {
		hook.Name, hook.Timeout = geminiHookName, hookTimeout.Milliseconds()
		return group{Matcher: ".*", Hooks: []handler{hook}}
	}
	hook.Timeout, hook.OnFailure, hook.StatusMessage = int64(hookTimeout.Seconds()), "block", "Asking sayso"
	return group{Matcher: "*", Hooks: []handler{hook}}
}

// addHooks makes argv the one sayso hook in a harness's settings. An entry that is already right stays where it is,
// because Codex ties its trust to an entry's position.
func addHooks(root jsonc.Node, h Harness, argv []string) error {
	want, names := groupFor(h, argv), events(h, argv)
	if _, err := root.Object("hooks"); err != nil {
		return err
	}
	kept := map[string]bool{}
	prune(root.Get("hooks"), func(event string, entry jsonc.Node) bool {
		keep := !kept[event] && slices.Contains(names, event) && entry.Equal(want)
		kept[event] = kept[event] || keep
		return keep
	})
	for _, event := range names {
		if kept[event] {
			continue
		}
		list, err := root.Get("hooks").Array(event)
		if err != nil {
			return err
		}
		if err := list.Append(want); err != nil {
			return err
		}
	}
	return nil
}

// removeHooks takes every sayso hook out of a harness's settings.
func removeHooks(root jsonc.Node) {
	if prune(root.Get("hooks"), func(string, jsonc.Node) bool { return false }) {
		deleteIfEmpty(root, "hooks")
	}
}

// prune deletes sayso's hooks, but for those in entries to keep, along with what held nothing else.
// It reports whether it deleted any.
func prune(hooks jsonc.Node, keep func(event string, entry jsonc.Node) bool) (pruned bool) {
	for i, event := range slices.Backward(hooks.Keys()) {
		list, touched := hooks.At(i), false
		for j := list.Len() - 1; j >= 0; j-- {
			if keep(event, list.At(j)) {
				continue
			}
			handlers := list.At(j).Get("hooks")
			before := handlers.Len()
			for k := before - 1; k >= 0; k-- {
				if hookArgv(handlers.At(k).Get("command").String()) != nil {
					handlers.Delete(k)
					touched = true
				}
			}
			if before > 0 && handlers.Len() == 0 {
				list.Delete(j)
			}
		}
		if touched && list.Len() == 0 {
			hooks.Delete(i)
		}
		pruned = pruned || touched
	}
	return pruned
}

func deleteIfEmpty(object jsonc.Node, key string) {
	if at := slices.Index(object.Keys(), key); at >= 0 && object.At(at).Len() == 0 {
		object.Delete(at)
	}
}

// installedArgv returns the words of the first sayso hook in a harness's settings, or nil.
func installedArgv(root jsonc.Node) []string {
	hooks := root.Get("hooks")
	for i := range hooks.Keys() {
		for j := range hooks.At(i).Len() {
			handlers := hooks.At(i).At(j).Get("hooks")
			for k := range handlers.Len() {
				if argv := hookArgv(handlers.At(k).Get("command").String()); argv != nil {
					return argv
				}
			}
		}
	}
	return nil
}
