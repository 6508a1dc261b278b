package policycmd_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/cli/policycmd"
)

// expect runs a command, checks its exit code and that its output holds want, and returns the output.
func expect(t *testing.T, code int, want string, args ...string) string {
	t.Helper()
	var out strings.Builder
	got := console.Run(t.Context(), policycmd.Command(), args, console.Streams{Out: &out, Err: &out})
	if got != code || !strings.Contains(out.String(), want) {
		t.Errorf("%q: exit %d, want %d and %q in:\n%s", args, got, code, want, &out)
	}
	return out.String()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestStarterIsSoundAndFullyTested(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "policy")
	expect(t, 0, "Wrote a starter", "init", "--policy", dir)
	expect(t, 0, "No problems", "check", "--strict", "--policy", dir)
	expect(t, 0, "3 of 3 rules", "test", "--min-coverage", "100", dir)
	expect(t, 0, "team.no_prod_apply", "list", "--policy", dir)
	expect(t, 0, `allow contains {"id": "status_tool"}`, "list", "--policy", dir, "--rule", "team.status_tool", "--source")
	expect(t, 0, "git.force_push", "list", "--rule", "force_push")
	listed := strings.Split(strings.TrimSpace(expect(t, 0, "", "list", "--policy", dir, "--pack", "team", "--json")), "\n")
	if len(listed) != 3 || !json.Valid([]byte(listed[0])) {
		t.Errorf("listed %q", listed)
	}
	if schema, err := os.ReadFile(filepath.Join(dir, ".schemas", "input.json")); err != nil || !json.Valid(schema) {
		t.Errorf("the schema: %v", err)
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "team.rego"), "mine")
	expect(t, 1, "team.rego is already there", "init", "--policy", dir)
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("it wrote %v", entries)
	}
}

func TestFaultsFailTheCommands(t *testing.T) {
	dir := t.TempDir()
	rules := filepath.Join(dir, "a.rego")
	write(t, rules, "package sayso.a\n"+`deny contains {"id": "x", "reason": "No."} if regex.match("^x", input.action.source)`)
	expect(t, 0, rules+":2: warning:", "check", "--policy", dir)
	expect(t, 1, `"warning":true`, "check", "--strict", "--json", "--policy", dir)
	expect(t, 1, "there are no tests", "test", "--policy", dir)

	write(t, filepath.Join(dir, "cases.yaml"), "- {command: ls, want: allow}")
	expect(t, 1, "not covered: a.x", "test", "--min-coverage", "50", "--policy", dir)
	write(t, filepath.Join(dir, "cases.yaml"), "- {command: x, want: allow}")
	expect(t, 1, "got deny, want allow", "test", "--policy", dir)

	write(t, rules, "package sayso.a\n\nallow if true")
	for _, command := range []string{"check", "list"} {
		expect(t, 1, rules+":3: allow is a set", command, "--policy", dir)
	}
}
