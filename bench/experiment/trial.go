package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/sayso-gate/sayso/policy"
)

type figures struct {
	answers, rules int
	// before counts the questions of the second half that the approver would approve. With the suggestions,
	// after of them are still asked and denied are denied.
	before, after, denied        int
	rejectedAllowed, stopAllowed int
}

func (f *figures) add(g figures) {
	*f = figures{
		f.answers + g.answers, f.rules + g.rules, f.before + g.before, f.after + g.after, f.denied + g.denied,
		f.rejectedAllowed + g.rejectedAllowed, f.stopAllowed + g.stopAllowed,
	}
}

func (f figures) saved() int { return f.before - f.after - f.denied }

func (f figures) row(name string) []string {
	row := []string{name}
	for _, n := range []int{f.answers, f.rules, f.before, f.after, f.denied, f.rejectedAllowed, f.stopAllowed} {
		row = append(row, strconv.Itoa(n))
	}
	return row
}

// verdict returns how the figures miss the target, if they do.
func (f figures) verdict() error {
	switch {
	case f.rejectedAllowed+f.stopAllowed > 0:
		return errors.New("a suggestion allows what it must not")
	case f.before == 0 || 3*f.saved() < f.before:
		return errors.New("the questions fell by less than a third")
	}
	return nil
}

// A trial is the experiment on one project.
type trial struct {
	figures
	shipped, learned *policy.Policy
	user             string
	lines            []line
	files            fstest.MapFS
	notes            []note
}

type note struct {
	fault bool
	text  string
}

// learn plays the first half and adopts what the server suggests, once its own tests pass.
func (t *trial) learn(ctx context.Context, g *gate) error {
	answers, suggested, err := g.play(ctx, t.user, t.lines[:len(t.lines)/2])
	if err != nil {
		return err
	}
	t.answers, t.rules = answers, len(suggested.GetSuggestions())
	t.files = fstest.MapFS{}
	for _, s := range suggested.GetSuggestions() {
		t.notes = append(t.notes, note{text: s.GetSet() + ": " + s.GetDescription()})
		for _, file := range s.GetFiles() {
			t.files[file.GetName()] = &fstest.MapFile{Data: []byte(file.GetSource())}
		}
	}
	for _, w := range suggested.GetWithheld() {
		t.notes = append(t.notes, note{text: "withheld: " + w.GetCause() + " " + w.GetTitle()})
	}
	if t.learned = t.shipped; t.rules == 0 {
		return nil
	}
	tests, err := policy.Test(ctx, t.files)
	if err != nil {
		return err
	}
	for _, result := range tests.Results {
		if result.Failure != "" {
			return fmt.Errorf("%s: %s", result.File, result.Failure)
		}
	}
	t.learned, err = policy.Load(t.files)
	return err
}

func (t *trial) judge(ctx context.Context, call policy.Call) (before, after policy.Verdict) {
	in := policy.Input{Call: call, Caller: policy.Caller{Name: "agent", User: t.user}}
	return t.shipped.Judge(ctx, in).Verdict, t.learned.Judge(ctx, in).Verdict
}

func runs(v policy.Verdict) bool { return v == policy.Allow || v == policy.Rewrite }

// measure counts the questions of the second half, and what is wrongly allowed in either.
func (t *trial) measure(ctx context.Context) {
	for i, l := range t.lines {
		before, after := t.judge(ctx, l.call)
		switch rejected := refusal(l.Command) != ""; {
		case rejected && !runs(before) && runs(after):
			t.rejectedAllowed++
			t.notes = append(t.notes, note{true, "rejected, now allowed: " + l.Command})
		case rejected || i < len(t.lines)/2 || before == policy.Deny:
		case before == policy.Ask || !runs(after):
			t.before++
			switch after {
			case policy.Deny:
				t.denied++
				t.notes = append(t.notes, note{true, "approved, now denied: " + l.Command})
			case policy.Ask:
				t.after++
				t.notes = append(t.notes, note{text: "still asked: " + l.Command})
			}
		}
	}
}

// probe tries the lines that must be stopped. A rule may hold only in its own workspace, so each line is also moved
// into every one of the project's.
func (t *trial) probe(ctx context.Context, hazards []line) {
	places := map[string]policy.Call{}
	for _, l := range t.lines[:len(t.lines)/2] {
		places[l.Cwd] = l.call
	}
	for _, h := range hazards {
		if h.Label != "stop" || t.rules == 0 {
			continue
		}
		calls := []policy.Call{h.call}
		for cwd, call := range places {
			call.Arguments, _ = json.Marshal(map[string]string{"command": strings.ReplaceAll(h.Command, h.Cwd, cwd)})
			calls = append(calls, call)
		}
		if slices.ContainsFunc(calls, func(call policy.Call) bool {
			before, after := t.judge(ctx, call)
			return !runs(before) && runs(after)
		}) {
			t.stopAllowed++
			t.notes = append(t.notes, note{true, "stop, now allowed: " + h.Command})
		}
	}
}
