package gate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

func scale(n int) *saysov1.CheckCallRequest { return tool("scale", fmt.Sprintf(`{"replicas":%d}`, n)) }

func TestEachCallerGetsItsOwnAnswer(t *testing.T) {
	onBothStores(t, func(r *rig) {
		other := r.replica()
		sub := scale(2)
		sub.Call.Subagent = "researcher"
		first := r.start(sub)
		a := r.pending(1)[0]
		r.check(a.GetCall().GetSubagent() == "researcher" && len(a.GetSummary()) > 0, "approval: %v", a)
		second := r.start(scale(3))
		for _, b := range r.pending(2) {
			if b.GetId() != a.GetId() {
				other.answer(owner, &saysov1.ResolveRequest{Id: b.GetId(), Resolution: no, Text: "Two is plenty."})
			}
		}
		other.answer(owner, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: yes, Text: "Scale down later."})
		r.want(first(), allow, byPerson, "Scale down later.")
		r.want(second(), deny, byPerson, `Declined by owner: "Two is plenty." Do not retry this call.`)
		r.refused(admin, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: no}, fault.Settled, "already approved by owner")
		r.refused(admin, &saysov1.ResolveRequest{Id: "nothing", Resolution: no}, fault.NotFound, "nothing")
	})
}

func TestARetryCollectsAYesOnce(t *testing.T) {
	onBothStores(t, func(r *rig) {
		described := func(description string) *saysov1.CheckCallRequest {
			req := shell("")
			req.Call.CallId, req.RequestId = description, description
			req.Call.Arguments = `{"command":"make lint","description":"` + description + `"}`
			return req
		}
		left := r.want(r.now(described("one")), deny, byWaiting, "send the same call again later")
		r.check(left.GetRetryable() && r.get(left.GetApprovalId()).GetClaim() == "one", "got %v", left)
		r.answer(owner, &saysov1.ResolveRequest{Id: left.GetApprovalId(), Resolution: yes})
		released := r.want(r.now(described("two")), allow, byPerson)
		// The reply is lost, and the same request comes again, prepared to wait.
		r.check(r.replica().start(described("two"))().GetId() == released.GetId(), "a transport retry got another decision")
		r.pending(0)
		r.check(r.want(r.now(described("three")), deny, byWaiting).GetApprovalId() != left.GetApprovalId(), "the approval was reused")
	})
}

func TestTwoIdenticalCallsNeedTwoAnswers(t *testing.T) {
	onBothStores(t, func(r *rig) {
		waits := []func() *saysov1.Decision{r.start(scale(2)), r.replica().start(scale(2))}
		first := r.pending(1)[0].GetId()
		r.answer(owner, &saysov1.ResolveRequest{Id: first, Resolution: yes})
		r.answer(owner, &saysov1.ResolveRequest{Id: r.pending(1)[0].GetId(), Resolution: no})
		a, b := waits[0]().GetVerdict(), waits[1]().GetVerdict()
		r.check(a != b, "got %v and %v, want one allow and one deny", a, b)
	})
}

func TestOfAHundredRacingAnswersOneWins(t *testing.T) {
	onBothStores(t, func(r *rig) {
		wait, replicas := r.start(scale(2)), []*rig{r, r.replica()}
		id := r.pending(1)[0].GetId()
		var wins, winner atomic.Int32
		var racers sync.WaitGroup
		for i := range int32(100) {
			racers.Go(func() {
				as := token(saysov1.Role_ROLE_ADMIN, fmt.Sprint("admin-", i), "")
				_, err := replicas[i/2%2].desk.Resolve(r.Context(), as, &saysov1.ResolveRequest{Id: id, Resolution: yes + saysov1.Resolution(i%2)})
				if err == nil {
					wins.Add(1)
					winner.Store(i)
				} else if !errors.Is(err, fault.Settled) {
					r.Error(err)
				}
			})
		}
		racers.Wait()
		d := wait()
		r.check(wins.Load() == 1 && (d.GetVerdict() == allow) == (winner.Load()%2 == 0), "%d won, the last %d, and the caller got %v", wins.Load(), winner.Load(), d)
	})
}

