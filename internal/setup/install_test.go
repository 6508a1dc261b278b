package setup

import (
	"encoding/xml"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func scratchMachine(t *testing.T, env map[string]string) Machine {
	return Machine{Home: t.TempDir(), Project: t.TempDir(), Root: t.TempDir(), Getenv: func(name string) string { return env[name] }}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func text(path string) string {
	data, _ := os.ReadFile(path) // A missing file is empty.
	return string(data)
}

// applier returns a function that applies a plan and reports whether that changed anything.
func applier(t *testing.T) func([]Change, error) bool {
	return func(changes []Change, err error) bool {
		t.Helper()
		for _, change := range changes {
			err = errors.Join(err, change.Apply())
		}
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(changes, Change.Needed)
	}
}

var testHook = Hook{Program: "/opt/it's here/$HOME/sayso-hook", Login: "test", Prompt: true}

func TestInstallAndRemoveInEveryScope(t *testing.T) {
	apply := applier(t)
	for _, h := range Harnesses() {
		for _, scope := range []Scope{User, Project, Managed} {
			m := scratchMachine(t, nil)
			if !m.Supports(h, scope) {
				continue
			}
			if !apply(m.Install(h, scope, testHook)) || apply(m.Install(h, scope, testHook)) {
				t.Errorf("%s, %s: only the first install should change anything", h, scope)
			}
			if found, err := m.Installed(h); err != nil || len(found) != 1 || found[0].Scope != scope || !slices.Equal(found[0].argv, testHook.argv(h)) {
				t.Errorf("%s, %s: found %+v, %v", h, scope, found, err)
			}
			apply(m.Remove(h, scope))
			if left, _ := os.ReadDir(filepath.Dir(m.path(h, scope))); len(left) > 0 {
				t.Errorf("%s, %s: removal left %v", h, scope, left)
			}
		}
	}
}

func TestEverythingElseIsKept(t *testing.T) {
	const own = "\uFEFF{\r\n\t// mine\r\n\t\"big\": 18446744073709551615,\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n" +
		"\t\t\t{\"hooks\": [{\"command\": \"echo sayso-hook codex\"}]} // audit\r\n\t\t],\r\n\t\t\"Stop\": []\r\n\t}\r\n}\r\n"
	m, apply := scratchMachine(t, nil), applier(t)
	dotfile, path := filepath.Join(m.Home, "dotfiles.json"), m.path(ClaudeCode, User)
	put(t, dotfile, own)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(dotfile, path)); err != nil {
		t.Fatal(err)
	}

	apply(m.Install(ClaudeCode, User, testHook))
	apply(m.Install(ClaudeCode, User, Hook{Program: "sayso-hook"}))
	if got := text(dotfile); strings.Count(got, `"sayso-hook claude-code`) != 3 || strings.Contains(got, "/opt") || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("after a second install with other settings:\n%s", got)
	}
	apply(m.Remove(ClaudeCode, User))
	if info, err := os.Stat(dotfile); err != nil || info.Mode().Perm() != 0o600 || text(dotfile) != own {
		t.Errorf("after removal (%v):\n%q", err, text(dotfile))
	}
}

func TestAFileThatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, test := range []struct {
		harness    Harness
		text, want string
	}{
		{ClaudeCode, "{\n\"a\": }", "line 2"},
		{Codex, `{"hooks": []}`, "not an object"},
		{Gemini, `{"hooks": {"AfterTool": {}}}`, "not a list"},
		{Pi, "export default function () {}", "not written by sayso"},
	} {
		m := scratchMachine(t, nil)
		put(t, m.path(test.harness, User), test.text)
		if _, err := m.Install(test.harness, User, testHook); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.harness, err, test.want)
		}
	}
}

func TestAChangeDoesNotOverwriteANewerOne(t *testing.T) {
	m := scratchMachine(t, nil)
	changes, err := m.Install(Codex, User, testHook)
	put(t, m.path(Codex, User), "{}")
	if err != nil || changes[0].Apply() == nil || text(m.path(Codex, User)) != "{}" {
		t.Errorf("the file was overwritten (%v)", err)
	}
}

func TestTheCommandLineSurvivesAShell(t *testing.T) {
	program := filepath.Join(t.TempDir(), `it's "a" $PATH; \ `+"`x`", "sayso-hook")
	put(t, program, "#!/bin/sh\necho \"$1\"")
	line := shellLine([]string{program, "a  b"})
	if output, err := exec.Command("sh", "-c", line).Output(); len(output) > 0 || err == nil || err.Error() != "exit status 2" {
		t.Errorf("a hook that cannot start gave %q, %v", output, err)
	}
	if err := os.Chmod(program, 0o700); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("sh", "-c", line).Output(); err != nil || string(output) != "a  b\n" || hookArgv(line)[0] != program {
		t.Errorf("%s gave %q, %v, and reads back as %q", line, output, err, hookArgv(line))
	}
}

func TestSettingsThatSwitchHooksOff(t *testing.T) {
	t.Setenv("PATH", "") // No harness is there to be asked.
	for _, test := range []struct {
		harness   Harness
		in        Scope
		text      string
		hook      Scope
		wantFault bool
	}{
		{ClaudeCode, Project, `{"disableAllHooks": true}`, User, true},
		{ClaudeCode, Project, `{"disableAllHooks": true}`, Managed, false},
		{ClaudeCode, Managed, `{"allowManagedHooksOnly": true}`, oneRun, true},
		{ClaudeCode, Managed, `{"allowManagedHooksOnly": true}`, Managed, false},
		{ClaudeCode, User, "// mine\n{}", User, true},
		{Codex, User, `{"hooks": {},}`, User, true},
		{Gemini, User, "// mine\n{}", User, false},
		{Gemini, Project, `{"hooksConfig": {"enabled": false}}`, oneRun, true},
		{Gemini, User, `{"hooksConfig": {"disabled": ["sayso"]}}`, Managed, true},
		{Gemini, User, `{"hooksConfig": {"disabled": ["other"]}}`, User, false},
	} {
		m := scratchMachine(t, nil)
		put(t, m.path(test.harness, test.in), test.text)
		if err := m.SwitchedOff(t.Context(), test.harness, test.hook); (err != nil) != test.wantFault {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestGeminiTrust(t *testing.T) {
	for folders, want := range map[string]bool{
		`{}`:                              false,
		`{"/work": "TRUST_FOLDER"}`:       true,
		`{"/work/ap": "TRUST_FOLDER"}`:    false,
		`{"/work/other": "TRUST_PARENT"}`: true,
		`{"/work/app": "DO_NOT_TRUST", "/work": "TRUST_FOLDER"}`: false,
	} {
		m := scratchMachine(t, nil)
		m.Project = "/work/app"
		put(t, filepath.Join(m.Home, ".gemini", "trustedFolders.json"), folders)
		if got := m.geminiTrustsProject(); got != want {
			t.Errorf("%s: got %v", folders, got)
		}
	}
}

func TestServiceFilesKeepPathsWhole(t *testing.T) {
	argv := []string{`/my "apps"/100%/$x/<sayso>`, "serve"}
	if unit, want := string(systemdUnit(argv, nil)), `ExecStart="/my \"apps\"/100%%/$$x/<sayso>" "serve"`; !strings.Contains(unit, want) {
		t.Errorf("want %s in:\n%s", want, unit)
	}
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal(launchdAgent(argv, nil, "/log"), &plist); err != nil || !slices.Equal(plist.Arguments, argv) {
		t.Errorf("the agent runs %q (%v)", plist.Arguments, err)
	}
}
