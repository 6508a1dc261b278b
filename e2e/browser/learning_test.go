//go:build e2e

package browser

import (
	"os"
	"path/filepath"
	"testing"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func TestASuggestionIsAdoptedFromItsPage(t *testing.T) {
	const reason = `Use the fixtures. <img src=x onerror="document.title='run'">`
	w := newWorld(t)
	answer := func(command, session string, req *saysov1.ResolveRequest) {
		call := shell(command)
		call.SessionId = session
		req.Id = w.check(t, call).GetApprovalId()
		must(w.approvals.Resolve(as(t, w.approver), req))(t)
		w.check(t, call)
	}
	for _, session := range []string{"a", "b", "c"} {
		answer("seedctl load fixtures", session, &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_APPROVE})
		answer("seedctl load production", session, &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: reason})
	}
	w.check(t, shell("terraform apply"))
	w.check(t, shell("git status"))

	b := w.signIn(t, w.approver)
	b.visit("report")
	b.see("main", "25%")
	b.see("td", "seedctl load fixtures")
	b.see("td", "team.no_prod_apply")
	b.see(".silent", "git.force_push")

	b.visit("suggestions")
	b.see(".suggestion", "Approved 3 times by approver-1")
	b.see(".suggestion blockquote", reason)
	b.see(".suggestion .tally", "3 questions saved")
	source := eval[string](b, `[...document.querySelectorAll(".suggestion pre")].map((e) => e.textContent).find((text) => text.includes("allow contains"))`)
	before := w.check(t, shell("git status")).GetPolicyRevision()
	if err := os.WriteFile(filepath.Join(w.PolicyDir, "adopted.rego"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the policy to reload", func() bool { return w.check(t, shell("git status")).GetPolicyRevision() != before })
	if d := w.check(t, shell("seedctl load fixtures")); d.GetVerdict() != allow || d.GetDecidedBy() != saysov1.DecidedBy_DECIDED_BY_RULE {
		t.Errorf("with the suggestion adopted, the call got %v", d)
	}
}
