package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/clients/hook"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/servertest"
)

const rules = `package sayso.test

allow contains {"id": "echo"} if input.action.program in {"echo", "exit"}

allow contains {"id": "tidy"} if input.action.name == "tidy"

deny contains {"id": "no", "reason": "It stays."} if input.action.program == "forbidden"

deny contains {"id": "mcp", "reason": "It stays."} if [input.action.server, input.action.name] == ["my__db", "drop"]

rewrite contains {"id": "polite", "reason": "Be polite.", "argv": ["echo", "please"]} if input.action.argv == ["echo", "now"]

rewrite contains {"id": "limit", "reason": "Ten is enough.", "arguments": {"limit": 10}} if {
	input.action.name == "tidy"
	input.action.arguments.limit != 10
}

deny_result contains {"id": "classified", "reason": "It is classified."} if contains(input.result.text, "EYES-ONLY")
`

const leaked = "ghp_" + "k3Jd9XbQ7mWz2LpR5vTn8YcH4sFg6AeU1oBi"

type outcome struct {
	stdout, stderr string
	status         int
}

func run(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := hook.Main(args, hook.Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr})
	return outcome{stdout.String(), stderr.String(), status}
}

func payload(event, tool, input, more string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":"/work/app","hook_event_name":%q,"tool_name":%q,"tool_input":%s%s}`, event, tool, input, more)
}

func shellCall(event, command, more string) string {
	return payload(event, "Bash", fmt.Sprintf(`{"command":%q}`, command), more)
}

func scratchEnvironment(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "SAYSO_ADDR", "SAYSO_TOKEN", "SAYSO_RUN", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT"} {
		t.Setenv(name, "")
	}
}

type gate struct {
	*servertest.Server
	approvals saysov1.ApprovalServiceClient
}

func TestWithAServer(t *testing.T) {
	scratchEnvironment(t)
	srv := servertest.Start(t, servertest.Options{Policy: map[string]string{"test.rego": rules}})
	g := gate{srv, saysov1.NewApprovalServiceClient(srv.Conn(srv.Approver("approver-1")))}
	t.Setenv("SAYSO_ADDR", srv.Addr)
	t.Setenv("SAYSO_TOKEN", srv.Agent("agent-1"))
	t.Run("answers", testAnswers)
	t.Run("sh", testShell)
	t.Run("deadline", func(t *testing.T) { testDeadline(t, g) })
	t.Run("who is prompted", func(t *testing.T) { testWhoIsPrompted(t, g) })
	t.Run("one yes covers Codex's prompt", func(t *testing.T) { testCodexPrompt(t, g) })
	t.Run("logins", func(t *testing.T) { testLogins(t, g) })
}

func testAnswers(t *testing.T) {
	const allowed = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}` + "\n"
	for _, test := range []struct {
		name, args, payload string
		want                string // part of the answer; empty means that there is none
	}{
		{"allow", "claude-code", shellCall("PreToolUse", "echo", ""), allowed},
		{"BOM, CRLF and letter case", "claude-code", "\uFEFF\r\n" + shellCall("pretooluse", "echo", "") + "\r\n", allowed},
		{"a 5 MB write", "claude-code", payload("PreToolUse", "Write", `{"file_path":"/work/app/a.txt","content":"`+strings.Repeat(`line\n`, 1<<20)+`"}`, ""), allowed},
		{"prompts are kept", "claude-code --keep-prompts", shellCall("PreToolUse", "echo", ""), ""},
		{"plan mode is kept", "claude-code", shellCall("PreToolUse", "echo", `,"permission_mode":"plan"`), ""},
		{"a plan is the person's to accept", "claude-code", payload("PreToolUse", "ExitPlanMode", "{}", ""), ""},
		{"a rule does not lift the sandbox", "claude-code", payload("PreToolUse", "Bash", `{"command":"echo","dangerouslyDisableSandbox":true}`, ""), ""},
		{"a prompt of its own is left alone", "claude-code --prompt", shellCall("PermissionRequest", "echo", ""), ""},
		{"a permission is judged", "claude-code", shellCall("PermissionRequest", "forbidden", ""), `"behavior":"deny"`},
		{"no tool event", "claude-code", `{"hook_event_name":"Stop"}`, ""},
		{"a server with __ in its name", "claude-code", payload("PreToolUse", "mcp__my__db__drop", "{}", `,"mcp_server":{"name":"my__db"}`), "It stays."},
		{"integers and bytes", "claude-code", payload("PreToolUse", "tidy", "{\"z\":9223372036854775807,\"b\":\"\xff\",\"limit\":1}", ""),
			"\"updatedInput\":{\"z\":9223372036854775807,\"b\":\"\xff\",\"limit\":10}"},
		{"a masked result keeps its shape", "claude-code", shellCall("PostToolUse", "echo", ",\"tool_response\":{\"stdout\":\"\xff\",\"n\":18446744073709551615,\"stderr\":\""+leaked+`"}`),
			"\"updatedToolOutput\":{\"stdout\":\"\xff\",\"n\":18446744073709551615,\"stderr\":\"SAYSO_MASKED_"},
		{"a secret under a tag's key", "claude-code", payload("PostToolUse", "mcp__a__b", "{}", `,"tool_response":[{"type":"text","status":"`+leaked+`"}]`), `[{"type":"text","status":"SAYSO_MASKED_`},
		{"a clean result", "claude-code", shellCall("PostToolUse", "echo", `,"tool_response":{"stdout":"fine"}`), ""},
		{"a result with no tool is withheld", "claude-code", `{"hook_event_name":"PostToolUse","tool_response":{"stdout":"x"}}`, `"updatedToolOutput":{"stdout":"Result withheld`},
		{"a call with no tool", "claude-code", `{"hook_event_name":"PreToolUse"}`, `"permissionDecision":"deny"`},
		{"arguments that are no object", "gemini", payload("BeforeTool", "run_shell_command", `"ls"`, ""), `"decision":"deny"`},
		{"Codex takes no bare allow", "codex", shellCall("PreToolUse", "echo", ""), ""},
		{"structured content keeps its keys and numbers", "codex", payload("PostToolUse", "mcp__a__b", "{}", `,"tool_response":{"content":[],"structuredContent":{"n":18446744073709551615,"`+leaked+`":1}}`),
			`{\"n\":18446744073709551615,\"SAYSO_MASKED_`},
		{"a rule does not lift Codex's sandbox", "codex", shellCall("PermissionRequest", "echo", ""), ""},
	} {
		got := run(test.payload, strings.Fields(test.args)...)
		if got.status != 0 || !strings.Contains(got.stdout, test.want) || (got.stdout == "") != (test.want == "") || got.stdout != "" && !json.Valid([]byte(got.stdout)) {
			t.Errorf("%s: got %+v, want %q", test.name, got, test.want)
		}
	}
}

