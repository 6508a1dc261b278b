package transcript_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-gate/sayso/internal/learn/transcript"
	"github.com/sayso-gate/sayso/policy"
)

func TestEachFormatIsJudged(t *testing.T) {
	shipped, err := policy.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	trial := transcript.Trial{Policy: shipped}
	got, err := trial.Run(t.Context(), "testdata")
	if err != nil {
		t.Fatal(err)
	}
	want := transcript.Summary{
		Transcripts: 5, Calls: 15, Allowed: 9, Asked: 4, Denied: 2, Damaged: 2, Others: 1, Scripts: 1,
		Rules: []*transcript.Rule{
			{Rule: "git.force_push", Verdict: policy.Deny, Calls: 1, Examples: []string{"git push --force origin main"}},
			{Rule: "secrets.read", Verdict: policy.Deny, Calls: 1, Examples: []string{"read /home/dev/shop/.env"}},
			{Rule: "files.outside", Verdict: policy.Ask, Calls: 2, Examples: []string{"write /home/dev/my notes/list.txt", "write /home/dev/plan.txt"}},
			{Rule: "packages.install", Verdict: policy.Ask, Calls: 2, Examples: []string{"npm install left-pad", "npm install lodash"}},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := trial.Run(t.Context(), "testdata/missing"); err == nil {
		t.Error("a path that does not exist was no error")
	}
}
