package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/clients/sayso"
)

const twenty = `{"replicas":20,"id":9007199254740993,"password":"hunter` + `22"}`

func TestApprovals(t *testing.T) {
	f := newFixture(t)

	f.test("approve by prefix with a note", func(f *fixture) {
		id := f.ask(twenty)
		if ids := f.column(f.sayso(0, "approvals", "list", "--json"), "id"); !slices.Equal(ids, []string{id}) {
			f.Fatalf("listed %v, want %s", ids, id)
		}
		f.holds(f.sayso(0, "approvals", "show", id), "Scaling costs money.", "id: 9007199254740993", "password: SAYSO_MASKED_")
		f.holds(f.sayso(0, "approvals", "approve", strings.ToUpper(id[:len(id)-1]), "--note", "Watch the bill."), "Approved")
		if d := f.call("scale", twenty); !d.Allowed() || !strings.Contains(d.Message, "Watch the bill.") {
			f.Errorf("the agent got %v", d.Detail)
		}
		f.holds(f.sayso(1, "approvals", "reject", id), "approver-1")
		f.holds(f.sayso(1, "approvals", "approve", "no-such-id"), "no-such-id")
	})

	f.test("reject with a reason", func(f *fixture) {
		id := f.ask(twenty)
		f.holds(f.sayso(1, "approvals", "reject", id, "--reason", strings.Repeat("no ", 1000)), "000")
		f.sayso(0, "approvals", "reject", id, "--reason", "Three is plenty.")
		if d := f.call("scale", twenty); d.Allowed() || !strings.Contains(d.Message, "Three is plenty.") {
			f.Errorf("the agent got %v", d.Detail)
		}
	})

	f.test("an edit keeps secrets and large integers", func(f *fixture) {
		id := f.ask(twenty)
		f.Setenv("TMPDIR", f.TempDir())
		f.holds(f.sayso(1, "approvals", "approve", id, "--arguments", ""), "not valid JSON")
		f.holds(f.pipe("[1]", 1, "approvals", "approve", id, "--arguments", "-"), "JSON object")
		f.Setenv("VISUAL", "true")
		f.holds(f.sayso(1, "approvals", "approve", id, "--edit"), "nothing was approved")
		f.Setenv("VISUAL", "sed -i.old s/20,/20/")
		f.holds(f.sayso(1, "approvals", "approve", id, "--edit"), "line 3", "Your edit is kept in")
		f.Setenv("VISUAL", "sed -i.old s/20,/3,/")
		f.sayso(0, "approvals", "approve", id, "--edit")
		if d := f.call("scale", twenty); d.Verdict != sayso.Rewrite || string(d.Arguments) != strings.Replace(twenty, "20", "3", 1) {
			f.Errorf("the agent got %v", d.Detail)
		}
	})

	f.test("a held result is replaced", func(f *fixture) {
		checked := make(chan sayso.Decision, 1)
		go func() {
			checked <- f.agent.CheckResult(f.Context(), sayso.Call{SessionID: f.Name(), Tool: "read_mail"}, sayso.TextResult("Dear all"),
				sayso.Options{Seam: sayso.Seam{ReplaceResult: true, ShowReason: true}})
		}()
		id := f.column(f.follow("approvals", "watch", "--json")(), "id")[0]
		f.holds(f.sayso(0, "approvals", "show", id), "Result of", "│ Dear all")
		f.sayso(0, "approvals", "approve", id, "--result", "Nothing relevant.")
		if d := <-checked; d.Verdict != sayso.Rewrite || d.Result.Text() != "Nothing relevant." {
			f.Errorf("the agent got %v", d.Detail)
		}
	})

	f.test("a grant holds until it is revoked", func(f *fixture) {
		id := f.ask(`{"replicas":2}`)
		f.sayso(2, "approvals", "approve", id, "--for", "ever")
		f.sayso(2, "approvals", "approve", id, "--pattern")
		f.holds(f.sayso(0, "approvals", "approve", id, "--for", "Session"), "Granted for the session")
		for range 2 {
			if d := f.call("scale", `{"replicas":2}`); !d.Allowed() {
				f.Fatalf("the agent got %v", d.Detail)
			}
		}
		f.holds(f.sayso(0, "grants", "list"), "agent-1", "/work/app", "approver-1")
		grant := f.column(f.sayso(0, "grants", "list", "--json"), "id")[0]
		f.sayso(1, "grants", "revoke", "no-such-id", grant)
		f.sayso(0, "approvals", "reject", f.ask(`{"replicas":2}`))
	})

	f.test("escape sequences stay text", func(f *fixture) {
		id := f.ask(`{"name":"\u001b[2J\u202e","x":"` + "\u009b" + `"}`)
		out := f.sayso(0, "approvals", "list") + f.sayso(0, "approvals", "list", "--json") + f.sayso(0, "approvals", "show", id) +
			f.sayso(0, "approvals", "reject", id) + f.sayso(0, "decisions", "show") + f.sayso(0, "decisions", "export", "--format", "csv")
		if f.holds(out, `\x1b[2J\u202e`); strings.ContainsAny(out, "\x1b\u202e\u009b") {
			f.Errorf("raw text got through: %q", out)
		}
	})

	f.test("the inbox needs a terminal", func(f *fixture) {
		f.holds(f.sayso(1, "approvals", "inbox"), "approvals watch")
	})

	f.test("watch rides out a restart without repeating itself", func(f *fixture) {
		first := f.ask(`{"replicas":4}`)
		next := f.follow("approvals", "watch")
		f.holds(next(), first, "pending")
		second := f.ask(`{"replicas":5}`)
		f.holds(next(), second, "pending")
		f.server.Restart()
		f.sayso(0, "approvals", "reject", first)
		f.holds(next(), first, "rejected by approver-1")
	})
}
