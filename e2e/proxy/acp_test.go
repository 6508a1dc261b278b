//go:build e2e

package proxy

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/model"
	"github.com/sayso-gate/sayso/internal/rpctest"
)

// An editor is the test's side of `sayso acp`, with one session open.
type editor struct {
	*desk
	*rpctest.Side
	session string
	turns   int
}

func (d *desk) editor(agent ...string) *editor {
	e := &editor{desk: d, Side: d.proxy(append([]string{"acp", "--"}, agent...)...)}
	e.Send(`{"jsonrpc":"2.0","id":"init","method":"initialize","params":{"protocolVersion":1,"clientCapabilities":{}}}`)
	e.Until(`"id":"init"`, "agentCapabilities")
	e.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"new","method":"session/new","params":{"cwd":%q,"mcpServers":[]}}`, d.work))
	var opened struct{ Result struct{ SessionID string } }
	if err := json.Unmarshal([]byte(e.Until(`"id":"new"`, "sessionId")), &opened); err != nil {
		d.t.Fatal(err)
	}
	e.session = opened.Result.SessionID
	return e
}

func (e *editor) prompt() {
	e.turns++
	e.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"turn-%d","method":"session/prompt","params":{"sessionId":%q,"prompt":[{"type":"text","text":"Do the next step."}]}}`, e.turns, e.session))
}

func (e *editor) turnEnds() { e.Until(fmt.Sprintf(`"id":"turn-%d"`, e.turns), "stopReason") }

// asked waits for the editor's own prompt, and returns what picks the option of a kind in it.
func (e *editor) asked(word string) (pick func(kind string)) {
	var request struct {
		ID     json.RawMessage
		Params struct {
			Options []struct{ OptionID, Kind string }
		}
	}
	if err := json.Unmarshal([]byte(e.Until("session/request_permission", word, "Marks need a witness.", "!allow_always")), &request); err != nil {
		e.t.Fatal(err)
	}
	return func(kind string) {
		for _, option := range request.Params.Options {
			if option.Kind == kind {
				e.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"outcome":{"outcome":"selected","optionId":%q}}}`, request.ID, option.OptionID))
			}
		}
	}
}

func TestGeminiOverACP(t *testing.T) {
	d, m := newDesk(t), model.Start(t)
	d.write("project/notes.txt", "before "+leaked+" after\n")
	d.write(".gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false},
		"telemetry":{"enabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false},
		"tools":{"useRipgrep":false,"shell":{"enableInteractiveShell":false}},"model":{"disableLoopDetection":true}}`)
	d.shell = d.shell.With("GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+m.URL, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	e := d.editor(d.program("harnesses", "gemini"), "--acp", "-m", "gemini-2.5-flash")
	mark := func(word string) model.Call {
		return model.Call{Tool: "run_shell_command", Args: args{"command": "mark " + word}}
	}
	write := func(name string) model.Call {
		return model.Call{Tool: "write_file", Args: args{"file_path": name, "content": "x"}}
	}

	e.prompt()
	d.hear(m, "!From sayso")
	m.Call(mark("allowed"), write("plain.txt"))
	d.hear(m, "marked-allowed")
	rpctest.Want(t, d.read(filepath.Join(d.work, "allowed")), "HOME=", "!"+d.token)

	m.Call(mark("denied"), write("vault/new.txt"), mark("original"))
	d.hear(m, "!Marks are rationed.")
	e.Until("Marks are rationed.") // The person sees it at once.
	d.documented(acpColumn, "Rewrite a call", d.made("rewritten"))

	m.Call(model.Call{Tool: "read_file", Args: args{"file_path": "notes.txt"}})
	d.documented(acpColumn, "Mask or withhold a result", !strings.Contains(d.hear(m), leaked))

	m.Call(mark("asked-editor-yes"))
	e.asked("asked-editor-yes")("allow_once")
	d.hear(m, "marked-asked-editor-yes")
	d.documented(acpColumn, "Ask in its own prompt", d.made("asked-editor-yes"))
	d.wantEmptyInbox()

	m.Call(mark("asked-editor-no"))
	e.asked("asked-editor-no")("reject_once")
	d.hear(m)
	d.wantEmptyInbox()

	m.Call(mark("asked-inbox-yes"))
	e.asked("asked-inbox-yes")
	d.person.Sayso("approvals", "approve", d.pending("asked-inbox-yes"))
	d.hear(m)
	d.documented(acpColumn, "The inbox can answer that prompt", d.made("asked-inbox-yes"))

	m.Call(mark("asked-inbox-no"))
	late := e.asked("asked-inbox-no")
	d.person.Sayso("approvals", "reject", d.pending("asked-inbox-no"), "--reason", "One is enough.")
	d.hear(m)
	late("allow_once")
	m.Say("Done.")
	e.turnEnds()

	e.prompt()
	news := d.hear(m, "The vault stays shut.", "One is enough.", "mark rewritten")
	d.documented(acpColumn, "Reason of a deny", strings.Contains(news, "Marks are rationed."))
	d.server.Kill()
	m.Call(mark("allowed-unchecked"))
	d.hear(m)
	m.Say("Done.")
	e.turnEnds()

	e.prompt()
	d.hear(m, "could not check this call", "!Marks are rationed.")
	m.Say("Done.")
	e.turnEnds()
	e.Close()
	d.wantCleanExit()
	d.wantMade("allowed", "plain.txt", "!denied", "!vault/new.txt", "!original", "!asked-editor-no", "!asked-inbox-no", "!allowed-unchecked")
}

func TestOpencodeOverACP(t *testing.T) {
	d, m := newDesk(t), model.Start(t)
	d.write(".config/opencode/opencode.json", fmt.Sprintf(`{"model":"scripted/m1","snapshot":false,"permission":{"bash":"ask","edit":"ask"},
		"provider":{"scripted":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"%s/v1","apiKey":"dummy"},"models":{"m1":{}}}}}`, m.URL))
	d.shell = d.shell.With("OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	e := d.editor(d.program("harnesses", "opencode"), "acp")
	mark := func(word string) model.Call {
		return model.Call{Tool: "bash", Args: args{"command": "mark " + word, "description": "A step"}}
	}
	write := func(name string) model.Call {
		return model.Call{Tool: "write", Args: args{"filePath": filepath.Join(d.work, name), "content": "x"}}
	}

	e.prompt()
	d.hear(m)
	m.Call(mark("allowed"), write("plain.txt"))
	d.hear(m, "marked-allowed")
	m.Call(mark("denied")) // opencode ends its turn at a refusal.
	e.turnEnds()
	e.prompt()
	d.hear(m, "Marks are rationed.")
	m.Call(write("vault/new.txt"))
	e.Until("The vault stays shut.")
	e.turnEnds()
	d.wantMade("allowed", "plain.txt", "!denied", "!vault/new.txt")
}
