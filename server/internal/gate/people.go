package gate

import (
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/grant"
)

// errAnsweredElsewhere ends a request that waited beside the harness's prompt, and lost. The call has its decision already.
var errAnsweredElsewhere = errors.New("the question has been answered elsewhere")

// askPeople settles what the rules left open: by an answer that is ready, by a grant, by the harness's own prompt,
// or by an approval to wait on.
func (t *turn) askPeople(ctx context.Context) error {
	subject := t.subject()
	slot, found, err := t.cfg.Approvals.Find(ctx, t.caller, t.call.GetSessionId(), subject)
	if err != nil {
		return err
	}
	if t.only != "" && (t.only != found.GetID() || found.GetCollected()) {
		return errAnsweredElsewhere
	}
	// An identical call may have refilled the slot since this one's approval was refused.
	if t.approvalID != "" && t.approvalID != found.GetID() {
		own, err := t.cfg.Approvals.Load(ctx, t.approvalID)
		if err != nil {
			return err
		}
		if own != nil && !own.Open() && !own.Yes() {
			found = own
		}
	}
	if found != nil && t.isOutcome(found) && found.GetGrantId() == "" {
		if done, err := t.collect(ctx, found, subject); done || err != nil {
			return err
		}
	}
	if found == nil || found.GetState() != approval.Held {
		if done, err := t.useGrants(ctx, subject, found); done || err != nil {
			return err
		}
	}

	if t.only != "" && !found.Open() {
		return errAnsweredElsewhere
	}
	prompts := t.seam.GetPrompt() && t.result == nil && !t.session.Strict && approval.Unrouted(t.judgment.Reasons)
	if prompts && (found == nil || !found.Open()) && !t.seam.GetSharePrompt() {
		t.leaveToPrompt(nil)
		return nil
	}
	if found == nil || !found.Open() {
		found, err = t.open(ctx, slot, subject, prompts)
		if refusal, ok := errors.AsType[*approval.Refusal](err); ok {
			if prompts {
				t.leaveToPrompt(nil)
				return nil
			}
			t.deny(refusal.By, lines(why(t.judgment.Reasons), refusal.Text))
			t.decision.Retryable = refusal.By == saysov1.DecidedBy_DECIDED_BY_LIMIT
			return nil
		} else if err != nil {
			return err
		}
	}
	switch {
	case prompts && found.GetState() == approval.Pending:
		t.leaveToPrompt(found)
	case t.Until.IsZero() || t.input.Now.Before(t.Until) || t.Final || found.GetState() == approval.Held:
		t.waits, t.decision.ApprovalId = true, found.GetId()
	default:
		t.report(found, saysov1.DecidedBy_DECIDED_BY_WAITING)
	}
	return nil
}

// isOutcome reports whether an approval has ended, in a way that this request is to take.
func (t *turn) isOutcome(r *approval.Record) bool {
	// An approval remembers only the latest requests that waited on it.
	return r.OutcomeFor(t.RequestID, t.input.Now) || r.GetId() == t.approvalID && !r.Open() && !r.Yes()
}

// subject describes the call or result in the form that people would see.
func (t *turn) subject() grant.Subject {
	return grant.NewSubject(t.policy, t.finalCall(), t.input.Result, &t.judgment)
}

func (t *turn) open(ctx context.Context, slot approval.Slot, subject grant.Subject, prompts bool) (*approval.Record, error) {
	r, err := t.cfg.Approvals.Draft(ctx, approval.Question{
		Caller: t.caller, Call: t.call, Result: t.result, Session: t.input.Session, Judgment: &t.judgment, Subject: subject, Echo: t.echo,
	})
	if err != nil {
		return nil, err
	}
	waiter := t.Waiter
	if r.AtHarness = prompts; prompts {
		waiter.Until, waiter.Final = t.input.Now, false
	}
	t.write.Add(r.Begin(slot, waiter))
	// Writing the session makes its calls open approvals one at a time, which keeps its cap exact.
	t.session.changed = true
	return r, nil
}