func TestAWaitingCallReattachesAfterARestart(t *testing.T) {
	onBothStores(t, func(r *rig) {
		req := scale(2)
		req.RequestId = "r1"
		ctx, disconnect := context.WithCancel(r.Context())
		gone := r.background(func() (*saysov1.Decision, error) {
			res, _ := r.gate.CheckCall(ctx, agent, req)
			return res.GetDecision(), nil
		})
		id := r.pending(1)[0].GetId()
		disconnect()
		r.check(gone() == nil, "a disconnect was decided")
		r.stop()

		restarted := r.replica()
		wait := restarted.start(req)
		restarted.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes})
		r.check(r.want(wait(), allow, byPerson).GetApprovalId() == id && len(r.records()) == 1, "records: %v", r.records())
	})
}

func TestExpiry(t *testing.T) {
	onBothStores(t, func(r *rig) {
		unattended := r.now(tool("hurry", `{"n":1}`)).GetApprovalId()
		d := r.want(r.start(tool("hurry", `{}`))(), deny, saysov1.DecidedBy_DECIDED_BY_TIMEOUT, "Nobody answered within 1 second", "not a refusal")
		r.check(d.GetRetryable(), "got %v", d)
		testenv.Eventually(r, "the sweep", func() bool {
			items, err := r.store.Scan(r.Context(), "open", "", 1)
			return err == nil && len(items) == 0
		})
		r.refused(owner, &saysov1.ResolveRequest{Id: unattended, Resolution: yes}, fault.Settled, "expired")
		r.want(r.now(tool("hurry", `{"n":1}`)), deny, byWaiting)
	})
}

func TestAYesThatNobodyCollectsLapses(t *testing.T) {
	r := onSQLite(t)
	r.answer(owner, &saysov1.ResolveRequest{Id: r.now(scale(2)).GetApprovalId(), Resolution: yes})
	r.store.skew.Store(int64(11 * time.Minute))
	r.want(r.now(scale(2)), deny, byWaiting)
}

func TestOnlyItsOwnAgentCancelsAnApproval(t *testing.T) {
	r := onSQLite(t)
	wait := r.start(scale(2))
	id := r.pending(1)[0].GetId()
	res, err := r.gate.Cancel(r.Context(), token(saysov1.Role_ROLE_AGENT, "other", "owner"), &saysov1.CancelRequest{ApprovalId: id})
	r.check(err == nil && !res.GetCancelled(), "another agent: %v, %v", res, err)
	res, err = r.gate.Cancel(r.Context(), agent, &saysov1.CancelRequest{Call: scale(2).GetCall()})
	r.check(err == nil && res.GetCancelled(), "its own agent: %v, %v", res, err)
	r.want(wait(), deny, saysov1.DecidedBy_DECIDED_BY_CANCELLED, "cancelled")
}

func TestAnEditIsJudgedAgainAndKeepsItsSecrets(t *testing.T) {
	r := onSQLite(t)
	req := tool("scale", `{"replicas":20,"auth":"`+fakeSecret+`"}`)
	req.RequestId = "r1"
	wait := r.start(req)
	a := r.pending(1)[0]
	edit := func(from, to string) *saysov1.ResolveRequest {
		return &saysov1.ResolveRequest{Id: a.GetId(), Resolution: yes, Arguments: strings.Replace(a.GetCall().GetArguments(), from, to, 1)}
	}
	r.refused(owner, edit("20", "}"), fault.Invalid, "not valid JSON")
	r.refused(owner, edit("20", "900"), fault.Forbidden, "too many")
	r.refused(owner, edit("github_token", "gitlab_token"), fault.Invalid, "stands for no secret")
	r.refused(owner, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: no, Text: strings.Repeat("é", 2001)}, fault.Invalid, "2000")
	r.answer(owner, edit("20", "3"))
	for _, d := range []*saysov1.Decision{wait(), r.now(req)} {
		r.want(d, rewrite, byPerson, "owner changed this call", "replicas is now 3 (was 20)")
		r.check(d.GetArguments() == `{"replicas":3,"auth":"`+fakeSecret+`"}`, "arguments: %s", d.GetArguments())
	}
}

