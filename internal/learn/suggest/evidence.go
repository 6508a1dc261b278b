package suggest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/internal/learn/regotext"
	"github.com/sayso-gate/sayso/internal/learn/replay"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
)

const (
	maxExamples = 3
	maxPeople   = 20
)

// evidence is what the record says of the calls that a draft matches.
type evidence struct {
	approvals, rejections, edits int64
	// needless counts the calls that a deny would stop though the rules let them run.
	needless int64
	people   []string
	examples []history.Entry
	tally    replay.Tally
	outcome  *saysov1.Replay
}

// trial is one decision, judged with all drafts in the policy and, if any matched, without.
type trial struct {
	matched       []*draft
	before, after saysov1.Verdict
}

// try gathers the drafts' evidence.
func (m *miner) try(ctx context.Context, source history.Source) error {
	if len(m.drafts) == 0 {
		return nil
	}
	byRule := map[string]*draft{}
	var rules []regotext.Rule
	var denied []string
	for _, d := range m.drafts {
		if d.denies() {
			denied = append(denied, distinct(d.seen, (*sample).keyword)...)
		}
		rules = append(rules, d.rules...)
		for _, rule := range d.rules {
			byRule[pack+"."+rule.ID] = d
		}
	}
	text, err := regotext.File(pack, "Drafts.", rules)
	if err != nil {
		return err
	}
	drafted, err := m.load(map[string]string{"sayso suggest drafts.rego": text})
	if err != nil {
		return fmt.Errorf("the suggested rules do not load beside the policy:\n%w", err)
	}

	var exact, inexact int64
	err = history.Map(ctx, source, m.Workers, func(d *saysov1.Decision) (t trial) {
		// Most calls ran with nobody asked, and only a deny can bear on those.
		routine := d.GetRulesVerdict() == saysov1.Verdict_VERDICT_ALLOW && len(d.GetAnswers()) == 0
		if d.GetPhase() != saysov1.Phase_PHASE_CALL || routine && !mentions(d.GetCall(), denied) {
			return t
		}
		in := history.Input(d)
		j := drafted.Judge(ctx, in)
		for _, r := range slices.Concat(j.Reasons, j.Allowed()) {
			if d := byRule[r.Rule]; d != nil && !slices.Contains(t.matched, d) {
				t.matched = append(t.matched, d)
			}
		}
		if t.matched != nil {
			t.before, t.after = wire.Verdict(m.running.Judge(ctx, in).Verdict), wire.Verdict(j.Verdict)
		}
		return t
	}, func(e history.Entry, t trial) {
		if e.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_WAITING {
			return
		}
		if history.Exact(e.Decision) {
			exact++
		} else {
			inexact++
		}
		for _, d := range t.matched {
			d.weigh(e, t)
		}
	})
	for _, d := range m.drafts {
		d.outcome = d.tally.Outcome().Replay
		d.outcome.Inexact, d.outcome.Unchanged = inexact, exact-d.outcome.GetLooser()-d.outcome.GetStricter()
	}
	return err
}

