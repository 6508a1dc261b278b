//go:build e2e

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

func TestSignIn(t *testing.T) {
	w := newWorld(t)

	t.Run("by token, and out again", func(t *testing.T) {
		b := newTab(t)
		b.open(w.URL)
		b.paste("[name=token]", w.agent)
		b.press(kb.Enter)
		b.see("[role=alert]", "cannot sign in")

		b.paste("[name=token]", " "+w.approver+" ")
		b.press(kb.Enter)
		b.see(".me", "approver-1")
		if stored := eval[string](b, `JSON.stringify(localStorage)`); strings.Contains(stored, w.approver) {
			t.Error("the page keeps the token")
		}
		if cookie := eval[string](b, `document.cookie`); cookie != "" {
			t.Errorf("scripts can read the cookie %q", cookie)
		}
		run(b, chromedp.Reload())
		b.click("[aria-label='Sign out']", "")
		b.see("h1", "Sign in")
	})

	t.Run("by link, once", func(t *testing.T) {
		link := w.link(t, w.approver)
		b := newTab(t)
		b.open(link)
		b.see(".me", "approver-1")
		if address := run(b, chromedp.Location()); strings.Contains(address, "signin") {
			t.Errorf("the code stays in the address: %s", address)
		}
		b.click("[aria-label='Sign out']", "")
		b.see("h1", "Sign in")
		eval[chromedp.Void](b, `location.href = %s`, link)
		b.see("[role=alert]", "has been used")
	})

	t.Run("a viewer gets no inbox, and is signed out when revoked", func(t *testing.T) {
		viewer := w.mint(t, saysov1.Role_ROLE_VIEWER, &saysov1.Caller{Name: "viewer-1"})
		b := w.signIn(t, viewer.GetSecret())
		b.see("h1", "Decisions")
		if pages := b.text("nav"); strings.Contains(pages, "Inbox") || strings.Contains(pages, "Grants") {
			t.Errorf("a viewer is offered %q", pages)
		}
		must(w.tokens.Revoke(as(t, w.AdminToken), &saysov1.RevokeRequest{Id: viewer.GetToken().GetId()}))(t)
		b.visit("policy")
		b.see("[role=alert]", "Your sign-in has ended")
	})
}
