package gate_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

func (r *rig) hold(id string) *saysov1.Approval {
	r.Helper()
	res, err := r.desk.Hold(r.Context(), owner, &saysov1.HoldRequest{Id: id})
	r.must(err)
	return res.GetApproval()
}

func TestAHoldDeliversVerdictAndReasonTogether(t *testing.T) {
	onBothStores(t, func(r *rig) {
		wait := r.start(scale(2))
		id := r.pending(1)[0].GetId()
		held := r.hold(id)
		r.check(held.GetDeadline().AsTime().Sub(r.store.Now()) <= 5*time.Minute, "the hold lasts until %v", held.GetDeadline())
		r.refused(admin, &saysov1.ResolveRequest{Id: id, Resolution: yes}, fault.Settled, "being rejected by owner")
		r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: no, Text: "Use the autoscaler."})
		d := r.want(wait(), deny, byPerson, "Use the autoscaler.")
		r.check(d.GetTold() && len(d.GetAnswers()) == 1 && r.get(id).GetTold(), "got %v", d)
		r.store.skew.Store(int64(time.Minute))
		r.check(r.now(shell("ls")).GetMessage() == "", "the reason was told twice")
	})
}

func TestALateReasonReachesTheSessionsNextCallOnce(t *testing.T) {
	onBothStores(t, func(r *rig) {
		id := r.now(scale(2)).GetApprovalId()
		r.hold(id)
		impatient := scale(2)
		impatient.Wait = durationpb.New(time.Millisecond)
		r.want(r.start(impatient)(), deny, byPerson, "Declined by owner. Do not retry")

		late := &saysov1.ResolveRequest{Id: id, Resolution: no, Text: "Use the autoscaler."}
		r.refused(admin, late, fault.Settled, "already rejected")
		r.replica().answer(owner, late)
		r.check(!r.get(id).GetTold(), "told already")
		elsewhere := shell("ls")
		elsewhere.Call.SessionId = "s2"
		r.check(r.now(elsewhere).GetMessage() == "", "another session was told")
		r.want(r.now(shell("ls")), allow, byRule, "About an earlier call", "Use the autoscaler.")
		r.check(r.replica().now(shell("ls")).GetMessage() == "", "the reason was told twice")
		r.check(r.get(id).GetTold() && len(r.events(saysov1.EventKind_EVENT_KIND_TOLD)) == 1, "the delivery was not recorded")
	})
}

func TestAReasonThatTheSeamCannotShowIsKeptForTenMinutes(t *testing.T) {
	r := onSQLite(t)
	collect := func() string {
		res, err := r.gate.CollectNotes(r.Context(), agent, &saysov1.CollectNotesRequest{SessionId: "s1"})
		r.must(err)
		return res.GetMessage()
	}
	mute := scale(900)
	mute.Seam = &saysov1.Seam{}
	r.check(!r.want(r.now(mute), deny, byRule).GetTold(), "the record says told")
	r.check(strings.Contains(collect(), "Stay under 100") && collect() == "", "want the reason exactly once")
	r.now(mute)
	r.store.skew.Store(int64(11 * time.Minute))
	r.check(collect() == "", "a lapsed reason was told")
}

func TestAGatewaysReasonAttachesOnlyToItsOwnFailure(t *testing.T) {
	r := onSQLite(t)
	denyAt := func(id, host string) {
		req := scale(900)
		req.Call.SessionId, req.Seam, req.Echo = "", &saysov1.Seam{}, &saysov1.Echo{Id: id, Host: host}
		r.want(r.now(req), deny, byRule)
	}
	told := func(command, output string, failed bool) int {
		req := resultOf(shell(command), output)
		req.Result.IsError = failed
		return strings.Count(r.result(req).GetMessage(), "Stay under 100")
	}
	denyAt("req-1", "api.example.com")
	denyAt("req-2", "api.example.com")
	denyAt("req-3", "api.example.com")
	for i, c := range []struct {
		command, output string
		failed          bool
		want            int
	}{
		{"ls missing", "no such file", true, 0},
		{"curl https://api.example.com/", "ok", false, 0},
		{"curl https://api.example.com.other.test/", "403 Forbidden", true, 0},
		{"curl https://api.example.com/", `{"approval_id":"req-22"}`, true, 0},
		{"ls", `{"error":"manual_approval_denied","approval_id":"req-2"}`, false, 1},
		{"ls", `{"error":"manual_approval_denied","approval_id":"req-2"}`, false, 0},
		{"curl https://api.example.com/", "HTTP 403", false, 1},
		{"ls", "cannot reach api.example.com.", true, 1},
		{"curl https://api.example.com/", "HTTP 403", true, 0},
	} {
		got := told(c.command, c.output, c.failed)
		r.check(got == c.want, "case %d: told %d reasons, want %d", i, got, c.want)
	}
}

func TestKeptNotesNeitherRepeatNorCrowdOutAPersonsReason(t *testing.T) {
	r := onSQLite(t)
	mute := func(session string, req *saysov1.CheckCallRequest) *saysov1.Decision {
		req.Call.SessionId, req.Seam = session, &saysov1.Seam{}
		return r.now(req)
	}
	mute("s1", scale(3))
	mute("s1", scale(3))
	r.check(strings.Count(r.now(shell("ls")).GetMessage(), "Still waiting") == 1, "the same words were told twice")

	r.answer(owner, &saysov1.ResolveRequest{Id: r.now(scale(2)).GetApprovalId(), Resolution: no, Text: "Use the autoscaler."})
	for n := range 110 {
		mute("s2", scale(200+n))
	}
	r.want(r.now(shell("ls")), allow, byRule, "Use the autoscaler.")
}
