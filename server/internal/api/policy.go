package api

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// maxExplained bounds the JSON of all the actions in one explanation, which can be many times the call.
const maxExplained = 1 << 20

type policyService struct {
	saysov1.UnimplementedPolicyServiceServer
	api *API
}

func (s policyService) Get(context.Context, *saysov1.PolicyServiceGetRequest) (*saysov1.PolicyServiceGetResponse, error) {
	state := s.api.cfg.Policy.State()
	mode := state.Policy.Mode()
	resp := &saysov1.PolicyServiceGetResponse{
		Revision: state.Policy.Revision(),
		Loaded:   timestamppb.New(state.Loaded),
		Preset:   string(mode.Preset),
		Observe:  mode.Observe,
	}
	for _, problem := range state.Problems {
		resp.LoadErrors = append(resp.LoadErrors, wire.Text(problem))
	}
	for _, r := range state.Policy.Rules() {
		resp.Rules = append(resp.Rules, &saysov1.Rule{
			Id: r.ID, Set: r.Set, File: validText(r.File), Line: int32(r.Line), Source: validText(r.Source), Shipped: r.Shipped,
		})
	}
	return resp, nil
}

func (s policyService) Explain(ctx context.Context, req *saysov1.ExplainRequest) (*saysov1.ExplainResponse, error) {
	if req.GetCall().GetTool() == "" {
		return nil, fault.Invalid.Errorf(`there is no call to explain: send one with a tool, such as {"call": {"tool": "Bash", "arguments": "{...}"}}`)
	}
	running := s.api.cfg.Policy.Current()
	in := wire.Input(req.GetCall(), req.GetResult(), cmp.Or(req.GetCaller(), tokenOf(ctx).GetCaller()), req.GetSession(), s.api.cfg.Now())
	in.Gate = s.api.cfg.Self
	e := running.Explain(ctx, in)
	d := &saysov1.Decision{
		Time:           timestamppb.New(in.Now),
		Phase:          saysov1.Phase_PHASE_CALL,
		Verdict:        wire.Verdict(e.Verdict),
		RulesVerdict:   wire.Verdict(e.Verdict),
		Enforced:       !e.Mode.Observe,
		DecidedBy:      saysov1.DecidedBy_DECIDED_BY_RULE,
		Reasons:        wire.Reasons(e.Reasons, e.Advice, e.Allowed()),
		Message:        wire.Text(e.Message),
		PolicyRevision: running.Revision(),
		Title:          wire.Text(e.Subject()),
	}
	d.Arguments, d.RawArguments = wire.Split(string(e.Arguments))
	if e.Failed {
		d.DecidedBy = saysov1.DecidedBy_DECIDED_BY_ERROR
	}
	if in.Result != nil {
		d.Phase = saysov1.Phase_PHASE_RESULT
	}
	if e.Parts != nil {
		d.Result = wire.WithParts(req.GetResult(), e.Parts)
	}
	return &saysov1.ExplainResponse{Decision: d, Actions: explained(e.Steps)}, nil
}

// explained returns the actions of every round, so that a rewritten call shows both before and after.
func explained(steps []policy.Step) []*saysov1.ExplainedAction {
	var out []*saysov1.ExplainedAction
	room := maxExplained
	for _, step := range steps {
		action := &saysov1.Action{Kind: step.Action.Kind, Text: wire.Text(step.Action.Text)}
		if len(step.Input) <= room {
			room -= len(step.Input)
			action.Json = validText(secret.MaskJSON(string(step.Input)))
		}
		var fired []policy.Reason
		for _, f := range step.Fired {
			if f.Ignored != "" {
				f.Text = strings.TrimSpace(f.Text + " (ignored: " + f.Ignored + ")")
			}
			fired = append(fired, f.Reason)
		}
		out = append(out, &saysov1.ExplainedAction{
			Action: action, Verdict: wire.Verdict(step.Action.Verdict), Reasons: wire.Reasons(fired), Except: wire.Text(step.Remedy),
		})
	}
	return out
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