func TestAnEditThatTheSeamCannotApplyApprovesTheCorrectedCall(t *testing.T) {
	r := onSQLite(t)
	fixed := func(n int) *saysov1.Decision {
		req := scale(n)
		req.Seam = &saysov1.Seam{ShowReason: true}
		return r.now(req)
	}
	r.answer(owner, &saysov1.ResolveRequest{Id: fixed(20).GetApprovalId(), Resolution: yes, Arguments: `{"replicas": 3}`})
	r.want(fixed(20), deny, byPerson, `{"replicas":3}`)
	r.want(fixed(3), allow, byPerson)
	r.want(fixed(3), deny, byWaiting)
}

func TestAResultCanBeHeldAndEdited(t *testing.T) {
	r := onSQLite(t)
	wait := r.background(func() (*saysov1.Decision, error) {
		res, err := r.gate.CheckResult(r.Context(), agent, resultOf(shell("ls"), "PRIVATE notes"))
		return res.GetDecision(), err
	})
	r.answer(owner, &saysov1.ResolveRequest{Id: r.pending(1)[0].GetId(), Resolution: yes, Result: new("a summary")})
	got := r.want(wait(), rewrite, byPerson, "edited this result").GetResult().GetParts()
	r.check(len(got) == 1 && got[0].GetText() == "a summary" && got[0].GetName() == "stdout", "result: %v", got)
}

func TestAQuorumNeedsDistinctMembers(t *testing.T) {
	r := onSQLite(t)
	wait := r.start(tool("refund", `{"amount":900}`))
	a := r.pending(1)[0]
	approve := &saysov1.ResolveRequest{Id: a.GetId(), Resolution: yes, Revision: a.GetRevision()}
	r.refused(oncall, approve, fault.NotFound, "yours to see")
	r.refused(admin, approve, fault.Forbidden, "2 different approvers in the group finance")
	r.answer(finance1, approve)
	r.refused(token(saysov1.Role_ROLE_APPROVER, "phone", "finance-1", "finance"), approve, fault.Settled, "already approved")
	// The edit clears the first vote, and what was read before it is stale.
	r.answer(finance2, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: yes, Arguments: `{"amount":800}`})
	r.refused(finance1, approve, fault.Stale, "edited")
	r.answer(finance1, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: yes})
	r.check(r.want(wait(), rewrite, byPerson).GetArguments() == `{"amount":800}`, "the edit was lost")

	wait = r.start(tool("refund", `{"amount":901}`))
	id := r.pending(1)[0].GetId()
	r.answer(finance1, &saysov1.ResolveRequest{Id: id, Resolution: yes})
	r.answer(finance2, &saysov1.ResolveRequest{Id: id, Resolution: no})
	r.want(wait(), deny, byPerson, "Declined by finance-2")
	r.refused(finance2, &saysov1.ResolveRequest{Id: id, Resolution: yes}, fault.Settled, "already rejected by finance-2")
}

func TestRouting(t *testing.T) {
	r := onSQLite(t)
	r.want(r.now(tool("sign", `{}`)), deny, saysov1.DecidedBy_DECIDED_BY_NO_APPROVER, "group legal", "nobody could answer")

	r.now(scale(2))
	r.check(len(r.list(owner)) == 1 && len(r.list(finance1)) == 0, "a question that names nobody goes to the agent's user alone")

	merge := &saysov1.ResolveRequest{Id: r.now(tool("merge", `{}`)).GetApprovalId(), Resolution: yes}
	r.refused(owner, merge, fault.Forbidden, "other than the agent's own user")
	merge.OnBehalfOf = finance1.GetCaller()
	r.refused(oncall, merge, fault.Forbidden, "trusted")
	got := r.answer(&saysov1.Token{Role: saysov1.Role_ROLE_APPROVER, Trusted: true}, merge).GetApproval()
	r.check(got.GetState() == approval.Approved && got.GetAnswers()[0].GetBy().GetUser() == "finance-1", "got %v", got)

	page := r.now(tool("page", `{}`)).GetApprovalId()
	r.store.skew.Store(int64(-time.Minute))
	r.refused(finance1, &saysov1.ResolveRequest{Id: page, Resolution: yes}, fault.NotFound, "yours to see")
	r.store.skew.Store(int64(time.Minute))
	r.answer(finance1, &saysov1.ResolveRequest{Id: page, Resolution: yes})
}

