//go:build e2e

package browser

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// front returns the id of the card in front.
func (b *tab) front() string {
	b.t.Helper()
	return eval[string](b, `document.querySelector(".card").dataset.id`)
}

// strayA presses A with the marks of a press that was meant for something else.
func (b *tab) strayA(at time.Time, repeat bool) {
	b.t.Helper()
	must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Key: "a", Code: "KeyA", Text: "a", AutoRepeat: &repeat,
		Timestamp: input.TimeSinceEpoch(float64(at.UnixMilli()) / 1000),
	}))(b.t)
}

// Each stray press here would approve. The cards are then rejected, which shows that none did.
func TestStrayPressesAnswerNothing(t *testing.T) {
	w := newWorld(t)
	b := w.signIn(t, w.approver)
	b.see(".empty", "Nothing is waiting")
	beforeArrival := time.Now()
	first := w.ask(t, scale(`{"service":"first"}`))
	b.card("first")
	b.strayA(beforeArrival, false)
	b.card("first")
	b.strayA(time.Now(), true)
	x, y := b.locate(".answers button", "Approve")
	run(b, chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.click(".answers button", "Add note")
	x, y = b.locate(".answers button", "Approve with note")
	run(b, chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.click(".answers button", "Cancel")

	second := w.ask(t, scale(`{"service":"second"}`))
	b.until(`document.title === "(2) sayso"`)
	b.card("first") // An arrival takes nobody's place.
	b.press("x")
	first.expect(t, deny, "")

	// A card that is settled elsewhere stays in front without its buttons, and typing goes on in its field.
	b.card("second")
	third := w.ask(t, scale(`{"service":"third"}`))
	b.see(".row:not(.settled) + .row", "")
	b.press("n")
	b.strayA(time.Now(), true) // A key that is still down types nothing into the form.
	b.press("Fine, but")
	must(w.resolve(t, w.colleague, b.front(), saysov1.Resolution_RESOLUTION_REJECT))(t)
	second.expect(t, deny, "")
	b.see(".standing", "approver-2 rejected")
	b.press(" just a moment")
	if got := eval[string](b, `document.activeElement.value`); got != "Fine, but just a moment" {
		t.Errorf("the field holds %q", got)
	}
	b.press(kb.Escape)
	b.card("second")
	if n := b.count(".answers button"); n > 0 {
		t.Errorf("a settled card has %d buttons", n)
	}
	b.press("a", "j")
	b.card("third")
	b.press("x")
	third.expect(t, deny, "")
}

// A headless window is never hidden and has no desktop, so the test stands in for both.
func TestHiddenTab(t *testing.T) {
	w := newWorld(t)
	first := w.ask(t, scale(`{"service":"first"}`))
	b := w.signIn(t, w.approver)
	b.card("first")
	setHidden := func(hidden bool) {
		eval[chromedp.Void](b, `Object.defineProperty(document, "hidden", {value: %s, configurable: true});
			document.hasFocus = () => !document.hidden;
			document.dispatchEvent(new Event("visibilitychange"))`, hidden)
	}
	eval[chromedp.Void](b, `window.notified = [];
		window.Notification = class { static permission = "granted"; constructor(_, {body}) { notified.push(body) } close() {} }; 0`)
	setHidden(true)
	must(w.resolve(t, w.colleague, b.front(), saysov1.Resolution_RESOLUTION_APPROVE))(t)
	first.expect(t, allow, "")
	b.until(`document.title === "sayso"`)

	w.ask(t, shell("frobnicate second"))
	b.until(`document.title === "(1) sayso" && notified.join() === "frobnicate second"`)
	setHidden(false)
	b.card("frobnicate second")
}

func TestLinksAndPhone(t *testing.T) {
	w := newWorld(t)
	w.check(t, scale(`{"service":"first"}`))
	linked := w.check(t, scale(`{"service":"linked"}`)).GetApprovalId()
	b := w.signIn(t, w.approver)
	b.visit("inbox?id=" + linked)
	b.until(`document.querySelector(".card")?.dataset.id === %s`, linked)

	b.visit("inbox?id=unknown")
	b.see(".toast", "unknown")
	if b.count(".card") > 0 {
		t.Error("another card stands in for the one that the link names")
	}

	// The list covers the card, so no key answers it.
	run(b, chromedp.EmulateViewport(375, 740))
	b.visit("inbox")
	b.see(".inbox[data-armed] .row", "first")
	b.press("a")
	b.click(".row", "first")
	b.card("first")
	eval[chromedp.Void](b, `history.back()`)
	b.see(".row", "linked")
	w.pending(t, 2)
}

func TestALongPatchOfSeveralFiles(t *testing.T) {
	w := newWorld(t)
	patch := "*** Begin Patch\n*** Add File: db/migrations/1.sql\n" + strings.Repeat("+select 1;\n", 30) +
		"*** Update File: db/migrations/2.sql\n@@\n--- a comment\n+select 2;\n*** Delete File: db/migrations/0.sql\n*** End Patch"
	w.check(t, toolCall("", "apply_patch", string(must(json.Marshal(map[string]string{"input": patch}))(t))))
	b := w.signIn(t, w.approver)
	b.card("select 2")
	if added, removed := b.count(".line.added"), b.count(".line.removed"); added != 31 || removed != 1 {
		t.Errorf("%d lines are marked as added and %d as removed, want 31 and 1", added, removed)
	}
	b.see(".card-main > :first-child", "Why you are asked")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><a href="javascript:window.ran=1">x</a>`
	w := newWorld(t)
	arguments, _ := json.Marshal(map[string]string{"command": "frobnicate '" + markup + "' \u202egpj.exe", "description": markup, markup: markup})
	call := shell("")
	call.Arguments, call.Subagent, call.SessionId, call.Git = string(arguments), markup, markup, &saysov1.Git{Branch: markup}
	waiting := w.ask(t, call)

	b := w.signIn(t, w.approver)
	inert := func(place string) {
		t.Helper()
		b.see(place+" pre", markup)
		b.see(place+" mark.invisible", "U+202E")
		if eval[bool](b, `Boolean(window.ran) || document.body.textContent.includes("\u202e")`) ||
			b.count(`body script, img[src=x], a[href^=javascript]`) > 0 {
			t.Errorf("the call's text took effect in %s", place)
		}
	}
	b.card("the agent's claim")
	b.see(".claim pre", markup)
	b.see(".notice", "invisible or direction-changing")
	inert(".card")
	b.press("r")
	b.paste("[name=reason]", markup)
	b.send()
	waiting.expect(t, deny, "onerror")

	b.visit("decisions")
	b.click(".decision", "frobnicate")
	b.see("dialog .answer", markup)
	inert("dialog")
}
