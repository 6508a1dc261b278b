package gate

import (
	"context"
	"fmt"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/note"
)

// tell works out what the model hears: this decision's message and any kept notes if the seam can show them.
// What it cannot show, and the model should know, is kept for the next chance.
func (t *turn) tell(ctx context.Context) error {
	d := t.decision
	shown := d.GetVerdict() == deny && t.seam.GetShowReason() || d.GetVerdict() != deny && d.GetVerdict() != ask && t.seam.GetAddContext()
	d.Told = shown && d.GetMessage() != ""
	if t.answered != nil && !t.keepsAnswer {
		t.notes = t.notes.Without(t.answered.GetId())
		t.write.Add(t.answered.Collect(d.GetTold()))
	}
	if shown {
		chance := note.Chance{Session: t.call.GetSessionId(), Now: t.input.Now}
		if t.result != nil {
			chance.Result, chance.IsError, chance.Arguments = t.input.Result.Parts, t.result.GetIsError(), wire.Arguments(t.call)
		}
		delivered, err := t.deliver(ctx, chance)
		if delivered != "" {
			d.Message = strings.TrimPrefix(d.GetMessage()+"\n\n"+delivered, "\n\n")
		}
		return err
	}
	if d.GetMessage() != "" && (d.GetVerdict() == deny || d.GetVerdict() == rewrite || t.answered != nil) {
		n := note.Note{
			Text: maskMessage(d.GetMessage()), Session: t.call.GetSessionId(), From: t.input.Now,
			ApprovalID: d.GetApprovalId(), DecisionID: d.GetId(),
		}
		if d.GetVerdict() != deny {
			n.Text = d.GetTitle() + "\n" + n.Text
		}
		switch {
		case t.echo == nil:
		case d.GetVerdict() == deny:
			n.EchoID, n.EchoHost = t.echo.GetId(), t.echo.GetHost()
		default:
			n.Session = "" // A yes causes no failure to attach to.
		}
		t.notes = t.notes.With(n)
	}
	return nil
}

// deliver takes the notes that suit a chance, records that the model was told, and returns their text.
func (t *turn) deliver(ctx context.Context, chance note.Chance) (string, error) {
	var taken []note.Note
	var texts []string
	t.notes, taken = t.notes.Take(chance)
	marked := map[string]bool{"": true, t.decision.GetApprovalId(): true}
	for _, n := range taken {
		texts = append(texts, "About an earlier call:\n"+n.Text)
		t.events = append(t.events, &saysov1.Event{Kind: saysov1.EventKind_EVENT_KIND_TOLD, ApprovalId: n.ApprovalID, DecisionId: n.DecisionID, Text: n.Text})
		if marked[n.ApprovalID] {
			continue
		}
		marked[n.ApprovalID] = true
		r, err := t.cfg.Approvals.Load(ctx, n.ApprovalID)
		if err != nil {
			return "", err
		}
		if r != nil && !r.Open() && !t.puts(r) {
			t.write.Add(r.MarkTold())
		}
	}
	return strings.Join(texts, "\n\n"), nil
}

// puts reports whether the turn's write already changes an approval.
func (t *turn) puts(r *approval.Record) bool {
	for _, put := range t.write.Puts {
		if put.Key == r.Key() {
			return true
		}
	}
	return false
}

// why lists the reasons for asking.
func why(reasons []policy.Reason) string {
	var list []string
	seen := map[string]bool{}
	for _, r := range reasons {
		if grant.IsAsk(r) && !seen[r.Rule] {
			seen[r.Rule], list = true, append(list, fmt.Sprintf("Why: %s (rule %s)", r.Text, r.Rule))
		}
	}
	return lines(list...)
}

// unwithheld is what the model hears when a result should have been changed and the seam cannot do that.
func unwithheld(reasons []policy.Reason) string {
	list := []string{"This result should have been withheld or masked, but this harness cannot do that. Do not use, repeat or store the sensitive parts."}
	seen := map[string]bool{}
	for _, r := range reasons {
		if !seen[r.Rule] {
			seen[r.Rule], list = true, append(list, "Rule: "+r.Rule)
		}
	}
	return lines(list...)
}

// corrected is what the model hears when its call must change and the seam cannot change it.
func corrected(reasons []policy.Reason, edited *approval.Record, arguments []byte) string {
	var list []string
	for _, r := range reasons {
		if !grant.IsAsk(r) {
			list = append(list, fmt.Sprintf("Why: %s (rule %s)", r.Text, r.Rule))
		}
	}
	if edited != nil {
		list = append(list, edited.Message())
	}
	return lines(append(list, "Instead: Send the call again with these arguments: "+string(arguments))...)
}
