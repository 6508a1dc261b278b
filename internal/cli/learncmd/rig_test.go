package learncmd_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/cli/decisionscmd"
	"github.com/sayso-gate/sayso/internal/cli/learncmd"
	"github.com/sayso-gate/sayso/internal/cli/policycmd"
	"github.com/sayso-gate/sayso/server/servertest"
)

const (
	workspace = "/home/dev/shop"
	token     = "ghp_" + "k3Jd9XbQ7mWz2LpR5vTn8YcH4sFg6AeU1oBi"
)

// A world is a real server, an agent and an approver, with the command line signed in as the admin.
type world struct {
	*testing.T
	*servertest.Server
	gate      saysov1.GateServiceClient
	approvals saysov1.ApprovalServiceClient
	sessions  int
}

func newWorld(t *testing.T, opts servertest.Options) *world {
	w := &world{T: t, Server: servertest.Start(t, opts)}
	w.gate = saysov1.NewGateServiceClient(w.Conn(w.Agent("agent-1")))
	w.approvals = saysov1.NewApprovalServiceClient(w.Conn(w.Approver("approver-1", "release")))
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("SAYSO_ADDR", w.Addr)
	t.Setenv("SAYSO_TOKEN", w.AdminToken)
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call returns a call in a session of its own: a shell line or, for "TOOL {...}" and "SERVER/TOOL {...}", a tool.
func (w *world) call(text string) *saysov1.ToolCall {
	w.sessions++
	arguments, _ := json.Marshal(map[string]string{"command": text})
	call := &saysov1.ToolCall{SessionId: strconv.Itoa(w.sessions), Tool: "Bash", Arguments: string(arguments), Cwd: workspace, Home: "/home/dev"}
	if name, rest, _ := strings.Cut(text, " "); strings.HasPrefix(rest, `{"`) {
		call.Tool, call.Arguments = name, rest
		if server, tool, ok := strings.Cut(name, "/"); ok {
			call.Server, call.Tool = server, tool
		}
	}
	return call
}

func (w *world) send(call *saysov1.ToolCall, prompt bool) *saysov1.Decision {
	w.Helper()
	seam := &saysov1.Seam{RewriteCall: true, ShowReason: true, Prompt: prompt}
	reply, err := w.gate.CheckCall(w.Context(), &saysov1.CheckCallRequest{Call: call, Seam: seam, Wait: durationpb.New(0)})
	must(w.T, err)
	return reply.GetDecision()
}

// answer has a call asked about, retried once while it waits, answered and collected.
func (w *world) answer(text string, answer *saysov1.ResolveRequest) {
	w.Helper()
	call := w.call(text)
	w.send(call, false)
	d := w.send(call, false)
	if answer.Id = d.GetApprovalId(); answer.GetId() == "" {
		w.Fatalf("nobody is asked about %q: %v", text, d)
	}
	_, err := w.approvals.Resolve(w.Context(), answer)
	must(w.T, err)
	w.send(call, false)
}

func (w *world) approve(texts ...string) {
	w.Helper()
	for _, text := range texts {
		w.answer(text, &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_APPROVE})
	}
}

func (w *world) reject(reason string, texts ...string) {
	w.Helper()
	for _, text := range texts {
		w.answer(text, &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: reason})
	}
}

// approveAtPrompt has a call left to the harness's prompt, and then shows by its result that it ran.
func (w *world) approveAtPrompt(texts ...string) {
	w.Helper()
	for _, text := range texts {
		call := w.call(text)
		w.send(call, true)
		_, err := w.gate.CheckResult(w.Context(), &saysov1.CheckResultRequest{Call: call, Result: &saysov1.ToolResult{}})
		must(w.T, err)
	}
}

func thrice(text string) []string { return []string{text, text, text} }

// sayso runs a command, checks its exit code, and returns its output followed by its errors.
func sayso(t *testing.T, code int, args ...string) string {
	t.Helper()
	root := &cobra.Command{Use: "sayso"}
	root.AddCommand(policycmd.Command(learncmd.Policy()...), learncmd.Report(), decisionscmd.Command())
	var out, errs strings.Builder
	if got := console.Run(t.Context(), root, args, console.Streams{Out: &out, Err: &errs}); got != code {
		t.Fatalf("%q: exit %d, want %d:\n%s%s", args, got, code, &out, &errs)
	}
	return out.String() + errs.String()
}

func saysoJSON[M proto.Message](t *testing.T, into M, args ...string) M {
	t.Helper()
	must(t, protojson.Unmarshal([]byte(sayso(t, 0, append(args, "--json")...)), into))
	return into
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
