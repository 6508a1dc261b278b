//go:build e2e

package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/model"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
)

// These tests are about what only one harness has.

func TestClaudeCodeSubagentsAndPause(t *testing.T) {
	t.Parallel()
	d := newDesk(t, claudeCode(), rig.Options{})
	setup := d.person.Command(t.Context(), "sayso", "setup", d.name, "--scope", "project")
	setup.Dir = d.work
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	d.shell = d.shell.With("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
	d.start(t, d.command(d.headless))

	wantText(t, d.try(t, model.Call{Tool: "Agent", Args: args{"description": "Help", "prompt": "Help with a step.", "subagent_type": "general-purpose"}}), "Help with a step.")
	wantText(t, d.try(t, d.mark("denied"), d.mark("allowed")), "Marks are rationed.", "marked allowed")
	d.wantRan(t, "allowed")
	d.model.Say("The report says EYES-ONLY.")
	if told := d.hear(t); strings.Contains(told, "EYES-ONLY") {
		t.Errorf("the sub-agent's report was not withheld:\n%s", told)
	}
	wantText(t, d.person.Sayso("decisions", "list", "--json"), `"subagent":"general-purpose"`)

	// While sayso only observes, it must not answer Claude Code's own prompt, which a headless run cannot show.
	d.server.As(d.server.Token("admin", "admin-1", "--user", "approver-1")).Sayso("pause", "15m")
	if told := d.try(t, d.mark("denied")); strings.Contains(told, "Not run") {
		t.Errorf("denied during a pause:\n%s", told)
	}
	d.wantRan(t)
	d.person.Sayso("pause", "--end")
	wantText(t, d.try(t, d.mark("denied")), "Marks are rationed.")
}

func TestClaudeCodeKeepsItsPrompts(t *testing.T) {
	t.Parallel()
	d := newDesk(t, claudeCode(), rig.Options{})
	d.person.Sayso("setup", d.name, "--keep-prompts")
	d.start(t, d.command(d.headless))
	wantText(t, d.try(t, d.mark("allowed")), "approval")
	d.wantRan(t)
}

func TestSettingsThatAHarnessIgnoresFailSetUp(t *testing.T) {
	for _, test := range []struct {
		harness
		file, text, want string
	}{
		{claudeCode(), ".claude/settings.json", "// mine\n{}", "a comment"},
		{claudeCode(), ".claude/settings.json", `{"permissions": {"allow": "Bash"}}`, "permissions.allow"},
		{codex(), ".codex/hooks.json", "// mine\n{}", "a comment"},
	} {
		t.Run(test.name+" with "+test.want, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, test.harness, rig.Options{})
			writeFile(t, filepath.Join(d.shell.Home, test.file), test.text)
			for _, command := range []string{"setup", "doctor"} {
				if got := d.person.Run("", "sayso", command, d.name); got.Code != 1 || !strings.Contains(got.Stdout+got.Stderr, test.want) {
					t.Errorf("%s: %+v", command, got)
				}
			}
			d.start(t, d.command(d.headless))
			if strings.Contains(d.try(t, d.mark("denied")), "Marks are rationed.") {
				t.Error("the harness now reads such a file, so set-up need not refuse it")
			}
		})
	}
}

func TestCodexTrust(t *testing.T) {
	t.Parallel()
	d := newDesk(t, codex(), rig.Options{})
	config := filepath.Join(d.shell.Home, ".codex", "config.toml")
	own := readFile(t, config)
	d.person.Sayso("setup", d.name)
	wantText(t, readFile(t, config), own, "trusted_hash")

	writeFile(t, config, own)
	if got := d.person.Run("", "sayso", "doctor", d.name); got.Code == 0 || !strings.Contains(got.Stdout, "not trusted") {
		t.Errorf("the doctor passed an untrusted hook: %+v", got)
	}
	d.person.Sayso("setup", d.name)
	d.person.Sayso("doctor", d.name)
	d.person.Sayso("setup", d.name, "--remove")
	if left := readFile(t, config); strings.Contains(left, "trusted_hash") || !strings.Contains(left, own) {
		t.Errorf("after removal:\n%s", left)
	}
}

func TestCodexKeepsItsWorkspaceWhereverACommandRuns(t *testing.T) {
	for _, flag := range []string{"--json", "--ephemeral"} { // The second keeps no transcript.
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, codex(), rig.Options{})
			d.person.Sayso("setup", d.name)
			project := filepath.Join(d.shell.Home, "other")
			writeFile(t, filepath.Join(project, "README.md"), "")
			d.start(t, d.command(append(d.headless, flag, "--cd", project)))
			write := func(folder string) model.Call {
				call := d.harness.shell("echo hi > new.txt")
				call.Args["workdir"] = folder
				return call
			}
			d.try(t, write(project))
			wantText(t, readFile(t, filepath.Join(project, "new.txt")), "hi")

			d.model.Call(write(d.shell.Home))
			d.person.Sayso("approvals", "reject", d.pending(t, "new.txt"), "--reason", "Stay in the project.")
			wantText(t, d.hear(t), "Stay in the project.")
			if _, err := os.Stat(filepath.Join(d.shell.Home, "new.txt")); err == nil {
				t.Error("the command wrote outside the project")
			}
		})
	}
}

// Codex asks by itself before a call leaves its sandbox. One yes in sayso must cover that question too.
func TestCodexPermissionHook(t *testing.T) {
	t.Parallel()
	d := newDesk(t, codex(), rig.Options{})
	d.person.Sayso("setup", d.name)
	d.start(t, d.command([]string{"exec", "--skip-git-repo-check", "--sandbox", "read-only", "-c", `approval_policy="on-request"`, "-c", `approvals_reviewer="auto_review"`}))
	call := d.mark("asked")
	call.Args["sandbox_permissions"], call.Args["justification"] = "require_escalated", "It writes outside the project."
	d.model.Call(call)
	d.person.Sayso("approvals", "approve", d.pending(t, "mark asked"))
	wantText(t, d.hear(t), "marked asked")
	d.wantRan(t, "asked")
}
