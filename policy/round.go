package policy

import (
	"iter"
	"reflect"
	"slices"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/engine"
)

// round is one form of a call, as sent or as rewritten, with the rules that fired on it.
type round struct {
	call     action.Call
	onResult bool
	actions  []action.Action
	hits     []engine.Hit
}

// byAction yields each action's index with its hits.
func (r *round) byAction() iter.Seq2[int, []engine.Hit] {
	return func(yield func(int, []engine.Hit) bool) {
		rest := r.hits
		for i := range r.actions {
			n := 0
			for n < len(rest) && rest[n].Action == i {
				n++
			}
			if !yield(i, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// verdictOf returns what a rule of a set says, or "" for advice and labels.
func verdictOf(set string) Verdict {
	switch set {
	case engine.Allow, engine.Except:
		return Allow
	case engine.Deny, engine.DenyResult:
		return Deny
	case engine.Ask, engine.AskResult:
		return Ask
	case engine.Rewrite, engine.RewriteResult:
		return Rewrite
	}
	return ""
}

func says(hits []engine.Hit, verdict Verdict) bool {
	return slices.ContainsFunc(hits, func(h engine.Hit) bool { return h.Ignored == "" && verdictOf(h.Rule.Set) == verdict })
}

// verdict combines the hits of one action.
func (r *round) verdict(hits []engine.Hit) Verdict {
	switch {
	case says(hits, Deny):
		return Deny
	case says(hits, Ask):
		return Ask
	case r.onResult || says(hits, Allow):
		return Allow
	}
	return Ask
}

func (r *round) denied() bool { return says(r.hits, Deny) }

func (r *round) reason(hit engine.Hit) Reason {
	e := hit.Entry
	reason := Reason{
		Rule: hit.Rule.ID, Set: hit.Rule.Set, File: hit.Rule.File, Line: hit.Rule.Line, Action: -1,
		Text: clip(e.Reason, maxReason), Instead: clip(e.Instead, maxReason), Stop: e.Stop,
		Approvers: slices.Clone(e.Approvers), Timeout: e.Timeout, StandIn: e.StandIn, StandInAfter: e.StandInAfter, NotSelf: e.NotSelf,
	}
	if verdictOf(reason.Set) == Ask {
		reason.Quorum = max(e.Quorum, 1)
	}
	if hit.Rule.Matcher.Reads.Action || len(r.actions) == 1 {
		reason.Action, reason.ActionText = hit.Action, textOf(&r.actions[hit.Action])
	}
	return reason
}

// appendReason adds a hit's reason. One about the whole call, which fires for every action, is added once.
func (r *round) appendReason(reasons []Reason, hit engine.Hit) []Reason {
	reason := r.reason(hit)
	if reason.Action < 0 && slices.ContainsFunc(reasons, func(other Reason) bool { return other.Action < 0 && reflect.DeepEqual(other, reason) }) {
		return reasons
	}
	return append(reasons, reason)
}

// Allowed returns the allow and except rules that counted, for the call as it would run.
func (j *Judgment) Allowed() []Reason {
	var reasons []Reason
	for _, hit := range j.last.hits {
		if hit.Ignored == "" && verdictOf(hit.Rule.Set) == Allow {
			reasons = j.last.appendReason(slices.Grow(reasons, len(j.last.hits)-len(reasons)), hit)
		}
	}
	return reasons
}
