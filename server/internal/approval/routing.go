package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
)

// person is somebody who looks at or answers approvals.
type person struct {
	caller *saysov1.Caller
	name   string
	admin  bool
	// channel is a trusted token that names nobody. It sees everything, to pass it on, and answers nothing.
	channel bool
}

func personOf(token *saysov1.Token, onBehalfOf *saysov1.Caller) (person, error) {
	admin := token.GetRole() == saysov1.Role_ROLE_ADMIN
	switch {
	case onBehalfOf == nil:
		c := token.GetCaller()
		return person{caller: c, name: ident.Person(c), admin: admin, channel: token.GetTrusted() && !admin}, nil
	case !token.GetTrusted():
		return person{}, fault.Forbidden.Errorf("only a trusted token may answer for somebody else: mint one with `sayso token create --trusted`")
	case ident.Person(onBehalfOf) == "":
		return person{}, fault.Invalid.Errorf("on_behalf_of needs a user or a name")
	}
	return person{caller: onBehalfOf, name: ident.Person(onBehalfOf)}, nil
}

func (p person) inAny(groups []string) bool {
	return slices.ContainsFunc(p.caller.GetGroups(), func(g string) bool { return slices.Contains(groups, g) })
}

// countsFor reports whether the person's yes counts for a requirement. An admin is in no group by being one.
func (p person) countsFor(req *saysov1.Requirement, agent *saysov1.Caller, standingIn bool) bool {
	switch {
	case p.channel || req.GetNotSelf() && p.name == agent.GetUser():
		return false
	case standingIn && p.inAny(req.GetStandIn()):
		return true
	case len(req.GetGroups()) > 0:
		return p.inAny(req.GetGroups())
	}
	return req.GetUser() == "" || req.GetUser() == p.name || p.admin
}

