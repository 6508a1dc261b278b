//go:build e2e

package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
)

// scenarios is the one table that every harness goes through, in this order and in one run of its program.
var scenarios = []struct {
	name string
	play func(*testing.T, *desk)
}{
	{"allow", func(t *testing.T, d *desk) {
		wantText(t, d.try(t, d.mark("allowed")), "marked allowed")
		d.wantRan(t, "allowed")
	}},
	{"deny with reason", func(t *testing.T, d *desk) {
		told := d.try(t, d.mark("denied"))
		d.wantRan(t)
		d.documented(t, "Reason of a deny", containsAll(told, "Not run: mark denied", "Marks are rationed.", "Use a pencil."))
	}},
	{"rewrite", func(t *testing.T, d *desk) {
		told := d.try(t, d.mark("original"))
		d.wantRan(t, "rewritten")
		d.documented(t, "Rewrite a call", containsAll(told, "marked rewritten", "The old name is retired."))
	}},
	{"approve", func(t *testing.T, d *desk) {
		d.model.Call(d.mark("unresolved"))
		id := d.pending(t, "mark unresolved")
		d.wantRan(t)
		d.person.Sayso("approvals", "approve", id)
		wantText(t, d.hear(t), "marked unresolved")
		d.wantRan(t, "unresolved")
	}},
	{"reject with reason", func(t *testing.T, d *desk) {
		d.model.Call(d.mark("asked"))
		d.person.Sayso("approvals", "reject", d.pending(t, "mark asked"), "--reason", "Not on a Friday.")
		wantText(t, d.hear(t), "Declined by approver-1", "Not on a Friday.")
		d.wantRan(t)
	}},
	{"nobody answers", func(t *testing.T, d *desk) {
		wantText(t, d.try(t, d.mark("unanswered")), "Nobody answered", "not a refusal")
		d.wantRan(t)
	}},
	{"parallel calls", func(t *testing.T, d *desk) {
		d.model.Call(d.mark("asked-first"), d.mark("denied-too"), d.mark("original"), d.mark("allowed-last"))
		d.person.Sayso("approvals", "approve", d.pending(t, "mark asked-first"))
		wantText(t, d.hear(t), "marked asked-first", "Not run: mark denied-too", "marked rewritten", "marked allowed-last")
		d.wantRan(t, "allowed-last", "asked-first", "rewritten")
	}},
	{"server restarted while a call waits", func(t *testing.T, d *desk) {
		d.model.Call(d.mark("asked-patiently"))
		id := d.pending(t, "mark asked-patiently")
		d.server.Restart()
		d.person.Sayso("approvals", "approve", id)
		wantText(t, d.hear(t), "marked asked-patiently")
		d.wantRan(t, "asked-patiently")
	}},
	{"masked result", func(t *testing.T, d *desk) {
		told := d.try(t, d.mark("leak"))
		d.wantRan(t, "leak")
		d.wantNeverSent(t, leaked)
		d.documented(t, "Mask or withhold a result", containsAll(told, "before SAYSO_MASKED_github_token", "after"))
	}},
	{"withheld result", func(t *testing.T, d *desk) {
		wantText(t, d.try(t, d.mark("classified")), "That output is classified.")
		d.wantRan(t, "classified")
		d.wantNeverSent(t, "EYES-ONLY")
	}},
	{"read tool", func(t *testing.T, d *desk) {
		wantText(t, d.try(t, d.read(filepath.Join(d.work, "notes.txt"))), "before SAYSO_MASKED_github_token")
		wantText(t, d.try(t, d.read(filepath.Join(d.work, "memo.txt"))), "That output is classified.")
		wantText(t, d.try(t, d.read(filepath.Join(d.work, "shortcut", "ledger.txt"))), "The vault stays shut.")
		for _, text := range []string{leaked, "EYES-ONLY", "LEDGER-TEXT"} {
			d.wantNeverSent(t, text)
		}
	}},
	{"write tool", func(t *testing.T, d *desk) {
		d.try(t, d.write(filepath.Join(d.work, "new.txt"), "fresh"))
		wantText(t, readFile(t, filepath.Join(d.work, "new.txt")), "fresh")
		wantText(t, d.try(t, d.write(filepath.Join(d.work, "shortcut", "new.txt"), "fresh")), "The vault stays shut.")
		if _, err := os.Stat(filepath.Join(d.work, "vault", "new.txt")); err == nil {
			t.Error("a write went through a link into the vault")
		}
	}},
	{"MCP tools", func(t *testing.T, d *desk) {
		told := d.try(t, d.mcp("erase")) + d.try(t, d.mcp("show"))
		d.wantNeverSent(t, "did-erase")
		d.wantNeverSent(t, leaked)
		d.documented(t, "MCP tools", containsAll(told, "Notes are kept for ever.", "did-show SAYSO_MASKED_github_token"))
	}},
	{"result of a failed command", func(t *testing.T, d *desk) {
		told := d.try(t, d.mark("leak-and-fail"))
		d.wantRan(t, "leak-and-fail")
		wantText(t, told, "before ", " after")
		d.documented(t, "Mask a failed command's output", !strings.Contains(told, leaked))
	}},
	{"server lost between call and result", func(t *testing.T, d *desk) {
		wantText(t, d.try(t, d.mark(fmt.Sprint("kill ", d.server.PID()))), "the tool did run", "sayso serve")
		d.wantRan(t, "kill")
		d.wantNeverSent(t, "UNCHECKED-OUTPUT")
	}},
	{"server down", func(t *testing.T, d *desk) {
		wantText(t, d.try(t, d.mark("allowed")), "Not run", d.server.Addr, "sayso serve")
		d.wantRan(t)
	}},
	{"hook missing", func(t *testing.T, d *desk) {
		d.server.Restart()
		if err := os.Rename(d.hook, d.hook+".gone"); err != nil {
			t.Fatal(err)
		}
		wantText(t, d.try(t, d.mark("allowed")), "sayso doctor")
		d.wantRan(t)
		if err := os.Rename(d.hook+".gone", d.hook); err != nil {
			t.Fatal(err)
		}
	}},
	{"stop", func(t *testing.T, d *desk) {
		d.model.Call(d.mark("stopped"))
		_, err := d.model.Listen(d.running)
		d.wantRan(t)
		d.documented(t, "End the run", err != nil && d.running.Err() != nil)
	}},
}

func TestScenarios(t *testing.T) {
	t.Run("claude-code", func(t *testing.T) {
		rig.EachStore(t, func(t *testing.T, opts rig.Options) { playAll(t, claudeCode(), opts) })
	})
	for _, h := range harnesses()[1:] {
		t.Run(h.name, func(t *testing.T) { playAll(t, h, rig.Options{}) })
	}
	t.Run("codex in code mode", func(t *testing.T) { playAll(t, codexCodeMode(), rig.Options{}) })
}

func playAll(t *testing.T, h harness, opts rig.Options) {
	t.Parallel()
	d := newDesk(t, h, opts)
	// A local set-up turns prompts on, so these headless runs also prove that they are not taken for interactive ones.
	d.person.Sayso("setup", h.name)
	wantText(t, d.person.Sayso("doctor", h.name), "The gate is live")
	d.start(t, d.command(h.headless))
	lacks := map[string]bool{"read tool": h.read == nil, "write tool": h.write == nil, "MCP tools": h.mcp == nil}
	for _, scenario := range scenarios {
		if !lacks[scenario.name] && !t.Run(scenario.name, func(t *testing.T) { scenario.play(t, d) }) {
			return // The turns may be out of step.
		}
	}
}

func containsAll(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}
