//go:build e2e

package browser

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

var (
	screenshot = flag.String("screenshot", "", "write the README's picture of the inbox to this file")
	album      = flag.String("album", "", "write a picture of every stop of the tour into this folder")
)

// TestTour visits every page with a morning's work on it, on a desktop and on a phone.
func TestTour(t *testing.T) {
	w := newWorld(t)
	w.morning(t)
	b := w.signIn(t, w.approver)
	stops := []struct {
		name  string
		reach func()
	}{
		{"inbox", func() { b.visit("inbox?all"); b.see(".row", "helm upgrade") }},
		{"card", func() { b.click(".row", "helm upgrade"); b.card("1 of 2"); b.see(".timeline", "") }},
		{"diff", func() { b.press("k"); b.card("ALTER TABLE"); b.see(".timeline", "") }},
		{"grant", func() { b.press("g"); b.see(".option", "This session") }},
		{"edit", func() { b.press(kb.Escape); b.card(""); b.press("e"); b.see("textarea", "") }},
		{"decisions", func() { b.visit("decisions"); b.see(".decision", ""); b.see(".legend", "") }},
		{"decision", func() { b.click(".decision", "git log"); b.see("dialog .timeline", "") }},
		{"policy", func() {
			b.visit("policy")
			b.click(".rules summary", "team.release")
			b.paste("[name=command]", "git commit -am wip && git push --force origin main")
			b.see(".verdict", "")
		}},
		{"grants", func() { b.visit("grants"); b.see("td", "") }},
		{"suggestions", func() { b.visit("suggestions"); b.see(".suggestion", "seedctl") }},
		{"report", func() { b.visit("report"); b.see("td", "seedctl") }},
	}
	for _, screen := range []struct {
		name, scheme  string
		width, height int64
	}{{"light", "light", 1440, 860}, {"dark", "dark", 1440, 860}, {"phone", "light", 375, 740}} {
		if screen.scheme == "dark" && *album == "" {
			continue
		}
		run(b, chromedp.EmulateViewport(screen.width, screen.height, chromedp.EmulateScale(scaleFactor())))
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		}))(t)
		for _, stop := range stops {
			stop.reach()
			b.point(0, 0)
			b.inspect(screen.name + "-" + stop.name)
			if *album != "" {
				b.photograph(filepath.Join(*album, screen.name+"-"+stop.name+".png"))
			}
			if *screenshot != "" && screen.name == "light" && stop.name == "card" {
				b.photograph(*screenshot)
			}
		}
	}
}

func scaleFactor() float64 {
	if *screenshot != "" {
		return 2
	}
	return 1
}

// inspect fails the test if a page scrolls sideways, or has a control with no name for a screen reader.
func (b *tab) inspect(name string) {
	b.t.Helper()
	const faults = `[
		...[...document.querySelectorAll("html, main, .card-body, .answers, .dialog-body")].filter((e) => e.scrollWidth > e.clientWidth),
		...[...document.querySelectorAll("a, button, summary")].filter((e) => !e.textContent.trim() && !e.ariaLabel),
		...[...document.querySelectorAll("input, select, textarea")].filter((e) => !e.labels.length && !e.ariaLabel),
	].map((e) => e.cloneNode().outerHTML)`
	for _, element := range eval[[]string](b, faults) {
		b.t.Errorf("%s: too wide or without a name: %s", name, element)
	}
}

func (b *tab) photograph(path string) {
	b.t.Helper()
	b.until(`document.getAnimations().length === 0`)
	if err := os.WriteFile(path, run(b, chromedp.CaptureScreenshot()), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

// morning fills the record and the inbox.
func (w *world) morning(t *testing.T) {
	t.Helper()
	sessions := 0
	answer := func(command string, req *saysov1.ResolveRequest) {
		call := shell(command)
		sessions++
		call.SessionId += strconv.Itoa(sessions)
		d := w.check(t, call)
		if req.Id, req.Channel = d.GetApprovalId(), "terminal"; req.Id == "" {
			t.Fatalf("nobody is asked about %q: %v", command, d)
		}
		must(w.approvals.Resolve(as(t, w.colleague), req))(t)
		w.check(t, call)
	}
	yes := saysov1.Resolution_RESOLUTION_APPROVE
	for range 3 {
		answer("seedctl load fixtures", &saysov1.ResolveRequest{Resolution: yes})
		answer("npm install left-pad", &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: "We vendor our dependencies. Use String.padStart."})
	}
	answer("shopctl cache warm --region eu", &saysov1.ResolveRequest{Resolution: yes, Grant: &saysov1.GrantTerms{Session: true}})
	for _, command := range []string{
		"git status", "ls src", "grep -rn refund src", "cat README.md", "terraform apply", "git log", "cat .env",
		"go test ./...", "git diff --stat", "git push --force origin main", "git commit -am 'Retry failed refunds'", "go build ./...",
	} {
		w.check(t, shell(command))
	}

	arguments := func(tool string, values map[string]string) *saysov1.ToolCall {
		call := shell("")
		call.Tool, call.Arguments = tool, string(must(json.Marshal(values))(t))
		return call
	}
	migration := arguments("Edit", map[string]string{
		"file_path":  workspace + "/db/migrations/0042_refunds.sql",
		"old_string": "ALTER TABLE refunds\n  ADD COLUMN attempts integer;\n",
		"new_string": "ALTER TABLE refunds\n  ADD COLUMN attempts integer NOT NULL DEFAULT 0,\n  DROP COLUMN legacy_status;\n",
	})
	release := arguments("Bash", map[string]string{
		"command":     "helm upgrade shop ./chart -n production --set tag=2.14 &&\ncurl -X POST https://status.example.com/deploys/2.14",
		"description": "Roll out the refund fix and announce it",
	})
	release.Subagent = "release"
	for i, call := range []*saysov1.ToolCall{
		migration, release,
		shell("rm -r /srv/cache/assets /srv/cache/pages /srv/cache/search"),
		shell("curl -X POST https://api.example.com/v1/refunds -d @refund.json"),
		scale(`{"service":"checkout","replicas":20}`),
	} {
		w.ask(t, call)
		id := w.pending(t, i+1)[i].GetId()
		if call == release {
			must(w.approvals.Resolve(as(t, w.colleague), &saysov1.ResolveRequest{Id: id, Resolution: yes, Channel: "terminal"}))(t)
		}
	}
	w.review(t, shell("cat docs/pricing.md"), "CONFIDENTIAL: prices for next year")
	w.pending(t, 6)
}
