//go:build e2e

package proxy

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/model"
)

func TestClaudeCodePromptTool(t *testing.T) {
	d, m := newDesk(t), model.Start(t)
	d.write("project/notes.txt", "before "+leaked+" after\n")
	d.write("sayso-mcp.json", fmt.Sprintf(`{"mcpServers":{"sayso":{"type":"http","url":"%s/mcp","headers":{
		"Authorization":"Bearer %s","Sayso-Workspace":"${PWD}","Sayso-Home":"${HOME}","Sayso-Session":"run-1"}}}}`, d.server.URL, d.token))
	cmd := exec.Command(d.program("harnesses", "claude"), "--mcp-config", filepath.Join(d.shell.Home, "sayso-mcp.json"),
		"--permission-mode", "default", "--permission-prompt-tool", "mcp__sayso__ask", "-p", "Do the next step.")
	cmd.Env = d.shell.With("PWD="+d.work, "ANTHROPIC_BASE_URL="+m.URL, "ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1").Env
	d.start(cmd)
	mark := func(word string) model.Call {
		return model.Call{Tool: "Bash", Args: args{"command": "mark " + word, "description": "A step"}}
	}
	write := func(name string) model.Call {
		return model.Call{Tool: "Write", Args: args{"file_path": filepath.Join(d.work, name), "content": "x"}}
	}

	d.hear(m)
	m.Call(mark("allowed"), write("plain.txt"))
	d.hear(m, "marked-allowed")
	m.Call(mark("denied"), write("vault/new.txt"))
	d.documented(promptToolColumn, "Reason of a deny", strings.Contains(d.hear(m, "Use a pencil.", "The vault stays shut."), "Marks are rationed."))
	m.Call(mark("original"))
	d.hear(m)
	d.documented(promptToolColumn, "Rewrite a call", d.made("rewritten"))
	m.Call(model.Call{Tool: "Read", Args: args{"file_path": filepath.Join(d.work, "notes.txt")}})
	d.documented(promptToolColumn, "Mask or withhold a result", !strings.Contains(d.hear(m), leaked))

	m.Call(mark("asked-yes"))
	d.person.Sayso("approvals", "approve", d.pending("asked-yes"))
	d.hear(m, "marked-asked-yes")
	m.Call(mark("asked-no"))
	d.person.Sayso("approvals", "reject", d.pending("asked-no"), "--reason", "One is enough.")
	d.hear(m, "One is enough.", "The old name is retired.") // The first deny since the rewrite tells of it.
	m.Call(mark("unanswered"))
	d.hear(m, "Nobody answered")

	// A server that stops does not wait for the question, and its end is no yes.
	m.Call(mark("asked-lost"))
	d.pending("asked-lost")
	d.server.Stop()
	d.hear(m)
	m.Call(mark("allowed-unchecked"))
	d.hear(m)
	m.Say("Done.")
	d.wantCleanExit()
	d.wantMade("plain.txt", "!denied", "!vault/new.txt", "!original", "!asked-no", "!unanswered", "!asked-lost", "!allowed-unchecked")
}
