package proxy

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/rpctest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/servertest"
)

// leaked looks like a GitHub token. It is in two pieces so that scanners pass over this file.
const leaked = "ghp_" + "k3Jd9XbQ7mWz2LpR5vTn8YcH4sFg6AeU1oBi"

// A world is one test's agent, on a server that all share.
type world struct {
	*testing.T
	config       sayso.Config
	gate, viewer *sayso.Client
	approvals    saysov1.ApprovalServiceClient
	decisions    saysov1.DecisionServiceClient
	session      string
}

// TestProxies shares one server, since loading the shipped packs is the slow part.
func TestProxies(t *testing.T) {
	rules, err := os.ReadFile("testdata/rules.rego")
	if err != nil {
		t.Fatal(err)
	}
	srv := servertest.Start(t, servertest.Options{Policy: map[string]string{"rules.rego": string(rules)}})
	viewer := must(sayso.Dial(sayso.Config{Addr: srv.Addr, Token: srv.Approver("approver-1", "reviewers")}))(t)
	defer viewer.Close()
	person := viewer.Conn()
	for name, test := range map[string]func(*world){
		"mcp-transparent": testMCPIsTransparent,
		"mcp-ambiguous":   testMCPRefusesWhatReadsTwoWays,
		"mcp-limits":      testMCPLimits,
		"mcp-results":     testMCPResults,
		"mcp-stray":       testMCPDropsStrayResults,
		"mcp-waiting":     testMCPWaiting,
		"mcp-tasks":       testMCPTasksAndRounds,
		"mcp-leaving":     testMCPLeaving,
		"mcp-workspace":   testMCPWorkspace,
		"remote-sessions": testRemoteWithSessions,
		"remote-headers":  testRemoteHeaders,
		"remote-faults":   testRemoteFaults,
		"acp-answers":     testACPAnswers,
		"acp-notes":       testACPNotes,
		"acp-prompt":      testACPPrompt,
		"acp-cancel":      testACPCancel,
		"tool-answers":    testPromptToolAnswers,
		"tool-progress":   testPromptToolProgress,
		"tool-refusals":   testPromptToolRefusals,
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{
				T: t, config: sayso.Config{Addr: srv.Addr, Token: srv.Agent(name)}, session: name, viewer: viewer,
				approvals: saysov1.NewApprovalServiceClient(person), decisions: saysov1.NewDecisionServiceClient(person),
			}
			w.gate = must(sayso.Dial(w.config))(t)
			t.Cleanup(func() { w.gate.Close() })
			test(w)
		})
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

// inbox waits until this test's session has so many approvals open, and returns the id of the last.
func (w *world) inbox(want int) (id string) {
	w.Helper()
	testenv.Eventually(w, "the inbox to change", func() bool {
		open := 0
		for _, a := range must(w.approvals.List(w.Context(), &saysov1.ApprovalServiceListRequest{}))(w).GetApprovals() {
			if a.GetCall().GetSessionId() == w.session {
				open, id = open+1, a.GetId()
			}
		}
		return open == want
	})
	return id
}

func (w *world) approve() {
	w.Helper()
	must(w.approvals.Resolve(w.Context(), &saysov1.ResolveRequest{Id: w.inbox(1), Resolution: saysov1.Resolution_RESOLUTION_APPROVE}))(w)
}

// pipes returns the test's side of a conversation, and the streams of the other.
func (w *world) pipes() (*rpctest.Side, io.Reader, io.WriteCloser) {
	theirIn, ourOut := io.Pipe()
	ourIn, theirOut := io.Pipe()
	w.Cleanup(func() {
		ourOut.Close()
		theirOut.Close()
	})
	return rpctest.New(w, ourIn, ourOut), theirIn, theirOut
}

// A peer is a program that the test plays. It ends when it is told to.
type peer struct {
	io.Reader
	*rpc.Writer
	side *rpctest.Side
}

func (w *world) peer() peer {
	side, in, out := w.pipes()
	return peer{Reader: in, Writer: rpc.NewWriter(out), side: side}
}

func (p peer) Finish() { p.side.Close() }

// run runs a proxy until the test ends.
func (w *world) run(front *rpctest.Side, proxy func()) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		proxy()
	}()
	w.Cleanup(func() {
		front.Close()
		<-ended
	})
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func testMCPWorkspace(w *world) {
	home := w.TempDir()
	w.Setenv("HOME", home)
	w.Chdir(home)
	for workspace, want := range map[string]sayso.Verdict{"": sayso.Deny, home: sayso.Allow} {
		call := must(MCPConfig{Name: "filesystem", Workspace: workspace}.calls())(w)(rawjson.Value(`{"path":"a.txt","content":"x"}`))
		call.Tool = "write_file"
		if d := w.gate.CheckCall(w.Context(), call, sayso.Options{Wait: sayso.NoWait}); d.Verdict != want {
			w.Errorf("with the workspace %q, a write in the home folder gets %v: %s", workspace, d.Verdict, d.Message)
		}
	}
}

func TestServerName(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@1.2.3 /srv/mcp-data": "filesystem",
		"uvx mcp-server-git --repository .":                                  "git",
		"npx @playwright/mcp@latest":                                         "playwright",
		"python3 -m mcp_server_time":                                         "time",
		"node /opt/server-memory/dist/index.js":                              "memory",
		"docker run -e KEY -e A=mcp-b registry/github/github-mcp-server:v1":  "github",
		"/usr/bin/mcp-server-fetch":                                          "fetch",
		"/opt/mcp/tickets --data /srv/server-memory":                         "tickets",
		"node index.js": "node",
	} {
		if got := serverName(strings.Fields(command)); got != want {
			t.Errorf("%s is named %q, want %q", command, got, want)
		}
	}
}
