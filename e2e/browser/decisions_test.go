//go:build e2e

package browser

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"google.golang.org/protobuf/encoding/protojson"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// listed waits until the page lists exactly these decisions, which are given oldest first.
func (b *tab) listed(ids []string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(".decision")].map((e) => e.dataset.id).reverse().join() === %s`, strings.Join(ids, ","))
}

// download clicks a button and returns the file that the browser saves.
func (b *tab) download(button, name string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir,
	})
	if err != nil {
		b.t.Fatal(err)
	}
	b.click("button", button)
	var content []byte
	testenv.Eventually(b.t, "the download of "+name, func() bool {
		content, _ = os.ReadFile(filepath.Join(dir, name))
		return len(content) > 0
	})
	return string(content)
}

func TestRestartLosesNothing(t *testing.T) {
	w := newWorld(t)
	var ids []string
	decide := func() {
		for range 3 {
			ids = append(ids, w.check(t, shell(fmt.Sprint("echo ", len(ids)))).GetId())
		}
	}
	decide()
	stays := w.check(t, scale(`{"service":"stays"}`))
	goes := w.check(t, scale(`{"service":"goes"}`))
	ids = append(ids, stays.GetId(), goes.GetId())
	b := w.signIn(t, w.approver)
	b.visit("decisions")
	b.listed(ids)
	decide()
	b.listed(ids)
	b.until(`document.title === "(2) sayso"`)

	// The page is kept from reconnecting until there is something to miss.
	eval[chromedp.Void](b, `window.realFetch = fetch; window.fetch = () => Promise.reject(new TypeError("offline")); undefined`)
	w.Restart()
	b.see(".live", "Reconnecting")
	b.see(".offline", "Reconnecting")
	decide()
	must(w.resolve(t, w.colleague, goes.GetApprovalId(), saysov1.Resolution_RESOLUTION_REJECT))(t)
	eval[chromedp.Void](b, `window.fetch = realFetch; undefined`)
	b.listed(ids)
	b.until(`document.title === "(1) sayso"`)
	decide()
	b.listed(ids)

	b.visit("inbox")
	b.card("stays")
	b.press("a")
	w.ask(t, scale(`{"service":"stays"}`)).expect(t, allow, "")
}

func TestDecisions(t *testing.T) {
	w := newWorld(t)
	var ids []string
	for i := range 120 {
		ids = append(ids, w.check(t, shell(fmt.Sprint("echo ", i))).GetId())
	}
	denied := w.check(t, shell("terraform apply")).GetId()
	rewritten := w.check(t, shell("git log")).GetId()
	const formula = `=HYPERLINK("x", "a,b"); terraform apply`
	ids = append(ids, denied, rewritten, w.check(t, shell(formula)).GetId())
	shared := w.signIn(t, w.approver)
	step := func(name, page string, test func(t *testing.T, b *tab)) {
		t.Run(name, func(t *testing.T) {
			b := &tab{t, shared.ctx}
			b.point(0, 0)
			b.visit(page)
			test(t, b)
		})
	}

	step("pages and charts", "decisions", func(_ *testing.T, b *tab) {
		b.listed(ids[len(ids)-50:])
		b.see(".legend", "120 allowed")
		b.see(".ranking", "team.no_prod_apply")
		b.click("button", "Show older")
		b.listed(ids[len(ids)-100:])
		b.click("button", "Show older")
		b.listed(ids)
	})

	step("search, before and after, timeline", "decisions?verdict=VERDICT_REWRITE", func(_ *testing.T, b *tab) {
		b.listed([]string{rewritten})
		b.press("j", kb.Enter)
		b.see("dialog ins", "-n 20")
		b.see("dialog .timeline", "terraform apply")
		b.see("dialog .timeline [aria-current]", "git log")
		b.press(kb.Escape)
		b.click("button", "Clear")
		b.paste("[name=search]", "ECHO 117")
		b.listed(ids[117:118])
	})

	step("export", "decisions?phase=PHASE_CALL", func(t *testing.T, b *tab) {
		var exported []string
		for line := range strings.Lines(b.download("JSON Lines", "sayso-decisions.jsonl")) {
			d := &saysov1.Decision{}
			if err := protojson.Unmarshal([]byte(line), d); err != nil {
				t.Fatal(err)
			}
			exported = append(exported, d.GetId())
		}
		if !slices.Equal(exported, ids) {
			t.Errorf("exported %d decisions, want all %d, oldest first", len(exported), len(ids))
		}
		rows := must(csv.NewReader(strings.NewReader(b.download("CSV", "sayso-decisions.csv"))).ReadAll())(t)
		if title := rows[len(rows)-1][slices.Index(rows[0], "title")]; len(rows) != len(ids)+1 || title != "'"+formula {
			t.Errorf("%d rows, the last with the title %q", len(rows), title)
		}
	})

	step("no row moves under the pointer", "decisions?verdict=VERDICT_DENY&search=pipeline", func(t *testing.T, b *tab) {
		b.point(b.locate(".decision", "terraform apply"))
		shown := b.count(".decision")
		w.check(t, shell("terraform apply -auto-approve"))
		b.see("button", "Show 1 new")
		if now := b.count(".decision"); now != shown {
			t.Errorf("the list went from %d to %d rows", shown, now)
		}
		b.point(0, 0)
		b.see(".decision", "-auto-approve")
	})

	step("a flood keeps the list short", "decisions?search=flood", func(t *testing.T, b *tab) {
		b.see(".empty", "No decision matches")
		var flood []string
		for i := range 600 {
			flood = append(flood, w.check(t, shell(fmt.Sprint("echo flood ", i))).GetId())
		}
		b.listed(flood[100:])
	})
}
