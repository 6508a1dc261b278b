package view

import (
	"fmt"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
)

// VerdictStyle returns the colour of a verdict.
func VerdictStyle(v saysov1.Verdict) Style {
	switch v {
	case saysov1.Verdict_VERDICT_ALLOW:
		return Green
	case saysov1.Verdict_VERDICT_REWRITE:
		return Cyan
	case saysov1.Verdict_VERDICT_ASK:
		return Yellow
	default:
		return Red
	}
}

// DecisionHeader returns the header for rows like that of d. The columns are fixed, so that a list
// of any length can be printed as it arrives.
func DecisionHeader(d *saysov1.Decision) string {
	return Faint.Paint(row(Pad("ID", len(d.GetId())), "TIME", "VERDICT", "BY", "AGENT", "CALL"))
}

// DecisionRow returns a decision in one line.
func DecisionRow(d *saysov1.Decision) string {
	title := card.Line(card.Clip(d.GetTitle(), maxTitle))
	if d.GetPhase() == saysov1.Phase_PHASE_RESULT {
		title = Faint.Paint("result of ") + title
	}
	if !d.GetEnforced() {
		title = Yellow.Paint("[not enforced; rules say "+Word(d.GetRulesVerdict())+"] ") + title
	}
	return row(
		Faint.Paint(card.Line(d.GetId())),
		d.GetTime().AsTime().Local().Format(rowTime),
		VerdictStyle(d.GetVerdict()).Paint(Word(d.GetVerdict())),
		Word(d.GetDecidedBy()),
		Fit(card.Line(d.GetCaller().GetName()), agentWidth),
		title,
	)
}

const (
	rowTime    = "Jan 02 15:04:05"
	agentWidth = 12
)

func row(id, time, verdict, by, agent, call string) string {
	return strings.Join([]string{id, Pad(time, len(rowTime)), Pad(verdict, 7), Pad(by, 7), Pad(agent, agentWidth), call}, "  ")
}

// Decision lays out a recorded decision and the later facts about it.
func (s *Sheet) Decision(d *saysov1.Decision, events []*saysov1.Event) {
	label := "Call"
	if d.GetPhase() == saysov1.Phase_PHASE_RESULT {
		label = "Result of"
	}
	s.Field(label, Bold, card.Clip(d.GetTitle(), maxTitle))
	verdict := Word(d.GetVerdict())
	if d.GetRulesVerdict() != d.GetVerdict() && d.GetRulesVerdict() != saysov1.Verdict_VERDICT_UNSPECIFIED {
		verdict += " (the rules said " + Word(d.GetRulesVerdict()) + ")"
	}
	s.Field("Verdict", VerdictStyle(d.GetVerdict()), verdict)
	if !d.GetEnforced() {
		s.Field("Caution", Yellow, "This decision was not enforced.")
	}
	by := Word(d.GetDecidedBy())
	if d.GetWaited() != nil {
		by += ", after " + Span(d.GetWaited().AsDuration())
	}
	s.Field("Decided by", Plain, by)
	s.Field("Answers", Plain, answers(d.GetAnswers())...)
	s.Field("Why", Plain, reasons(d.GetReasons())...)
	s.Field("Rules at", Plain, places(d.GetReasons())...)
	s.caveats(d.GetCall(), d.GetFidelity())
	s.Field("Time", Plain, Time(d.GetTime()))
	s.origin(d.GetCaller(), d.GetCall())
	s.Field("Labels", Plain, strings.Join(d.GetSession().GetLabels(), ", "))
	s.Field("Decision", Plain, d.GetId())
	s.Field("Approval", Plain, d.GetApprovalId())
	s.Field("Grants", Plain, d.GetGrantIds()...)
	s.Field("Policy", Plain, d.GetPolicyRevision())
	for _, e := range events {
		s.Field("Later", Plain, Event(e))
	}
	s.Block("Arguments of "+tool(d.GetCall()), arguments(d.GetCall().GetArguments()))
	s.Block("Changed to", arguments(d.GetArguments()))
	s.result("Result", d.GetOriginalResult())
	s.result("Passed on as", d.GetResult())
	if d.GetTold() {
		s.Block("The model was told", d.GetMessage())
	} else {
		s.Block("Message, which the harness could not show at the time", d.GetMessage())
	}
}

// Event words a recorded fact that is not a decision. It is not yet safe to show.
func Event(e *saysov1.Event) string {
	return Time(e.GetTime()) + " " + Word(e.GetKind()) + ": " + e.GetText()
}

func places(list []*saysov1.Reason) []string {
	var texts []string
	seen := map[string]bool{}
	for _, r := range list {
		if text := fmt.Sprintf("%s:%d", r.GetFile(), r.GetLine()); r.GetFile() != "" && !seen[text] {
			texts, seen[text] = append(texts, text), true
		}
	}
	return texts
}
