package server_test

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
	"github.com/sayso-gate/sayso/server/servertest"
)

const rules = `package sayso.team

allow contains {"id": "ping"} if input.action.name == "ping"

deny contains {"id": "no_launch", "reason": "Not today."} if input.action.name == "launch"
`

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// TestServer shares one server, since loading the shipped packs is the slow part.
func TestServer(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	srv := servertest.Start(t, servertest.Options{Policy: map[string]string{"team.rego": rules}, Configure: func(cfg *server.Config) {
		cfg.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
		cfg.Handlers = map[string]http.Handler{"/echo": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })}
	}})
	for name, test := range map[string]func(*testing.T, *servertest.Server){
		"every method with every role": testEveryMethodWithEveryRole,
		"JSON":                         testJSON,
		"watch as JSON":                testWatchAsJSON,
		"limits":                       testLimits,
		"revocation ends a watch":      testRevocationEndsAWatch,
		"session tokens":               testSessionTokens,
		"approvers read their own":     testApproversReadTheirOwn,
		"explain":                      testExplain,
		"adapters":                     testAdapters,
		"metrics and traces":           func(t *testing.T, srv *servertest.Server) { testMetricsAndTraces(t, srv, spans) },
	} {
		t.Run(name, func(t *testing.T) { test(t, srv) })
	}
	t.Run("drain", func(t *testing.T) { testDrain(t, srv) })
	t.Run("broken edit", func(t *testing.T) { testBrokenEdit(t, srv) })
}

func testRevocationEndsAWatch(t *testing.T, srv *servertest.Server) {
	made := srv.Mint(&saysov1.CreateRequest{Role: saysov1.Role_ROLE_VIEWER, Caller: &saysov1.Caller{Name: "screen"}})
	watch := must(saysov1.NewDecisionServiceClient(srv.Conn(made.GetSecret())).Watch(t.Context(), &saysov1.DecisionServiceWatchRequest{}))(t)
	must(watch.Recv())(t)
	must(saysov1.NewTokenServiceClient(srv.Conn(srv.AdminToken)).Revoke(t.Context(), &saysov1.RevokeRequest{Id: made.GetToken().GetId()}))(t)
	wantStatus(t, end(watch), codes.Unauthenticated, "revoked")
}

func testSessionTokens(t *testing.T, srv *servertest.Server) {
	agent := saysov1.NewGateServiceClient(srv.Conn(srv.Agent("runner")))
	opened := must(agent.OpenSession(t.Context(), &saysov1.OpenSessionRequest{}))(t)
	session := saysov1.NewGateServiceClient(srv.Conn(opened.GetToken()))
	must(session.CheckCall(t.Context(), call("ping")))(t)
	_, err := session.OpenSession(t.Context(), &saysov1.OpenSessionRequest{})
	wantStatus(t, err, codes.PermissionDenied, "cannot open a session")
	must(agent.CloseSession(t.Context(), &saysov1.CloseSessionRequest{SessionId: opened.GetSessionId()}))(t)
	_, err = session.CheckCall(t.Context(), call("ping"))
	wantStatus(t, err, codes.Unauthenticated, "revoked")
}

func testApproversReadTheirOwn(t *testing.T, srv *servertest.Server) {
	agent := srv.Token(saysov1.Role_ROLE_AGENT, &saysov1.Caller{Name: "codex", User: "approver-1"})
	id := must(saysov1.NewGateServiceClient(srv.Conn(agent)).CheckCall(t.Context(), call("ping")))(t).GetDecision().GetId()
	for person, want := range map[string]codes.Code{"approver-1": codes.OK, "approver-2": codes.NotFound} {
		decisions := saysov1.NewDecisionServiceClient(srv.Conn(srv.Approver(person)))
		_, err := decisions.Get(t.Context(), &saysov1.DecisionServiceGetRequest{Id: id})
		wantStatus(t, err, want, "")
		page := must(decisions.List(t.Context(), &saysov1.DecisionServiceListRequest{}))(t)
		if listed := slices.ContainsFunc(page.GetDecisions(), func(d *saysov1.Decision) bool { return d.GetId() == id }); listed != (want == codes.OK) {
			t.Errorf("listed for %s: %v", person, listed)
		}
	}
}

