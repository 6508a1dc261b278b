package bridge_test

import (
	"bytes"
	"context"
	_ "embed"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/servertest"
)

//go:embed testdata/team.rego
var rules string

// leaked is a secret by its shape.
const leaked = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// TestBridges shares one server, since loading the shipped packs is the slow part. Each test asks as its own agent.
func TestBridges(t *testing.T) {
	w := newWorld(t)
	for name, test := range map[string]func(*testing.T, *world){
		"verifiers/rules":    testVerifiersRules,
		"verifiers/people":   testVerifiersPeople,
		"verifiers/failures": testVerifiersFailures,
		"zeroclaw/rules":     testZeroClawRules,
		"zeroclaw/people":    testZeroClawPeople,
		"zeroclaw/relay":     testZeroClawRelay,
		"onecli/rules":       testOneCLIRules,
		"onecli/people":      testOneCLIPeople,
		"onecli/faults":      testOneCLIFaults,
		"onecli/nanoclaw":    testNanoClaw,
		"python":             testPython,
	} {
		t.Run(name, func(t *testing.T) { test(t, w) })
	}
	t.Run("restart", func(t *testing.T) {
		var after []func()
		for _, before := range []func(*testing.T, *world) func(){verifiersRestart, zeroClawRestart, oneCLIRestart} {
			after = append(after, before(t, w))
		}
		w.Restart()
		for _, check := range after {
			check()
		}
	})
}

// A world is a real server, and a person who answers its approvals.
type world struct {
	*servertest.Server
	approver string
}

func newWorld(tb testing.TB) *world {
	srv := servertest.Start(tb, servertest.Options{Policy: map[string]string{"team.rego": rules}})
	return &world{Server: srv, approver: srv.Approver("approver-1", "finance")}
}

func (w *world) client(tb testing.TB, token string) *sayso.Client {
	gate := must(sayso.Dial(sayso.Config{Addr: w.Addr, Token: token, RestartPatience: testenv.Patience}))(tb)
	tb.Cleanup(func() { _ = gate.Close() })
	return gate
}

func (w *world) approvals(t *testing.T) saysov1.ApprovalServiceClient {
	return saysov1.NewApprovalServiceClient(w.client(t, w.approver).Conn())
}

// pending waits for an agent's open approval.
func (w *world) pending(t *testing.T, agent string) (found *saysov1.Approval) {
	t.Helper()
	desk := w.approvals(t)
	testenv.Eventually(t, "an approval for "+agent, func() bool {
		for _, a := range must(desk.List(t.Context(), &saysov1.ApprovalServiceListRequest{}))(t).GetApprovals() {
			if a.GetCaller().GetName() == agent {
				found = a
			}
		}
		return found != nil
	})
	return found
}

func (w *world) approve(t *testing.T, a *saysov1.Approval) {
	t.Helper()
	must(w.approvals(t).Resolve(t.Context(), &saysov1.ResolveRequest{Id: a.GetId(), Resolution: saysov1.Resolution_RESOLUTION_APPROVE}))(t)
}

func (w *world) reject(t *testing.T, a *saysov1.Approval, reason string) {
	t.Helper()
	must(w.approvals(t).Resolve(t.Context(), &saysov1.ResolveRequest{Id: a.GetId(), Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: reason}))(t)
}

func (w *world) withdrawn(t *testing.T, a *saysov1.Approval) {
	t.Helper()
	desk := w.approvals(t)
	testenv.Eventually(t, "the approval to be cancelled", func() bool {
		now := must(desk.Get(t.Context(), &saysov1.ApprovalServiceGetRequest{Id: a.GetId()}))(t)
		return now.GetApproval().GetState() == saysov1.ApprovalState_APPROVAL_STATE_CANCELLED
	})
}

// background runs a bridge until stop is called or the test ends. Its log must hold no credential.
func background(tb testing.TB, run func(context.Context, *slog.Logger) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var log bytes.Buffer
	done := make(chan error, 1)
	go func() { done <- run(ctx, slog.New(slog.NewTextHandler(&log, nil))) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := receive(tb, done); err != nil || strings.Contains(log.String(), "s3cret") || strings.Contains(log.String(), "sayso_") {
			tb.Errorf("the bridge ended with %v, and logged:\n%s", err, &log)
		}
	})
	tb.Cleanup(stop)
	return stop
}

func listen(tb testing.TB) net.Listener { return must(net.Listen("tcp", "127.0.0.1:0"))(tb) }

func receive[T any](tb testing.TB, from <-chan T) (v T) {
	tb.Helper()
	select {
	case v = <-from:
	case <-time.After(testenv.Patience):
		tb.Fatal("nothing came")
	}
	return v
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return v
	}
}

// want checks that text holds each phrase, and none that begins with "!".
func want(tb testing.TB, text string, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			tb.Errorf("want %q to be there: %v, in %.2000s", phrase, !absent, text)
		}
	}
}
