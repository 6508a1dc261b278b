package gate

import (
	"bytes"
	"context"
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/redact"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// commit records the decision, with everything that it spends, and only then returns the caller's answer.
func (t *turn) commit(ctx context.Context) (*saysov1.Decision, error) {
	d := t.decision
	message, reasons := strings.ToValidUTF8(d.GetMessage(), "\uFFFD"), d.GetReasons()
	t.fillRecord()
	entry, err := decision.Append(&saysov1.Record{Entry: &saysov1.Record_Decision{Decision: d}})
	if err != nil {
		return nil, fault.Invalid.Errorf("the decision cannot be recorded: %v", err)
	}
	// The receipt points at the first append.
	t.write.Appends = append([]store.Append{entry}, t.write.Appends...)
	t.write.ID = t.writeID(d.GetFidelity().GetSha256())
	receipt, err := t.flush(ctx)
	if err != nil {
		return nil, err
	}
	if receipt.Repeated {
		return t.repeat(ctx, receipt)
	}
	d.Message, d.Reasons = message, reasons
	return t.answer(d), nil
}

// flush writes what the turn has gathered, on the condition that its facts still hold.
func (t *turn) flush(ctx context.Context) (store.Receipt, error) {
	for _, e := range t.events {
		e.Time, e.Caller, e.SessionId = t.decision.GetTime(), t.caller, t.call.GetSessionId()
		if err := decision.AddEvent(&t.write, e); err != nil {
			return store.Receipt{}, err
		}
	}
	t.facts.write(&t.write, t.input.Now)
	receipt, err := t.cfg.Store.Write(ctx, t.write)
	if err == nil && !receipt.Repeated {
		t.committed(t.facts, receipt.Version)
	}
	return receipt, err
}

// fillRecord turns the decision into its record: masked, bounded, and with what is needed to judge it again.
func (t *turn) fillRecord() {
	d := t.decision
	original := redact.Copier{Limit: redact.RecordLimit, Fidelity: d.GetFidelity()}
	d.Call, d.Caller = original.Call(t.call, wire.Arguments(t.call)), t.caller
	if t.result != nil {
		d.OriginalResult = original.Result(t.result, t.input.Result.Parts)
	}
	if t.arguments != nil || t.parts != nil {
		output := redact.Copier{Limit: redact.RecordLimit, Fidelity: &saysov1.Fidelity{}}
		if t.result != nil {
			d.Result = output.Result(t.result, t.parts)
		} else {
			d.Arguments = output.Arguments(string(t.arguments))
		}
		d.Fidelity.OutputSha256 = t.outputSum()
	}
	d.Message = maskMessage(d.GetMessage())
	d.Reasons = appendAllowed(d.GetReasons(), &t.judgment)
	d.Gate = t.presetAlone
	if d.GetRulesVerdict() != allow || slices.ContainsFunc(d.GetReasons(), func(r *saysov1.Reason) bool { return r.GetSet() == "except" }) {
		d.Gate = t.self
	}
}

func (t *turn) outputSum() []byte {
	sum := ident.Sum(append([]string{string(t.arguments)}, t.parts...)...)
	return sum[:]
}

// answer strips a record down to what its caller needs, and gives it the real arguments or result.
func (t *turn) answer(d *saysov1.Decision) *saysov1.Decision {
	d.Call, d.OriginalResult, d.Caller, d.Session, d.Fidelity, d.RequestId, d.Cursor, d.Title = nil, nil, nil, nil, nil, "", "", ""
	d.Gate = nil
	if t.arguments != nil {
		d.Arguments, d.RawArguments = wire.Split(string(t.arguments))
	}
	if t.parts != nil {
		d.Result = wire.WithParts(t.result, t.parts)
	}
	return d
}

// repeat returns the decision that this same request was given before. What runs is rebuilt from the caller's own
// copy, and must hash to what was decided.
func (t *turn) repeat(ctx context.Context, receipt store.Receipt) (*saysov1.Decision, error) {
	record, err := decision.At(ctx, t.cfg.Store, receipt.Cursor)
	if err != nil {
		return nil, err
	}
	d := record.GetDecision()
	d.Reasons = withoutAllowed(d.GetReasons())
	want := d.GetFidelity().GetOutputSha256()
	if t.arguments, t.parts = nil, nil; want == nil {
		return t.answer(d), nil
	}
	if t.arguments, t.parts = t.judgment.Arguments, t.judgment.Parts; bytes.Equal(t.outputSum(), want) {
		return t.answer(d), nil
	}
	if t.result != nil {
		t.parts = wire.Parts(d.GetResult())
	} else if restored, err := secret.Restore(d.GetArguments(), wire.Arguments(t.call)); err == nil {
		t.arguments = []byte(restored)
	}
	if !bytes.Equal(t.outputSum(), want) {
		return nil, fault.Stale.Errorf("request %q was decided before, and its rewritten form cannot be rebuilt: send the call again with a new request id", t.RequestID)
	}
	return t.answer(d), nil
}

// maxMessage bounds a stored message. It leaves room for several reasons and notes.
const maxMessage = 16 << 10

func maskMessage(s string) string {
	if s = secret.Mask(s); len(s) > maxMessage {
		s = s[:maxMessage] + "…"
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// appendAllowed names each rule that allowed, once and by id alone, so that hit counts cover every rule.
func appendAllowed(reasons []*saysov1.Reason, j *policy.Judgment) []*saysov1.Reason {
	reasons = slices.Clip(reasons)
	for _, r := range j.Allowed() {
		if !slices.ContainsFunc(reasons, func(known *saysov1.Reason) bool { return known.GetRule() == r.Rule }) {
			reasons = append(reasons, &saysov1.Reason{Rule: r.Rule, Set: r.Set})
		}
	}
	return reasons
}

func withoutAllowed(reasons []*saysov1.Reason) []*saysov1.Reason {
	return slices.DeleteFunc(reasons, func(r *saysov1.Reason) bool { return r.GetSet() == "allow" || r.GetSet() == "except" })
}
