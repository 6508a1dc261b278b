package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// turn is one attempt to decide a request. It has no effect until its write commits.
type turn struct {
	*Gate
	*request
	facts

	policy   *policy.Policy
	input    policy.Input
	judgment policy.Judgment
	decision *saysov1.Decision
	write    store.Write

	// arguments and parts are what the caller is to use instead of its own, unmasked, or nil.
	arguments []byte
	parts     []string
	// answered is the approval whose outcome the decision spends, if any.
	answered *approval.Record
	// keepsAnswer says that the outcome stays unspent, for the corrected call that the model is asked to send.
	keepsAnswer bool
	// events are the later facts to record with the decision.
	events []*saysov1.Event
	// refusal says that the decision is a no, which counts against the same call.
	refusal bool
	// waits says that the turn ends in waiting, and not in a decision.
	waits    bool
	identity string
}

// takeTurn returns a committed decision, or none if the request is to wait.
func (g *Gate) takeTurn(ctx context.Context, r *request, fresh bool) (*saysov1.Decision, error) {
	// A second more for each megabyte keeps a large call on a busy machine from passing for an outage.
	ctx, cancel := context.WithTimeout(ctx, store.Patience+time.Duration(r.size())*time.Microsecond)
	defer cancel()
	t, err := g.judge(ctx, r, fresh)
	if err != nil {
		return nil, err
	}
	if err := t.settle(ctx); errors.Is(err, errAnsweredElsewhere) {
		return t.standDown(ctx)
	} else if err != nil {
		return nil, err
	}
	if t.waits {
		return t.beginWait(ctx)
	}
	if err := t.remember(ctx); err != nil {
		return nil, err
	}
	if err := t.tell(ctx); err != nil {
		return nil, err
	}
	return t.commit(ctx)
}

// judge starts a turn with what the rules say.
func (g *Gate) judge(ctx context.Context, r *request, fresh bool) (*turn, error) {
	f, err := g.loadFacts(ctx, r.caller, r.call.GetSessionId(), fresh)
	if err != nil {
		return nil, err
	}
	now := g.cfg.Store.Now()
	t := &turn{Gate: g, request: r, facts: f, policy: g.cfg.Policy()}
	seen := t.session.facts(t.identifyRefused, now)
	t.input = wire.Input(r.call, r.result, r.caller, seen, now)
	t.input.Gate = g.cfg.Self
	t.judgment = t.policy.Judge(ctx, t.input)
	t.decision = &saysov1.Decision{
		Id: ident.New(now), Time: timestamppb.New(now), Phase: r.phase(), RulesVerdict: wire.Verdict(t.judgment.Verdict),
		Enforced: true, PolicyRevision: t.policy.Revision(), Session: seen, Fidelity: r.fidelity(), RequestId: r.RequestID,
		Title: wire.Text(t.judgment.Subject()),
	}
	t.follow(&t.judgment)
	return t, ctx.Err()
}

// follow makes the decision what a judgment says.
func (t *turn) follow(j *policy.Judgment) {
	d := t.decision
	d.Verdict, d.Message, d.Reasons = wire.Verdict(j.Verdict), j.Message, wire.Reasons(j.Reasons, j.Advice)
	t.arguments, t.parts = j.Arguments, j.Parts
	d.DecidedBy, t.refusal = saysov1.DecidedBy_DECIDED_BY_RULE, d.GetVerdict() == deny && !j.Failed
	if j.Failed {
		d.DecidedBy = saysov1.DecidedBy_DECIDED_BY_ERROR
	}
	for _, reason := range j.Reasons {
		d.Stop = d.GetStop() || reason.Stop
	}
}

// settle turns what the rules said into something that this caller can act on.
func (t *turn) settle(ctx context.Context) error {
	if t.session.Closed {
		t.denyBySession("This session has been closed. Do not retry this call.")
		return nil
	}
	order, broken, err := t.checkOrder(ctx)
	if broken || err != nil {
		return err
	}
	d := t.decision
	switch {
	case t.judgment.Mode.Observe || t.input.Now.Before(t.pause.Until) || t.questionPaused():
		t.pass("")
	case t.result != nil && !t.seam.GetReplaceResult() && d.GetVerdict() != allow:
		stop := d.GetStop()
		t.pass(unwithheld(t.judgment.Reasons))
		d.Stop = stop
	}
	switch {
	case d.GetVerdict() == ask && t.canApply():
		err = t.askPeople(ctx)
	case t.approvalID != "":
		err = t.dropQuestion(ctx)
	}
	if err != nil {
		return err
	}
	if d.GetVerdict() != deny && !t.canApply() {
		t.deny(d.GetDecidedBy(), corrected(t.judgment.Reasons, t.answered, t.arguments))
	}
	return t.keepOrder(ctx, order)
}

// canApply reports whether the seam can run the call in the form that the turn has reached.
func (t *turn) canApply() bool { return t.arguments == nil || t.seam.GetRewriteCall() }

// pass lets the call or result through as it is, whatever the rules said.
func (t *turn) pass(message string) {
	d := t.decision
	d.Verdict, d.Enforced, d.Stop, d.Message = allow, false, false, message
	t.arguments, t.parts, t.refusal = nil, nil, false
}

// deny makes the decision a deny that is no rule's.
func (t *turn) deny(by saysov1.DecidedBy, text string) {
	d := t.decision
	d.Verdict, d.DecidedBy, d.Message = deny, by, approval.Headline(d.GetPhase(), d.GetTitle())+text
	t.arguments, t.parts, t.refusal = nil, nil, false
}

// denyBySession refuses whatever comes in a session that has ended or failed.
func (t *turn) denyBySession(text string) {
	t.deny(saysov1.DecidedBy_DECIDED_BY_SESSION, text)
	t.decision.Enforced = t.result == nil || t.seam.GetReplaceResult()
}

// remember adds the decision to what the session knows.
func (t *turn) remember(ctx context.Context) error {
	if t.session.key == "" {
		return nil
	}
	for _, label := range t.judgment.Labels {
		// A call counts once, though it is sent again after a wait, or beside the harness's prompt.
		if counted := t.only != "" && slices.Contains(t.session.Labels, label); !counted && !t.decision.GetRetryable() {
			t.session.label(label)
		}
	}
	if t.refusal && t.result == nil {
		t.session.refuse(t.identifyRefused(), t.input.Now)
	}
	if t.result != nil && len(t.session.Prompts) > 0 {
		return t.promptAnswered(ctx, t.identify(), true)
	}
	return nil
}

// identify names the call as it was sent, less its cosmetic arguments.
func (t *turn) identify() string {
	if t.identity == "" {
		t.identity = identify(t.policy, wire.Call(t.call))
	}
	return t.identity
}

// identifyRefused names the call for counting its refusals, which say nothing of another folder or another policy.
func (t *turn) identifyRefused() string {
	return ident.Digest(t.identify(), t.call.GetCwd(), t.policy.Revision())
}

// identifyFinal names the call as it would run.
func (t *turn) identifyFinal() string {
	if t.arguments == nil {
		return t.identify()
	}
	return identify(t.policy, t.finalCall())
}

// identify leaves out the folder, which a call may change between its check and its result.
func identify(p *policy.Policy, c policy.Call) string {
	return ident.Digest(c.Tool, c.Server, string(p.Identity(c)))
}

func (t *turn) finalCall() policy.Call {
	c := t.input.Call
	if t.arguments != nil {
		c.Arguments = t.arguments
	}
	return c
}

// lines joins the texts that are not empty.
func lines(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n")
}
