package sayso_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/servertest"
)

const rules = `package sayso.test

allow contains {"id": "any"} if input.action.name in {"look", "tidy"}

deny contains {"id": "drop", "reason": "Tables stay."} if input.action.name == "drop"

rewrite contains {"id": "limit", "reason": "Ten is enough.", "arguments": {"limit": 10}} if {
	input.action.name == "tidy"
	input.action.arguments.limit != 10
}

deny_result contains {"id": "classified", "reason": "It is classified."} if contains(input.result.text, "EYES-ONLY")
`

const leaked = "ghp_" + "k3Jd9XbQ7mWz2LpR5vTn8YcH4sFg6AeU1oBi"

var full = sayso.Options{Seam: sayso.Seam{RewriteCall: true, ReplaceResult: true, ShowReason: true, AddContext: true}}

type gate struct {
	*servertest.Server
	agent     *sayso.Client
	approvals saysov1.ApprovalServiceClient
}

func dial(tb testing.TB, cfg sayso.Config) *sayso.Client {
	tb.Helper()
	client, err := sayso.Dial(cfg)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { client.Close() })
	return client
}

func startGate(tb testing.TB) gate {
	srv := servertest.Start(tb, servertest.Options{Policy: map[string]string{"test.rego": rules}})
	return gate{
		Server:    srv,
		agent:     dial(tb, sayso.Config{Addr: srv.Addr, Token: srv.Agent("agent-1") + "\r\n", RestartPatience: testenv.Patience}),
		approvals: saysov1.NewApprovalServiceClient(dial(tb, sayso.Config{Addr: srv.Addr, Token: srv.Approver("approver-1")}).Conn()),
	}
}

// pending waits until n approvals are pending.
func (g gate) pending(t *testing.T, n int) []*saysov1.Approval {
	t.Helper()
	var list *saysov1.ApprovalServiceListResponse
	testenv.Eventually(t, strconv.Itoa(n)+" pending approvals", func() bool {
		var err error
		list, err = g.approvals.List(t.Context(), &saysov1.ApprovalServiceListRequest{})
		return err == nil && len(list.GetApprovals()) == n
	})
	return list.GetApprovals()
}

// unusedAddr returns an address of the test's own at which every connection is dropped.
func unusedAddr(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func call(tool, arguments string) sayso.Call {
	return sayso.Call{Tool: tool, Arguments: []byte(arguments), Cwd: "/work", SessionID: "s"}
}

func TestAgainstAServer(t *testing.T) {
	g := startGate(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, gate)
	}{
		{"wrap", testWrap},
		{"bytes survive", testBytesSurvive},
		{"tokens", testTokens},
		{"several addresses", testSeveralAddresses},
		{"waiting", testWaiting},
		{"strict session", testStrictSession},
		{"restart", testRestart},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, g) })
	}
}

func testWrap(t *testing.T, g gate) {
	for _, test := range []struct {
		name, tool, output string
		fails              error
		wantRan, want      string
		wantDenied         bool
	}{
		{name: "allow", tool: "look", output: "fine", wantRan: `{"limit":99}`, want: "fine"},
		{name: "deny", tool: "drop", want: "Tables stay.", wantDenied: true},
		{name: "rewrite", tool: "tidy", wantRan: `{"limit":10}`, want: "Ten is enough."},
		{name: "mask", tool: "look", output: "key " + leaked, wantRan: `{"limit":99}`, want: "key SAYSO_MASKED_"},
		{name: "mask an error", tool: "look", fails: errors.New("bad " + leaked), wantRan: `{"limit":99}`, want: "bad SAYSO_MASKED_"},
		{name: "withhold", tool: "look", output: "EYES-ONLY", wantRan: `{"limit":99}`, want: "It is classified.", wantDenied: true},
	} {
		ran := ""
		result, err := g.agent.Wrap(func(_ context.Context, c sayso.Call) (sayso.Result, error) {
			ran = string(c.Arguments)
			return sayso.TextResult(test.output), test.fails
		})(t.Context(), call(test.tool, `{"limit":99}`))

		shown := result.Text()
		denied, isDenied := errors.AsType[*sayso.DeniedError](err)
		if isDenied {
			shown += err.Error()
		}
		if ran != test.wantRan || !strings.Contains(shown, test.want) || strings.Contains(shown, leaked) || strings.Contains(shown, "EYES-ONLY") ||
			isDenied != test.wantDenied || isDenied && denied.Ran != (ran != "") || result.IsError != (test.fails != nil) {
			t.Errorf("%s: ran %q and showed %q (error %v)", test.name, ran, shown, err)
		}
	}
}

func testBytesSurvive(t *testing.T, g gate) {
	d := g.agent.CheckCall(t.Context(), call("tidy", `{"z":9223372036854775807,"text":"a`+"\xff"+`b","limit":1}`), full)
	if want := `{"z":9223372036854775807,"text":"a` + "\xff" + `b","limit":10}`; d.Verdict != sayso.Rewrite || string(d.Arguments) != want {
		t.Errorf("got %v %q, want %q: %s", d.Verdict, d.Arguments, want, d.Message)
	}
	d = g.agent.CheckResult(t.Context(), call("look", ""), sayso.TextResult("\xfe "+leaked), full)
	if d.Verdict != sayso.Rewrite || !bytes.HasPrefix(d.Result.Parts[0].Text, []byte("\xfe SAYSO_MASKED_")) {
		t.Errorf("got %v %+v: %s", d.Verdict, d.Result, d.Message)
	}
	if d = g.agent.CheckCall(t.Context(), call("look", `{"text":"`+strings.Repeat("x", 17<<20)+`"}`), full); d.Allowed() || !strings.Contains(d.Message, "limit") {
		t.Errorf("a call over the limit got %v: %s", d.Verdict, d.Message)
	}
}

