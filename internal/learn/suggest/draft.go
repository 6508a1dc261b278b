package suggest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/learn/regotext"
)

const (
	// maxLiteral is the longest text that a rule spells out.
	maxLiteral = 300
	maxReasons = 3
)

// A shape is a set of actions, in Rego and in words.
type shape struct {
	name, description string
	tests             []string
	// near is a call that lies just outside it.
	near nearCall
}

type nearCall struct {
	tool, server string
	arguments    map[string]any
}

func (sh *shape) test(tests ...string) { sh.tests = append(sh.tests, tests...) }

func (m *miner) draftAll(ctx context.Context) {
	shipped, taken := map[string]bool{}, map[string]bool{}
	for _, rule := range m.running.Rules() {
		shipped[rule.ID] = rule.Shipped
		if id, ok := strings.CutPrefix(rule.ID, pack+"."); ok {
			taken[id] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.families)) {
		m.draftFamily(ctx, m.families[key], shipped)
	}
	slices.SortStableFunc(m.drafts, func(a, b *draft) int { return cmp.Compare(calls(b.seen), calls(a.seen)) })
	m.drafts = m.drafts[:min(len(m.drafts), maxSuggestions)]
	for _, d := range m.drafts {
		for i := range d.rules {
			d.rules[i].ID = regotext.Name(d.name, taken)
		}
		d.id = d.rules[0].ID
	}
}

// draftFamily drafts one rule for a family that people agree on. Failing that, it drafts one for each very same
// action that they agree on.
func (m *miner) draftFamily(ctx context.Context, family []*sample, shipped map[string]bool) {
	if calls(family) < m.Answers {
		return
	}
	cause := m.draftOne(ctx, family, family[0].widens(shipped))
	if cause == "" {
		return
	}
	same := map[string][]*sample{}
	for _, s := range family {
		same[s.identity()] = append(same[s.identity()], s)
	}
	settled := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(same)) {
		settled[key] = len(same) > 1 && calls(same[key]) >= m.Answers && m.draftOne(ctx, same[key], false) == ""
	}
	m.withhold(where(family, func(s *sample) bool { return !settled[s.identity()] }), cause)
}

// draftOne drafts a rule for the samples, or returns why there is none.
func (m *miner) draftOne(ctx context.Context, seen []*sample, widen bool) (cause string) {
	approved := where(seen, func(s *sample) bool { return s.approved })
	if len(approved) > 0 && len(approved) < len(seen) {
		return causeMixed
	}
	obstacle := func(s *sample) string {
		switch {
		case s.approved:
			return cmp.Or(s.noRule, s.noAllow)
		case s.blamed:
			return s.noRule
		}
		return causeShared
	}
	usable := where(seen, func(s *sample) bool { return obstacle(s) == "" })
	if calls(usable) < m.Answers {
		return cmp.Or(collect(seen, obstacle)...)
	}

	d := &draft{seen: usable}
	if len(approved) == 0 {
		d.shape = shapeOfRejected(usable)
	} else if d.shape, cause = m.shapeOfApproved(ctx, usable, widen); cause != "" {
		return cause
	}
	d.scope(usable)
	rule := regotext.Rule{Set: "allow", Body: d.tests}
	if len(approved) == 0 {
		d.name, rule.Set, rule.Reason = "no "+d.name, "deny", reasonOf(usable)
	} else {
		for _, waived := range usable[0].asks {
			reason := fmt.Sprintf("People approved this %d times and never rejected it.", calls(usable))
			d.rules = append(d.rules, regotext.Rule{Set: "except", Waives: waived, Reason: reason, Body: d.tests})
		}
	}
	if d.rules == nil {
		d.rules = []regotext.Rule{rule}
	}
	m.drafts = append(m.drafts, d)
	return ""
}

func (m *miner) shapeOfApproved(ctx context.Context, seen []*sample, widen bool) (sh shape, cause string) {
	first := seen[0]
	same := len(distinct(seen, (*sample).identity)) == 1
	switch {
	case first.Kind == "exec":
		sh, cause = m.approvedExec(ctx, seen, widen && !same)
	case first.Kind == "tool":
		sh, cause = toolShape(seen, widen && first.mildTool())
	case !same && (!widen || first.Kind == "delete" || first.Method == http.MethodDelete):
		cause = causeVaried
	case first.Kind == "fetch":
		sh = fetchShape(seen)
	default:
		sh = fileShape(seen)
	}
	if cause != "" {
		return sh, cause
	}
	if first.Remote {
		sh.test("input.action.remote")
	} else {
		sh.test("not input.action.remote")
	}
	sh.test("not input.action.dynamic")
	return sh, ""
}

func shapeOfRejected(seen []*sample) shape {
	switch seen[0].Kind {
	case "exec":
		return rejectedExec(seen)
	case "fetch":
		return fetchShape(seen)
	case "tool":
		sh, _ := toolShape(seen, true)
		return sh
	}
	return fileShape(seen)
}

// scope keeps a rule to the workspaces and the users that it was learned from, unless there were many.
func (sh *shape) scope(seen []*sample) {
	if places := distinct(seen, func(s *sample) string { return s.workspace }); len(places) < variety && places[0] != "" {
		sh.test(regotext.Within("input.call.workspace", places...))
		sh.description += ", in " + strings.Join(places, " or ")
	}
	if users := distinct(seen, func(s *sample) string { return s.user }); len(users) < variety && users[0] != "" {
		sh.test(regotext.OneOf("input.caller.user", users...))
		sh.description += ", for the agents of " + strings.Join(users, " or ")
	}
}

// reasonOf returns what people wrote when they rejected, the most frequent first.
func reasonOf(seen []*sample) string {
	count := map[string]int{}
	for _, s := range seen {
		count[s.reason]++
	}
	delete(count, "")
	reasons := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], strings.Compare(a, b)) })
	if len(reasons) == 0 {
		return fmt.Sprintf("People rejected this %d times, and gave no reason.", calls(seen))
	}
	return strings.Join(reasons[:min(len(reasons), maxReasons)], " / ")
}

func tooLong(text string) bool { return len(text) > maxLiteral }

// shown returns words for a description.
func shown(words ...string) string { return card.Clip(strings.Join(words, " "), 120) }