// mentions reports whether a call holds one of some words, which are in lower case.
func mentions(call *saysov1.ToolCall, words []string) bool {
	if len(words) == 0 {
		return false
	}
	texts := slices.AppendSeq([]string{call.GetTool(), wire.Arguments(call), call.GetCwd()}, maps.Values(call.GetSymlinks()))
	text := strings.ToLower(strings.Join(texts, " "))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// weigh counts a call that the draft matches. A masked one can speak against it, but not for it.
func (d *draft) weigh(e history.Entry, t trial) {
	exact := history.Exact(e.Decision)
	if diff := replay.Between(t.before, t.after, pack+"."+d.id); exact && (diff.Way == replay.Stricter) == d.denies() {
		d.tally.Add(e, diff)
	}
	supports := e.Approved()
	if d.denies() {
		supports = e.Rejection() != nil
		if t.before == saysov1.Verdict_VERDICT_ALLOW || t.before == saysov1.Verdict_VERDICT_REWRITE || len(e.GetGrantIds()) > 0 {
			d.needless++
		}
	}
	switch {
	case supports && !exact:
		return
	case e.Rejection() != nil:
		d.rejections++
	case e.Edited():
		d.edits++
	case e.Approved():
		d.approvals++
	}
	if !supports {
		return
	}
	for _, a := range e.Said {
		if person := cmp.Or(a.GetBy().GetUser(), a.GetBy().GetName()); len(d.people) < maxPeople && !slices.Contains(d.people, person) {
			d.people = append(d.people, person)
		}
	}
	if !slices.ContainsFunc(d.examples, func(x history.Entry) bool { return x.GetTitle() == e.GetTitle() }) {
		// The shortest calls make the best examples and tests.
		d.examples = append(d.examples, e)
		slices.SortStableFunc(d.examples, func(a, b history.Entry) int { return len(a.GetCall().GetArguments()) - len(b.GetCall().GetArguments()) })
		d.examples = d.examples[:min(len(d.examples), maxExamples)]
	}
}

// objection returns why the evidence does not bear the draft out, or "".
func (d *draft) objection(answers int) string {
	switch {
	case d.denies() && d.approvals > 0, !d.denies() && d.rejections+d.edits > 0:
		return causeMixed
	case d.needless > 0:
		return "A rule for it would also deny calls that run today."
	case d.approvals+d.rejections < int64(answers):
		return causeLong
	}
	return ""
}

func (d *draft) suggestion() (*saysov1.Suggestion, error) {
	verb, count := "approved", d.approvals
	if d.denies() {
		verb, count = "rejected", d.rejections
	}
	source, err := regotext.File(pack, fmt.Sprintf("Suggested by `sayso policy suggest`: people %s what this covers %d times.", verb, count), d.rules)
	if err != nil {
		return nil, err
	}
	cases, err := d.cases()
	if err != nil {
		return nil, err
	}
	slices.Sort(d.people)
	s := &saysov1.Suggestion{
		Rule: pack + "." + d.id, Set: d.rules[0].Set, Description: card.Line(d.description),
		Approvals: d.approvals, Rejections: d.rejections, People: d.people, Replay: d.outcome,
		// Neither name can end in _test.rego, whatever the id.
		Files: []*saysov1.PolicyFile{{Name: d.id + "." + pack + ".rego", Source: source}, {Name: d.id + "." + pack + ".cases.yaml", Source: cases}},
	}
	for _, e := range d.examples {
		s.Examples = append(s.Examples, e.Example())
	}
	return s, nil
}

// testCase is a case as docs/rules.md describes them.
type testCase struct {
	Name      string            `yaml:"name"`
	Tool      string            `yaml:"tool"`
	Server    string            `yaml:"server,omitempty"`
	Arguments any               `yaml:"arguments"`
	Cwd       string            `yaml:"cwd,omitempty"`
	Workspace string            `yaml:"workspace,omitempty"`
	Home      string            `yaml:"home,omitempty"`
	Symlinks  map[string]string `yaml:"symlinks,omitempty"`
	Git       any               `yaml:"git,omitempty,flow"`
	Caller    any               `yaml:"caller,omitempty,flow"`
	Preset    policy.Preset     `yaml:"preset,omitempty"`
	Rule      []string          `yaml:"rule,omitempty,flow"`
	NotRule   []string          `yaml:"not_rule,omitempty,flow"`
}

// cases returns the tests: the examples, which the rule must match, and a near call, which it must not.
func (d *draft) cases() (string, error) {
	var ids []string
	for _, rule := range d.rules {
		ids = append(ids, pack+"."+rule.ID)
	}
	var cases []testCase
	for _, e := range d.examples {
		in := history.Input(e.Decision)
		c := testCase{
			Name: "decision " + e.GetId(), Tool: in.Call.Tool, Server: in.Call.Server, Rule: ids,
			Cwd: in.Call.Cwd, Workspace: in.Call.Workspace, Home: in.Call.Home, Symlinks: in.Call.Symlinks, Caller: in.Caller,
		}
		if slices.Contains(d.seen[0].asks, "build.careful") {
			c.Preset = policy.Careful
		}
		// JSON is YAML, and YAML keeps large integers exact.
		if yaml.Unmarshal(in.Call.Arguments, &c.Arguments) != nil && json.Unmarshal(in.Call.Arguments, &c.Arguments) != nil {
			continue
		}
		if in.Call.Git != (policy.Git{}) {
			git, _ := json.Marshal(in.Call.Git)
			_ = json.Unmarshal(git, &c.Git) // It was just encoded.
		}
		cases = append(cases, c)
	}
	if len(cases) > 0 {
		near := cases[0]
		near.Name, near.Rule, near.NotRule = "a call that nobody answered for", nil, ids
		near.Tool, near.Server, near.Arguments = d.near.tool, d.near.server, d.near.arguments
		cases = append(cases, near)
	}
	text, err := yaml.Marshal(cases)
	return string(text), err
}
