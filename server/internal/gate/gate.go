// Package gate takes one call from request to record: rules, then a grant or a person, then the decision stream.
//
// A check is a loop of turns. A turn reads the facts that it needs, judges, and commits one write on the condition
// that none of those facts has changed: the decision, with the session's new labels and counts and whatever approval,
// grant or note it spends. A turn that finds nobody has answered yet waits instead, and the next turn judges afresh.
// Nothing is returned before its write has succeeded, except the deny that says that the store is away.
package gate

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/redact"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Short names for the verdicts.
const (
	allow   = saysov1.Verdict_VERDICT_ALLOW
	rewrite = saysov1.Verdict_VERDICT_REWRITE
	deny    = saysov1.Verdict_VERDICT_DENY
	ask     = saysov1.Verdict_VERDICT_ASK
)

// Config holds what a [Gate] needs.
type Config struct {
	Store store.Store
	// Policy returns the running policy.
	Policy    func() *policy.Policy
	Approvals *approval.Desk
	// Self tells the rules where the gate itself lives.
	Self policy.Gate
	// Preset is the one that the server's own settings force on the policy, if any. It is recorded for replay.
	Preset policy.Preset
	// CheckToken says whether a token is still good. It is asked when a call has waited.
	CheckToken func(context.Context, *saysov1.Token) error
	// NoPause refuses pauses, and ignores those in force.
	NoPause bool
	// MaxWaitingBytes bounds the large calls that wait for people, so that they leave room for those that need not.
	// One that does not fit leaves at once, and its approval stays pending. Zero means 16 MiB.
	MaxWaitingBytes int64
	// StoreGrace is how long a call keeps trying a store that is away. Zero means a second, besides the store's own retries.
	StoreGrace time.Duration
	// Log defaults to slog's.
	Log *slog.Logger
}

// Gate decides calls and results. It is safe for concurrent use.
type Gate struct {
	// self and presetAlone are what records say of the gate. All records share them.
	self, presetAlone *saysov1.GateFacts

	cfg   Config
	cache factCache
	// waiting is the bytes of the large calls that wait.
	waiting atomic.Int64
}

// New returns a gate.
func New(cfg Config) *Gate {
	cfg.StoreGrace = cmp.Or(cfg.StoreGrace, time.Second)
	cfg.MaxWaitingBytes = cmp.Or(cfg.MaxWaitingBytes, 16<<20)
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	g := &Gate{cfg: cfg, self: wire.GateFacts(cfg.Self, cfg.Preset)}
	if cfg.Preset != "" {
		g.presetAlone = wire.GateFacts(policy.Gate{}, cfg.Preset)
	}
	return g
}

// CheckCall decides a call. It blocks while people decide.
func (g *Gate) CheckCall(ctx context.Context, token *saysov1.Token, req *saysov1.CheckCallRequest) (*saysov1.CheckCallResponse, error) {
	r, err := newRequest(token, req.GetOnBehalfOf(), req.GetCall(), nil)
	if err != nil {
		return nil, err
	}
	r.echo, r.Final, r.only = req.GetEcho(), req.GetFinal(), req.GetApprovalId()
	d, err := g.check(ctx, r, req)
	return &saysov1.CheckCallResponse{Decision: d}, err
}

// CheckResult decides a result. It blocks while people decide.
func (g *Gate) CheckResult(ctx context.Context, token *saysov1.Token, req *saysov1.CheckResultRequest) (*saysov1.CheckResultResponse, error) {
	r, err := newRequest(token, req.GetOnBehalfOf(), req.GetCall(), cmp.Or(req.GetResult(), &saysov1.ToolResult{}))
	if err != nil {
		return nil, err
	}
	// The tool has run, and sending its result again would mean running it again.
	r.Final = true
	d, err := g.check(ctx, r, req)
	return &saysov1.CheckResultResponse{Decision: d}, err
}

func (g *Gate) check(ctx context.Context, r *request, opts options) (*saysov1.Decision, error) {
	if err := r.apply(ctx, opts, g.cfg.Store.Now()); err != nil {
		return nil, err
	}
	var awaySince time.Time
	for {
		d, err := g.decide(ctx, r)
		if err == nil && d == nil {
			err = g.wait(ctx, r)
		}
		switch kind := fault.KindOf(err); {
		case d != nil:
			return d, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			awaySince = time.Time{}
			continue
		case kind != "" && kind != fault.Unavailable:
			return nil, err
		case awaySince.IsZero():
			awaySince = time.Now()
		}
		if errors.Is(err, context.DeadlineExceeded) || time.Since(awaySince) >= g.cfg.StoreGrace {
			return g.unavailable(r, err), nil
		}
		_ = store.Pause(ctx, 100*time.Millisecond)
	}
}

// decide takes turns until one commits. It returns no decision if the request is to wait for its approval.
func (g *Gate) decide(ctx context.Context, r *request) (d *saysov1.Decision, err error) {
	fresh := false
	err = store.Update(ctx, func() error {
		d, err = g.takeTurn(ctx, r, fresh)
		fresh = true
		return err
	})
	return d, err
}

func (g *Gate) wait(ctx context.Context, r *request) error {
	if size := int64(r.size()); size > redact.RecordLimit {
		defer g.waiting.Add(-size)
		if g.waiting.Add(size) > g.cfg.MaxWaitingBytes {
			r.Until, r.crowded = g.cfg.Store.Now(), true
		}
	}
	if err := g.cfg.Approvals.Await(ctx, r.approvalID, r.Waiter); err != nil && !errors.Is(err, fault.NotFound) {
		return err
	}
	return g.cfg.CheckToken(ctx, r.token)
}

// unavailable is the one decision that is not recorded.
func (g *Gate) unavailable(r *request, cause error) *saysov1.Decision {
	g.cfg.Log.Error("denied without a record: the store is away", "request", r.RequestID, "agent", r.caller.GetName(), "tool", r.call.GetTool(), "error", cause)
	return &saysov1.Decision{
		Phase: r.phase(), Verdict: deny, Enforced: r.result == nil || r.seam.GetReplaceResult(), DecidedBy: saysov1.DecidedBy_DECIDED_BY_ERROR,
		Retryable: true, Unrecorded: true, ApprovalId: r.approvalID,
		Message: approval.Headline(r.phase(), r.call.GetTool()) + "sayso's store is unavailable, so nothing can be allowed and this decision was not recorded. " +
			"This is not a refusal: try again shortly, and if it goes on, ask the user to check the sayso server's log.",
	}
}
