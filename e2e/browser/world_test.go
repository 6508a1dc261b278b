//go:build e2e

package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

//go:embed testdata/team.rego
var teamRules string

const (
	workspace = "/home/dev/shop"

	allow   = saysov1.Verdict_VERDICT_ALLOW
	rewrite = saysov1.Verdict_VERDICT_REWRITE
	deny    = saysov1.Verdict_VERDICT_DENY
)

var seam = &saysov1.Seam{RewriteCall: true, ReplaceResult: true, ShowReason: true, AddContext: true}

// world is a server with an agent and two approvers, both in the group "release".
type world struct {
	*rig.Server
	agent, approver, colleague string

	gate      saysov1.GateServiceClient
	approvals saysov1.ApprovalServiceClient
	tokens    saysov1.TokenServiceClient
}

func newWorld(t *testing.T, args ...string) *world {
	t.Helper()
	browser(t)
	w := &world{Server: rig.Start(t, rig.Options{Policy: map[string]string{"team.rego": teamRules}, Args: args})}
	conn := must(grpc.NewClient(w.Addr,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.WaitForReady(true)),
	))(t)
	t.Cleanup(func() { conn.Close() })
	w.gate, w.approvals, w.tokens = saysov1.NewGateServiceClient(conn), saysov1.NewApprovalServiceClient(conn), saysov1.NewTokenServiceClient(conn)
	w.agent = w.mint(t, saysov1.Role_ROLE_AGENT, &saysov1.Caller{Name: "shop-agent"}).GetSecret()
	approver := func(name string) string {
		return w.mint(t, saysov1.Role_ROLE_APPROVER, &saysov1.Caller{Name: name, User: name, Groups: []string{"release"}}).GetSecret()
	}
	w.approver, w.colleague = approver("approver-1"), approver("approver-2")
	return w
}

// must(f())(t) is the value of f, whose error ends the test.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// as returns a context whose calls present a token.
func as(t *testing.T, token string) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 5*testenv.Patience)
	t.Cleanup(cancel)
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

func (w *world) mint(t *testing.T, role saysov1.Role, caller *saysov1.Caller) *saysov1.CreateResponse {
	t.Helper()
	return must(w.tokens.Create(as(t, w.AdminToken), &saysov1.CreateRequest{Role: role, Caller: caller}))(t)
}

func (w *world) link(t *testing.T, token string) string {
	t.Helper()
	return must(w.tokens.CreateSignIn(as(t, token), &saysov1.CreateSignInRequest{}))(t).GetUrl()
}

func (w *world) signIn(t *testing.T, token string) *tab {
	t.Helper()
	b := newTab(t)
	b.open(w.link(t, token))
	b.see("nav", "Decisions")
	return b
}

func (w *world) resolve(t *testing.T, token, id string, resolution saysov1.Resolution) (*saysov1.ResolveResponse, error) {
	return w.approvals.Resolve(as(t, token), &saysov1.ResolveRequest{Id: id, Resolution: resolution})
}

// pending waits until so many approvals are open, and returns them, oldest first.
func (w *world) pending(t *testing.T, n int) (open []*saysov1.Approval) {
	t.Helper()
	testenv.Eventually(t, "the approvals to open", func() bool {
		open = must(w.approvals.List(as(t, w.AdminToken), &saysov1.ApprovalServiceListRequest{}))(t).GetApprovals()
		return len(open) == n
	})
	return open
}

func toolCall(server, tool, arguments string) *saysov1.ToolCall {
	return &saysov1.ToolCall{
		Harness: "claude-code", SessionId: "7c1e5a90", Server: server, Tool: tool, Arguments: arguments,
		Cwd: workspace, Home: "/home/dev", Git: &saysov1.Git{Branch: "refund-retries"},
	}
}

func shell(command string) *saysov1.ToolCall {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return toolCall("", "Bash", string(arguments))
}

// scale is a call that the team's rules ask about.
func scale(arguments string) *saysov1.ToolCall { return toolCall("cluster", "scale", arguments) }

// impatient asks about a call and waits for nobody. An approval that it opens stays pending.
func impatient(call *saysov1.ToolCall) *saysov1.CheckCallRequest {
	return &saysov1.CheckCallRequest{Call: call, Seam: seam, Wait: durationpb.New(0)}
}

func (w *world) check(t *testing.T, call *saysov1.ToolCall) *saysov1.Decision {
	t.Helper()
	return must(w.gate.CheckCall(as(t, w.agent), impatient(call)))(t).GetDecision()
}

// waiting is an agent that waits for its answer.
type waiting struct {
	done     chan struct{}
	decision *saysov1.Decision
	err      error
}

func wait[R interface{ GetDecision() *saysov1.Decision }](check func() (R, error)) *waiting {
	c := &waiting{done: make(chan struct{})}
	go func() {
		defer close(c.done)
		res, err := check()
		c.decision, c.err = res.GetDecision(), err
	}()
	return c
}

func (w *world) ask(t *testing.T, call *saysov1.ToolCall) *waiting {
	ctx := as(t, w.agent)
	return wait(func() (*saysov1.CheckCallResponse, error) {
		return w.gate.CheckCall(ctx, &saysov1.CheckCallRequest{Call: call, Seam: seam})
	})
}

func (w *world) review(t *testing.T, call *saysov1.ToolCall, text string) *waiting {
	ctx, result := as(t, w.agent), &saysov1.ToolResult{Parts: []*saysov1.Part{{Name: "stdout", Text: text}}}
	return wait(func() (*saysov1.CheckResultResponse, error) {
		return w.gate.CheckResult(ctx, &saysov1.CheckResultRequest{Call: call, Result: result, Seam: seam})
	})
}

// expect ends the test unless the agent gets this verdict, with a message that holds the text.
func (c *waiting) expect(t *testing.T, verdict saysov1.Verdict, text string) *saysov1.Decision {
	t.Helper()
	select {
	case <-c.done:
	case <-time.After(testenv.Patience):
		t.Fatal("the agent got no answer")
	}
	d := must(c.decision, c.err)(t)
	if d.GetVerdict() != verdict || !strings.Contains(d.GetMessage(), text) {
		t.Fatalf("the agent got %v with %q, want %v with %q", d.GetVerdict(), d.GetMessage(), verdict, text)
	}
	return d
}