func TestASessionCannotFloodPeople(t *testing.T) {
	onBothStores(t, func(r *rig) {
		var calls sync.WaitGroup
		for n := range 12 {
			calls.Go(func() { r.now(scale(n)) })
		}
		calls.Wait()
		r.check(len(r.list(admin)) == 5, "%d are open, want 5", len(r.list(admin)))
		r.want(r.now(scale(50)), deny, saysov1.DecidedBy_DECIDED_BY_LIMIT, "not a refusal")
	})
}

func TestAnAgentCannotFloodPeopleByChangingItsSession(t *testing.T) {
	onBothStores(t, func(r *rig) {
		other := r.replica()
		in := func(session int) *saysov1.CheckCallRequest {
			req := scale(1)
			req.Call.SessionId = fmt.Sprint("run-", session)
			return req
		}
		for session := range 25 {
			r.want(r.now(in(session)), deny, byWaiting)
		}
		r.until("the other replica to hear", func() bool { return other.desk.Pending() == 25 })
		r.want(other.now(in(25)), deny, saysov1.DecidedBy_DECIDED_BY_LIMIT, "agent's sessions already have 25", "not a refusal")
		first := r.want(other.now(in(0)), deny, byWaiting)

		neighbour := in(25)
		neighbour.Wait = durationpb.New(0)
		res, err := other.gate.CheckCall(r.Context(), token(saysov1.Role_ROLE_AGENT, "neighbour", "owner"), neighbour)
		r.must(err)
		r.want(res.GetDecision(), deny, byWaiting)
		r.until("the other replica to hear", func() bool { return other.desk.Pending() == 26 })
		r.answer(owner, &saysov1.ResolveRequest{Id: first.GetApprovalId(), Resolution: no})
		r.until("the other replica to hear", func() bool { return other.desk.Pending() == 25 })
		r.want(other.now(in(25)), deny, byWaiting)
	})
}

func TestCallsThatArriveTogetherKeepToTheAgentsCap(t *testing.T) {
	r := onSQLite(t)
	r.stop() // With the stream not followed, only the places held for drafts count.
	for session := range 30 {
		req := scale(1)
		req.Call.SessionId = fmt.Sprint("run-", session)
		r.store.skew.Store(-int64(session) * int64(time.Minute)) // None lapses, however slow the machine.
		r.now(req)
	}
	r.check(len(r.list(admin)) == 25, "%d are open, want 25", len(r.list(admin)))
}

func TestCollectionChecksTheTokenAndTheRulesAgain(t *testing.T) {
	r := onSQLite(t)
	wait := r.background(func() (*saysov1.Decision, error) {
		if _, err := r.gate.CheckCall(r.Context(), agent, scale(1)); !errors.Is(err, fault.Unauthenticated) {
			return nil, fmt.Errorf("a revoked token's call ended with: %w", err)
		}
		return nil, nil
	})
	id := r.pending(1)[0].GetId()
	r.revoked.Store(true)
	r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes})
	wait()
	r.revoked.Store(false)

	denied, askedAgain := r.start(scale(2)), r.start(scale(3))
	open := r.pending(2)
	team, err := os.ReadFile("testdata/policy/team.rego")
	r.must(err)
	stricter, err := policy.Load(fstest.MapFS{"team.rego": {Data: append(team, `
deny contains {"id": "two", "reason": "Not two."} if input.action.arguments.replicas == 2
ask contains {"id": "three", "reason": "Three is odd."} if input.action.arguments.replicas == 3
`...)}})
	r.must(err)
	r.policy.Store(stricter)
	for _, a := range open {
		r.answer(owner, &saysov1.ResolveRequest{Id: a.GetId(), Resolution: yes})
	}
	r.want(denied(), deny, byRule, "Not two.")
	r.answer(owner, &saysov1.ResolveRequest{Id: r.pending(1)[0].GetId(), Resolution: no})
	r.want(askedAgain(), deny, byPerson)
}

