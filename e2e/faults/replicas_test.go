//go:build e2e

package faults

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func use(tool string) sayso.Call { return sayso.Call{Tool: tool, SessionID: "session", Cwd: "/work"} }

func wantAllowed(t *testing.T, d sayso.Decision, by saysov1.DecidedBy) {
	t.Helper()
	if !d.Allowed() || d.Detail.GetDecidedBy() != by {
		t.Errorf("got %s by %s (%s), want it allowed by %s", d.Verdict, d.Detail.GetDecidedBy(), d.Message, by)
	}
}

func TestAWaitingCallMovesOnFromAReplicaThatStops(t *testing.T) {
	t.Parallel()
	url := redistest.Start(t).URL
	w := newWorld(t, false, url, url)
	desk := saysov1.NewApprovalServiceClient(w.replicas[1].Conn(w.replicas[0].Token("approver", "approver-1")))
	gate := w.client(0, w.replicas[1].Token("agent", "agent-1"))
	decided := make(chan sayso.Decision, 1)
	go func() { decided <- gate.CheckCall(t.Context(), use(risky), sayso.Options{}) }()
	var open []*saysov1.Approval
	testenv.Eventually(t, "the approval", func() bool {
		page, err := desk.List(t.Context(), &saysov1.ApprovalServiceListRequest{})
		ok(t, err)
		open = page.GetApprovals()
		return len(open) > 0
	})
	w.replicas[0].Stop()
	_, err := desk.Resolve(t.Context(), &saysov1.ResolveRequest{Id: open[0].GetId(), Resolution: saysov1.Resolution_RESOLUTION_APPROVE})
	ok(t, err)
	wantAllowed(t, <-decided, byPerson)
}

func TestWhileRedisIsAwayCallsAreDenied(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--appendonly", "yes")
	server := rig.Start(t, rig.Options{Redis: redis.URL, Policy: teamPolicy})
	if !strings.Contains(server.Output(), "set appendfsync always") {
		t.Error("the server did not warn of appendfsync")
	}
	gate := server.Client(server.Token("agent", "agent-1"))
	wantAllowed(t, gate.CheckCall(t.Context(), use(safe), sayso.Options{}), byRule)
	redis.Kill()
	if d := gate.CheckCall(t.Context(), use(safe), sayso.Options{}); d.Allowed() || !strings.Contains(d.Message, "store") {
		t.Errorf("got %s: %s", d.Verdict, d.Message)
	}
	testenv.Eventually(t, "readiness to fail", func() bool { return !ready(server) })
	redis.Restart()
	testenv.Eventually(t, "readiness to return", func() bool { return ready(server) })
	wantAllowed(t, gate.CheckCall(t.Context(), use(safe), sayso.Options{}), byRule)
}

func TestATeamMovesFromTheEmbeddedStoreToRedis(t *testing.T) {
	t.Parallel()
	old := rig.Start(t, rig.Options{Policy: teamPolicy})
	agent, approver := old.Token("agent", "agent-1"), old.Token("approver", "approver-1")
	approve := func(server *rig.Server, id string, grant *saysov1.GrantTerms) {
		req := &saysov1.ResolveRequest{Id: id, Resolution: saysov1.Resolution_RESOLUTION_APPROVE, Grant: grant}
		_, err := saysov1.NewApprovalServiceClient(server.Conn(approver)).Resolve(t.Context(), req)
		ok(t, err)
	}
	check := func(server *rig.Server, tool string) sayso.Decision {
		return server.Client(agent).CheckCall(t.Context(), use(tool), sayso.Options{Wait: sayso.NoWait})
	}
	verify := func(server *rig.Server, anchor string) *saysov1.VerifyResponse {
		report, err := saysov1.NewDecisionServiceClient(server.Conn(server.AdminToken)).Verify(t.Context(), &saysov1.VerifyRequest{Anchor: anchor})
		ok(t, err)
		return report
	}
	approve(old, check(old, routine).Detail.GetApprovalId(), &saysov1.GrantTerms{})
	wantAllowed(t, check(old, routine), byPerson)
	waiting := check(old, risky).Detail.GetApprovalId()
	testenv.Eventually(t, "the record to be sealed", func() bool { return verify(old, "").GetUnsealed() == 0 })
	before, listed := verify(old, ""), old.As(old.AdminToken).Sayso("decisions", "list", "--json")

	shell, url := rig.NewShell(t), redistest.Start(t).URL
	file := filepath.Join(shell.Home, "backup.jsonl.gz")
	for want, args := range map[string][]string{
		"another sayso is using": {"serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data", old.DataDir},
		"there is no store in":   {"store", "export", file},
		"the store is empty":     {"store", "export", "--redis", url, file},
		"not a backup":           {"store", "import", "--redis", url},
	} {
		if r := shell.Run("text", "sayso", args...); r.Code == 0 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%q: got %+v, want %q", args, r, want)
		}
	}
	exported := shell.Sayso("store", "export", "--json", "--data", old.DataDir, file)
	if imported := shell.Sayso("store", "import", "--json", "--redis", url, file); imported != exported {
		t.Errorf("exported %s and imported %s", exported, imported)
	}
	old.Stop()

	moved := rig.Start(t, rig.Options{Redis: url, Policy: teamPolicy})
	if after := verify(moved, before.GetHead()); len(after.GetProblems()) > 0 || after.GetSealed() != before.GetSealed() {
		t.Errorf("the record gave %v, and now gives %v", before, after)
	}
	if again := moved.As(moved.AdminToken).Sayso("decisions", "list", "--json"); again != listed {
		t.Errorf("the decisions were\n%s\nand are\n%s", listed, again)
	}
	wantAllowed(t, check(moved, routine), byGrant)
	approve(moved, waiting, nil)
	wantAllowed(t, check(moved, risky), byPerson)

	// And back, through a pipe.
	piped := shell.With("SAYSO_REDIS_URL="+url).Run("", "sayso", "store", "export")
	if r := shell.Run(piped.Stdout, "sayso", "store", "import"); r.Code != 0 || !strings.Contains(r.Stdout, "Imported") {
		t.Errorf("got %+v after %s", r, piped.Stderr)
	}
}
