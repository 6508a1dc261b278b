package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/gate"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
	"github.com/sayso-gate/sayso/server/internal/store/redis"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	allow   = saysov1.Verdict_VERDICT_ALLOW
	rewrite = saysov1.Verdict_VERDICT_REWRITE
	deny    = saysov1.Verdict_VERDICT_DENY
	ask     = saysov1.Verdict_VERDICT_ASK

	byRule    = saysov1.DecidedBy_DECIDED_BY_RULE
	byPerson  = saysov1.DecidedBy_DECIDED_BY_PERSON
	byGrant   = saysov1.DecidedBy_DECIDED_BY_GRANT
	byWaiting = saysov1.DecidedBy_DECIDED_BY_WAITING
	bySession = saysov1.DecidedBy_DECIDED_BY_SESSION

	yes = saysov1.Resolution_RESOLUTION_APPROVE
	no  = saysov1.Resolution_RESOLUTION_REJECT
)

func token(role saysov1.Role, name, user string, groups ...string) *saysov1.Token {
	return &saysov1.Token{Id: name, Role: role, Caller: &saysov1.Caller{Name: name, User: user, Groups: groups}}
}

var (
	agent    = token(saysov1.Role_ROLE_AGENT, "agent", "owner")
	owner    = token(saysov1.Role_ROLE_APPROVER, "owner-laptop", "owner")
	finance1 = token(saysov1.Role_ROLE_APPROVER, "f1", "finance-1", "finance")
	finance2 = token(saysov1.Role_ROLE_APPROVER, "f2", "finance-2", "finance")
	oncall   = token(saysov1.Role_ROLE_APPROVER, "o1", "oncall-1", "oncall")
	admin    = token(saysov1.Role_ROLE_ADMIN, "admin", "")

	fakeSecret = "ghp_" + strings.Repeat("aB3dE6gH9", 4)

	teamPolicy = sync.OnceValues(func() (*policy.Policy, error) { return policy.Load(os.DirFS("testdata/policy")) })
)

// clocked is a real store whose clock can be moved, and which can be taken away.
type clocked struct {
	store.Store
	skew atomic.Int64
	away atomic.Bool
}

func (c *clocked) Now() time.Time { return c.Store.Now().Add(time.Duration(c.skew.Load())) }

func (c *clocked) Write(ctx context.Context, w store.Write) (store.Receipt, error) {
	if c.away.Load() {
		return store.Receipt{}, errors.New("connection refused")
	}
	return c.Store.Write(ctx, w)
}

// rig is one replica: a gate and a desk on a real store.
type rig struct {
	*testing.T
	store   *clocked
	gate    *gate.Gate
	desk    *approval.Desk
	policy  *atomic.Pointer[policy.Policy]
	revoked atomic.Bool
	stop    func()
}

func onSQLite(t *testing.T) *rig {
	t.Helper()
	s, err := sqlite.Open(t.Context(), sqlite.Config{Dir: t.TempDir()})
	return newRig(t, s, err)
}

func onBothStores(t *testing.T, test func(*rig)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(onSQLite(t)) })
	t.Run("redis", func(t *testing.T) {
		s, err := redis.Open(t.Context(), redis.Config{URL: redistest.Start(t).URL, Logger: slog.New(slog.DiscardHandler)})
		test(newRig(t, s, err))
	})
}

func newRig(t *testing.T, s store.Store, err error) *rig {
	t.Helper()
	p, loadErr := teamPolicy()
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	first := &rig{T: t, store: &clocked{Store: s}, policy: &atomic.Pointer[policy.Policy]{}}
	first.policy.Store(p)
	return first.replica()
}

