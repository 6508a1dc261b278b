package evalcmd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/policy"
)

func writeVerdict(out *strings.Builder, j *policy.Judgment) {
	out.WriteString(string(j.Verdict))
	if j.Mode.Observe {
		out.WriteString(" (observe mode: a server would record this, and not enforce it)")
	}
	out.WriteString("\n")
}

func writeExplanation(out *strings.Builder, e *policy.Explanation) {
	var remedies []string
	round, number := 0, 0
	for _, step := range e.Steps {
		if step.Round != round {
			round, number = step.Round, 0
			out.WriteString("Rewritten, and judged again:\n\n")
		}
		number++
		writeStep(out, number, &step)
		if step.Remedy != "" && !slices.Contains(remedies, step.Remedy) {
			remedies = append(remedies, step.Remedy)
		}
	}
	out.WriteString("Verdict: ")
	writeVerdict(out, &e.Judgment)
	if e.Mode.Preset != policy.Default {
		fmt.Fprintf(out, "Preset: %s\n", e.Mode.Preset)
	}
	if e.Message != "" {
		out.WriteString("\nThe model is told:\n\n" + indent(e.Message, "    "))
	}
	if remedies != nil {
		out.WriteString("\nTo let calls like this through, add to a package of your own, such as sayso.team.\nNarrow the tests with the fields above:\n\n" + strings.Join(remedies, "\n\n") + "\n")
	}
}

func writeStep(out *strings.Builder, number int, step *policy.Step) {
	fmt.Fprintf(out, "Action %d: %s\n", number, step.Action.Text)
	var fields map[string]json.RawMessage
	if json.Unmarshal(step.Input, &fields) == nil {
		writeFields(out, "input.action", fields)
	}
	for _, fired := range step.Fired {
		fmt.Fprintf(out, "  %s %s (%s:%d)", fired.Set, fired.Rule, fired.File, fired.Line)
		if fired.Ignored != "" {
			fmt.Fprintf(out, ", ignored: %s", fired.Ignored)
		}
		out.WriteString("\n")
	}
	if len(step.Fired) == 0 {
		out.WriteString("  no rule fired\n")
	}
	fmt.Fprintf(out, "  => %s\n\n", step.Action.Verdict)
}

// writeFields lists the fields that are not empty, as tests that can be pasted into a rule.
func writeFields(out *strings.Builder, prefix string, fields map[string]json.RawMessage) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[name])
		var inner map[string]json.RawMessage
		switch {
		case name == "position" || slices.Contains([]string{`""`, "[]", "{}", "false"}, value):
		case (name == "via" || name == "push") && json.Unmarshal(fields[name], &inner) == nil:
			writeFields(out, prefix+"."+name, inner)
		default:
			fmt.Fprintf(out, "    %s.%s == %s\n", prefix, name, card.Clip(value, 200))
		}
	}
}

func indent(text, by string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(by + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}
