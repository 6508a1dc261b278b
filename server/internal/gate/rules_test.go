package gate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

func TestEveryDecisionIsRecordedOnce(t *testing.T) {
	onBothStores(t, func(r *rig) {
		req := tool("scale", `{"replicas":900}`)
		req.RequestId = "r1"
		first := r.want(r.now(req), deny, byRule, "too many", "Stay under 100")
		again := r.replica().now(req)
		r.check(again.GetId() == first.GetId() && again.GetMessage() == first.GetMessage(), "the retry got %v, want %v", again, first)
		records := r.records()
		r.check(len(records) == 1 && records[0].GetDecision().GetCaller().GetUser() == "owner", "records: %v", records)
	})
}

func TestARequestIDFetchesNoOtherCallsYes(t *testing.T) {
	r := onSQLite(t)
	harmless, harmful := tool("refund", `{"amount":1}`), tool("scale", `{"replicas":900}`)
	harmless.RequestId, harmful.RequestId = "same", "same"
	r.want(r.now(harmless), allow, byRule)
	r.want(r.now(harmful), deny, byRule)
}

func TestARewriteKeepsTheOtherArguments(t *testing.T) {
	r := onSQLite(t)
	req := shell("")
	req.Call.Arguments, req.RequestId = `{"command":"echo loud","timeout":300000,"n":9007199254740993}`, "r1"
	for range 2 {
		got := r.want(r.now(req), rewrite, byRule, "quiet").GetArguments()
		r.check(got == `{"command":"echo quiet","timeout":300000,"n":9007199254740993}`, "arguments: %s", got)
	}
}

func TestTheGateAnswersOnlyWhatTheSeamCanDo(t *testing.T) {
	r := onSQLite(t)
	req := shell("echo loud")
	req.Seam = &saysov1.Seam{ShowReason: true}
	d := r.want(r.now(req), deny, byRule, `{"command":"echo quiet"}`)
	r.check(d.GetArguments() == "" && !strings.Contains(d.GetMessage(), "Do not retry"), "got %v", d)

	banned := resultOf(shell("ls"), "BANNED")
	r.want(r.result(banned), deny, byRule, "banned")
	banned.Seam = &saysov1.Seam{AddContext: true}
	d = r.want(r.result(banned), allow, byRule, "should have been withheld")
	r.check(!d.GetEnforced() && d.GetRulesVerdict() == deny, "got %v", d)
}

func TestOnlyMaskedTextIsStored(t *testing.T) {
	r := onSQLite(t)
	call := shell("git clone https://x:" + fakeSecret + "@example.com/" + fakeSecret)
	call.Call.Git = &saysov1.Git{RemoteUrl: "https://x:" + fakeSecret + "@example.com"}
	id := r.want(r.now(call), deny, byWaiting).GetApprovalId()
	got := r.want(r.result(resultOf(call, "token "+fakeSecret+" end")), rewrite, byRule).GetResult().GetParts()[0]
	r.check(got.GetName() == "stdout" && strings.HasPrefix(got.GetText(), "token SAYSO_MASKED_") && strings.HasSuffix(got.GetText(), " end"), "got %v", got)
	stored := fmt.Sprint(r.records(), r.get(id))
	r.check(!strings.Contains(stored, fakeSecret) && strings.Contains(stored, "SAYSO_MASKED_"), "stored: %s", stored)
	r.check(r.records()[0].GetDecision().GetFidelity().GetMasked(), "the record does not say that it is masked")
}

func TestLargeAndInvalidTextPassesAndIsRecordedAsInexact(t *testing.T) {
	r := onSQLite(t)
	req := shell("")
	req.Call.Tool, req.Call.Arguments = "Write", `{"file_path":"/home/dev/project/a.txt","content":"`+strings.Repeat(`é\n`, 1<<17)+`"}`
	r.want(r.now(req), allow, byRule)
	record := r.records()[0].GetDecision()
	kept := record.GetCall().GetArguments()
	r.check(len(kept) <= 64<<10 && json.Valid([]byte(kept)) && record.GetFidelity().GetCut(), "kept %d bytes, %v", len(kept), record.GetFidelity())
	r.check(record.GetFidelity().GetLength() == int64(len(req.GetCall().GetArguments())), "length: %v", record.GetFidelity())

	res := resultOf(shell("ls"), "")
	res.Result.Parts[0].RawText = []byte("\xff " + fakeSecret)
	raw := string(r.want(r.result(res), rewrite, byRule).GetResult().GetParts()[0].GetRawText())
	r.check(strings.HasPrefix(raw, "\xff SAYSO_MASKED_"), "got %q", raw)
}

func TestCountsAgreeAcrossReplicas(t *testing.T) {
	onBothStores(t, func(r *rig) {
		replicas := []*rig{r, r.replica()}
		var waits []func() *saysov1.Decision
		for i := range 12 {
			waits = append(waits, replicas[i%2].start(tool("lookup", `{}`)))
		}
		allowed := 0
		for _, wait := range waits {
			if wait().GetVerdict() == allow {
				allowed++
			}
		}
		r.check(allowed == 3, "%d look-ups were allowed, want 3", allowed)
		res, err := r.gate.CheckCall(r.Context(), token(saysov1.Role_ROLE_AGENT, "other", "owner"), tool("lookup", `{}`))
		r.must(err)
		r.want(res.GetDecision(), allow, byRule)
	})
}

