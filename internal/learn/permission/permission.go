// Package permission turns the permission lists of Claude Code and the prefix rules of Codex into Rego.
//
// An allow never comes out wider than it was written, and is left out where it would let anything run.
// A deny or an ask may come out wider, since it covers the other spellings of its command too.
package permission

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/policy"
)

const (
	pack = "imported"
	// MaxSize is the size of the largest file that is read, in bytes.
	MaxSize    = 1 << 20
	maxEntries = 5000
)

// A Note is about one entry of a file.
type Note struct {
	File  string `json:"file"`
	Entry string `json:"entry"`
	Text  string `json:"text"`
}

// Result is what came of an import.
type Result struct {
	// Rego is empty if nothing was carried over.
	Rego    string `json:"rego"`
	Carried int    `json:"carried"`
	// Left lists what could not be carried over, and Limited what was, but allows less than it did.
	Left    []Note `json:"left"`
	Limited []Note `json:"limited"`
}

// An Importer gathers the entries of one or more files.
type Importer struct {
	// Policy is what the rules will be loaded beside. Where it would ask about what an entry allows, an except is written.
	Policy *policy.Policy
	// Home is the user's home folder.
	Home string
	// Everywhere makes a project's entries hold in every workspace, and not just in that project's folder.
	Everywhere bool

	result Result
	rules  []regotext.Rule
	names  map[string]bool
	seen   map[string]bool
	// file and project are those of the entries at hand. project is empty for a user's own file.
	file, project string
}

// An entry is one line of a list, on its way to being a rule.
type entry struct {
	text string
	// set is allow, ask or deny.
	set    string
	reason string
}

// Read adds the entries of a file: JSON is Claude Code's settings, and anything else Codex's rules. path is absolute.
func (im *Importer) Read(ctx context.Context, path string, data []byte) error {
	if len(data) > MaxSize {
		return fmt.Errorf("%s is larger than %d MB, so it is no list of permissions", path, MaxSize>>20)
	}
	if im.names == nil {
		im.names, im.seen = map[string]bool{}, map[string]bool{}
		for _, rule := range im.Policy.Rules() {
			im.names[strings.TrimPrefix(rule.ID, pack+".")] = true
		}
	}
	im.file, im.project = path, ""
	for _, folder := range []string{"/.claude/", "/.codex/"} {
		if i := strings.LastIndex(path, folder); i > 0 && path[:i] != im.Home {
			im.project = path[:i]
		}
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	read := im.readCodex
	if strings.EqualFold(filepath.Ext(path), ".json") || bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		read = im.readClaude
	}
	if err := read(ctx, data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(im.rules) > maxEntries {
		return fmt.Errorf("%s: more than %d rules would come of it: import a part at a time", path, maxEntries)
	}
	return ctx.Err()
}

// Result returns the Rego for all that was read.
func (im *Importer) Result() (result Result, err error) {
	result = im.result
	result.Left, result.Limited = append([]Note{}, result.Left...), append([]Note{}, result.Limited...)
	if len(im.rules) > 0 {
		result.Rego, err = regotext.File(pack, "Written by `sayso policy import`. Read it before you rely on it.", im.rules)
	}
	return result, err
}

func (im *Importer) leave(entry, why string) {
	im.result.Left = append(im.result.Left, Note{im.file, secret.Mask(entry), why})
}

// add writes an entry's rule. An allow that asks would outrank becomes an except for each of those, the waived.
func (im *Importer) add(e entry, name string, tests []string, waived ...string) {
	if secret.Mask(e.text) != e.text {
		im.leave(e.text, "It holds a secret, which must not go into a policy.")
		return
	}
	im.result.Carried++
	if im.project != "" && !im.Everywhere {
		tests = append(slices.Clip(tests), regotext.Within("input.call.workspace", im.project))
	}
	key := e.set + "\n" + strings.Join(tests, "\n")
	if im.seen[key] {
		return
	}
	im.seen[key] = true
	reason := e.reason
	if reason == "" {
		reason = fmt.Sprintf("Your permission settings have %s under %s.", e.text, e.set)
	}
	if e.set != "allow" {
		name = e.set + " " + name
	}
	if len(waived) == 0 {
		im.rules = append(im.rules, regotext.Rule{Set: e.set, ID: regotext.Name(name, im.names), Reason: reason, Body: tests})
	}
	for _, rule := range slices.Compact(slices.Sorted(slices.Values(waived))) {
		id := regotext.Name(name, im.names)
		im.rules = append(im.rules, regotext.Rule{Set: "except", ID: id, Waives: rule, Reason: reason, Body: tests})
	}
}

// try judges a call in a project of no particular name.
func (im *Importer) try(ctx context.Context, server, tool string, arguments map[string]string) policy.Judgment {
	text, _ := json.Marshal(arguments) // Strings encode.
	return im.Policy.Judge(ctx, policy.Input{Call: policy.Call{
		Server: server, Tool: tool, Arguments: text, Cwd: "/home/dev/project", Home: "/home/dev",
		Git: policy.Git{Branch: "topic", Upstream: "topic", Remote: "origin"},
	}})
}

// waivable returns the shipped asks on one action that an allow stands for. The policy's own asks stay, as do those
// on secrets, root and disguised commands.
func waivable(j policy.Judgment, action int) (rules []string) {
	for _, r := range j.Reasons {
		pack, _, _ := strings.Cut(r.Rule, ".")
		if r.Set == "ask" && r.Action == action && strings.HasPrefix(r.File, "std/") &&
			!slices.Contains([]string{"secrets", "shell", "gate", "sessions"}, pack) && r.Rule != "system.privileged" {
			rules = append(rules, r.Rule)
		}
	}
	return rules
}

// waivers is [waivable], and notes the rules that still stop the entry's call.
func (im *Importer) waivers(e entry, j policy.Judgment, action int) []string {
	waived := waivable(j, action)
	var kept []string
	for _, r := range j.Reasons {
		if r.Set != "rewrite" && (r.Action != action || r.Rule != policy.RuleUnresolved && !slices.Contains(waived, r.Rule)) {
			kept = append(kept, r.Rule)
		}
	}
	if slices.Sort(kept); kept != nil {
		note := "It is still stopped by " + strings.Join(slices.Compact(kept), ", ") + "."
		im.result.Limited = append(im.result.Limited, Note{im.file, secret.Mask(e.text), note})
	}
	return waived
}