func testExplain(t *testing.T, srv *servertest.Server) {
	conn := srv.Conn(srv.AdminToken)
	resp := must(saysov1.NewPolicyServiceClient(conn).Explain(t.Context(), &saysov1.ExplainRequest{
		Call: call("launch").GetCall(), Caller: &saysov1.Caller{Name: "imagined"},
	}))(t)
	if d, actions := resp.GetDecision(), resp.GetActions(); d.GetVerdict() != saysov1.Verdict_VERDICT_DENY || !strings.Contains(d.GetMessage(), "Not today.") ||
		len(actions) != 1 || !strings.Contains(actions[0].GetExcept(), "team.no_launch") || !strings.Contains(actions[0].GetAction().GetJson(), `"launch"`) {
		t.Errorf("got %v", resp)
	}
	filter := &saysov1.DecisionFilter{Agent: "imagined"}
	if page := must(saysov1.NewDecisionServiceClient(conn).List(t.Context(), &saysov1.DecisionServiceListRequest{Filter: filter}))(t); len(page.GetDecisions()) > 0 {
		t.Errorf("a dry run was recorded: %v", page)
	}
}

func testAdapters(t *testing.T, srv *servertest.Server) {
	if code, body := exchange(t, srv.URL+"/echo", "", "text/plain", strings.NewReader("hello")); code != http.StatusOK || body != "hello" {
		t.Errorf("got %d %q", code, body)
	}
}

func testMetricsAndTraces(t *testing.T, srv *servertest.Server, spans *tracetest.SpanRecorder) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	ctx := metadata.AppendToOutgoingContext(t.Context(), "traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	req := call("launch")
	req.Call.Arguments = `{"target": "private-text"}`
	id := must(saysov1.NewGateServiceClient(srv.Conn(srv.Agent("private-name"))).CheckCall(ctx, req))(t).GetDecision().GetId()

	var attributes []string
	for _, span := range spans.Ended() {
		for _, a := range span.Attributes() {
			if span.SpanContext().TraceID().String() == traceID {
				attributes = append(attributes, a.Value.String())
			}
		}
	}
	if got := strings.Join(attributes, " "); !strings.Contains(got, id) || !strings.Contains(got, "team.no_launch") || strings.Contains(got, "private") {
		t.Errorf("the caller's trace holds %q", got)
	}

	resp, err := client.Get(srv.URL + "/metrics")
	check(t, err)
	defer resp.Body.Close()
	text := string(must(io.ReadAll(resp.Body))(t))
	for _, want := range []string{`sayso_decisions_total{decided_by="rule",phase="call",verdict="deny"}`, `sayso_requests_total{code="OK",method="GateService/CheckCall"}`, "sayso_store_up 1"} {
		if !strings.Contains(text, want) || strings.Contains(text, "private") {
			t.Fatalf("the metrics lack %s, or hold a caller's text:\n%s", want, text)
		}
	}
	page := string(must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "server.md")))(t))
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "# TYPE sayso_") && !strings.Contains(page, "`"+strings.Fields(line)[2]+"`") {
			t.Errorf("docs/server.md lacks %s", line)
		}
	}
}

func testDrain(t *testing.T, srv *servertest.Server) {
	agent := srv.Agent("patient")
	gate, approvals := saysov1.NewGateServiceClient(srv.Conn(agent)), saysov1.NewApprovalServiceClient(srv.Conn(srv.AdminToken))
	watch := must(approvals.Watch(t.Context(), &saysov1.ApprovalServiceWatchRequest{}))(t)
	req := call("unheard_of")
	req.RequestId = "drain-1"
	waited := make(chan error, 1)
	go func() {
		_, err := gate.CheckCall(t.Context(), req)
		waited <- err
	}()
	var pending *saysov1.Approval
	for pending.GetCaller().GetName() != "patient" {
		pending = must(watch.Recv())(t).GetApproval()
	}
	page := post(t, srv.URL+"/sayso.v1.ApprovalService/Watch", srv.AdminToken, "application/connect+json", strings.NewReader(envelope("{}")))
	defer page.Body.Close()

	srv.Stop()
	wantStatus(t, <-waited, codes.Unavailable, "shutting down")
	wantStatus(t, end(watch), codes.Unavailable, "shutting down")
	if body := string(must(io.ReadAll(page.Body))(t)); !strings.Contains(body, `"code":"unavailable"`) {
		t.Errorf("the page's watch ended with %q", body)
	}

	srv.Restart()
	yes := &saysov1.ResolveRequest{Id: pending.GetId(), Resolution: saysov1.Resolution_RESOLUTION_APPROVE}
	must(approvals.Resolve(t.Context(), yes, grpc.WaitForReady(true)))(t)
	if d := must(gate.CheckCall(t.Context(), req, grpc.WaitForReady(true)))(t).GetDecision(); d.GetVerdict() != saysov1.Verdict_VERDICT_ALLOW || d.GetApprovalId() != pending.GetId() {
		t.Errorf("the call reattached to %v", d)
	}
}

