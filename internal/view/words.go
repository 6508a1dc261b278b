package view

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// The functions in this file return plain words that are not yet safe to show: pass them to a
// [Sheet], a table or card.Line.

// Word turns a value of one of the API's enums into the word for it: VERDICT_DENY is "deny".
func Word(value fmt.Stringer) string {
	name := value.String()
	for _, prefix := range []string{"VERDICT_", "DECIDED_BY_", "PHASE_", "APPROVAL_STATE_", "ROLE_", "EVENT_KIND_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return strings.ToLower(name)
}

// Count writes a number with its noun, which takes a plain s.
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Span words a duration in its two largest units.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = max(0, d).Round(time.Second); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour)
	}
}

// Time writes a moment in the local zone.
func Time(t *timestamppb.Timestamp) string { return t.AsTime().Local().Format(time.DateTime) }

// Person names whoever holds an approver's token.
func Person(c *saysov1.Caller) string {
	if c.GetUser() != "" {
		return c.GetUser()
	}
	return c.GetName()
}

// Agent names an agent and, if it has one, its user.
func Agent(c *saysov1.Caller) string {
	if c.GetUser() != "" {
		return c.GetName() + " for " + c.GetUser()
	}
	return c.GetName()
}

// Lasting says how long a grant holds.
func Lasting(g *saysov1.Grant) string {
	switch session := g.GetSessionId() != ""; {
	case session && g.GetUntil() != nil:
		return "for the session, until " + Time(g.GetUntil())
	case session:
		return "for the session"
	case g.GetUntil() != nil:
		return "until " + Time(g.GetUntil())
	default:
		return "until revoked"
	}
}

func tool(call *saysov1.ToolCall) string {
	if call.GetServer() != "" {
		return call.GetTool() + " on " + call.GetServer()
	}
	return call.GetTool()
}

func agentLine(c *saysov1.Caller, call *saysov1.ToolCall) string {
	text := Agent(c)
	if harness := call.GetHarness(); harness != "" && harness != c.GetName() {
		text += ", in " + harness
	}
	if call.GetSubagent() != "" {
		text += ", sub-agent " + call.GetSubagent()
	}
	return text
}

func (s *Sheet) origin(c *saysov1.Caller, call *saysov1.ToolCall) {
	s.Field("Agent", Plain, agentLine(c, call))
	s.Field("Workspace", Plain, call.GetWorkspace())
	if call.GetCwd() != call.GetWorkspace() {
		s.Field("Folder", Plain, call.GetCwd())
	}
	s.Field("Session", Plain, call.GetSessionId())
}

func reasons(list []*saysov1.Reason) []string {
	var texts []string
	seen := map[string]bool{}
	for _, r := range list {
		text := r.GetText()
		if r.GetRule() != "" {
			text = strings.TrimSpace(text + " (rule " + r.GetRule() + ")")
		}
		if !seen[text] {
			texts, seen[text] = append(texts, text), true
		}
	}
	return texts
}

func answers(list []*saysov1.Answer) []string {
	texts := make([]string, len(list))
	for i, a := range list {
		verb := "rejected"
		if a.GetEdited() {
			verb = "edited and approved"
		} else if a.GetApproved() {
			verb = "approved"
		}
		texts[i] = verb + " by " + Person(a.GetBy())
		if a.GetText() != "" {
			texts[i] += `: "` + a.GetText() + `"`
		}
	}
	return texts
}

func (s *Sheet) caveats(call *saysov1.ToolCall, fidelity *saysov1.Fidelity) {
	if fidelity.GetCut() {
		s.Field("Caution", Yellow, fmt.Sprintf("What is shown is not exact: %d bytes were sent, and they were cut or are not UTF-8.", fidelity.GetLength()))
	}
	if call.GetCompleteness() != saysov1.Completeness_COMPLETENESS_UNSPECIFIED {
		s.Field("Caution", Yellow, "The harness did not send all of the arguments.")
	}
}
