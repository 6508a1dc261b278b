//go:build e2e

package faults

import (
	"fmt"
	"math"
	"slices"

	"github.com/anishathalye/porcupine"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// The invariants.
const (
	justified  = "no call is allowed without a rule, a grant or a person"
	oneOutcome = "an approval has one outcome, and a yes releases one call"
	once       = "every returned decision is in the record exactly once"
	inOrder    = "every watcher sees the whole record, in order"
	sealed     = "the record matches its seals"
)

const (
	allow    = saysov1.Verdict_VERDICT_ALLOW
	deny     = saysov1.Verdict_VERDICT_DENY
	byRule   = saysov1.DecidedBy_DECIDED_BY_RULE
	byPerson = saysov1.DecidedBy_DECIDED_BY_PERSON
	byGrant  = saysov1.DecidedBy_DECIDED_BY_GRANT
	pending  = saysov1.ApprovalState_APPROVAL_STATE_PENDING
	approved = saysov1.ApprovalState_APPROVAL_STATE_APPROVED
	rejected = saysov1.ApprovalState_APPROVAL_STATE_REJECTED
	expired  = saysov1.ApprovalState_APPROVAL_STATE_EXPIRED
)

// violations lists the breaches of each invariant.
type violations map[string][]string

func (v violations) add(invariant, format string, args ...any) {
	v[invariant] = append(v[invariant], fmt.Sprintf(format, args...))
}

func (h *history) check() violations {
	v := violations{}
	decided := h.checkRecord(v)
	h.checkCauses(v, decided)
	h.checkApprovals(v, decided)
	h.checkWatchers(v)
	for _, problem := range h.unsound {
		v.add(sealed, "%s", problem)
	}
	return v
}

// checkRecord compares the replies with the record. It returns the calls that were decided: those that got a reply,
// and those whose reply was lost, which may have taken effect at any later time.
func (h *history) checkRecord(v violations) (decided []call) {
	byRequest := map[string][]*saysov1.Decision{}
	for _, d := range h.record {
		byRequest[d.GetRequestId()] = append(byRequest[d.GetRequestId()], d)
	}
	for _, c := range h.calls {
		found := byRequest[c.request]
		delete(byRequest, c.request)
		switch {
		case len(found) > 1:
			v.add(once, "request %s is recorded %d times", c.request, len(found))
		case c.recorded() && len(found) == 0:
			v.add(once, "decision %s was returned and is not recorded", c.decision.GetId())
		case c.recorded() && (found[0].GetId() != c.decision.GetId() || found[0].GetVerdict() != c.decision.GetVerdict()):
			v.add(once, "request %s got %v and is recorded as %v", c.request, c.decision, found[0])
		}
		switch {
		case c.recorded():
			decided = append(decided, c)
		case c.allowed:
			v.add(justified, "request %s was allowed with no recorded decision", c.request)
		case len(found) > 0:
			c.decision, c.end = found[0], math.MaxInt64
			decided = append(decided, c)
		}
	}
	for request := range byRequest {
		v.add(once, "request %s is recorded and was never sent", request)
	}
	return decided
}

// checkCauses looks for what allowed each call in what the approvers did, not in what the servers say that they did.
func (h *history) checkCauses(v violations, decided []call) {
	yeses := map[string][]answer{}
	for _, a := range h.answers {
		if a.yes && a.result != lost {
			yeses[a.arguments] = append(yeses[a.arguments], a)
		}
	}
	for _, c := range decided {
		d := c.decision
		cause := slices.ContainsFunc(yeses[c.arguments], func(a answer) bool {
			return a.begin < c.end && (d.GetDecidedBy() == byGrant && a.grants || d.GetDecidedBy() == byPerson && a.approval == d.GetApprovalId())
		})
		if (c.allowed || d.GetVerdict() != deny) && !cause && (c.tool != safe || d.GetDecidedBy() != byRule) {
			v.add(justified, "%s %s got %v", c.tool, c.arguments, d)
		}
	}
}

// state is the model of one approval.
type state struct {
	outcome saysov1.ApprovalState
	person  string
	spent   bool
}

// step is one operation on an approval: it says whether it can happen in a state, and what follows.
type step struct {
	name  string
	apply func(state) (bool, state)
}

var approvalModel = porcupine.Model{
	Init: func() any { return state{outcome: pending} },
	Step: func(before, input, _ any) (bool, any) { return input.(step).apply(before.(state)) },
}

func answerStep(a answer) step {
	settled := state{outcome: rejected, person: a.person}
	if a.yes {
		settled.outcome = approved
	}
	return step{fmt.Sprintf("%s says yes=%t (%s)", a.person, a.yes, [...]string{"won", "lost", "won or lost"}[a.result]), func(s state) (bool, state) {
		if s.outcome == pending {
			return a.result != lost, settled
		}
		return a.result != won, s
	}}
}

// seeStep finds an approval in a state. If it spends, it must be the only one to.
func seeStep(name string, outcome saysov1.ApprovalState, answers []*saysov1.Answer, spends bool) step {
	var person string
	for _, a := range answers {
		person += a.GetBy().GetName()
	}
	return step{fmt.Sprintf("%s sees %s %s", name, outcome, person), func(s state) (bool, state) {
		possible := s.outcome == outcome && s.person == person && (!spends || !s.spent)
		s.spent = s.spent || spends
		return possible, s
	}}
}

var expireStep = step{"it expires", func(s state) (bool, state) { return s.outcome == pending, state{outcome: expired} }}

// checkApprovals has porcupine look for one order of each approval's operations that the model allows.
func (h *history) checkApprovals(v violations, decided []call) {
	operations := map[string][]porcupine.Operation{}
	add := func(id string, when span, s step) {
		operations[id] = append(operations[id], porcupine.Operation{Input: s, Call: int64(when.begin), Return: int64(when.end)})
	}
	for _, a := range h.answers {
		add(a.approval, a.span, answerStep(a))
	}
	for _, c := range decided {
		switch d := c.decision; {
		case d.GetDecidedBy() == byPerson && d.GetVerdict() == allow:
			add(d.GetApprovalId(), c.span, seeStep("a call", approved, d.GetAnswers(), true))
		case d.GetDecidedBy() == byPerson:
			add(d.GetApprovalId(), c.span, seeStep("a call", rejected, d.GetAnswers(), false))
		case d.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_TIMEOUT:
			add(d.GetApprovalId(), c.span, seeStep("a call", expired, nil, false))
		}
	}
	for id := range operations {
		final := h.approvals[id]
		if final.GetState() == expired {
			add(id, span{0, math.MaxInt64}, expireStep)
		}
		add(id, span{h.now(), math.MaxInt64}, seeStep("the end", final.GetState(), final.GetAnswers(), false))
		if !porcupine.CheckOperations(approvalModel, operations[id]) {
			var steps []string
			for _, op := range operations[id] {
				steps = append(steps, fmt.Sprintf("%s [%d, %d]", op.Input.(step).name, op.Call/1e6, op.Return/1e6))
			}
			v.add(oneOutcome, "approval %s: %q", id, steps)
		}
	}
}

func (h *history) checkWatchers(v violations) {
	for name, cursors := range h.watched {
		if !slices.EqualFunc(cursors, h.record, func(cursor string, d *saysov1.Decision) bool { return cursor == d.GetCursor() }) {
			v.add(inOrder, "%s got %d decisions, which are not the record's %d", name, len(cursors), len(h.record))
		}
	}
}
