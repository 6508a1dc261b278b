// Package setup wires harnesses to a gate: it installs and removes their hooks, gets their tokens, checks that the
// wiring works, and gates a single run with no change to the user's settings.
//
// Nothing is written while it plans. A plan is a list of [Change]s, so that a file which cannot be parsed stops
// everything, and a dry run shows exactly what a real one does.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A Harness is a coding agent that sayso can gate. Its value is the name that sayso-hook and the stored login have.
type Harness string

// The harnesses.
const (
	ClaudeCode Harness = "claude-code"
	Codex      Harness = "codex"
	Gemini     Harness = "gemini"
	Pi         Harness = "pi"
	Opencode   Harness = "opencode"
)

// Harnesses returns them all.
func Harnesses() []Harness { return []Harness{ClaudeCode, Codex, Gemini, Pi, Opencode} }

// ParseHarness takes a harness's name or its program's, in any letter case.
func ParseHarness(name string) (Harness, error) {
	for _, h := range Harnesses() {
		if strings.EqualFold(name, string(h)) || strings.EqualFold(name, h.Program()) {
			return h, nil
		}
	}
	return "", fmt.Errorf("%q is not a harness that sayso knows: choose claude-code, codex, gemini, pi or opencode", name)
}

// Program returns the name of the harness's program.
func (h Harness) Program() string {
	if h == ClaudeCode {
		return "claude"
	}
	return string(h)
}

// A Scope says whose settings hold a hook.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Managed Scope = "managed" // machine-wide
)

// A Machine says where things are.
type Machine struct {
	Home    string // the user's home folder
	Project string // the folder of the project's settings
	Root    string // stands in for / in machine-wide paths, to build an image; empty means /
	Getenv  func(string) string
}

// ThisMachine returns the places of the running process. On Windows it fails: a hook's command line would not parse
// there, upon which Gemini CLI runs the tool, and the rules would not know the paths.
func ThisMachine() (Machine, error) {
	if runtime.GOOS == "windows" {
		return Machine{}, errors.New("sayso cannot gate an agent that runs on Windows itself, since its hooks and rules need POSIX shells and paths: run the agent and this command under WSL")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, fmt.Errorf("finding your home folder: %w", err)
	}
	project, err := os.Getwd()
	if err != nil {
		return Machine{}, fmt.Errorf("finding the current folder: %w", err)
	}
	return Machine{Home: home, Project: project, Getenv: os.Getenv}, nil
}

// Found returns the harnesses whose program is on PATH or that have settings in the user's home.
func (m Machine) Found() []Harness {
	var found []Harness
	for _, h := range Harnesses() {
		_, noProgram := exec.LookPath(h.Program())
		_, noFolder := os.Stat(m.folder(h, User))
		if noProgram == nil || noFolder == nil {
			found = append(found, h)
		}
	}
	return found
}

// path returns the file that holds a harness's hook. It is empty if the harness has no such scope.
func (m Machine) path(h Harness, scope Scope) string {
	folder := m.folder(h, scope)
	switch {
	case folder == "":
		return ""
	case h == ClaudeCode && scope == Managed:
		return filepath.Join(folder, "managed-settings.json")
	case h == Codex:
		return filepath.Join(folder, "hooks.json")
	case h == Pi:
		return filepath.Join(folder, "extensions", "sayso.ts")
	case h == Opencode && scope == Managed:
		return filepath.Join(folder, "sayso.ts")
	case h == Opencode:
		return filepath.Join(folder, "plugins", "sayso.ts")
	default:
		return filepath.Join(folder, "settings.json")
	}
}

func (m Machine) folder(h Harness, scope Scope) string {
	switch scope {
	case Project:
		return filepath.Join(m.Project, "."+h.Program())
	case Managed:
		if folder := managedFolder(h); folder != "" {
			return filepath.Join(m.Root, folder)
		}
		return ""
	}
	switch h {
	case ClaudeCode:
		return cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(m.Home, ".claude"))
	case Codex:
		return cmp.Or(m.Getenv("CODEX_HOME"), filepath.Join(m.Home, ".codex"))
	case Gemini:
		return filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.Home), ".gemini")
	case Pi:
		return cmp.Or(m.Getenv("PI_CODING_AGENT_DIR"), filepath.Join(m.Home, ".pi", "agent"))
	default:
		return filepath.Join(m.xdgConfig(), "opencode")
	}
}

func (m Machine) xdgConfig() string {
	return cmp.Or(m.Getenv("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config"))
}

func managedFolder(h Harness) string {
	if runtime.GOOS == "darwin" && h != Codex && h != Pi {
		return "/Library/Application Support/" + map[Harness]string{ClaudeCode: "ClaudeCode", Gemini: "GeminiCli", Opencode: "opencode"}[h]
	}
	return map[Harness]string{ClaudeCode: "/etc/claude-code", Codex: "/etc/codex", Gemini: "/etc/gemini-cli", Opencode: "/etc/opencode"}[h]
}