func testShell(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"key.txt": "key " + leaked, "memo.txt": "EYES-ONLY"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]outcome{
		"echo out; echo err >&2; exit 3": {"out\n", "err\n", 3},
		"cat":                            {"typed\xff", "", 0},
		"echo now":                       {"please\n", "Be polite.", 0},
		"echo ran >ran.txt; forbidden":   {"", "It stays.", 126},
		"cat key.txt >&2; exit 7":        {"", "key SAYSO_MASKED_", 7},
		"cat memo.txt":                   {"", "It is classified.", 0},
	} {
		got := run("typed\xff", "sh", "--timeout", "1m", "-c", command)
		if got.stdout != want.stdout || !strings.Contains(got.stderr, want.stderr) || strings.Contains(got.stderr, leaked) || got.status != want.status {
			t.Errorf("%s: got %+v, want %+v", command, got, want)
		}
	}
	if got := run("", "sh", "-c", `cat "$1"`, "name", ".env"); got.status != 126 || !strings.Contains(got.stderr, "secrets.read") {
		t.Errorf("with a secret file as an argument: %+v", got)
	}
	if got := run("", "sh", "-ec", `echo "$0 $1"; exit 3`, "it's", "$HOME *"); got != (outcome{"it's $HOME *\n", "", 3}) {
		t.Errorf("with arguments: %+v", got)
	}
	if _, err := os.Stat("ran.txt"); err == nil {
		t.Error("part of a denied command ran")
	}
}

// answer settles the one pending approval.
func (g gate) answer(t *testing.T, resolution saysov1.Resolution) {
	t.Helper()
	testenv.Eventually(t, "an approval", func() bool {
		list, err := g.approvals.List(t.Context(), &saysov1.ApprovalServiceListRequest{})
		if err != nil || len(list.GetApprovals()) == 0 {
			return false
		}
		if _, err := g.approvals.Resolve(t.Context(), &saysov1.ResolveRequest{Id: list.GetApprovals()[0].GetId(), Resolution: resolution}); err != nil {
			t.Fatal(err)
		}
		return true
	})
}

func background(stdin string, args ...string) <-chan outcome {
	done := make(chan outcome, 1)
	go func() { done <- run(stdin, args...) }()
	return done
}

func testDeadline(t *testing.T, g gate) {
	done := background(shellCall("BeforeTool", "unknown-1", ""), "gemini", "--timeout", "3s")
	if got := <-done; got.status != 0 || !strings.Contains(got.stdout, `"decision":"deny"`) || !strings.Contains(got.stdout, "not a refusal") {
		t.Errorf("got %+v", got)
	}
	g.answer(t, saysov1.Resolution_RESOLUTION_REJECT)
}