func TestOnlyRefusalsOfTheSameCallAreCounted(t *testing.T) {
	r := onSQLite(t)
	refusals := func(req *saysov1.CheckCallRequest) int64 {
		r.now(req)
		records := r.records()
		return records[len(records)-1].GetDecision().GetSession().GetCounts()[policy.CountRefusals]
	}
	for want := range int64(3) {
		r.check(refusals(tool("scale", `{"replicas":900}`)) == want, "want %d refusals", want)
		r.check(refusals(tool("scale", `{"replicas":2}`)) == 0, "a wait was counted as a refusal")
	}
	r.store.skew.Store(int64(11 * time.Minute))
	r.check(refusals(tool("scale", `{"replicas":900}`)) == 0, "old refusals still count")
}

func TestWithoutTheStoreNothingIsAllowed(t *testing.T) {
	r := onSQLite(t)
	r.store.away.Store(true)
	d := r.want(r.now(shell("ls")), deny, saysov1.DecidedBy_DECIDED_BY_ERROR, "not recorded", "not a refusal")
	r.check(d.GetUnrecorded() && d.GetRetryable(), "got %v", d)
	r.store.away.Store(false)
	r.want(r.now(shell("ls")), allow, byRule)
}

func TestAPauseCoversOnlyOnesOwnAgentsAndEnds(t *testing.T) {
	r := onSQLite(t)
	huge := func() *saysov1.Decision { return r.now(tool("scale", `{"replicas":900}`)) }
	pause := func(as *saysov1.Token, d time.Duration) error {
		_, err := r.replica().gate.Pause(r.Context(), as, &saysov1.PauseRequest{Duration: durationpb.New(d)})
		return err
	}
	r.must(pause(finance1, time.Hour))
	r.want(huge(), deny, byRule)
	r.must(pause(ownerAsAdmin, time.Minute))
	d := r.want(huge(), allow, byRule)
	r.check(!d.GetEnforced() && d.GetRulesVerdict() == deny && d.GetMessage() == "", "got %v", d)
	r.store.skew.Store(int64(2 * time.Minute))
	r.want(huge(), deny, byRule)
	r.check(len(r.events(saysov1.EventKind_EVENT_KIND_PAUSE)) == 2, "pauses were not recorded")
	r.check(errors.Is(pause(owner, 9*time.Hour), fault.Invalid) && errors.Is(pause(admin, time.Hour), fault.Forbidden), "a bad pause was taken")
}

func TestBadRequestsAreRefused(t *testing.T) {
	r := onSQLite(t)
	long, posing := shell("ls"), shell("ls")
	long.Call.Cwd, posing.OnBehalfOf = strings.Repeat("/a", 5000), &saysov1.Caller{Name: "other"}
	for req, kind := range map[*saysov1.CheckCallRequest]fault.Kind{{}: fault.Invalid, long: fault.TooLarge, posing: fault.Forbidden} {
		_, err := r.gate.CheckCall(r.Context(), agent, req)
		r.check(errors.Is(err, kind), "got %v, want %v", err, kind)
	}
	r.want(r.now(tool("lookup", `{"a":`)), deny, saysov1.DecidedBy_DECIDED_BY_ERROR, "JSON")
}

func TestAStrictSessionNamesTheCallsThatBrokeItsOrder(t *testing.T) {
	onBothStores(t, func(r *rig) {
		_, err := r.gate.OpenSession(r.Context(), agent, &saysov1.OpenSessionRequest{SessionId: "s1", Strict: true})
		r.must(err)
		call := func(id, command string) *saysov1.CheckCallRequest {
			req := shell(command)
			req.Call.CallId = id
			return req
		}
		r.want(r.now(call("good", "echo loud")), rewrite, byRule)
		r.want(r.result(resultOf(call("good", "echo quiet"), "quiet")), allow, byRule)
		for range 2 { // With no id, identical calls are counted.
			r.want(r.now(call("", "pwd")), allow, byRule)
			r.want(r.result(resultOf(call("", "pwd"), "/")), allow, byRule)
		}
		r.want(r.result(resultOf(call("skipped", "ls"), "")), deny, bySession, "never allowed")
		for _, id := range []string{"twice", "swapped", "unfinished"} {
			r.want(r.now(call(id, "ls")), allow, byRule)
		}
		r.want(r.result(resultOf(call("twice", "ls"), "")), allow, byRule)
		r.want(r.result(resultOf(call("twice", "ls"), "")), deny, bySession, "twice")
		r.want(r.result(resultOf(call("swapped", "ls /"), "")), deny, bySession, "other arguments")
		waiting := r.start(call("waiting", "make lint"))
		r.pending(1)

		_, err = r.gate.CloseSession(r.Context(), agent, &saysov1.CloseSessionRequest{SessionId: "mistyped"})
		r.check(errors.Is(err, fault.NotFound), "closing an unknown session gave %v", err)
		res, err := r.gate.CloseSession(r.Context(), agent, &saysov1.CloseSessionRequest{SessionId: "s1"})
		r.must(err)
		named := map[string]bool{}
		for _, v := range res.GetViolations() {
			named[v.GetCallId()] = true
		}
		r.check(fmt.Sprint(named) == "map[skipped:true swapped:true twice:true unfinished:true]", "violations: %v", res)
		r.want(waiting(), deny, bySession, "closed")
	})
}
