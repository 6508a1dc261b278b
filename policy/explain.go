package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/policy/internal/engine"
)

// Explanation is a judgment with the steps that led to it.
type Explanation struct {
	Judgment
	// Steps has one entry for each action of each round.
	Steps []Step
}

// Step is the judging of one action.
type Step struct {
	// Round is 0 for the call as sent, and rises with each rewrite.
	Round  int    `json:"round"`
	Action Action `json:"action"`
	// Input is the JSON text of input.action.
	Input json.RawMessage `json:"input"`
	// Fired lists every rule that matched.
	Fired []Fired `json:"fired"`
	// Remedy is Rego that would let the action through: the excepts that it needs, or an allow.
	Remedy string `json:"remedy,omitempty"`
}

// Fired is a rule that matched an action.
type Fired struct {
	Reason
	// Ignored says why the rule did not count, if it did not.
	Ignored string `json:"ignored,omitempty"`
}

// Explain judges as [Policy.Judge] does, and shows its work.
func (p *Policy) Explain(ctx context.Context, in Input) Explanation {
	var e Explanation
	var rounds []*round
	p.judge(ctx, &in, &e.Judgment, func(r *round) { rounds = append(rounds, r) })
	for number, r := range rounds {
		final := number == len(rounds)-1
		actions := r.exported()
		for i, hits := range r.byAction() {
			step := Step{Round: number, Action: actions[i], Input: document.ActionJSON(&r.call, &r.actions[i]), Fired: []Fired{}}
			for _, hit := range hits {
				step.Fired = append(step.Fired, Fired{r.reason(hit), hit.Ignored})
			}
			switch {
			case final && e.Failed:
				step.Action.Verdict = Deny
			case says(hits, Rewrite) && (!final || e.Parts != nil && step.Action.Verdict == Allow):
				step.Action.Verdict = Rewrite
			case final && step.Action.Verdict != Allow:
				step.Remedy = remedy(&r.actions[i], hits)
			}
			e.Steps = append(e.Steps, step)
		}
	}
	return e
}

// remedy writes an except for each rule that stops the action or, if none does, an allow.
func remedy(a *action.Action, hits []engine.Hit) string {
	name, tests := recognize(a)
	if tests == nil {
		return ""
	}
	body := "\t" + strings.Join(tests, "\n\t")
	var rules []string
	for _, hit := range hits {
		if verdict := verdictOf(hit.Rule.Set); hit.Ignored == "" && (verdict == Deny || verdict == Ask) {
			rules = append(rules, fmt.Sprintf("except contains {\n\t\"id\": %q,\n\t\"rule\": %q,\n\t\"reason\": \"Say why this is safe here.\",\n} if {\n%s\n}",
				identifier(hit.Rule.ID+" "+name), hit.Rule.ID, body))
		}
	}
	if rules == nil {
		return fmt.Sprintf("allow contains {\"id\": %q} if {\n%s\n}", identifier(name), body)
	}
	slices.Sort(rules)
	return strings.Join(slices.Compact(rules), "\n\n")
}

// recognize returns a name for an action and narrow tests that match it, or none if too little is known.
func recognize(a *action.Action) (name string, tests []string) {
	test := func(field string, value any) {
		literal, _ := json.Marshal(value)
		tests = append(tests, fmt.Sprintf("input.action.%s == %s", field, literal))
	}
	test("kind", string(a.Kind))
	switch {
	case slices.Contains(a.Unknown, "arguments"):
		return "", nil
	case a.Exec != nil && strings.Contains(a.Exec.Name, " "):
		test("command", a.Exec.Name)
		if push := a.Exec.Push; push.Branches != nil && !slices.Contains(a.Unknown, "push") {
			test("push.remote", push.Remote)
			test("push.branches", push.Branches)
		}
		return a.Exec.Name, tests
	case a.Exec != nil && a.Exec.Program != "":
		test("program", a.Exec.Program)
		if a.Exec.Subcommand != "" {
			test("subcommand", a.Exec.Subcommand)
		}
		return a.Exec.Program + " " + a.Exec.Subcommand, tests
	case a.File != nil && a.File.Path != "":
		if a.File.InWorkspace {
			test("relative", a.File.Relative)
		} else {
			test("path", a.File.Path)
		}
		return string(a.Kind) + " " + a.File.Name, tests
	case a.Fetch != nil && a.Fetch.Host != "":
		test("host", a.Fetch.Host)
		if a.Fetch.Method != "" {
			test("method", a.Fetch.Method)
		}
		return a.Fetch.Host, tests
	case a.Tool != nil:
		test("server", a.Tool.Server)
		test("name", a.Tool.Name)
		return a.Tool.Server + " " + a.Tool.Name, tests
	}
	return "", nil
}

// identifier makes an id of some words.
func identifier(words string) string {
	parts := strings.FieldsFunc(strings.ToLower(words), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	if len(parts) == 0 {
		return "mine"
	}
	seen := map[string]bool{}
	parts = slices.DeleteFunc(parts, func(part string) bool {
		repeated := seen[part]
		seen[part] = true
		return repeated
	})
	return strings.Join(parts[:min(len(parts), 8)], "_")
}
