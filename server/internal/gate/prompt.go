package gate

import (
	"context"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
)

// leaveToPrompt hands the question to the harness's own prompt. The approval, if any, shows it in the inbox too.
func (t *turn) leaveToPrompt(r *approval.Record) {
	t.decision.ApprovalId = r.GetID()
	p := prompt{Call: t.identifyFinal(), CallID: t.call.GetCallId(), DecisionID: t.decision.GetId(), ApprovalID: r.GetID()}
	t.session.Prompts = push(t.session.Prompts, p, keepPrompts)
	t.session.count(policy.CountAsked)
}

// promptAnswered records the answer to a call that was left to the harness's prompt, if this is one.
func (t *turn) promptAnswered(ctx context.Context, call string, approved bool) error {
	p, ok := t.session.takePrompt(call, t.call.GetCallId())
	if !ok {
		return nil
	}
	answer := &saysov1.Answer{By: t.caller, Approved: approved, Channel: "harness", Time: t.decision.GetTime()}
	if p.ApprovalID != "" {
		r, err := t.cfg.Approvals.Load(ctx, p.ApprovalID)
		if err != nil {
			return err
		}
		if r != nil {
			t.write.Add(r.AnsweredAtHarness(answer))
		}
	}
	t.events = append(t.events, &saysov1.Event{
		Kind: saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED, ApprovalId: p.ApprovalID, DecisionId: p.DecisionID, Answer: answer,
	})
	return nil
}

// standDown records that a request which waited beside the harness's prompt has nothing left to wait for.
// It changes nothing else: the call was counted, and the model is told, by way of the answer that won.
func (t *turn) standDown(ctx context.Context) (*saysov1.Decision, error) {
	t.deny(saysov1.DecidedBy_DECIDED_BY_CANCELLED, "")
	t.decision.Message, t.decision.ApprovalId = "This question has been answered elsewhere, and that answer stands.", t.only
	return t.commit(ctx)
}
