package policy

import (
	"bytes"
	"slices"

	"github.com/sayso-gate/sayso/policy/internal/engine"
	"github.com/sayso-gate/sayso/policy/internal/extract"
	"github.com/sayso-gate/sayso/policy/internal/mergepatch"
)

// rewrite applies a round's rewrites to its arguments. It returns no reasons if they change nothing.
func (p *Policy) rewrite(r *round) (arguments []byte, reasons []Reason, failed *Reason) {
	var splices, patches []engine.Hit
	for _, hit := range r.hits {
		switch {
		case hit.Rule.Set != engine.Rewrite || hit.Ignored != "":
		case hit.Entry.Patch != nil:
			if !slices.ContainsFunc(patches, func(h engine.Hit) bool { return bytes.Equal(h.Entry.Patch, hit.Entry.Patch) }) {
				patches = append(patches, hit)
			}
		case r.actions[hit.Action].Exec == nil:
			return nil, nil, failure(RuleError, "Rule %s failed: it gives argv for a %s action.", hit.Rule.ID, r.actions[hit.Action].Kind).at(r.reason(hit))
		case !slices.Equal(hit.Entry.Argv, r.actions[hit.Action].Exec.Argv):
			splices = append(splices, hit)
		}
	}
	if splices == nil && patches == nil {
		return nil, nil, nil
	}
	if arguments, failed = p.splice(r, splices); failed != nil {
		return nil, nil, failed
	}
	for _, hit := range splices {
		reasons = r.appendReason(reasons, hit)
	}
	for i, hit := range patches {
		patched, changed, err := mergepatch.Apply(arguments, hit.Entry.Patch)
		if err != nil {
			return nil, nil, r.cannotApply(hit, err.Error())
		}
		if !changed {
			continue
		}
		if undone, ok := r.undoes(arguments, patched, splices, patches[:i]); ok {
			return nil, nil, r.conflict(undone, hit)
		}
		arguments, reasons = patched, r.appendReason(reasons, hit)
	}
	if reasons != nil && (r.call.ArgumentsPartial || r.call.ArgumentsUnknown) {
		return nil, nil, r.cannotApply(slices.Concat(splices, patches)[0], "the call's arguments are not fully known")
	}
	return arguments, reasons, nil
}

// splice gives commands their new argv. The hits are in order of action.
func (p *Policy) splice(r *round, hits []engine.Hit) ([]byte, *Reason) {
	if hits == nil {
		return r.call.Arguments, nil
	}
	var edits []extract.Edit
	for i, hit := range hits {
		if i == 0 || hits[i-1].Action != hit.Action {
			edits = append(edits, extract.Edit{Command: r.actions[hit.Action].Exec, Argv: hit.Entry.Argv})
		} else if !slices.Equal(hits[i-1].Entry.Argv, hit.Entry.Argv) {
			return nil, r.conflict(hits[i-1], hit)
		}
	}
	call := r.call
	arguments, err := extract.Rewrite(p.table, &call, edits...)
	if err != nil {
		reason := r.cannotApply(hits[0], err.Error())
		reason.Instead = "Run this form yourself: " + clip(quoteWords(hits[0].Entry.Argv), maxReason)
		return nil, reason
	}
	return arguments, nil
}

// undoes returns an earlier rewrite whose work is lost between two forms of the arguments.
func (r *round) undoes(before, after []byte, splices, patches []engine.Hit) (engine.Hit, bool) {
	for _, hit := range splices {
		line := r.actions[hit.Action].Exec.Site.Argument
		if argument(before, line).Text != argument(after, line).Text {
			return hit, true
		}
	}
	for _, hit := range patches {
		if _, changed, _ := mergepatch.Apply(after, hit.Entry.Patch); changed {
			return hit, true
		}
	}
	return engine.Hit{}, false
}

func (r *round) conflict(first, second engine.Hit) *Reason {
	return failure(RuleRewriteFailed, "Rules %s and %s give conflicting rewrites.", first.Rule.ID, second.Rule.ID).at(r.reason(second))
}

func (r *round) cannotApply(hit engine.Hit, why string) *Reason {
	return failure(RuleRewriteFailed, "%s The rewrite by %s cannot be applied: %s.", hit.Entry.Reason, hit.Rule.ID, why).at(r.reason(hit))
}