func testTokens(t *testing.T, g gate) {
	for _, token := range []string{"", "wrong", "line\nbreak"} {
		d := g.agent.CheckCall(sayso.WithToken(t.Context(), token), call("look", ""), full)
		if d.Allowed() || status.Code(d.Err) != codes.Unauthenticated || !strings.Contains(d.Message, "SAYSO_TOKEN") {
			t.Errorf("with the token %q: %v: %s", token, d.Verdict, d.Message)
		}
	}
	anonymous := dial(t, sayso.Config{Addr: g.Addr})
	if d := anonymous.CheckCall(sayso.WithToken(t.Context(), g.Agent("agent-2")), call("look", ""), full); !d.Allowed() {
		t.Error(d.Message)
	}
}

func testSeveralAddresses(t *testing.T, g gate) {
	client := dial(t, sayso.Config{Addr: unusedAddr(t) + ", http://" + g.Addr, Token: g.Agent("agent-2")})
	if d := client.CheckCall(t.Context(), call("look", ""), full); !d.Allowed() {
		t.Error(d.Message)
	}
}

func testWaiting(t *testing.T, g gate) {
	d := g.agent.CheckCall(t.Context(), call("unknown", ""), sayso.Options{Wait: sayso.NoWait})
	if d.Allowed() || !d.Detail.GetRetryable() || d.Detail.GetApprovalId() != g.pending(t, 1)[0].GetId() {
		t.Fatalf("without waiting: %v", d.Detail)
	}
	if cancelled, err := g.agent.Cancel(t.Context(), sayso.Withdrawal{ApprovalID: d.Detail.GetApprovalId()}); !cancelled || err != nil {
		t.Fatalf("Cancel = %v, %v", cancelled, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := g.agent.Wrap(nil)(ctx, call("other", ""))
		done <- err
	}()
	g.pending(t, 1)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	g.pending(t, 0)
}

func testStrictSession(t *testing.T, g gate) {
	session, err := g.agent.OpenSession(t.Context(), sayso.SessionOptions{Strict: true, TTL: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	inSession, unfinished := sayso.WithToken(t.Context(), session.Token), sayso.Call{Tool: "look", ID: "call-1"}
	if d := g.agent.CheckCall(inSession, unfinished, full); !d.Allowed() {
		t.Fatal(d.Message)
	}
	if violations, err := g.agent.CloseSession(t.Context(), session.ID); err != nil || len(violations) != 1 || violations[0].GetCallId() != "call-1" {
		t.Errorf("CloseSession = %v, %v", violations, err)
	}
	if g.agent.CheckCall(inSession, sayso.Call{Tool: "look", ID: "call-2"}, full).Allowed() {
		t.Error("the session's token outlived it")
	}
}

// testRestart has a call wait, and a watch run, across a restart of the server.
func testRestart(t *testing.T, g gate) {
	ctx, stop := context.WithTimeout(t.Context(), testenv.Patience)
	defer stop()
	started, titles := make(chan string, 2), make(chan string, 8)
	viewer := dial(t, sayso.Config{Addr: g.Addr, Token: g.AdminToken})
	go func() {
		defer close(titles)
		for entry := range viewer.WatchDecisions(ctx, sayso.WatchOptions{Started: func(cursor string) { started <- cursor }}) {
			if entry.Decision != nil {
				titles <- entry.Decision.GetCall().GetTool()
			}
		}
	}()
	<-started
	g.agent.CheckCall(ctx, call("look", ""), full)
	done := make(chan sayso.Decision)
	go func() { done <- g.agent.CheckCall(ctx, call("patient", ""), full) }()
	g.pending(t, 1)

	g.Restart()
	if _, err := g.approvals.Resolve(ctx, &saysov1.ResolveRequest{Id: g.pending(t, 1)[0].GetId(), Resolution: saysov1.Resolution_RESOLUTION_APPROVE}); err != nil {
		t.Fatal(err)
	}
	if d := <-done; !d.Allowed() {
		t.Errorf("after the restart: %s", d.Message)
	}
	g.agent.CheckCall(ctx, call("drop", ""), full)
	if got := <-titles + " " + <-titles + " " + <-titles; got != "look patient drop" {
		t.Errorf("the watch saw %q", got)
	}
}

func TestNoServerDenies(t *testing.T) {
	addr := unusedAddr(t)
	// With this much patience, the test ends only if none of it is spent on a server that was never there.
	client := dial(t, sayso.Config{Addr: addr, Token: "t", RestartPatience: time.Hour})
	before := client.CheckCall(t.Context(), call("look", ""), full)
	after := client.CheckResult(t.Context(), call("look", ""), sayso.TextResult("x"), full)
	if before.Allowed() || !strings.HasPrefix(before.Message, "Not run") || !strings.Contains(before.Message, addr) {
		t.Errorf("the call got %v: %s", before.Verdict, before.Message)
	}
	if after.Allowed() || !strings.Contains(after.Message, "the tool did run") {
		t.Errorf("the result got %v: %s", after.Verdict, after.Message)
	}
}

func TestRequestIDsStartWithTheTime(t *testing.T) {
	before, id, after := time.Now().UnixMilli(), sayso.NewRequestID(), time.Now().UnixMilli()
	at, _ := strconv.ParseInt(id[:12], 16, 64)
	if !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(id) || at < before || at > after || id == sayso.NewRequestID() {
		t.Errorf("the id is %q", id)
	}
}

func BenchmarkCheckCall(b *testing.B) {
	g, look := startGate(b), call("look", `{"limit":1}`)
	b.ReportAllocs()
	for b.Loop() {
		if d := g.agent.CheckCall(b.Context(), look, full); !d.Allowed() {
			b.Fatal(d.Message)
		}
	}
}
