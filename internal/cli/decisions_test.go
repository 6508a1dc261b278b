package cli

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestDecisions(t *testing.T) {
	f := newFixture(t)
	f.Setenv("SAYSO_TOKEN", f.server.AdminToken)
	f.holds(f.sayso(1, "decisions", "show"), "nothing has been decided")
	var ids []string
	for i := range 60 {
		ids = append(ids, f.call("Bash", fmt.Sprintf(`{"command":"echo %d"}`, i)).Detail.GetId())
	}
	ids = append(ids, f.call("Bash", `{"command":"=1+1; cat .env"}`).Detail.GetId())
	denied := ids[len(ids)-1]

	f.test("list", func(f *fixture) {
		if got := f.column(f.sayso(0, "decisions", "list", "--json", "--limit", "0", "--oldest-first"), "id"); !slices.Equal(got, ids) {
			f.Errorf("listed %v, want %v", got, ids)
		}
		for _, filter := range [][]string{{"--limit", "1"}, {"--verdict", "DENY", "--since", "1h"}, {"--search", ".ENV", "--by", "rule"}} {
			if got := f.column(f.sayso(0, append([]string{"decisions", "list", "--json"}, filter...)...), "id"); !slices.Equal(got, []string{denied}) {
				f.Errorf("%v lists %v, want %s", filter, got, denied)
			}
		}
		f.holds(f.sayso(0, "decisions", "list"), "VERDICT", "deny", "echo 59")
		f.holds(f.sayso(2, "decisions", "list", "--verdict", "maybe"), "allow, rewrite, deny, ask")
	})

	f.test("show", func(f *fixture) {
		f.holds(f.sayso(0, "decisions", "show", denied[:len(denied)-1]), denied, "Verdict    deny", "The model was told")
	})

	f.test("export", func(f *fixture) {
		rows, err := csv.NewReader(strings.NewReader(f.sayso(0, "decisions", "export", "--format", "csv"))).ReadAll()
		if err != nil || len(rows) != len(ids)+1 {
			f.Fatalf("got %d rows, %v", len(rows), err)
		}
		if got := rows[len(ids)][slices.Index(rows[0], "call")]; got != "'=1+1; cat .env" {
			f.Errorf("the formula is exported as %q", got)
		}
		if got := f.column(f.sayso(0, "decisions", "export"), "id"); !slices.Equal(got, ids) {
			f.Errorf("exported %v", got)
		}
	})

	f.test("verify", func(f *fixture) {
		f.holds(f.sayso(0, "decisions", "verify"), "Records checked")
		f.sayso(1, "decisions", "verify", "--anchor", strings.Repeat("ab", 32))
	})

	f.test("watch resumes from a cursor", func(f *fixture) {
		cursors := f.column(f.sayso(0, "decisions", "list", "--json", "--limit", "2"), "cursor")
		next := f.follow("decisions", "watch", "--json", "--cursor", cursors[1])
		f.holds(next(), denied)
		id := f.call("Bash", `{"command":"ls"}`).Detail.GetId()
		f.holds(next(), id)
	})

	f.test("login", testLogin)

	f.server.Stop()
	f.holds(f.sayso(1, "decisions", "list"), f.server.Addr, "sayso serve")
}

func testLogin(f *fixture) {
	f.Setenv("SAYSO_ADDR", "")
	f.Setenv("SAYSO_TOKEN", "")
	login := []string{"login", "--addr", f.server.Addr}
	f.holds(f.pipe("", 1, login...), "no token")
	f.holds(f.pipe("wrong\n", 1, login...), "did not accept")
	f.holds(f.pipe(f.server.Agent("agent-2"), 1, login...), "can only ask")
	f.holds(f.pipe("\uFEFF"+f.server.Approver("approver-2", "ops")+"\r\n", 0, login...), "as approver-2 (approver; groups ops)")
	f.holds(f.sayso(0, "login", "--status"), "approver-2")
	f.holds(f.sayso(0, "open", "--print"), f.server.URL)
	f.sayso(0, "logout")
	f.holds(f.sayso(1, "approvals", "list", "--addr", f.server.Addr), "sayso login")
}