func testWhoIsPrompted(t *testing.T, g gate) {
	for i, test := range []struct{ args, entrypoint, mode, want string }{
		{"claude-code", "cli", "default", "deny"},
		{"claude-code --prompt", "sdk-cli", "default", "deny"},
		{"claude-code --prompt", "cli", "dontAsk", "deny"},
		{"claude-code --prompt", "cli", "default", "ask"},
	} {
		t.Setenv("CLAUDE_CODE_ENTRYPOINT", test.entrypoint)
		done := background(shellCall("PreToolUse", fmt.Sprint("prompted-", i), `,"permission_mode":"`+test.mode+`"`), strings.Fields(test.args)...)
		g.answer(t, saysov1.Resolution_RESOLUTION_REJECT)
		if got := <-done; !strings.Contains(got.stdout, `"permissionDecision":"`+test.want+`"`) {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func testCodexPrompt(t *testing.T, g gate) {
	done := background(shellCall("PreToolUse", "unknown-2", `,"tool_use_id":"call-1"`), "codex")
	g.answer(t, saysov1.Resolution_RESOLUTION_APPROVE)
	if got := <-done; got.status != 0 || strings.Contains(got.stdout, "deny") {
		t.Fatalf("got %+v", got)
	}
	permission := payload("PermissionRequest", "Bash", `{"description":"Needs the network.","command":"unknown-2"}`, "")
	if got := run(permission, "codex", "--timeout", "1m"); !strings.Contains(got.stdout, `{"behavior":"allow"}`) {
		t.Errorf("got %+v", got)
	}
	done = background(permission, "codex")
	g.answer(t, saysov1.Resolution_RESOLUTION_REJECT)
	if got := <-done; !strings.Contains(got.stdout, `"behavior":"deny"`) {
		t.Errorf("the yes was used twice: %+v", got)
	}
}

func testLogins(t *testing.T, g gate) {
	for name, token := range map[string]string{"claude-code": g.Agent("agent-2"), home.Person: g.AdminToken} {
		if err := home.SaveLogin(name, home.Login{Addr: g.Addr, Token: token}); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct{ args, addr, token, run, want string }{
		{args: "claude-code", want: `"allow"`},
		{args: "claude-code", addr: g.Addr, token: "wrong", want: "did not accept the token"},
		{args: "claude-code", addr: g.URL, want: "for another server"},
		{args: "claude-code --login claude-code", addr: g.URL, token: "wrong", want: `"allow"`},
		{args: "claude-code --login claude-code", run: "run-1", want: "has ended"},
		{args: "claude-code --login person", want: "a person's login"},
		{args: "claude-code", run: "person", want: `"allow"`},
		{args: "codex", want: "sayso setup codex"},
	} {
		t.Setenv("SAYSO_ADDR", test.addr)
		t.Setenv("SAYSO_TOKEN", test.token)
		t.Setenv("SAYSO_RUN", test.run)
		if got := run(shellCall("PreToolUse", "echo", ""), strings.Fields(test.args)...); !strings.Contains(got.stdout, test.want) {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestWhatCannotBeUnderstoodBlocks(t *testing.T) {
	scratchEnvironment(t)
	for _, test := range []struct{ args, payload, want string }{
		{"claude-code", "", "empty"},
		{"claude-code", `{"hook_event_name":"PreToolUse","tool_name":"Ba`, "malformed"},
		{"codex", `[]`, "not a JSON object"},
		{"codex", strings.Repeat("[", 1<<20), "depth"},
		{"gemini", shellCall("PreToolUse", "echo", ""), "no tool event of Gemini CLI"},
		{"pi", `{}`, "its event"},
		{"opencode", strings.Repeat(" ", 64<<20+1), "64 MB"},
		{"", "", "name of a harness"},
		{"vim", "", `no harness "vim"`},
		{"codex --fast", "", "-fast"},
		{"sh script.sh", "", "needs -c"},
	} {
		if got := run(test.payload, strings.Fields(test.args)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%s with %.40q: got %+v, want status 2 and %q", test.args, test.payload, got, test.want)
		}
	}
}

// FuzzNeverAllowsWithoutAGate gives every adapter any payload while it has no token.
func FuzzNeverAllowsWithoutAGate(f *testing.F) {
	for _, event := range []string{"PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "BeforeTool", "AfterTool"} {
		f.Add(shellCall(event, "ls", `,"event":"result","output":["x"],"tool_response":{"stdout":"x","llmContent":[{"text":"y"}]}`))
	}
	f.Setenv("SAYSO_RUN", "")
	f.Setenv("XDG_CONFIG_HOME", filepath.Join(f.TempDir(), "none"))
	f.Fuzz(func(t *testing.T, payload string) {
		for _, harness := range []string{"claude-code", "codex", "gemini", "pi"} {
			got := run(payload, harness, "--login", "absent")
			answered := got.status == 0 && (got.stdout == "" || json.Valid([]byte(got.stdout)))
			blocked := got.status == 2 && got.stdout == "" && !strings.Contains(got.stderr, "sayso-hook failed")
			if !answered && !blocked || got.stdout != "" && !strings.Contains(got.stdout, "could not check") {
				t.Errorf("%s: %+v", harness, got)
			}
		}
	})
}