// collect takes the outcome of a settled approval. It reports false if a yes no longer covers the call.
func (t *turn) collect(ctx context.Context, r *approval.Record, subject grant.Subject) (bool, error) {
	if !r.Yes() {
		by := map[saysov1.ApprovalState]saysov1.DecidedBy{
			approval.Rejected:  saysov1.DecidedBy_DECIDED_BY_PERSON,
			approval.Expired:   saysov1.DecidedBy_DECIDED_BY_TIMEOUT,
			approval.Cancelled: saysov1.DecidedBy_DECIDED_BY_CANCELLED,
		}
		t.report(r, by[r.GetState()])
		if t.crowded && r.GetState() == approval.Expired {
			t.deny(saysov1.DecidedBy_DECIDED_BY_LIMIT, "This needs a person's approval, and the server has no room for something so large to wait for one. This is not a refusal.")
		}
		t.spend(r)
		return true, nil
	}
	if r.GetState() == approval.Edited {
		return t.collectEdit(ctx, r)
	}
	if !subject.Within(r.Subject) {
		return false, nil
	}
	t.release(r, &t.judgment)
	return true, nil
}

// collectEdit rebuilds an edited call from the caller's own copy, and judges it again.
func (t *turn) collectEdit(ctx context.Context, r *approval.Record) (bool, error) {
	in := t.input
	if t.result != nil {
		in.Result = &policy.Result{Parts: wire.Parts(r.GetResult()), IsError: t.result.GetIsError()}
		in.Result.Parts = append(in.Result.Parts, make([]string, max(0, len(t.result.GetParts())-len(in.Result.Parts)))...)[:len(t.result.GetParts())]
	} else {
		edited, err := secret.Restore(r.GetCall().GetArguments(), string(t.finalCall().Arguments))
		if err != nil {
			return false, nil
		}
		in.Call.Arguments = []byte(edited)
	}
	j := t.policy.Judge(ctx, in)
	if wire.Verdict(j.Verdict) == deny {
		t.follow(&j)
		t.spend(r)
		return true, nil
	}
	// Approvers saw the edit after its rewrites, so another rewrite is one that they never saw.
	subject := grant.NewSubject(t.policy, in.Call, in.Result, &j)
	if j.Arguments != nil || !subject.Within(r.Subject) {
		return false, nil
	}
	switch {
	case t.result != nil && j.Parts != nil:
		t.parts = j.Parts
	case t.result != nil:
		t.parts = in.Result.Parts
	case identify(t.policy, in.Call) != t.identify():
		t.arguments = in.Call.Arguments
	}
	t.judgment.Labels = j.Labels
	t.release(r, &j)
	if t.canApply() {
		return true, nil
	}
	// The model must send the edited call itself, so the yes moves to that call's slot, unspent.
	slot, _, err := t.cfg.Approvals.Find(ctx, t.caller, t.call.GetSessionId(), subject)
	t.write.Add(slot.Fill(r))
	t.keepsAnswer = true
	return true, err
}

// release lets an approved call through.
func (t *turn) release(r *approval.Record, j *policy.Judgment) {
	t.allowAsked(saysov1.DecidedBy_DECIDED_BY_PERSON, j)
	t.decision.Message = lines(r.Message(), t.decision.GetMessage())
	t.spend(r)
}

// allowAsked turns an ask into a yes. The model hears only of rewrites and advice.
func (t *turn) allowAsked(by saysov1.DecidedBy, j *policy.Judgment) {
	d := t.decision
	d.Verdict, d.DecidedBy, d.Message = allow, by, j.Released()
	if t.arguments != nil || t.parts != nil {
		d.Verdict = rewrite
	}
}

