package view

import (
	"fmt"
	"strings"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
)

// maxTitle keeps a long title from pushing the rest of a card away. The whole call follows it.
const maxTitle = 240

// Open reports whether an approval still waits for something.
func Open(a *saysov1.Approval) bool {
	return a.GetState() == saysov1.ApprovalState_APPROVAL_STATE_PENDING || a.GetState() == saysov1.ApprovalState_APPROVAL_STATE_HELD
}

// Status says where an approval stands, and who put it there. It is not yet safe to show.
func Status(a *saysov1.Approval) string {
	given := answers(a.GetAnswers())
	switch state := a.GetState(); {
	case state == saysov1.ApprovalState_APPROVAL_STATE_UNSPECIFIED:
		return "gone from the server"
	case state == saysov1.ApprovalState_APPROVAL_STATE_HELD:
		return "being rejected by " + Person(a.GetHeldBy())
	case state == saysov1.ApprovalState_APPROVAL_STATE_PENDING && len(given) > 0:
		return strings.Join(given, "; ") + "; more approvals are needed"
	case state == saysov1.ApprovalState_APPROVAL_STATE_EXPIRED || state == saysov1.ApprovalState_APPROVAL_STATE_CANCELLED:
		return Word(state)
	case len(given) > 0:
		return strings.Join(given, "; ")
	case a.GetGrantId() != "":
		return "approved by grant " + a.GetGrantId()
	default:
		return Word(state)
	}
}

// Deadline says how long is left to answer an open approval.
func Deadline(a *saysov1.Approval, now time.Time) string {
	if !Open(a) {
		return ""
	}
	text := "expires in " + Span(a.GetDeadline().AsTime().Sub(now))
	switch leaves := a.GetCallerDeadline().AsTime(); {
	case a.GetCallerDeadline() == nil || !leaves.Before(a.GetDeadline().AsTime().Add(-time.Second)):
		return text
	case leaves.After(now):
		return text + "; the agent waits " + Span(leaves.Sub(now)) + " more"
	default:
		return text + "; the agent gets the answer if it asks again"
	}
}

// Brief lays out what a call will do and why it is asked about.
func (s *Sheet) Brief(a *saysov1.Approval) {
	label := "Call"
	if a.GetPhase() == saysov1.Phase_PHASE_RESULT {
		label = "Result of"
	}
	s.Field(label, Bold, card.Clip(a.GetTitle(), maxTitle))
	s.Field("Effects", Yellow, a.GetSummary()...)
	s.Field("Why", Plain, reasons(a.GetReasons())...)
	s.caveats(a.GetCall(), a.GetFidelity())
}

// Approval lays out all that an approver needs, but for the status and deadline, which move.
func (s *Sheet) Approval(a *saysov1.Approval) {
	s.Brief(a)
	if a.GetClaim() != "" {
		s.Field("Claim", Plain, `The agent says: "`+card.Clip(a.GetClaim(), maxTitle)+`"`)
	}
	s.origin(a.GetCaller(), a.GetCall())
	s.Field("Needs", Plain, requirements(a.GetRequirements())...)
	s.diff(a.GetDiff())
	s.result("Result", a.GetResult())
	s.Block("Arguments of "+tool(a.GetCall()), arguments(a.GetCall().GetArguments()))
	s.Block("As the agent sent them", arguments(a.GetOriginalArguments()))
}

// requirements words the requirements that go beyond one yes from whoever sees the approval.
func requirements(list []*saysov1.Requirement) []string {
	var texts []string
	for _, r := range list {
		if len(r.GetGroups()) == 0 && r.GetQuorum() <= 1 && !r.GetNotSelf() {
			continue
		}
		text := "1 approver"
		if r.GetQuorum() > 1 {
			text = fmt.Sprintf("%d approvers", r.GetQuorum())
		}
		if len(r.GetGroups()) > 0 {
			text += " from " + strings.Join(r.GetGroups(), " or ")
		}
		if r.GetStandingIn() {
			text += ", or from " + strings.Join(r.GetStandIn(), " or ")
		}
		if r.GetNotSelf() {
			text += ", not the agent's own user"
		}
		texts = append(texts, text)
	}
	return texts
}

// Offer returns what a grant of that width would cover, or "" if none is on offer.
func Offer(a *saysov1.Approval, width saysov1.GrantWidth) string {
	for _, offer := range a.GetOffers() {
		if offer.GetWidth() == width {
			return offer.GetDescription()
		}
	}
	return ""
}

// Outcome says what an answer did, a sentence a line. The lines are safe to show.
func Outcome(reply *saysov1.ResolveResponse) []string {
	a := reply.GetApproval()
	var lines []string
	switch a.GetState() {
	case saysov1.ApprovalState_APPROVAL_STATE_PENDING:
		lines = append(lines, "Counted your yes, but more approvals are needed: ")
	case saysov1.ApprovalState_APPROVAL_STATE_EDITED:
		lines = append(lines, "Edited and approved: ")
	case saysov1.ApprovalState_APPROVAL_STATE_APPROVED:
		lines = append(lines, "Approved: ")
	case saysov1.ApprovalState_APPROVAL_STATE_REJECTED:
		lines = append(lines, "Rejected: ")
	default:
		lines = append(lines, "Now "+Word(a.GetState())+": ")
	}
	lines[0] += card.Line(card.Clip(a.GetTitle(), maxTitle))
	if g := reply.GetGrant(); g != nil {
		lines = append(lines, card.Line(fmt.Sprintf("Granted %s: %s (grant %s)", Lasting(g), g.GetDescription(), g.GetId())))
	}
	if ids := reply.GetAlsoSettled(); len(ids) > 0 {
		lines = append(lines, card.Line("The grant also settled "+strings.Join(ids, ", ")+"."))
	}
	return lines
}
