//go:build e2e

package proxy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	"github.com/sayso-gate/sayso/internal/rpctest"
)

func TestFilesystemServer(t *testing.T) {
	d := newDesk(t)
	d.write("project/notes.txt", "before "+leaked+" after\n")
	d.write("project/memo.txt", "EYES-ONLY\n")
	if err := os.Symlink("vault", filepath.Join(d.work, "shortcut")); err != nil {
		t.Fatal(err)
	}
	client := d.proxy("mcp", "--", d.program("mcp-filesystem", "mcp-server-filesystem"), d.work)
	client.Send(`{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	client.Next("serverInfo")
	client.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	client.Send(`{"jsonrpc":"2.0","id":"l","method":"tools/list"}`)
	client.Next("write_file", "outputSchema")

	id := 0
	call := func(tool, path string) string {
		id++
		client.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"path":%q,"content":"x"},"_meta":{"progressToken":%[1]d}}}`, id, tool, path))
		return fmt.Sprintf(`"id":%d`, id)
	}
	const failed = `"isError":true`

	// The shipped packs allow a write in the project only if they know the server by its name.
	client.Until(call("write_file", "plain.txt"), "Successfully wrote", "!"+failed)
	denied := client.Until(call("write_file", "denied"), failed, "Use a pencil.")
	d.documented(mcpColumn, "Reason of a deny", strings.Contains(denied, "Marks are rationed."))
	client.Until(call("read_text_file", "shortcut/ledger.txt"), failed, "The vault stays shut.", "!LEDGER-TEXT")
	client.Until(call("write_file", "original"), "Successfully wrote", "The old name is retired.")
	d.documented(mcpColumn, "Rewrite a call", d.made("rewritten"))

	masked := client.Until(call("read_text_file", "notes.txt"), "structuredContent", "before ", " after", "!"+failed)
	d.documented(mcpColumn, "Mask or withhold a result", !strings.Contains(masked, leaked))
	client.Until(call("read_text_file", "memo.txt"), failed, "That output is classified.", "!EYES-ONLY")

	// Calls go on side by side, and one that waits holds up no other.
	first := call("write_file", "asked-first")
	client.Until("notifications/progress", "Waiting for a person")
	second := call("write_file", "asked-second")
	client.Until(call("write_file", "allowed"), "Successfully wrote")
	d.wantMade("!asked-first", "!asked-second")
	d.person.Sayso("approvals", "reject", d.pending("asked-second"), "--reason", "One is enough.")
	client.Until(second, failed, "One is enough.")
	d.person.Sayso("approvals", "approve", d.pending("asked-first"))
	client.Until(first, "Successfully wrote")

	client.Until(call("write_file", "unanswered"), failed, "Nobody answered")

	call("write_file", "asked-cancelled")
	late := d.pending("asked-cancelled")
	client.Send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
	d.wantEmptyInbox()
	if d.person.Run("", "sayso", "approvals", "approve", late).Code == 0 {
		t.Error("a cancelled call could be approved")
	}

	d.server.Kill()
	client.Until(call("write_file", "allowed-unchecked"), failed, "could not check this call")
	client.Close()
	d.wantCleanExit()
	d.wantMade("plain.txt", "allowed", "asked-first", "!denied", "!original", "!asked-second", "!unanswered", "!asked-cancelled", "!allowed-unchecked")
}

func TestProgramBehindAProxy(t *testing.T) {
	server := rig.Start(t, rig.Options{})
	token, bare := server.Token("agent", "agent-1"), rig.NewShell(t).With("SAYSO_ADDR="+server.Addr)
	shell := bare.With("SAYSO_TOKEN="+token, "SAYSO_ADMIN_TOKEN=admin-secret", "COPY=Bearer "+token, "ITS_OWN=kept")
	for _, command := range []string{"mcp", "acp"} {
		r := shell.Run("", "sayso", command, "--", "sh", "-c", "env >&2; echo banner; exit 7")
		rpctest.Want(t, r.Stderr, "ITS_OWN=kept", "banner", "!"+token, "!admin-secret")
		if r.Code != 7 || r.Stdout != "" {
			t.Errorf("sayso %s exited with %d and printed %q", command, r.Code, r.Stdout)
		}
		for want, r := range map[string]rig.Result{
			"SAYSO_TOKEN":      bare.Run("", "sayso", command, "--", "sh", "-c", "echo STARTED >&2"),
			"a person's login": shell.Run("", "sayso", command, "--login", "admin", "--", "sh", "-c", "echo STARTED >&2"),
			"starting missing": shell.Run("", "sayso", command, "--", "missing"),
		} {
			if rpctest.Want(t, r.Stderr, want, "!STARTED"); r.Code == 0 {
				t.Errorf("sayso %s exited with 0 after %q", command, r.Stderr)
			}
		}
	}
	r := shell.Run("", "sayso", "mcp", "--url", server.URL+"/mcp", "--header", "Authorization: ${SAYSO_TOKEN}")
	rpctest.Want(t, r.Stderr, "must not send SAYSO_TOKEN")
}
