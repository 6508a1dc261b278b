package webhook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Verdicts returns the names by which decisions can be chosen.
func Verdicts() []string { return []string{"allow", "rewrite", "deny", "ask"} }

// approvalEvent gives the same id to changes that mean the same to people, such as an answer and its collection.
func approvalEvent(entry store.Entry) (*event, error) {
	a, err := approval.DecodeChange(entry)
	if err != nil {
		return nil, err
	}
	state := strings.ToLower(strings.TrimPrefix(a.GetState().String(), "APPROVAL_STATE_"))
	meaning, at := []string{a.GetId(), state, a.GetCall().GetArguments()}, a.GetCreated()
	for _, req := range a.GetRequirements() {
		meaning = append(meaning, fmt.Sprint(req.GetStandingIn()))
	}
	for _, answer := range a.GetAnswers() {
		meaning, at = append(meaning, ident.Person(answer.GetBy()), answer.GetText()), answer.GetTime()
	}
	return &event{ident.Digest(meaning...), "approval." + state, cmp.Or(a.GetSettled(), at).AsTime(), a}, nil
}

func (h *Hook) decisionEvent(entry store.Entry) (*event, error) {
	var record saysov1.Record
	if err := proto.Unmarshal(entry.Data, &record); err != nil {
		return nil, err
	}
	d := record.GetDecision()
	verdict := strings.ToLower(strings.TrimPrefix(d.GetVerdict().String(), "VERDICT_"))
	if !slices.Contains(h.cfg.Decisions, verdict) {
		return nil, nil
	}
	d.Cursor = string(entry.Cursor)
	return &event{d.GetId(), "decision." + verdict, d.GetTime().AsTime(), d}, nil
}