// report makes the decision a deny that says how an approval stands.
func (t *turn) report(r *approval.Record, by saysov1.DecidedBy) {
	t.deny(by, "")
	d := t.decision
	d.Message, d.ApprovalId, d.Stop = r.Message(), r.GetId(), false
	d.Retryable = by != saysov1.DecidedBy_DECIDED_BY_PERSON
	// One rejection is one refusal, however many identical calls waited for it.
	t.refusal = !d.GetRetryable() && !r.GetCollected()
}

// spend ties the decision to an approval's outcome, which is collected in the same write.
func (t *turn) spend(r *approval.Record) {
	d := t.decision
	t.answered, d.ApprovalId, d.Answers = r, r.GetId(), r.GetAnswers()
	d.Waited = durationpb.New(r.GetSettled().AsTime().Sub(r.GetCreated().AsTime()))
	// A question that was left to the harness's prompt has been counted, and now has its answer.
	if !t.session.dropPrompt(r.GetId()) && !r.GetCollected() {
		t.session.count(policy.CountAsked)
	}
}

func (t *turn) useGrants(ctx context.Context, subject grant.Subject, found *approval.Record) (bool, error) {
	if t.result != nil || t.input.Call.Partial {
		return false, nil
	}
	grants, err := grant.Of(ctx, t.cfg.Store, t.caller)
	used := grant.Cover(grants, subject, t.call)
	if err != nil || used == nil {
		return false, err
	}
	for _, g := range used {
		g.Uses++
		t.write.Puts = append(t.write.Puts, g.Put(t.input.Now))
		t.decision.GrantIds = append(t.decision.GrantIds, g.GetId())
	}
	t.allowAsked(saysov1.DecidedBy_DECIDED_BY_GRANT, &t.judgment)
	if found != nil && found.Open() {
		found.SettleByGrant(used[0].GetId(), t.input.Now)
	}
	if found != nil && found.GetGrantId() != "" && !found.GetCollected() {
		t.spend(found)
	}
	return true, nil
}

// dropQuestion deals with the approval of a call that no longer needs one, since the rules have changed or a pause has
// begun while it waited. What a person said still stands: their no, their edit and their words.
func (t *turn) dropQuestion(ctx context.Context) error {
	r, err := t.cfg.Approvals.Load(ctx, t.approvalID)
	if err != nil || r == nil {
		return err
	}
	if r.Open() {
		r.Withdraw(t.input.Now)
	}
	d := t.decision
	rejected, denied := r.GetState() == approval.Rejected, d.GetVerdict() == deny
	switch {
	case rejected && denied:
		d.Message = lines(d.GetMessage(), r.Declined())
	case rejected:
		t.report(r, saysov1.DecidedBy_DECIDED_BY_PERSON)
		d.Enforced = true
	case denied || r.GetCollected():
	case r.GetState() == approval.Edited:
		d.Enforced = true
		if done, err := t.collectEdit(ctx, r); done || err != nil {
			return err
		}
		t.deny(saysov1.DecidedBy_DECIDED_BY_PERSON, "A person changed this, and the rules have changed since. This is not a refusal: ask again if you still need it.")
		d.Retryable = true
	case r.Yes():
		d.Message = lines(r.Message(), d.GetMessage())
	}
	t.spend(r)
	return nil
}

// beginWait commits the opening of an approval, if the turn opened one. If the request has been decided before, as
// when a reply was lost, it returns that decision instead.
func (t *turn) beginWait(ctx context.Context) (*saysov1.Decision, error) {
	receipt, err := t.cfg.Store.Written(ctx, t.writeID(t.decision.GetFidelity().GetSha256()))
	if err != nil {
		return nil, err
	}
	if receipt.Repeated {
		return t.repeat(ctx, receipt)
	}
	// Even with nothing to put, the checks show whether the facts were fresh.
	t.facts.write(&t.write, t.input.Now)
	if receipt, err = t.cfg.Store.Write(ctx, t.write); err != nil {
		return nil, err
	}
	t.committed(t.facts, receipt.Version)
	t.approvalID = t.decision.GetApprovalId()
	return nil, nil
}
