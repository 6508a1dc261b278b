package approval

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/redact"
)

// edit applies the edit that comes with a yes, if there is one. The edited call is judged as a new one: a deny refuses
// the edit, its asks replace the old ones, and earlier votes are cleared. Its secrets are masks here, so the gate
// judges it once more when it has put them back.
func (d *Desk) edit(ctx context.Context, r *Record, req *saysov1.ResolveRequest) (edited bool, err error) {
	now := d.cfg.Store.Now()
	in := wire.Input(r.GetCall(), r.GetResult(), r.GetCaller(), nil, now)
	in.Session, in.Gate = r.Session, d.cfg.Gate
	forResult := r.GetPhase() == saysov1.Phase_PHASE_RESULT
	switch {
	case req.GetArguments() == "" && req.Result == nil:
		return false, nil
	case forResult && req.GetArguments() != "" || !forResult && req.Result != nil:
		return false, fault.Invalid.Errorf("edit the arguments of a call that waits, or the result of one that has run")
	case len(req.GetArguments())+len(req.GetResult()) > redact.ApprovalLimit:
		return false, fault.TooLarge.Errorf("an edit holds at most %d KB", redact.ApprovalLimit>>10)
	case forResult:
		in.Result.Parts = make([]string, max(1, len(in.Result.Parts)))
		in.Result.Parts[0] = req.GetResult()
	default:
		if in.Call.Arguments, err = r.checkArguments(req.GetArguments()); err != nil || in.Call.Arguments == nil {
			return false, err
		}
	}

	p := d.cfg.Policy()
	j := p.Judge(ctx, in)
	if wire.Verdict(j.Verdict) == saysov1.Verdict_VERDICT_DENY {
		return false, fault.Forbidden.Errorf("the rules deny this edit, and the approval is still pending:\n%s", wire.Text(j.Message))
	}
	if j.Arguments != nil {
		in.Call.Arguments = j.Arguments
	}
	if forResult {
		r.Result = wire.WithParts(r.GetResult(), maskAll(in.Result.Parts))
	} else {
		r.OriginalArguments = cmp.Or(r.GetOriginalArguments(), r.GetCall().GetArguments())
		r.Call.Arguments = string(in.Call.Arguments)
	}
	r.Subject = grant.NewSubject(p, in.Call, in.Result, &j)
	r.Votes, r.Answers, r.EditRevision = nil, nil, r.GetRevision()+1
	if r.Requirements = nil; j.Verdict == policy.Ask {
		reqs, timeout := route(j.Reasons, r.GetCaller(), now, d.cfg.Timeout)
		r.Requirements, r.Deadline = reqs, timestamppb.New(earlier(r.GetDeadline().AsTime(), now.Add(timeout)))
	}
	r.explain(&j)
	who, err := d.unanswerable(ctx, r.Approval)
	if who != "" {
		err = fault.Forbidden.Errorf("this edit needs a yes from %s, and too few such people have a token; the approval is still pending", who)
	}
	return err == nil, err
}

// checkArguments returns edited arguments in compact form, or nil if they are the ones that were shown.
func (r *Record) checkArguments(text string) ([]byte, error) {
	if r.GetFidelity().GetCut() || r.GetCall().GetCompleteness() != saysov1.Completeness_COMPLETENESS_UNSPECIFIED {
		return nil, fault.Invalid.Errorf("only a part of this call is known here, so it cannot be edited: reject it with a reason instead")
	}
	var edited, shown bytes.Buffer
	if err := json.Compact(&edited, bytes.TrimPrefix([]byte(text), []byte("\uFEFF"))); err != nil {
		return nil, fault.Invalid.Errorf("the edited arguments are not valid JSON (%v); the approval is still pending", err)
	}
	if edited.Bytes()[0] != '{' {
		return nil, fault.Invalid.Errorf("the edited arguments must be a JSON object; the approval is still pending")
	}
	if json.Compact(&shown, []byte(r.GetCall().GetArguments())) == nil && bytes.Equal(edited.Bytes(), shown.Bytes()) {
		return nil, nil
	}
	// Only masked text is stored, and only the caller's own secrets can be put back.
	if secret.MaskJSON(edited.String()) != edited.String() {
		return nil, fault.Invalid.Errorf("the edit adds a secret, which sayso does not store: refer to it through a variable or a file")
	}
	for _, mask := range secret.Masks(edited.String()) {
		if !bytes.Contains(shown.Bytes(), []byte(mask)) {
			return nil, fault.Invalid.Errorf("%s stands for no secret of this call: leave masks as they are, or remove them whole", mask)
		}
	}
	return edited.Bytes(), nil
}

func maskAll(parts []string) []string {
	for i, text := range parts {
		parts[i] = secret.MaskResultJSON(text)
	}
	return parts
}
