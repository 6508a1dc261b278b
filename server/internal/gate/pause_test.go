package gate_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/approval"
)

var ownerAsAdmin = token(saysov1.Role_ROLE_ADMIN, "local-admin", "owner")

func (r *rig) pause(as *saysov1.Token, length time.Duration) {
	r.Helper()
	_, err := r.gate.Pause(r.Context(), as, &saysov1.PauseRequest{Duration: durationpb.New(length)})
	r.must(err)
}

func TestAnApproversPauseLiftsOnlyTheirOwnQuestions(t *testing.T) {
	r := onSQLite(t)
	r.replica().pause(owner, time.Minute)
	d := r.want(r.now(scale(2)), allow, byRule)
	r.check(!d.GetEnforced() && d.GetRulesVerdict() == ask, "got %v", d)

	r.want(r.now(scale(900)), deny, byRule)
	r.want(r.now(shell("echo loud")), rewrite, byRule)
	r.want(r.result(resultOf(shell("ls"), "BANNED")), deny, byRule)
	for _, req := range []*saysov1.CheckCallRequest{tool("refund", `{"amount":900}`), tool("merge", `{}`), shell("echo loud && make lint")} {
		r.want(r.now(req), deny, byWaiting)
	}
	r.store.skew.Store(int64(2 * time.Minute))
	r.want(r.now(scale(2)), deny, byWaiting)
}

func TestAPauseWakesTheCallsThatItLetsThrough(t *testing.T) {
	onBothStores(t, func(r *rig) {
		own, routed, held := r.start(scale(2)), r.start(tool("refund", `{"amount":900}`)), r.now(scale(3)).GetApprovalId()
		r.pending(3)
		_, err := r.desk.Hold(r.Context(), owner, &saysov1.HoldRequest{Id: held})
		r.must(err)

		r.pause(finance1, time.Hour)
		r.check(len(r.list(admin)) == 3, "somebody else's pause withdrew a question")
		r.replica().pause(owner, time.Hour)
		r.check(!r.want(own(), allow, byRule).GetEnforced(), "the record does not show the pause")
		r.check(len(r.list(admin)) == 2, "an approver's pause withdrew %d questions, want 1", 3-len(r.list(admin)))
		r.pause(ownerAsAdmin, time.Hour)
		r.want(routed(), allow, byRule)
		r.check(r.get(held).GetState() == approval.Held, "a pause ended a rejection: %v", r.get(held))
	})
}
