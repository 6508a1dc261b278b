package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/extract"
)

// maxRewrites bounds how often a call is rewritten and judged again.
const maxRewrites = 5

// Judge judges a call or, if in.Result is set, its result. It cannot fail: what cannot be judged is denied,
// with [Judgment.Failed] set. Ending ctx stops only rules that have already run for a second.
func (p *Policy) Judge(ctx context.Context, in Input) Judgment {
	var j Judgment
	p.judge(ctx, &in, &j, nil)
	return j
}

// judge fills j. It calls trace, if there is one, after the rules have run on each form of the call.
func (p *Policy) judge(ctx context.Context, in *Input, j *Judgment, trace func(*round)) {
	j.Mode = p.Mode(in.Caller.Groups...)
	j.Mode.Preset = cmp.Or(in.Preset, j.Mode.Preset)
	defer func() {
		if cause := recover(); cause != nil {
			j.fail(failure(RuleError, "sayso failed while judging this call: %v.", cause))
		}
		j.Message = j.message()
	}()

	facts := in.facts(j.Mode.Preset)
	j.sent = round{call: facts.Call, onResult: in.Result != nil}
	run := p.engine.Start(ctx)
	if in.Result != nil {
		result := &resultView{Result: *in.Result}
		facts.Result = result
		if p.evaluate(run, &facts, j, trace) {
			j.decide()
			j.rewriteResult(result)
		}
	} else {
		p.judgeCall(run, &facts, j, trace)
	}
	run.Close() // not deferred: after a panic its state is not fit for reuse

	if j.Verdict == Ask && j.Mode.Preset == Unattended {
		j.Verdict, j.Arguments, j.Parts = Deny, nil, nil
		j.Reasons = slices.DeleteFunc(j.Reasons, isRewrite)
	}
}

func (p *Policy) judgeCall(run engine.Run, facts *document.Facts, j *Judgment, trace func(*round)) {
	var applied []Reason
	for count := 0; ; count++ {
		if !p.evaluate(run, facts, j, trace) {
			return
		}
		if j.last.denied() {
			break
		}
		arguments, reasons, failed := p.rewrite(&j.last)
		if failed == nil && reasons != nil && count == maxRewrites {
			failed = failure(RuleRewriteFailed, "After %d rewrites, %s still changes the call.", maxRewrites, reasons[0].Rule).at(reasons[0])
		}
		if failed != nil {
			j.fail(failed)
			return
		}
		if reasons == nil {
			break
		}
		applied, facts.Call.Arguments = append(applied, reasons...), arguments
	}
	j.decide()
	if applied != nil && j.Verdict != Deny {
		if len(j.last.actions) != len(j.sent.actions) {
			for i := range applied {
				applied[i].Action = -1
			}
		}
		j.Arguments = facts.Call.Arguments
		j.addRewrites(applied)
	}
}

// evaluate runs the rules on the call in facts, which becomes j.last. If it returns false, j is a deny.
func (p *Policy) evaluate(run engine.Run, facts *document.Facts, j *Judgment, trace func(*round)) bool {
	call := facts.Call
	actions, err := extract.Actions(p.table, &call)
	j.last = round{call: call, actions: actions, onResult: facts.Result != nil}
	if err != nil {
		j.last.actions = nil
		reason := failure(RuleBadCall, "The call cannot be judged: %v.", err)
		reason.Instead = "Send it again in a well-formed, smaller or simpler form."
		j.fail(reason)
		return false
	}
	if j.sent.actions == nil {
		j.sent.actions = actions
	}
	var failed *engine.Failure
	j.last.hits, failed = run.Hits(facts, actions)
	if trace != nil {
		last := j.last
		trace(&last)
	}
	if failed != nil {
		reason := failure(RuleError, "Rule %s failed: %v.", failed.Rule.ID, failed.Err)
		reason.File, reason.Line, reason.Action = failed.Rule.File, failed.Rule.Line, failed.Action
		j.fail(reason)
	}
	return failed == nil
}

// decide combines the last round's hits. Rewrites are not among the verdicts: they are a stage before this.
func (j *Judgment) decide() {
	r := &j.last
	j.Verdict = Allow
	for i, hits := range r.byAction() {
		verdict := r.verdict(hits)
		if verdict == Deny && j.Verdict != Deny {
			j.Verdict, j.Reasons = Deny, nil
		} else if verdict == Ask && j.Verdict == Allow {
			j.Verdict = Ask
		}
		explained := false
		for _, hit := range hits {
			switch set := hit.Rule.Set; {
			case hit.Ignored != "":
			case set == engine.Label:
				if !slices.Contains(j.Labels, hit.Rule.ID) {
					j.Labels = append(j.Labels, hit.Rule.ID)
				}
			case set == engine.Advise || set == engine.AdviseResult:
				j.Advice = r.appendReason(j.Advice, hit)
			case j.Verdict != Allow && verdictOf(set) == j.Verdict:
				j.Reasons, explained = r.appendReason(j.Reasons, hit), true
			}
		}
		if verdict == Ask && j.Verdict == Ask && !explained {
			j.Reasons = append(j.Reasons, unresolved(&r.actions[i], i))
		}
	}
}

func (j *Judgment) addRewrites(reasons []Reason) {
	j.Reasons = append(j.Reasons, reasons...)
	if j.Verdict == Allow {
		j.Verdict = Rewrite
	}
}

func isRewrite(r Reason) bool { return verdictOf(r.Set) == Rewrite }

func (j *Judgment) fail(reason *Reason) {
	j.Verdict, j.Failed, j.Reasons = Deny, true, []Reason{*reason}
	j.Advice, j.Arguments, j.Parts = nil, nil, nil
}

// failure returns the reason for a deny that is no rule's verdict.
func failure(rule, format string, args ...any) *Reason {
	return &Reason{
		Rule: rule, Set: engine.Deny, Action: -1, Text: clip(fmt.Sprintf(format, args...), maxReason),
		Instead: "Tell the user, so that the policy can be repaired.",
	}
}

// at gives a failure the place of the rule that caused it.
func (r *Reason) at(cause Reason) *Reason {
	r.File, r.Line = cause.File, cause.Line
	return r
}

func unresolved(a *action.Action, index int) Reason {
	text := "No rule covers this " + nouns[a.Kind] + "."
	if a.Dynamic() {
		text = "No rule covers this " + nouns[a.Kind] + ", and part of it cannot be known before it runs."
	}
	return Reason{Rule: RuleUnresolved, Set: engine.Ask, Text: text, Action: index, ActionText: textOf(a), Quorum: 1}
}

var nouns = map[action.Kind]string{
	action.Exec: "command", action.Read: "read", action.Write: "write", action.Delete: "deletion", action.Fetch: "request", action.Tool: "tool",
}
