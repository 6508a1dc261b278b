//go:build e2e

package browser

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
)

func TestExamplePage(t *testing.T) {
	files := http.FileServer(http.Dir(filepath.Join(testenv.Root(t), "docs", "examples")))
	allowed, other := httptest.NewServer(files), httptest.NewServer(files)
	t.Cleanup(allowed.Close)
	t.Cleanup(other.Close)
	w := newWorld(t, "--allow-origin", allowed.URL)
	watchFrom := func(b *tab, site *httptest.Server) {
		b.open(site.URL + "/inbox.html")
		b.paste("[name=server]", w.URL)
		b.paste("[name=token]", w.approver)
		b.click("button", "Watch")
	}

	b := newTab(t)
	watchFrom(b, allowed)
	b.see("[role=status]", "Watching")
	call := w.ask(t, scale(`{"service":"<b>web</b>"}`))
	b.see("li pre", "<b>web</b>")
	b.click("li button", "Approve")
	call.expect(t, allow, "")
	b.see("li output", "approved")

	watchFrom(b, other)
	b.see("[role=status]", "Reconnecting")
}