func testBrokenEdit(t *testing.T, srv *servertest.Server) {
	conn := srv.Conn(srv.AdminToken)
	check(t, os.WriteFile(filepath.Join(srv.PolicyDir, "team.rego"), []byte("package sayso.team\ndeny contains {"), 0o600))
	testenv.Eventually(t, "the load error", func() bool {
		problems := must(saysov1.NewPolicyServiceClient(conn).Get(t.Context(), &saysov1.PolicyServiceGetRequest{}))(t).GetLoadErrors()
		return len(problems) > 0 && strings.Contains(problems[0], "team.rego:2")
	})
	if d := must(saysov1.NewGateServiceClient(conn).CheckCall(t.Context(), call("launch")))(t).GetDecision(); !strings.Contains(d.GetMessage(), "Not today.") {
		t.Errorf("the old policy no longer judges: %v", d)
	}
}

func TestBadSettings(t *testing.T) {
	for want, cfg := range map[string]server.Config{
		"cannot be negative":      {ApprovalTimeout: -1},
		"zero or more":            {RateLimit: -1},
		"room for one request":    {MaxInFlight: 1 << 20},
		"--url":                   {URL: "sayso.example.com"},
		"32 or more":              {AdminToken: "short"},
		"--allow-plaintext":       {GRPCAddr: "0.0.0.0:0"},
		"HOST:PORT":               {HTTPAddr: "7472"},
		"--tls-key":               {TLS: server.TLS{ClientCAFile: "ca.pem"}},
		"issuer and a client id":  {OIDC: server.OIDC{ClientID: "sayso"}},
		"must be an https URL":    {OIDC: server.OIDC{Issuer: "http://id.example.com", ClientID: "sayso"}},
		"OIDC would admit nobody": {OIDC: server.OIDC{Issuer: "https://id.example.com", ClientID: "sayso"}},
	} {
		cfg.DataDir = t.TempDir()
		cfg.GRPCAddr, cfg.HTTPAddr = cmp.Or(cfg.GRPCAddr, "127.0.0.1:0"), cmp.Or(cfg.HTTPAddr, "127.0.0.1:0")
		if _, err := server.New(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func call(tool string) *saysov1.CheckCallRequest {
	return &saysov1.CheckCallRequest{Call: &saysov1.ToolCall{Tool: tool, Cwd: "/work/app"}, Seam: &saysov1.Seam{ShowReason: true}}
}

// end reads a stream to its end, and returns why it ended.
func end[T any](stream grpc.ServerStreamingClient[T]) error {
	for {
		if _, err := stream.Recv(); err != nil {
			return err
		}
	}
}

func wantStatus(t *testing.T, err error, code codes.Code, text string) {
	t.Helper()
	if s := status.Convert(err); s.Code() != code || !strings.Contains(s.Message(), text) {
		t.Errorf("got %v, want %v with %q", err, code, text)
	}
}

var client = &http.Client{Timeout: testenv.Patience, Transport: &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: testenv.Patience}}

func post(t *testing.T, url, secret, contentType string, body io.Reader, headers ...string) *http.Response {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, body))(t)
	req.Header.Set("Authorization", "Bearer "+secret)
	req.Header.Set("Content-Type", contentType)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	return must(client.Do(req))(t)
}

func exchange(t *testing.T, url, secret, contentType string, body io.Reader, headers ...string) (code int, reply string) {
	t.Helper()
	resp := post(t, url, secret, contentType, body, headers...)
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body))(t))
}

func envelope(message string) string {
	return string(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message)))) + message
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}
