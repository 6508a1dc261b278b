package approval

import (
	"context"
	"errors"
	"slices"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Cancel withdraws an agent's own approval, and reports whether it was open. A session that is not empty
// must be the approval's.
func (d *Desk) Cancel(ctx context.Context, agent *saysov1.Caller, session, id string) (cancelled bool, err error) {
	cancelled, err = d.withdrawIf(ctx, id, func(r *Record) bool {
		return ident.Agent(r.GetCaller()) == ident.Agent(agent) && (session == "" || session == r.GetCall().GetSessionId())
	})
	if errors.Is(err, fault.NotFound) {
		return false, nil
	}
	return cancelled, err
}

// withdrawIf withdraws an approval if it is open and wanted says so, and reports whether it did.
func (d *Desk) withdrawIf(ctx context.Context, id string, wanted func(*Record) bool) (cancelled bool, err error) {
	_, err = d.change(ctx, id, func(r *Record, _ *store.Write) error {
		if cancelled = wanted(r) && r.Open(); !cancelled {
			return errUnchanged
		}
		r.Withdraw(d.cfg.Store.Now())
		return nil
	})
	return cancelled, err
}

// Withdraw cancels an open approval. One that somebody is rejecting ends as rejected.
func (r *Record) Withdraw(now time.Time) { r.end(Cancelled, now) }

// CancelSession withdraws all the approvals of a session.
func (d *Desk) CancelSession(ctx context.Context, agent *saysov1.Caller, session string) error {
	return store.Each(ctx, d.cfg.Store, sessionIndex(agent, session), func(item store.Item) error {
		r, err := decode(item)
		if err == nil {
			_, err = d.Cancel(ctx, agent, session, r.GetId())
		}
		return err
	})
}

// CancelPaused withdraws the approvals of a user's agents that a pause has made needless, which wakes their callers.
// Those are the user's own questions about calls as they were sent or, if all is set, every question. One that somebody
// has begun to answer stays, and so does one that is on the screen of the harness.
func (d *Desk) CancelPaused(ctx context.Context, user string, all bool) error {
	needless := func(r *Record) bool {
		others := slices.ContainsFunc(r.GetRequirements(), func(req *saysov1.Requirement) bool { return req.GetUser() != user })
		own := !others && r.GetPhase() == saysov1.Phase_PHASE_CALL && r.GetOriginalArguments() == ""
		return r.GetCaller().GetUser() == user && r.Open() && len(r.GetAnswers()) == 0 && !r.GetAtHarness() && (all || own)
	}
	return store.Each(ctx, d.cfg.Store, openIndex, func(item store.Item) error {
		r, err := decode(item)
		if err != nil || !needless(r) {
			return err
		}
		_, err = d.withdrawIf(ctx, r.GetId(), needless)
		return err
	})
}

// AnsweredAtHarness returns the write that closes an approval which the person answered in the harness's own prompt.
// That is the adapter's word, so it is spent at once and releases nothing.
func (r *Record) AnsweredAtHarness(answer *saysov1.Answer) store.Write {
	if r.Open() {
		state := Rejected
		if answer.GetApproved() {
			state = Approved
		}
		r.Answers = append(r.Answers, answer)
		r.settle(state, answer.GetTime().AsTime())
	}
	return r.Collect(false)
}
