package gate_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
)

// addRules makes the running policy the team's plus these rules.
func (r *rig) addRules(rules string) {
	r.Helper()
	team, err := os.ReadFile("testdata/policy/team.rego")
	r.must(err)
	p, err := policy.Load(fstest.MapFS{"team.rego": {Data: append(team, rules...)}})
	r.must(err)
	r.policy.Store(p)
}

// answerWaiting starts a call, changes something while it waits, and then answers it.
func (r *rig) answerWaiting(req *saysov1.CheckCallRequest, meanwhile func(), answer *saysov1.ResolveRequest) *saysov1.Decision {
	r.Helper()
	wait := r.start(req)
	answer.Id = r.pending(1)[0].GetId()
	meanwhile()
	r.answer(owner, answer)
	return wait()
}

func TestAnAnswerStandsThoughTheRulesLetGoWhileTheCallWaited(t *testing.T) {
	r := onSQLite(t)
	waived := func(answer *saysov1.ResolveRequest) *saysov1.Decision {
		defer r.addRules("")
		return r.answerWaiting(scale(20), func() {
			r.addRules(`except contains {"id": "free", "rule": "team.scale", "reason": "It is free now."} if input.action.name == "scale"`)
		}, answer)
	}
	d := r.want(waived(&saysov1.ResolveRequest{Resolution: no, Text: "Not today."}), deny, byPerson, "Not today.")
	r.check(d.GetEnforced(), "the record says that the no was not enforced")
	d = r.want(waived(&saysov1.ResolveRequest{Resolution: yes, Arguments: `{"replicas":3}`}), rewrite, byPerson)
	r.check(d.GetArguments() == `{"replicas":3}` && d.GetEnforced(), "got %v", d)
	r.want(waived(&saysov1.ResolveRequest{Resolution: yes, Text: "Go slowly."}), allow, byRule, "Go slowly.")
	r.want(r.now(scale(20)), deny, byWaiting) // The yes has been spent.
}

func TestAReasonIsToldThoughARuleNowDeniesTheCallToo(t *testing.T) {
	r := onSQLite(t)
	d := r.answerWaiting(scale(2), func() {
		r.addRules(`deny contains {"id": "two", "reason": "Not two."} if input.action.arguments.replicas == 2`)
	}, &saysov1.ResolveRequest{Resolution: no, Text: "Use the autoscaler."})
	r.want(d, deny, byRule, "Not two.", "Use the autoscaler.")
}

func TestOneRejectionReachesEveryIdenticalCallThatWaits(t *testing.T) {
	r := onSQLite(t)
	var waits []func() *saysov1.Decision
	for n := range 12 {
		waits = append(waits, r.start(scale(2)))
		r.until("the call to wait", func() bool { return r.pending(1)[0].GetRevision() > int64(n+1) })
	}
	r.answer(owner, &saysov1.ResolveRequest{Id: r.pending(1)[0].GetId(), Resolution: no})
	for _, wait := range waits {
		r.want(wait(), deny, byPerson)
	}
}

func TestAStrictSessionCountsACallWithNoIDInTheFormThatRuns(t *testing.T) {
	r := onSQLite(t)
	_, err := r.gate.OpenSession(r.Context(), agent, &saysov1.OpenSessionRequest{SessionId: "s1", Strict: true})
	r.must(err)
	for range 2 {
		r.want(r.answerWaiting(scale(20), func() {}, &saysov1.ResolveRequest{Resolution: yes, Arguments: `{"replicas":3}`}), rewrite, byPerson)
		r.want(r.result(resultOf(scale(3), "done")), allow, byRule)
	}
	r.pause(ownerAsAdmin, time.Hour)
	for range 2 { // Its rewrite is not applied now.
		r.want(r.start(shell("echo loud"))(), allow, byRule)
		r.want(r.result(resultOf(shell("echo loud"), "loud")), allow, byRule)
	}
	res, err := r.gate.CloseSession(r.Context(), agent, &saysov1.CloseSessionRequest{SessionId: "s1"})
	r.check(err == nil && len(res.GetViolations()) == 0, "got %v, %v", res, err)

	late := resultOf(shell("ls"), "")
	late.Seam = &saysov1.Seam{}
	r.check(!r.want(r.result(late), deny, bySession).GetEnforced(), "a result that cannot be withheld is recorded as withheld")
}

func prompting(req *saysov1.CheckCallRequest, callID string) *saysov1.CheckCallRequest {
	req.Call.CallId, req.Seam = callID, &saysov1.Seam{Prompt: true, SharePrompt: true, ShowReason: true}
	return req
}

func TestACallBesideTheHarnessesPromptIsCountedOnce(t *testing.T) {
	r := onSQLite(t)
	r.addRules(`label contains {"id": "scaled"} if input.action.name == "scale"`)
	beside := scale(2)
	beside.ApprovalId = r.want(r.now(prompting(scale(2), "c1")), ask, byRule).GetApprovalId()
	r.want(r.answerWaiting(beside, func() {}, &saysov1.ResolveRequest{Resolution: yes}), allow, byPerson)
	r.now(shell("ls"))
	records := r.records()
	counts := records[len(records)-1].GetDecision().GetSession().GetCounts()
	r.check(counts["team.scaled"] == 1, "counts: %v", counts)
}

func TestAnotherCallsResultIsNoYesToAPrompt(t *testing.T) {
	r := onSQLite(t)
	id := r.want(r.now(prompting(scale(2), "declined")), ask, byRule).GetApprovalId()
	r.pause(ownerAsAdmin, time.Hour)
	r.want(r.now(prompting(scale(2), "later")), allow, byRule)
	r.result(resultOf(prompting(scale(2), "later"), "done"))
	r.check(len(r.events(saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED)) == 0 && r.get(id).GetState() == approval.Pending, "got %v", r.get(id))
}

func TestTheModelIsToldHowItsQuestionReallyStands(t *testing.T) {
	r := onSQLite(t)
	refund := func() *saysov1.Decision { return r.now(tool("refund", `{"amount":900}`)) }
	r.answer(finance1, &saysov1.ResolveRequest{Id: refund().GetApprovalId(), Resolution: yes})
	r.want(refund(), deny, byWaiting, "too few have approved")

	private := resultOf(shell("ls"), "PRIVATE")
	private.Wait = durationpb.New(0)
	d := r.want(r.result(private), deny, saysov1.DecidedBy_DECIDED_BY_TIMEOUT, "The tool ran", "repeat its effects")
	r.check(!strings.Contains(d.GetMessage(), "ask again"), "the model is told to run the tool again: %s", d.GetMessage())
}
