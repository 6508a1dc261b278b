//go:build e2e

package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
)

// startRun starts the harness through `sayso run`, from a shell that holds a person's token.
func (d *desk) startRun(t *testing.T, flags ...string) string {
	argv := slices.Concat([]string{"run"}, flags, []string{"--", d.program}, d.headless, []string{task})
	return d.start(t, d.person.With("A_COPY="+d.server.Token("viewer", "viewer-1")).Command(context.Background(), "sayso", argv...))
}

func TestStrictRun(t *testing.T) {
	for _, h := range harnesses() {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			if h.name == "codex" {
				h.headless = append(h.headless, "-c", "model_reasoning_effort=low") // This must not displace the hooks.
			}
			d := newDesk(t, h, rig.Options{})
			d.person = d.person.With("GITHUB_SHA=0") // Gemini CLI then hides most variables from its hooks.
			output := d.startRun(t, "--strict")
			wantText(t, d.try(t, d.mark("denied"), d.mark("original"), d.mark("env"), d.mark("leak")), "Marks are rationed.", "marked rewritten", "SAYSO_MASKED_")
			d.wantRan(t, "env", "leak", "rewritten")
			if status := d.finish(t); status != 0 {
				t.Errorf("sayso run exited with %d: %s", status, readFile(t, output))
			}

			if env := readFile(t, filepath.Join(d.shell.Home, "env")); strings.Contains(env, "sayso_") || strings.Contains(env, "SAYSO_TOKEN") {
				t.Errorf("a token is in the environment of the agent's commands:\n%s", env)
			}
			var login struct{ Token string }
			if err := json.Unmarshal([]byte(readFile(t, filepath.Join(d.shell.Home, "login"))), &login); err != nil {
				t.Fatal(err)
			}
			wantText(t, d.server.As(login.Token).Run("", "sayso-hook", "sh", "-c", "true").Stderr, "did not accept the token")
			wantText(t, d.person.Run("", "sayso", "doctor", h.name).Stdout, "not installed")
		})
	}
}

// With the user's own hook installed too, each call must still be checked once, or a strict session would refuse it.
func TestStrictRunBesideAnInstalledHook(t *testing.T) {
	for _, h := range []harness{claudeCode(), codex(), gemini(), pi()} {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, h, rig.Options{})
			d.person.Sayso("setup", h.name)
			writeFile(t, filepath.Join(d.work, ".claude", "settings.json"), `{"disableAllHooks": true}`)
			output := d.startRun(t, "--strict", "--session", "run-1")
			wantText(t, d.try(t, d.mark("allowed")), "marked allowed")
			if status := d.finish(t); status != 0 {
				t.Errorf("sayso run exited with %d: %s", status, readFile(t, output))
			}
			if record := d.person.Sayso("decisions", "list", "--json"); strings.Count(record, "\n") != 1 || !strings.Contains(record, `"run-1"`) {
				t.Errorf("want one call and one result in the session run-1:\n%s", record)
			}
		})
	}
}

func TestStrictRunNamesACallThatNeverFinished(t *testing.T) {
	t.Parallel()
	d := newDesk(t, pi(), rig.Options{})
	output := d.startRun(t, "--strict")
	d.model.Call(d.mark("crash"))
	if _, err := d.model.Listen(d.running); err == nil || d.exit.Success() {
		t.Fatal("the run went on, or ended well")
	}
	wantText(t, readFile(t, output), "the strict session failed", "mark crash (call call_1)")
}

func TestRunRefusesWhatItCannotGate(t *testing.T) {
	t.Parallel()
	d := newDesk(t, claudeCode(), rig.Options{})
	for _, line := range []string{"mark allowed", "claude --bare -p x", "opencode --pure run x", "codex exec --disable hooks x", "gemini --sandbox -p x"} {
		got := d.person.Run("", "sayso", append([]string{"run", "--"}, strings.Fields(line)...)...)
		if got.Code == 0 || !strings.Contains(got.Stderr, "cannot be gated") {
			t.Errorf("sayso run -- %s: %+v", line, got)
		}
	}
	wantText(t, d.person.Run("", "sayso", "run", "--", "gemini", "-p", "x").Stderr, "does not trust")
	d.server.Kill()
	wantText(t, fmt.Sprint(d.person.Run("", "sayso", "run", "--", "claude", "-p", "x")), "was not started", "sayso serve")
	d.wantRan(t)
	d.wantNeverSent(t, "{")
}
