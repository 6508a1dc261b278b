package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/ident"
)

// Card is an approval as a chat shows it. Heading and Link are sayso's own. All other text may come from an agent:
// hidden characters are spelled out in it, but a service must still keep it from mentioning, linking or formatting.
type Card struct {
	ID       string
	Revision int64
	Heading  string
	// About says what will happen, why it is asked and who asks, in at most 1,200 characters.
	About string
	// Call is the whole call or result, or its start if TooLong is set.
	Call    string
	TooLong bool
	// Status says who must answer, or who did, in at most 500 characters.
	Status  string
	Link    string
	Buttons []Button
}

// Button is an answer that a card offers.
type Button string

// The buttons.
const (
	Approve          Button = "approve"
	ApproveSession   Button = "session"
	Reject           Button = "reject"
	RejectWithReason Button = "reason"
)

// Label returns the button's text.
func (b Button) Label() string {
	return map[Button]string{Approve: "Approve", ApproveSession: "Approve for this session", Reject: "Reject", RejectWithReason: "Reject with reason"}[b]
}

// TooLongNote is what a card says when it cannot show the whole call.
const TooLongNote = "This is too long for a card, so it cannot be approved here. Read all of it in the dashboard."

var headings = map[saysov1.ApprovalState]string{
	approval.Pending: "An agent needs your approval", approval.Held: "Being rejected", approval.Approved: "Approved",
	approval.Edited: "Edited and approved", approval.Rejected: "Rejected", approval.Expired: "Expired with no answer", approval.Cancelled: "Cancelled",
}

func gone(id string) Card {
	return Card{ID: id, Heading: "No longer open", About: "This approval has ended.", Status: "The decision record says how."}
}

func (b *Board) card(a *saysov1.Approval) Card {
	c := Card{
		ID: a.GetId(), Revision: a.GetRevision(), Heading: headings[a.GetState()], About: about(a), Call: card.Safe(whole(a)),
		Status: status(a), Link: b.cfg.URL + "/#/inbox?id=" + a.GetId(),
	}
	if c.TooLong = a.GetFidelity().GetCut() || !b.cfg.Service.Fits(c); c.TooLong {
		c.Call = card.Clip(c.Call, 400)
	}
	if a.GetState() != approval.Pending {
		return c
	}
	if !c.TooLong {
		c.Buttons = []Button{Approve}
		if len(a.GetOffers()) > 0 && a.GetCall().GetSessionId() != "" {
			c.Buttons = append(c.Buttons, ApproveSession)
		}
	}
	c.Buttons = append(c.Buttons, Reject, RejectWithReason)
	return c
}

// whole returns all that a yes would release. A lone command is shown bare.
func whole(a *saysov1.Approval) string {
	call := a.GetCall()
	text := strings.TrimPrefix(call.GetServer()+"/"+call.GetTool(), "/") + " " + call.GetArguments()
	var arguments map[string]any
	if json.Unmarshal([]byte(call.GetArguments()), &arguments) == nil && call.GetServer() == "" {
		delete(arguments, "description") // It is shown as the agent's claim.
		if command, ok := arguments["command"].(string); ok && len(arguments) == 1 && command != "" {
			text = command
		}
	}
	for _, part := range a.GetResult().GetParts() {
		text += "\n--- the result\n" + part.GetText()
	}
	return text
}

func about(a *saysov1.Approval) string {
	call := a.GetCall()
	line := func(text string, limit int) string { return card.Clip(card.Line(text), limit) }
	who := line(a.GetCaller().GetName(), 50)
	if user := a.GetCaller().GetUser(); user != "" {
		who += " of " + line(user, 50)
	}
	if call.GetSubagent() != "" {
		who += ", sub-agent " + line(call.GetSubagent(), 40)
	}
	if folder := cmp.Or(call.GetCwd(), call.GetWorkspace()); folder != "" {
		who += ", in " + line(folder, 120)
	}
	lines := []string{"Agent: " + who}
	if call.GetCompleteness() != saysov1.Completeness_COMPLETENESS_UNSPECIFIED {
		lines = append(lines, "Partial: the platform did not send all of this call's arguments.")
	}
	if a.GetPhase() == saysov1.Phase_PHASE_RESULT {
		lines = append(lines, "The tool has run. A yes lets the model see its result.")
	} else if len(a.GetSummary()) > 0 {
		lines = append(lines, "It "+line(strings.Join(a.GetSummary(), "; "), 250))
	}
	var reasons []string
	for _, r := range a.GetReasons() {
		reasons = append(reasons, r.GetText()+" ("+r.GetRule()+")")
	}
	lines = append(lines, "Why: "+line(strings.Join(slices.Compact(reasons), " "), 350))
	if a.GetClaim() != "" {
		lines = append(lines, "The agent's own claim: "+line(a.GetClaim(), 150))
	}
	return strings.Join(lines, "\n")
}

func status(a *saysov1.Approval) string {
	var lines []string
	if a.GetState() == approval.Pending {
		lines = append(lines, fmt.Sprintf("Needs a yes from %s, by %s.", approval.Needs(a), a.GetDeadline().AsTime().UTC().Format("15:04:05 UTC on 2 Jan")))
	}
	if a.GetGrantId() != "" {
		lines = append(lines, "Covered by grant "+a.GetGrantId()+".")
	}
	for _, answer := range a.GetAnswers() {
		verb := "Rejected"
		if answer.GetApproved() {
			verb = "Approved"
		}
		text := fmt.Sprintf("%s by %s (%s)", verb, ident.Person(answer.GetBy()), answer.GetChannel())
		lines = append(lines, card.Line(strings.TrimSuffix(text+": "+answer.GetText(), ": ")))
	}
	return card.Clip(card.Safe(cmp.Or(strings.Join(lines, "\n"), "Nobody answered.")), 500)
}