// counts lists the requirements that the person's yes would count for.
func (p person) counts(a *saysov1.Approval) []int {
	var indexes []int
	for i, req := range a.GetRequirements() {
		if p.countsFor(req, a.GetCaller(), req.GetStandingIn()) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// latest returns the person's latest answer, or nil.
func (p person) latest(a *saysov1.Approval) *saysov1.Answer {
	for _, answer := range slices.Backward(a.GetAnswers()) {
		if ident.Person(answer.GetBy()) == p.name {
			return answer
		}
	}
	return nil
}

// spent reports whether the person has answered, and has not been called to stand in since.
func (p person) spent(a *saysov1.Approval) bool {
	own := p.latest(a)
	return own != nil && !slices.ContainsFunc(a.GetRequirements(), func(req *saysov1.Requirement) bool {
		onlyStandingIn := p.countsFor(req, a.GetCaller(), req.GetStandingIn()) && !p.countsFor(req, a.GetCaller(), false)
		return onlyStandingIn && own.GetTime().AsTime().Before(req.GetStandInTime().AsTime())
	})
}

// sees reports whether the approval is the person's to read. Whoever sees one may reject it.
func (p person) sees(a *saysov1.Approval) bool {
	return p.admin || p.channel || p.name == a.GetCaller().GetUser() || len(p.counts(a)) > 0 || p.latest(a) != nil
}

// show fills in what depends on who reads an approval.
func (p person) show(a *saysov1.Approval) *saysov1.Approval {
	a.CanApprove = a.GetState() == Pending && len(p.counts(a)) > 0 && !p.spent(a)
	return a
}

// Unrouted reports whether the agent's own user could answer all of a judgment's questions alone.
func Unrouted(reasons []policy.Reason) bool {
	return !slices.ContainsFunc(reasons, func(r policy.Reason) bool { return len(r.Approvers) > 0 || r.Quorum > 1 || r.NotSelf })
}

// route says who must answer a judgment's questions, and how long they have: the shortest time that any is given.
func route(reasons []policy.Reason, agent *saysov1.Caller, now time.Time, fallback time.Duration) ([]*saysov1.Requirement, time.Duration) {
	asks := slices.DeleteFunc(slices.Clone(reasons), func(r policy.Reason) bool { return !grant.IsAsk(r) })
	timeout := fallback
	for i, r := range asks {
		own := r.Timeout
		if own <= 0 {
			own = fallback
		}
		if i == 0 || own < timeout {
			timeout = own
		}
	}
	var reqs []*saysov1.Requirement
	byTerms := map[string]*saysov1.Requirement{}
	for _, r := range asks {
		key := fmt.Sprintf("%q %d %t %q %d", r.Approvers, r.Quorum, r.NotSelf, r.StandIn, r.StandInAfter)
		req := byTerms[key]
		if req == nil {
			req = requirement(r, agent, now, timeout)
			byTerms[key], reqs = req, append(reqs, req)
		}
		if !slices.Contains(req.GetRules(), r.Rule) {
			req.Rules = append(req.Rules, r.Rule)
		}
	}
	return reqs, timeout
}

func requirement(r policy.Reason, agent *saysov1.Caller, now time.Time, timeout time.Duration) *saysov1.Requirement {
	req := &saysov1.Requirement{Groups: r.Approvers, Quorum: int32(max(1, r.Quorum)), NotSelf: r.NotSelf}
	if Unrouted([]policy.Reason{r}) {
		req.User = agent.GetUser()
	}
	if r.StandIn != "" {
		after := r.StandInAfter
		if after <= 0 || after >= timeout {
			after = timeout / 2
		}
		req.StandIn, req.StandInTime = []string{r.StandIn}, timestamppb.New(now.Add(after))
	}
	return req
}

// unanswerable describes the first requirement that too few people exist for, or returns "".
// Where only the stand-ins can meet one, it calls them at once.
func (d *Desk) unanswerable(ctx context.Context, a *saysov1.Approval) (string, error) {
	tokens, open, err := d.cfg.People(ctx)
	if err != nil || open {
		return "", err
	}
	enough := func(req *saysov1.Requirement, standingIn bool) bool {
		people := map[string]bool{}
		for _, token := range tokens {
			if p, _ := personOf(token, nil); p.countsFor(req, a.GetCaller(), standingIn) {
				people[p.name] = true
			}
			if len(people) >= int(req.GetQuorum()) {
				return true
			}
		}
		return false
	}
	for _, req := range a.GetRequirements() {
		switch {
		case enough(req, false):
		case enough(req, true):
			req.StandingIn, req.StandInTime = true, a.GetCreated()
		default:
			return describe(req), nil
		}
	}
	return "", nil
}

// MayApprove reports whether the yes of a person who is no admin would count for a requirement of this agent's approval.
func MayApprove(c *saysov1.Caller, req *saysov1.Requirement, agent *saysov1.Caller) bool {
	return person{caller: c, name: ident.Person(c)}.countsFor(req, agent, req.GetStandingIn())
}

// Needs says in words whose yes an approval needs.
func Needs(a *saysov1.Approval) string {
	needs := make([]string, len(a.GetRequirements()))
	for i, req := range a.GetRequirements() {
		needs[i] = describe(req)
	}
	return strings.Join(needs, ", and from ")
}

// describe says in words whose yes a requirement needs.
func describe(req *saysov1.Requirement) string {
	who := "an approver"
	if req.GetQuorum() > 1 {
		who = fmt.Sprintf("%d different approvers", req.GetQuorum())
	}
	switch {
	case len(req.GetGroups()) > 0:
		who += " in the group " + strings.Join(req.GetGroups(), " or ")
	case req.GetUser() != "":
		who = "the user " + req.GetUser() + " or an admin"
	}
	if req.GetStandingIn() {
		who += " or, standing in, the group " + strings.Join(req.GetStandIn(), " or ")
	}
	if req.GetNotSelf() {
		who += ", other than the agent's own user"
	}
	return who
}

// satisfied reports whether the votes meet every requirement.
func (r *Record) satisfied() bool {
	for i, req := range r.GetRequirements() {
		count := int32(0)
		for _, v := range r.Votes {
			if slices.Contains(v.Counts, i) {
				count++
			}
		}
		if count < req.GetQuorum() {
			return false
		}
	}
	return true
}
