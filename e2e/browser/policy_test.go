//go:build e2e

package browser

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPolicy(t *testing.T) {
	w := newWorld(t)
	w.check(t, shell("terraform apply"))
	w.check(t, shell("terraform apply -auto-approve"))
	b := w.signIn(t, w.approver)
	b.visit("policy?rule=team.no_prod_apply")
	b.see(".rules pre", `input.action.program == "terraform"`)
	if hits := b.text(".rules .hits"); hits != "2" {
		t.Errorf("the rule has %s hits, want 2", hits)
	}

	b.paste("[name=command]", "cd infra && terraform apply")
	b.see(".verdict", "deny")
	b.see(".action", "Production is changed only by the release pipeline.")
	b.click("summary", "The rule that would let it through")
	b.see(".action pre", "except contains")

	if err := os.WriteFile(filepath.Join(w.PolicyDir, "broken.rego"), []byte("package sayso.broken\n\ndeny contains {\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.see("[role=alert]", "broken.rego")
}