// replica starts another gate on the same store, with empty caches.
func (r *rig) replica() *rig {
	n := &rig{T: r.T, store: r.store, policy: r.policy}
	log := slog.New(slog.DiscardHandler)
	n.desk = approval.New(approval.Config{
		Store: n.store, Feed: feed.New(n.store, store.Approvals), Policy: n.policy.Load, MaxPending: 5, Log: log,
		People: func(context.Context) ([]*saysov1.Token, bool, error) {
			return []*saysov1.Token{owner, finance1, finance2, oncall, admin}, false, nil
		},
	})
	n.gate = gate.New(gate.Config{
		Store: n.store, Policy: n.policy.Load, Approvals: n.desk, StoreGrace: time.Millisecond, MaxWaitingBytes: 100 << 10, Log: log,
		CheckToken: func(context.Context, *saysov1.Token) error {
			if n.revoked.Load() {
				return fault.Unauthenticated.Errorf("revoked")
			}
			return nil
		},
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { n.desk.Run(ctx) })
	n.stop = func() { cancel(); running.Wait() }
	r.Cleanup(n.stop)
	return n
}

func tool(name, arguments string) *saysov1.CheckCallRequest {
	return &saysov1.CheckCallRequest{Call: &saysov1.ToolCall{
		SessionId: "s1", Server: "ops", Tool: name, Arguments: arguments, Cwd: "/home/dev/project", Home: "/home/dev",
	}}
}

func shell(command string) *saysov1.CheckCallRequest {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	req := tool("Bash", string(arguments))
	req.Call.Server = ""
	return req
}

func resultOf(req *saysov1.CheckCallRequest, text string) *saysov1.CheckResultRequest {
	return &saysov1.CheckResultRequest{Call: req.GetCall(), Result: &saysov1.ToolResult{Parts: []*saysov1.Part{{Name: "stdout", Text: text}}}}
}

// now checks a call without waiting for anybody.
func (r *rig) now(req *saysov1.CheckCallRequest) *saysov1.Decision {
	r.Helper()
	req.Wait = durationpb.New(0)
	res, err := r.gate.CheckCall(r.Context(), agent, req)
	r.must(err)
	return res.GetDecision()
}

func (r *rig) result(req *saysov1.CheckResultRequest) *saysov1.Decision {
	r.Helper()
	res, err := r.gate.CheckResult(r.Context(), agent, req)
	r.must(err)
	return res.GetDecision()
}

// start checks a call in the background, and returns what waits for its decision.
func (r *rig) start(req *saysov1.CheckCallRequest) func() *saysov1.Decision {
	return r.background(func() (*saysov1.Decision, error) {
		res, err := r.gate.CheckCall(r.Context(), agent, req)
		return res.GetDecision(), err
	})
}

func (r *rig) background(check func() (*saysov1.Decision, error)) func() *saysov1.Decision {
	var d *saysov1.Decision
	done := make(chan error, 1)
	go func() {
		var err error
		d, err = check()
		done <- err
	}()
	return func() *saysov1.Decision {
		r.Helper()
		select {
		case err := <-done:
			r.must(err)
		case <-time.After(testenv.Patience):
			r.Fatal("the call never came back")
		}
		return d
	}
}

func (r *rig) list(as *saysov1.Token) []*saysov1.Approval {
	r.Helper()
	res, err := r.desk.List(r.Context(), as, &saysov1.ApprovalServiceListRequest{})
	r.must(err)
	return res.GetApprovals()
}

// pending waits until exactly n approvals are open.
func (r *rig) pending(n int) (open []*saysov1.Approval) {
	r.Helper()
	testenv.Eventually(r, "open approvals", func() bool { open = r.list(admin); return len(open) == n })
	return open
}

func (r *rig) get(id string) *saysov1.Approval {
	r.Helper()
	res, err := r.desk.Get(r.Context(), admin, &saysov1.ApprovalServiceGetRequest{Id: id})
	r.must(err)
	return res.GetApproval()
}

func (r *rig) answer(as *saysov1.Token, req *saysov1.ResolveRequest) *saysov1.ResolveResponse {
	r.Helper()
	res, err := r.desk.Resolve(r.Context(), as, req)
	r.must(err)
	return res
}

func (r *rig) refused(as *saysov1.Token, req *saysov1.ResolveRequest, kind fault.Kind, text string) {
	r.Helper()
	if _, err := r.desk.Resolve(r.Context(), as, req); !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		r.Fatalf("got %v, want a %q error with %q", err, kind, text)
	}
}

func (r *rig) records() (records []*saysov1.Record) {
	r.Helper()
	entries, err := r.store.Read(r.Context(), store.Range{Stream: store.Decisions, Limit: 1000})
	r.must(err)
	for _, e := range entries {
		record, err := decision.At(r.Context(), r.store, e.Cursor)
		r.must(err)
		records = append(records, record)
	}
	return records
}

func (r *rig) events(kind saysov1.EventKind) (events []*saysov1.Event) {
	for _, record := range r.records() {
		if record.GetEvent().GetKind() == kind {
			events = append(events, record.GetEvent())
		}
	}
	return events
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) want(d *saysov1.Decision, verdict saysov1.Verdict, by saysov1.DecidedBy, texts ...string) *saysov1.Decision {
	r.Helper()
	if d.GetVerdict() != verdict || d.GetDecidedBy() != by {
		r.Fatalf("got %v, want %v %v", d, verdict, by)
	}
	for _, text := range texts {
		if !strings.Contains(d.GetMessage(), text) {
			r.Fatalf("the message lacks %q:\n%s", text, d.GetMessage())
		}
	}
	return d
}

func (r *rig) check(ok bool, format string, args ...any) {
	r.Helper()
	if !ok {
		r.Fatalf(format, args...)
	}
}

func (r *rig) until(what string, ok func() bool) {
	r.Helper()
	testenv.Eventually(r, what, ok)
}
