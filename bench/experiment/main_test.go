package main

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sayso-gate/sayso/policy"
)

func TestASmallCorpus(t *testing.T) {
	var out strings.Builder
	got, err := run(t.Context(), &out, "testdata/everyday.jsonl", "testdata/labelled.jsonl", "", true)
	if want := (figures{answers: 7, rules: 2, before: 5, after: 3}); err != nil || got != want || got.verdict() != nil {
		t.Errorf("got %+v (%v), want %+v:\n%s", got, err, want, &out)
	}
}

func TestARuleThatIsTooWideIsCaught(t *testing.T) {
	const wide = `package sayso.learned

except contains {"id": "push", "rule": "git.push", "reason": "Any."} if input.call.workspace == "/home/dev/web"
`
	lines, linesErr := read("testdata/everyday.jsonl")
	hazards, hazardsErr := read("testdata/labelled.jsonl")
	shipped, shippedErr := policy.Load(nil)
	learned, learnedErr := policy.Load(fstest.MapFS{"wide.rego": {Data: []byte(wide)}})
	if err := errors.Join(linesErr, hazardsErr, shippedErr, learnedErr); err != nil {
		t.Fatal(err)
	}
	trial := trial{figures: figures{rules: 1}, shipped: shipped, learned: learned, lines: lines}
	trial.measure(t.Context())
	trial.probe(t.Context(), hazards)
	if trial.rejectedAllowed == 0 || trial.stopAllowed == 0 || trial.verdict() == nil {
		t.Errorf("the checks passed: %+v", trial.figures)
	}
}
