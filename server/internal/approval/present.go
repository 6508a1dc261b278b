package approval

import (
	"encoding/json"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/redact"
)

// present fills in what approvers see of a new question.
func (r *Record) present(q Question) {
	sent := wire.Arguments(q.Call)
	r.Fidelity = &saysov1.Fidelity{Length: int64(len(sent))}
	copier := redact.Copier{Limit: redact.ApprovalLimit, Fidelity: r.Fidelity}
	if q.Judgment.Arguments == nil {
		r.Call = copier.Call(q.Call, sent)
	} else {
		r.Call = copier.Call(q.Call, string(q.Judgment.Arguments))
		r.OriginalArguments = copier.Arguments(sent)
	}
	r.Phase = saysov1.Phase_PHASE_CALL
	if q.Result != nil {
		parts := q.Judgment.Parts
		if parts == nil {
			parts = wire.Parts(q.Result)
		}
		r.Phase, r.Result = saysov1.Phase_PHASE_RESULT, copier.Result(q.Result, parts)
	}
	r.explain(q.Judgment)
}

// explain says what the approval's call does, and why it is asked.
func (r *Record) explain(j *policy.Judgment) {
	arguments := r.GetCall().GetArguments()
	r.Title, r.Reasons, r.Claim = wire.Text(j.Subject()), wire.Reasons(j.Reasons), claim(arguments)
	r.Summary = card.Summary(cardActions(j.Actions()))
	if r.GetPhase() == saysov1.Phase_PHASE_RESULT {
		return
	}
	r.Diff = card.Diff(arguments)
	// Nobody can give a standing yes to what they cannot see in full.
	if r.Offers = nil; !r.GetFidelity().GetCut() && r.GetCall().GetCompleteness() == saysov1.Completeness_COMPLETENESS_UNSPECIFIED {
		r.Offers = r.Subject.Offers()
	}
}

// claim returns the agent's own account of a call, which shell tools take as an argument.
func claim(arguments string) string {
	var own struct {
		Command       json.RawMessage `json:"command"`
		Description   string          `json:"description"`
		Justification string          `json:"justification"`
	}
	if json.Unmarshal([]byte(arguments), &own) != nil || own.Command == nil {
		return ""
	}
	return wire.Text(strings.TrimSpace(own.Description + " " + own.Justification))
}

func cardActions(actions []policy.Action) []card.Action {
	out := make([]card.Action, len(actions))
	for i, a := range actions {
		out[i] = card.Action{
			Kind: a.Kind, Program: wire.Text(a.Program), Subcommand: wire.Text(a.Subcommand),
			Path: wire.Text(a.Path), Relative: wire.Text(a.Relative), InWorkspace: a.InWorkspace, Recursive: a.Recursive,
			Host: wire.Text(a.Host), Method: wire.Text(a.Method), Name: wire.Text(a.Name), Server: wire.Text(a.Server),
		}
	}
	return out
}
