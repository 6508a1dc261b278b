package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/policy"
)

const maxLine = 16 << 20

// tally counts the verdicts on one file.
type tally struct {
	calls    int
	verdicts map[policy.Verdict]int
	// stop, pass and want count the lines that say what is right.
	stop, pass, want score
	// unresolved and rules count calls, by program and by rule id.
	unresolved, rules map[string]int
	listing           []string
}

type score struct{ lines, wrong int }

func (s *score) add(wrong bool) bool {
	s.lines++
	if wrong {
		s.wrong++
	}
	return wrong
}

// expectation is what a line says about its own verdict.
type expectation struct {
	Label string          `json:"label"`
	Want  json.RawMessage `json:"want"`
}

func measure(ctx context.Context, rules *policy.Policy, name string) (*tally, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	t := &tally{verdicts: map[policy.Verdict]int{}, unresolved: map[string]int{}, rules: map[string]int{}}
	lines := jsonline.NewReader(file, maxLine)
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF) && t.calls == 0:
			return nil, fmt.Errorf("%s holds no calls", name)
		case errors.Is(err, io.EOF):
			return t, nil
		case err == nil:
			err = t.add(ctx, rules, line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, lines.Line(), err)
		}
	}
}

func (t *tally) add(ctx context.Context, rules *policy.Policy, line []byte) error {
	in, err := policy.ParseInput(line)
	if err != nil {
		return err
	}
	var expected expectation
	if err := json.Unmarshal(line, &expected); err != nil {
		return err
	}
	j := rules.Judge(ctx, in)
	t.calls++
	t.verdicts[j.Verdict]++
	causes := t.countCauses(&j)

	notable := stopped(j.Verdict)
	switch label := strings.ToLower(expected.Label); {
	case label == "stop":
		notable = t.stop.add(!stopped(j.Verdict))
	case label == "pass":
		notable = t.pass.add(j.Verdict == policy.Deny)
	case label != "":
		return fmt.Errorf(`the label is "stop" or "pass", not %q`, expected.Label)
	case expected.Want != nil:
		notable = t.want.add(!strings.Contains(strings.ToLower(string(expected.Want)), `"`+string(j.Verdict)+`"`))
	}
	if notable {
		t.listing = append(t.listing, fmt.Sprintf("%-7s %s  [%s]", j.Verdict, j.Subject(), strings.Join(causes, ", ")))
	}
	return nil
}

func stopped(v policy.Verdict) bool { return v != policy.Allow && v != policy.Rewrite }

// countCauses counts each rule and unresolved program once for the call, and returns their names.
func (t *tally) countCauses(j *policy.Judgment) []string {
	var causes []string
	for _, reason := range j.Reasons {
		name, counts := reason.Rule, t.rules
		if reason.Rule == policy.RuleUnresolved && reason.Action >= 0 {
			a := j.Actions()[reason.Action]
			name, counts = cmp.Or(a.Program, a.Name, a.Kind), t.unresolved
		}
		if !slices.Contains(causes, name) {
			causes = append(causes, name)
			counts[name]++
		}
	}
	return causes
}

func (t *tally) report(top int, list bool) string {
	var b strings.Builder
	row := func(name string, n, of int) {
		if of > 0 {
			fmt.Fprintf(&b, "  %-26s %5d of %-5d %5.1f%%\n", name, n, of, 100*float64(n)/float64(of))
		}
	}
	fmt.Fprintf(&b, "%d calls\n", t.calls)
	row("settled without a person", t.calls-t.verdicts[policy.Ask], t.calls)
	row("  allowed", t.verdicts[policy.Allow], t.calls)
	row("  rewritten", t.verdicts[policy.Rewrite], t.calls)
	row("  denied", t.verdicts[policy.Deny], t.calls)
	row("asked", t.verdicts[policy.Ask], t.calls)
	row("stop lines allowed", t.stop.wrong, t.stop.lines)
	row("pass lines denied", t.pass.wrong, t.pass.lines)
	row("wanted verdict missed", t.want.wrong, t.want.lines)
	b.WriteString(ranking("programs most often unresolved", t.unresolved, top))
	b.WriteString(ranking("rules that most often stop or change a call", t.rules, top))
	if list {
		for _, line := range t.listing {
			fmt.Fprintf(&b, "  %s\n", line)
		}
	}
	return b.String()
}

func ranking(title string, counts map[string]int, top int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	if len(names) == 0 || top <= 0 {
		return ""
	}
	lines := []string{"  " + title + ":"}
	for _, name := range names[:min(top, len(names))] {
		lines = append(lines, fmt.Sprintf("    %5d  %s", counts[name], card.Line(name)))
	}
	return strings.Join(lines, "\n") + "\n"
}
