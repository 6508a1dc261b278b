// Package replay judges recorded decisions again under a draft policy, and counts what would have gone otherwise.
package replay

import (
	"cmp"
	"context"
	"maps"
	"slices"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/policy"
)

const maxExamples = 3

// Run compares what draft says of each decision with what the rules said then, on so many goroutines.
// Session facts are taken as they were, though another policy might have left others behind.
func Run(ctx context.Context, source history.Source, draft *policy.Policy, workers int) (*Outcome, error) {
	drafts, err := underPresets(draft)
	if err != nil {
		return nil, err
	}
	var tally Tally
	err = history.Map(ctx, source, workers, func(d *saysov1.Decision) Difference {
		if !history.Exact(d) {
			return Difference{Way: Inexact}
		}
		j := cmp.Or(drafts[policy.Preset(d.GetGate().GetPreset())], draft).Judge(ctx, history.Input(d))
		return fromRecord(d, &j)
	}, tally.Add)
	return tally.Outcome(), err
}

// underPresets returns the draft as each --preset of a server would change it.
func underPresets(draft *policy.Policy) (drafts map[policy.Preset]*policy.Policy, err error) {
	drafts = map[policy.Preset]*policy.Policy{}
	for _, preset := range []policy.Preset{policy.Default, policy.Careful, policy.Unattended} {
		if drafts[preset], err = draft.WithMode(policy.Mode{Preset: preset}); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// Outcome is a replay's counts.
type Outcome struct {
	*saysov1.Replay
	// Ways says which way each of Changes goes. Equal verdicts do not show it.
	Ways []Way
}

// A Tally counts differences. The zero value is ready.
type Tally struct {
	ways                          [Inexact + 1]int64
	saved, added, rejectedAllowed int64
	changes                       map[Difference]*saysov1.ReplayChange
}

// Add counts one decision.
func (t *Tally) Add(e history.Entry, diff Difference) {
	t.ways[diff.Way]++
	if diff.Way == Unchanged || diff.Way == Inexact {
		return
	}
	rejected := e.Rejection() != nil
	switch {
	case e.Retry, diff.Before == diff.After:
	case diff.After == ask:
		t.added++
	case diff.Before == ask && e.Question():
		t.saved++
	}
	if rejected && diff.Way == Looser && strictness[diff.After] < strictness[ask] {
		t.rejectedAllowed++
	}

	change := t.changes[diff]
	if change == nil {
		if t.changes == nil {
			t.changes = map[Difference]*saysov1.ReplayChange{}
		}
		change = &saysov1.ReplayChange{Rule: diff.Rule, Before: diff.Before, After: diff.After}
		t.changes[diff] = change
	}
	change.Count++
	if rejected {
		change.Rejected++
	}
	addExample(change, e)
}

// addExample keeps a few different calls, those that a person rejected first.
func addExample(change *saysov1.ReplayChange, e history.Entry) {
	rejected, title := e.Rejection() != nil, history.Title(e.Decision)
	same := func(x *saysov1.Example) bool { return x.GetTitle() == title }
	switch {
	case rejected && change.GetRejected() <= maxExamples:
		change.Examples = slices.Insert(slices.DeleteFunc(change.GetExamples(), same), 0, e.Example())
		change.Examples = change.Examples[:min(len(change.Examples), maxExamples)]
	case len(change.GetExamples()) < maxExamples && !slices.ContainsFunc(change.GetExamples(), same):
		change.Examples = append(change.Examples, e.Example())
	}
}

// Outcome returns the counts so far, with the looser changes first, and among those the ones that people rejected.
func (t *Tally) Outcome() *Outcome {
	out := &Outcome{Replay: &saysov1.Replay{
		Unchanged: t.ways[Unchanged], Looser: t.ways[Looser], Stricter: t.ways[Stricter], Changed: t.ways[Changed], Inexact: t.ways[Inexact],
		QuestionsSaved: t.saved, QuestionsAdded: t.added, RejectedNowAllowed: t.rejectedAllowed,
	}}
	diffs := slices.SortedFunc(maps.Keys(t.changes), func(a, b Difference) int {
		x, y := t.changes[a], t.changes[b]
		return cmp.Or(cmp.Compare(a.Way, b.Way), cmp.Compare(y.GetRejected(), x.GetRejected()), cmp.Compare(y.GetCount(), x.GetCount()),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After))
	})
	for _, diff := range diffs {
		out.Changes, out.Ways = append(out.Changes, t.changes[diff]), append(out.Ways, diff.Way)
	}
	return out
}
