package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/folder"
	"github.com/sayso-gate/sayso/policy/internal/mergepatch"
)

// What a case has unless it says otherwise. The time is noon on a Wednesday.
const caseCwd, caseHome = "/home/dev/project", "/home/dev"

var caseTime = time.Date(2026, time.January, 7, 12, 0, 0, 0, time.UTC)

// testCase is a call and what must come of it.
type testCase struct {
	line
	Name          string          `json:"name"`
	Why           string          `json:"why"`
	Want          json.RawMessage `json:"want"`
	Rule          json.RawMessage `json:"rule"`
	NotRule       json.RawMessage `json:"not_rule"`
	WantCommand   string          `json:"want_command"`
	WantArguments json.RawMessage `json:"want_arguments"`
	WantResult    json.RawMessage `json:"want_result"`
	WantMessage   json.RawMessage `json:"want_message"`

	in   Input
	file string
	row  int
}

func readCases(files []folder.File) (cases []*testCase, problems []folder.Problem) {
	for _, file := range files {
		if file.Kind != folder.Cases {
			continue
		}
		nodes, err := caseNodes(file.Text)
		if err != nil {
			problems = append(problems, folder.YAMLProblems(file.Name, err)...)
		}
		for i := range nodes {
			c := &testCase{file: file.Name, row: nodes[i].Line}
			if err := c.read(nodes[i]); err != nil {
				problems = append(problems, folder.Problemf(c.file, c.row, "%v", err))
				continue
			}
			cases = append(cases, c)
		}
	}
	return cases, problems
}

// caseNodes reads a list, which may stand under the key "cases": plain `opa test` wants an object.
func caseNodes(text string) ([]*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || document.IsZero() {
		return nil, err
	}
	list := document.Content[0]
	if list.Kind == yaml.MappingNode && len(list.Content) == 2 && list.Content[0].Value == "cases" {
		list = list.Content[1]
	}
	if list.Kind != yaml.SequenceNode {
		return nil, errors.New("expected a list of cases, each starting with a dash")
	}
	return list.Content, nil
}

func (c *testCase) read(node *yaml.Node) error {
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[testCase]()) {
		if key := field.Tag.Get("json"); key != "" {
			known = append(known, key)
		}
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i].Value; !slices.Contains(known, strings.ToLower(key)) {
			return fmt.Errorf("a case has no key %q%s", key, folder.Suggest(key, known))
		}
	}
	text, err := folder.JSON(node)
	if err != nil {
		return err
	}
	if err := decode(text, c); err != nil {
		return err
	}
	if !slices.ContainsFunc([]json.RawMessage{c.Want, c.Rule, c.NotRule, c.WantArguments, c.WantResult, c.WantMessage}, given) && c.WantCommand == "" {
		return errors.New("the case expects nothing; give it want, rule or not_rule")
	}
	for _, want := range listOf(c.Want) {
		if !slices.Contains([]Verdict{Allow, Rewrite, Ask, Deny}, Verdict(strings.ToLower(want))) {
			return fmt.Errorf("want is allow, rewrite, ask or deny, not %q", want)
		}
	}
	c.Cwd = cmp.Or(c.Cwd, caseCwd)
	if c.in, err = c.input(); err != nil {
		return err
	}
	c.in.Call.Home, c.in.Now = cmp.Or(c.in.Call.Home, caseHome), cmp.Or(c.in.Now, caseTime)
	return nil
}

func listOf(value json.RawMessage) []string {
	if !given(value) {
		return nil
	}
	return textsOf(value)
}

// runCase returns the outcome, and marks the rules that fired as covered.
func (p *Policy) runCase(ctx context.Context, c *testCase, covered map[*engine.Rule]bool) TestResult {
	var j Judgment
	var fired []string
	p.judge(ctx, &c.in, &j, func(r *round) {
		for _, hit := range r.hits {
			if covered[hit.Rule] = true; hit.Ignored == "" {
				fired = append(fired, hit.Rule.ID)
			}
		}
	})
	for _, reason := range j.Reasons {
		fired = append(fired, reason.Rule)
	}
	slices.Sort(fired)
	fired = slices.Compact(fired)

	faults := slices.Concat(p.ruleFaults(c, fired), c.outcomeFaults(&j))
	if j.Failed && !slices.Contains(listOf(c.Rule), j.Reasons[0].Rule) { // a broken rule must not pass for a deny
		faults = append(faults, j.Reasons[0].Text)
	}
	result := TestResult{Name: cmp.Or(c.Name, j.Subject()), File: c.file, Line: c.row}
	if faults != nil {
		result.Failure = strings.Join(faults, "\n") + "\nrules that fired: " + cmp.Or(strings.Join(fired, ", "), "none")
	}
	return result
}

func (p *Policy) ruleFaults(c *testCase, fired []string) (faults []string) {
	for _, id := range listOf(c.Rule) {
		if !slices.Contains(fired, id) {
			faults = append(faults, id+" did not fire")
		}
	}
	for _, id := range listOf(c.NotRule) {
		switch {
		case slices.Contains(fired, id):
			faults = append(faults, id+" fired")
		case !slices.Contains([]string{RuleUnresolved, RuleError, RuleRewriteFailed, RuleBadCall}, id) &&
			!slices.ContainsFunc(p.engine.Rules, func(r *engine.Rule) bool { return r.ID == id }):
			faults = append(faults, "not_rule names no rule: "+id)
		}
	}
	return faults
}

func (c *testCase) outcomeFaults(j *Judgment) (faults []string) {
	wants := listOf(c.Want)
	if wants != nil && !slices.ContainsFunc(wants, func(want string) bool { return strings.EqualFold(want, string(j.Verdict)) }) {
		faults = append(faults, fmt.Sprintf("got %s, want %s", j.Verdict, strings.Join(wants, " or ")))
	}
	if got := shellLine(argument(j.Arguments, "command")); c.WantCommand != "" && got != c.WantCommand {
		faults = append(faults, fmt.Sprintf("the rewritten command is %q, want %q", got, c.WantCommand))
	}
	if given(c.WantArguments) && !mergepatch.Equal(j.Arguments, c.WantArguments) {
		faults = append(faults, fmt.Sprintf("the rewritten arguments are %s, want %s", cmp.Or(string(j.Arguments), "none"), c.WantArguments))
	}
	if want := listOf(c.WantResult); want != nil && !slices.Equal(j.Parts, want) {
		faults = append(faults, fmt.Sprintf("the rewritten result is %q, want %q", j.Parts, want))
	}
	for _, want := range listOf(c.WantMessage) {
		if !strings.Contains(j.Message, want) {
			faults = append(faults, fmt.Sprintf("the message %q lacks %q", j.Message, want))
		}
	}
	return faults
}
