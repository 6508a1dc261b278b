package onecli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sayso-gate/sayso/clients/bridge/internal/link"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const approve, deny = "approve", "deny"

// decide returns once the gateway holds the request no more.
func (b *bridge) decide(ctx context.Context, r *row) {
	ctx, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	agent, ours := b.agent(r)
	switch {
	case !ours:
		<-ctx.Done()
		return
	case r.malformed:
		b.Logger.Warn("denying a request that cannot be read", "id", r.ID)
		b.submit(ctx, r, deny)
		return
	}

	call := r.call()
	check, stop := context.WithTimeout(ctx, link.Spare(time.Until(r.deadline)))
	defer stop()
	d := link.Check(check, b.Gate, call, sayso.Options{
		RequestID: "onecli-" + r.ID, Final: true, OnBehalfOf: agent, Seam: sayso.Seam{Prompt: b.desk != nil},
		Echo: &saysov1.Echo{Id: r.ID, Host: r.hostname()},
	})
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
	case d.Verdict == sayso.Allow:
		b.submit(ctx, r, approve)
	case d.Verdict == sayso.Ask:
		b.askNanoClaw(ctx, r, call, agent)
	default:
		if d.Err != nil {
			b.Logger.Warn("denying a request that the gate did not answer", "id", r.ID, "error", d.Err)
		}
		b.submit(ctx, r, deny)
	}
}

// agent returns the agent to ask for, which is nil for the bridge's own, and whether the request is ours to decide.
func (b *bridge) agent(r *row) (_ *saysov1.Caller, ours bool) {
	if listed := cmp.Or(b.Agents[r.Agent.ID], b.Agents[r.Agent.ExternalID]); listed != nil || b.OnlyListed {
		return listed, listed != nil
	}
	name, own := cmp.Or(r.Agent.ExternalID, r.Agent.ID), b.token.GetCaller()
	if name == "" || !b.token.GetTrusted() {
		return nil, true
	}
	return &saysov1.Caller{Name: name, User: own.GetUser(), Groups: own.GetGroups()}, true
}

// submit sends a decision until the gateway takes it or has dropped the request, and reports whether it took it.
func (b *bridge) submit(ctx context.Context, r *row, decision string) bool {
	for pause := (link.Backoff{Max: maxPause}); ; {
		err := b.api.decide(ctx, r.ID, decision)
		if refusal, is := errors.AsType[*refusedError](err); is && (refusal.code == http.StatusNotFound || refusal.code == http.StatusGone) {
			b.Logger.Info("OneCLI had dropped the request already", "id", r.ID, "decision", decision)
			return false
		} else if err == nil {
			b.Logger.Debug("decided", "id", r.ID, "decision", decision)
			return true
		}
		b.Logger.Warn("cannot send a decision to OneCLI", "id", r.ID, "decision", decision, "error", err)
		if !pause.Wait(ctx, retryAfter(err)) {
			return false
		}
	}
}

// askNanoClaw leaves a question to NanoClaw's card, and has the answer recorded as that of a harness's own prompt.
// With no answer, the gateway denies at the request's deadline.
func (b *bridge) askNanoClaw(ctx context.Context, r *row, call sayso.Call, agent *saysov1.Caller) {
	a, answered := b.desk.ask(ctx, r)
	if !answered {
		return
	}
	record, cancel := context.WithTimeout(ctx, 2*time.Second) // NanoClaw waits 5 seconds for its reply.
	defer cancel()
	var err error
	if a.decision == approve {
		err = b.Gate.CheckResult(record, call, sayso.Result{}, sayso.Options{OnBehalfOf: agent, Seam: sayso.Seam{Prompt: true}}).Err
	} else {
		_, err = b.Gate.Cancel(record, sayso.Withdrawal{Call: &call, Declined: true, OnBehalfOf: agent})
	}
	if err != nil {
		b.Logger.Warn("NanoClaw's answer is not in the record", "id", r.ID, "decision", a.decision, "error", err)
	}
	a.taken <- b.submit(ctx, r, a.decision)
}
