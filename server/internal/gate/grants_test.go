package gate_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

const wide = saysov1.GrantWidth_GRANT_WIDTH_PATTERN

func (r *rig) grant(req *saysov1.CheckCallRequest, terms *saysov1.GrantTerms) *saysov1.ResolveResponse {
	r.Helper()
	res := r.answer(owner, &saysov1.ResolveRequest{Id: r.now(req).GetApprovalId(), Resolution: yes, Grant: terms})
	r.want(r.now(req), allow, byPerson)
	return res
}

func TestAGrantIsNoWiderThanWhatTheApproverSaw(t *testing.T) {
	onBothStores(t, func(r *rig) {
		id := r.grant(shell("git log -3"), &saysov1.GrantTerms{Session: true}).GetGrant().GetId()
		r.want(r.replica().now(shell("git log -3")), allow, byGrant)
		otherSession, otherFolder := shell("git log -3"), shell("git log -3")
		otherSession.Call.SessionId, otherFolder.Call.Cwd = "s2", "/home/dev/other"
		for _, req := range []*saysov1.CheckCallRequest{shell("git push"), shell("git log -4"), otherSession, otherFolder} {
			r.want(r.now(req), deny, byWaiting)
		}
		list, err := r.desk.ListGrants(r.Context(), owner, &saysov1.ListGrantsRequest{})
		r.check(err == nil && len(list.GetGrants()) == 1 && list.GetGrants()[0].GetUses() == 1, "got %v, %v", list, err)

		_, err = r.desk.RevokeGrant(r.Context(), finance1, &saysov1.RevokeGrantRequest{Id: id})
		r.check(errors.Is(err, fault.NotFound), "a stranger revoked it: %v", err)
		_, err = r.desk.RevokeGrant(r.Context(), owner, &saysov1.RevokeGrantRequest{Id: id})
		r.must(err)
		r.want(r.now(shell("git log -3")), deny, byWaiting)
	})
}

func TestAPatternNamesTheRealCommand(t *testing.T) {
	r := onSQLite(t)
	words := r.grant(shell("for i in 1 2; do make lint; done"), &saysov1.GrantTerms{Width: wide}).GetGrant().GetDescription()
	r.check(strings.HasPrefix(words, "`make lint …`") && !strings.Contains(words, "done"), "the grant reads %q", words)
	r.want(r.now(shell("make lint docs && ls")), allow, byGrant)
	for _, command := range []string{"make lint && git push", "sudo make lint", "make lint -f /etc/other.mk", "LD_PRELOAD=x.so make lint"} {
		r.want(r.now(shell(command)), deny, byWaiting)
	}
}

func TestNoPatternIsOfferedWhereTheOperandsAreTheProgram(t *testing.T) {
	r := onSQLite(t)
	for _, command := range []string{`python3 -c 'import os; os.system("x")'`, `$TOOL run`, `sudo make lint`} {
		id := r.want(r.now(shell(command)), deny, byWaiting).GetApprovalId()
		r.refused(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: &saysov1.GrantTerms{Width: wide}}, fault.Invalid, "no wider pattern")
	}
	sessionless := scale(2)
	sessionless.Call.SessionId = ""
	r.refused(owner, &saysov1.ResolveRequest{Id: r.now(sessionless).GetApprovalId(), Resolution: yes, Grant: &saysov1.GrantTerms{Session: true}}, fault.Invalid, "no session id")
}

func TestAGrantSettlesOtherWaitingCallsNeverBeatsADenyAndEnds(t *testing.T) {
	onBothStores(t, func(r *rig) {
		wait := r.start(scale(3))
		waiting := r.pending(1)[0].GetId()
		res := r.grant(scale(2), &saysov1.GrantTerms{Width: wide, Until: timestamppb.New(r.store.Now().Add(time.Hour))})
		r.check(len(res.GetAlsoSettled()) == 1 && res.GetAlsoSettled()[0] == waiting, "got %v", res)
		r.want(wait(), allow, byGrant)
		r.want(r.now(scale(900)), deny, byRule)
		r.store.skew.Store(int64(2 * time.Hour))
		r.want(r.now(scale(4)), deny, byWaiting)
	})
}

func TestAGrantNeedsTheWholeQuorum(t *testing.T) {
	r := onSQLite(t)
	refund := func() *saysov1.Decision { return r.now(tool("refund", `{"amount":900}`)) }
	both := func(first, second *saysov1.GrantTerms) *saysov1.Grant {
		id := refund().GetApprovalId()
		r.answer(finance1, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: first})
		given := r.answer(finance2, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: second}).GetGrant()
		r.want(refund(), allow, byPerson)
		return given
	}
	r.check(both(nil, &saysov1.GrantTerms{}) == nil, "one person gave a grant that needs two")
	given := both(&saysov1.GrantTerms{Session: true}, &saysov1.GrantTerms{Width: wide})
	r.check(given.GetWidth() != wide && given.GetSessionId() == "s1", "want the narrowest terms, got %v", given)
	r.want(refund(), allow, byGrant)
}

func TestAPatternKeepsItsOptionsAndItsFolder(t *testing.T) {
	r := onSQLite(t)
	for i, c := range []struct{ granted, like, unlike string }{
		{"kubectl --context staging delete pod a", "kubectl --context staging delete pod b", "kubectl --context prod delete pod a"},
		{"frob --env=staging run a", "frob --env=staging run b", "frob --env=prod run a"},
		{"make lint", "make lint docs", "cd /tmp/elsewhere && make lint"},
		{"./release.sh check", "./release.sh check all", "cd vendor/x && ./release.sh check"},
	} {
		in := func(command string) *saysov1.CheckCallRequest {
			req := shell(command)
			req.Call.SessionId = string(rune('a' + i))
			return req
		}
		words := r.grant(in(c.granted), &saysov1.GrantTerms{Width: wide, Session: true}).GetGrant().GetDescription()
		if like, unlike := r.now(in(c.like)), r.now(in(c.unlike)); like.GetDecidedBy() != byGrant || unlike.GetDecidedBy() != byWaiting {
			t.Errorf("%s: %q is decided by %v, and %q by %v", words, c.like, like.GetDecidedBy(), c.unlike, unlike.GetDecidedBy())
		}
	}
}

func TestNoPatternIsGrantedThatTheApproverDidNotSee(t *testing.T) {
	r := onSQLite(t)
	pattern := &saysov1.GrantTerms{Width: wide}
	id := r.now(shell("make lint")).GetApprovalId()
	r.refused(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: pattern, Arguments: `{"command":"git push origin x"}`}, fault.Invalid, "another pattern")
	r.answer(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: pattern, Arguments: `{"command":"make lint docs"}`})

	id = r.now(shell("frob " + strings.Repeat("x", 5000))).GetApprovalId()
	r.refused(owner, &saysov1.ResolveRequest{Id: id, Resolution: yes, Grant: pattern}, fault.Invalid, "no wider pattern")
}
