// Package report says what a policy costs people and agents, and whether its refusals teach.
package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/policy"
)

const (
	shownQuestions = 20
	// maxQuestions bounds the different questions that are counted. Later ones count only in the totals.
	maxQuestions = 20_000
)

// session is one agent's run.
type session struct{ agent, user, id string }

type counter struct {
	out       *saysov1.ReportResponse
	waits     []time.Duration
	questions map[string]*saysov1.Question
	fired     map[string]bool
	denies    map[string]*saysov1.DenyEffect
	// walls holds the rules that denied each session's latest call.
	walls map[session][]string
	// uncollected holds, by approval, a call that was told to wait. It is nil once another decision counts the question.
	uncollected map[string]*saysov1.Decision
}

// Make reports on the decisions of a source. rules are those in force.
func Make(ctx context.Context, source history.Source, rules []policy.Rule) (*saysov1.ReportResponse, error) {
	c := counter{
		out: &saysov1.ReportResponse{}, questions: map[string]*saysov1.Question{}, fired: map[string]bool{},
		denies: map[string]*saysov1.DenyEffect{}, walls: map[session][]string{}, uncollected: map[string]*saysov1.Decision{},
	}
	if err := source.Each(ctx, c.add); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(c.uncollected)) {
		if d := c.uncollected[id]; d != nil {
			c.out.Calls++
			c.addQuestion(history.Entry{Decision: d})
		}
	}
	for _, rule := range rules {
		if !c.fired[rule.ID] {
			c.out.SilentRules = append(c.out.SilentRules, rule.ID)
		}
	}
	slices.Sort(c.out.SilentRules)
	c.out.SilentRules = slices.Compact(c.out.SilentRules)
	c.sumWaits()
	c.rank()
	return c.out, nil
}

func (c *counter) add(e history.Entry) {
	for _, r := range e.GetReasons() {
		c.fired[r.GetRule()] = true
	}
	// A label leaves no reason behind, only its mark on the session's later decisions.
	for _, label := range e.GetSession().GetLabels() {
		c.fired[label] = true
	}
	if e.GetPhase() != saysov1.Phase_PHASE_CALL {
		return
	}
	c.noteApproval(e)
	if e.Question() || len(e.Said) > 0 {
		c.addQuestion(e)
	}
	if e.Retry {
		return
	}
	c.out.Calls++
	if !e.Question() {
		c.out.WithoutPerson++
	}
	c.follow(e)
}

// noteApproval keeps track of the questions whose agents never came back for the answer. People were asked all the same.
func (c *counter) noteApproval(e history.Entry) {
	id := e.GetApprovalId()
	switch _, seen := c.uncollected[id]; {
	case id == "":
	case e.GetDecidedBy() != saysov1.DecidedBy_DECIDED_BY_WAITING:
		c.uncollected[id] = nil
	case !seen:
		c.uncollected[id] = &saysov1.Decision{Title: e.GetTitle(), Reasons: e.GetReasons(), RulesVerdict: e.GetRulesVerdict()}
	}
}

func (c *counter) addQuestion(e history.Entry) {
	if e.GetWaited() != nil {
		c.waits = append(c.waits, e.GetWaited().AsDuration())
	}
	title := history.Title(e.Decision)
	q := c.questions[title]
	if q == nil {
		if len(c.questions) == maxQuestions {
			return
		}
		q = &saysov1.Question{Title: title}
		c.questions[title] = q
	}
	for _, r := range e.GetReasons() {
		if r.GetSet() == "ask" && r.GetRule() != policy.RuleUnresolved && !slices.Contains(q.GetRules(), r.GetRule()) {
			q.Rules = append(q.Rules, r.GetRule())
		}
	}
	if e.Question() {
		q.Asked++
	}
	if e.Rejection() != nil {
		q.Rejected++
	} else if e.Approved() {
		q.Approved++
	}
	q.Waited = durationpb.New(q.GetWaited().AsDuration() + e.GetWaited().AsDuration())
}

// follow counts a call as the next one after its session's last deny, and notes what denied it in turn.
func (c *counter) follow(e history.Entry) {
	var walls []string
	verdict := e.GetVerdict()
	for _, r := range e.GetReasons() {
		if verdict == saysov1.Verdict_VERDICT_DENY && r.GetSet() == "deny" && !slices.Contains(walls, r.GetRule()) {
			walls = append(walls, r.GetRule())
		}
	}
	key := session{e.GetCaller().GetName(), e.GetCaller().GetUser(), e.GetCall().GetSessionId()}
	for _, rule := range c.walls[key] {
		effect := c.denies[rule]
		effect.NoNext--
		if slices.Contains(walls, rule) {
			effect.SameWall++
		} else if verdict == saysov1.Verdict_VERDICT_ALLOW || verdict == saysov1.Verdict_VERDICT_REWRITE || e.Approved() {
			effect.NextAllowed++
		}
	}
	delete(c.walls, key)
	for _, rule := range walls {
		if c.denies[rule] == nil {
			c.denies[rule] = &saysov1.DenyEffect{Rule: rule}
		}
		c.denies[rule].Denied++
		c.denies[rule].NoNext++
	}
	if walls != nil && key.id != "" {
		c.walls[key] = walls
	}
}

func (c *counter) sumWaits() {
	var total time.Duration
	for _, wait := range c.waits {
		total += wait
	}
	c.out.Waited = durationpb.New(total)
	if n := len(c.waits); n > 0 {
		slices.Sort(c.waits)
		c.out.MedianWait, c.out.P90Wait = durationpb.New(c.waits[(n-1)/2]), durationpb.New(c.waits[(9*n-1)/10])
	}
}

func (c *counter) rank() {
	questions := slices.SortedFunc(maps.Values(c.questions), func(a, b *saysov1.Question) int {
		return cmp.Or(cmp.Compare(b.GetAsked(), a.GetAsked()), strings.Compare(a.GetTitle(), b.GetTitle()))
	})
	c.out.Questions = questions[:min(len(questions), shownQuestions)]
	c.out.Denies = slices.SortedFunc(maps.Values(c.denies), func(a, b *saysov1.DenyEffect) int {
		return cmp.Or(cmp.Compare(b.GetDenied(), a.GetDenied()), strings.Compare(a.GetRule(), b.GetRule()))
	})
}
