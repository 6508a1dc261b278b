package decision

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

// tamper changes the file behind the store's back.
func (f *fixture) tamper(statements string) {
	f.tb.Helper()
	db := must(sql.Open("sqlite", filepath.Join(f.dir, sqlite.File)))(f.tb)
	defer db.Close()
	must(db.Exec(statements))(f.tb)
}

func nth(table, n string) string {
	return "(SELECT stamp FROM " + table + " ORDER BY stamp LIMIT 1 OFFSET " + n + ")"
}

func TestVerifyFindsTampering(t *testing.T) {
	for name, c := range map[string]struct{ statements, want string }{
		"a changed record": {"UPDATE decisions SET data = CAST(replace(CAST(data AS TEXT), 'Message', 'Massage') AS BLOB) WHERE stamp = " + nth("decisions", "50"), "changed or reordered"},
		"a ruined record":  {"UPDATE decisions SET data = x'ffff' WHERE stamp = " + nth("decisions", "50"), "changed or reordered"},
		"swapped records": {"CREATE TEMP TABLE two AS SELECT * FROM decisions ORDER BY stamp LIMIT 2 OFFSET 5;" +
			"UPDATE decisions SET data = (SELECT data FROM two WHERE two.stamp != decisions.stamp) WHERE stamp IN (SELECT stamp FROM two)", "changed or reordered"},
		"a removed record":   {"DELETE FROM decisions WHERE stamp = " + nth("decisions", "50"), "were removed"},
		"the oldest removed": {"DELETE FROM decisions WHERE stamp = " + nth("decisions", "0"), "were removed"},
		"the newest removed": {"DELETE FROM decisions WHERE stamp = " + nth("decisions", "119"), "were removed"},
		"an inserted record": {"INSERT INTO decisions SELECT stamp - 1, data FROM decisions ORDER BY stamp LIMIT 1", "now there are"},
		"a removed seal":     {"DELETE FROM seals WHERE stamp = " + nth("seals", "1"), "does not follow"},
		"the oldest seal":    {"DELETE FROM seals WHERE stamp = " + nth("seals", "0"), "does not follow"},
		"all seals removed":  {"DELETE FROM seals", "does not follow"},
		"a ruined seal":      {"UPDATE seals SET data = x'00' WHERE stamp = " + nth("seals", "1"), "is damaged"},
		"a changed index":    {`UPDATE seals SET data = replace(data, '"terms":[', '"terms":[1,')`, "summary was changed"},
		"the state removed":  {"DELETE FROM items", "is ahead"},
		"the state ruined":   {"UPDATE items SET value = '{}'", "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 0)
			f.fill(120)
			f.sealSmall()
			before := f.verify("")
			if len(before.GetProblems()) > 0 || before.GetSealed() != 120 {
				t.Fatalf("beforehand: %v", before)
			}
			f.tamper(c.statements)
			if problems := strings.Join(f.verify("").GetProblems(), "\n"); !strings.Contains(problems, c.want) {
				t.Errorf("got %q, want %q", problems, c.want)
			}
			if listed := len(f.all(&listRequest{}, nil)); listed < 119 {
				t.Errorf("only %d decisions can still be listed", listed)
			}
		})
	}
}

// Whoever can write to the store can seal a changed record anew. Only an anchor that is kept elsewhere shows that.
func TestAnAnchorFindsARewrittenChain(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(10)
	f.seal()
	anchor := f.verify("").GetHead()
	f.fill(60)
	f.sealSmall()
	f.fill(3)
	report := f.verify(" " + strings.ToUpper(anchor) + "\r\n")
	equal(t, "problems", report.GetProblems(), []string{})
	equal(t, "sealed and not", []int64{report.GetSealed(), report.GetUnsealed()}, []int64{70, 3})

	_ = f.Close()
	f.tamper("DELETE FROM seals; DELETE FROM items; DELETE FROM decisions WHERE stamp = " + nth("decisions", "4"))
	f.Store = must(sqlite.Open(t.Context(), sqlite.Config{Dir: f.dir}))(t)
	f.sealSmall()
	equal(t, "problems without the anchor", f.verify("").GetProblems(), []string{})
	if problems := f.verify(anchor).GetProblems(); len(problems) != 1 || !strings.Contains(problems[0], "does not pass through the anchor") {
		t.Errorf("got %q", problems)
	}
}