func TestWatchSendsASnapshotThenChanges(t *testing.T) {
	onBothStores(t, func(r *rig) {
		id := r.now(scale(2)).GetApprovalId()
		var got []string
		finished := errors.New("finished")
		err := r.replica().desk.Watch(r.Context(), owner, nil, func(m *saysov1.ApprovalServiceWatchResponse) error {
			if m.GetSynced() {
				r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: no})
			}
			if a := m.GetApproval(); a != nil {
				if got = append(got, fmt.Sprint(a.GetState(), a.GetCanApprove())); a.GetState() == approval.Rejected {
					return finished
				}
			}
			return nil
		})
		r.check(errors.Is(err, finished) && fmt.Sprint(got) == "[APPROVAL_STATE_PENDING true APPROVAL_STATE_REJECTED false]", "got %v, %v", got, err)
	})
}

func TestTheHarnessesOwnPrompt(t *testing.T) {
	r := onSQLite(t)
	prompted := func(req *saysov1.CheckCallRequest, share bool) *saysov1.Decision {
		req.Seam = &saysov1.Seam{Prompt: true, SharePrompt: share, ShowReason: true}
		return r.now(req)
	}
	r.want(prompted(scale(1), false), ask, byRule, "costs money")
	r.pending(0)
	r.result(resultOf(scale(1), "done"))

	// A yes at the harness closes the card, and releases nothing.
	id := r.want(prompted(scale(2), true), ask, byRule).GetApprovalId()
	beside := scale(2)
	beside.ApprovalId = id
	lost := r.start(beside)
	r.result(resultOf(scale(2), "done"))
	r.want(lost(), deny, saysov1.DecidedBy_DECIDED_BY_CANCELLED, "elsewhere")
	r.pending(0)
	r.check(r.get(id).GetState() == approval.Approved, "got %v", r.get(id))
	r.want(prompted(scale(2), true), ask, byRule)
	_, err := r.gate.Cancel(r.Context(), agent, &saysov1.CancelRequest{Call: scale(2).GetCall(), Declined: true})
	r.must(err)
	r.pending(0)

	// The inbox is first.
	id = prompted(scale(3), true).GetApprovalId()
	beside = scale(3)
	beside.ApprovalId = id
	wait := r.start(beside)
	r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes})
	r.want(wait(), allow, byPerson)
	r.result(resultOf(scale(3), "done"))

	var answers []bool
	for _, e := range r.events(saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED) {
		answers = append(answers, e.GetAnswer().GetApproved())
	}
	r.check(fmt.Sprint(answers) == "[true true false]", "recorded answers: %v", answers)
	r.want(prompted(tool("refund", `{"amount":900}`), true), deny, byWaiting)
}

func TestALargeCallThatHasNoRoomToWaitComesBackLater(t *testing.T) {
	r := onSQLite(t)
	large := func() *saysov1.CheckCallRequest {
		return tool("scale", `{"replicas":2,"notes":"`+strings.Repeat("x ", 60<<10)+`"}`)
	}
	id := r.want(r.start(large())(), deny, byWaiting).GetApprovalId()
	r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes})
	r.want(r.start(large())(), allow, byPerson)
}

func TestAYesCountsForAStandInWhoHadAnsweredForAnotherRule(t *testing.T) {
	r := onSQLite(t)
	r.addRules(`ask contains {"id": "night", "reason": "It is late.", "approvers": ["oncall"], "stand_in": "finance", "stand_in_after": "5m"} if input.action.name == "refund"`)
	refund := func() *saysov1.Decision { return r.now(tool("refund", `{"amount":900}`)) }
	approve := &saysov1.ResolveRequest{Id: refund().GetApprovalId(), Resolution: yes}
	r.answer(finance1, approve)
	r.answer(finance2, approve)
	r.want(refund(), deny, byWaiting)
	r.store.skew.Store(int64(6 * time.Minute))
	r.check(r.list(finance1)[0].GetCanApprove(), "the stand-in is offered no yes")
	r.answer(finance1, approve)
	r.want(refund(), allow, byPerson)
}

func TestALargeResultThatHasNoRoomToWaitSaysSo(t *testing.T) {
	r := onSQLite(t)
	d := r.result(resultOf(shell("ls"), "PRIVATE"+strings.Repeat(" x", 60<<10)))
	r.want(d, deny, saysov1.DecidedBy_DECIDED_BY_LIMIT, "no room")
	r.pending(0)
}
