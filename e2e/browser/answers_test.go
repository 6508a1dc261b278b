//go:build e2e

package browser

import (
	"strings"
	"testing"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// TestAnswers gives each answer and checks what the waiting agent receives.
func TestAnswers(t *testing.T) {
	w := newWorld(t)
	shared := w.signIn(t, w.approver)
	step := func(name string, test func(t *testing.T, b *tab)) {
		if !t.Run(name, func(t *testing.T) { test(t, &tab{t, shared.ctx}) }) {
			t.FailNow() // The next step would find this one's card in front.
		}
		shared.see(".empty", "Nothing is waiting")
	}

	step("approve", func(t *testing.T, b *tab) {
		call := w.ask(t, scale(`{"service":"first"}`))
		b.card("Scaling changes what the cluster costs.")
		b.until(`document.title === "(1) sayso"`)
		b.click(".answers button", "Approve")
		d := call.expect(t, allow, "")
		if a := d.GetAnswers()[0]; a.GetBy().GetUser() != "approver-1" || a.GetChannel() != "dashboard" {
			t.Errorf("the answer is recorded as %v", a)
		}
		b.until(`document.title === "sayso"`)
	})

	step("approve with a note, which is never cut", func(t *testing.T, b *tab) {
		call := w.ask(t, scale(`{"service":"noted"}`))
		b.card("noted")
		b.press("n")
		b.paste("[name=note]", strings.Repeat("x", 2001))
		b.send()
		b.see("[role=alert]", "The limit is 2,000")
		b.paste("[name=note]", "Scale it back tonight.")
		b.send()
		call.expect(t, allow, "Scale it back tonight.")
	})

	step("edit", func(t *testing.T, b *tab) {
		call := w.ask(t, scale(`{"z":9007199254740993,"replicas":20,"banner":"a\r\nb","service":"web"}`))
		b.card("9007199254740993")
		b.press("e")
		b.paste("[name=argument-replicas]", "three")
		b.send()
		b.see("[role=alert]", "not valid JSON")
		b.paste("[name=argument-replicas]", "500")
		b.send()
		b.see("[role=alert]", "at most 50 replicas")
		b.paste("[name=argument-replicas]", "3")
		b.paste("[name=argument-service]", `the "web" tier`)
		b.send()
		want := `{"z":9007199254740993,"replicas":3,"banner":"a\r\nb","service":"the \"web\" tier"}`
		if got := call.expect(t, rewrite, "replicas").GetArguments(); got != want {
			t.Errorf("it runs with %s, want %s", got, want)
		}
	})

	step("reject", func(t *testing.T, b *tab) {
		call := w.ask(t, scale(`{"service":"refused"}`))
		b.card("refused")
		b.press("x")
		call.expect(t, deny, "approver-1")
	})

	step("reject with a reason, as a hold", func(t *testing.T, b *tab) {
		call := w.ask(t, scale(`{"service":"held"}`))
		b.card("held")
		b.press("r", "Use the autoscaler")
		b.see(".card .badge", "held")
		if _, err := w.resolve(t, w.AdminToken, b.front(), saysov1.Resolution_RESOLUTION_APPROVE); err == nil {
			t.Error("somebody approved while the reason was typed")
		}
		b.press(" instead.")
		b.send()
		call.expect(t, deny, "Use the autoscaler instead.")
	})

	step("a reason that comes after its hold is still taken", func(t *testing.T, b *tab) {
		call := w.ask(t, scale(`{"service":"late"}`))
		b.card("late")
		id := b.front()
		b.press("r", "Too slow")
		b.see(".card .badge", "held")
		must(w.resolve(t, w.approver, id, saysov1.Resolution_RESOLUTION_REJECT))(t)
		call.expect(t, deny, "")
		b.see(".card .badge", "rejected")
		b.send()
		b.see(".toast", "late")
		a := must(w.approvals.Get(as(t, w.approver), &saysov1.ApprovalServiceGetRequest{Id: id}))(t).GetApproval()
		if got := a.GetAnswers()[0].GetText(); got != "Too slow" {
			t.Errorf("the reason is %q", got)
		}
	})

	step("a result held for review", func(t *testing.T, b *tab) {
		call := w.review(t, shell("cat plan.txt"), "CONFIDENTIAL: the plan")
		b.card("CONFIDENTIAL: the plan")
		b.press("e")
		b.paste("[name=result]", "A summary.")
		b.send()
		if got := call.expect(t, rewrite, "").GetResult().GetParts()[0].GetText(); got != "A summary." {
			t.Errorf("the model gets %q", got)
		}
	})

	step("grant a pattern, then revoke it", func(t *testing.T, b *tab) {
		first := w.ask(t, scale(`{"service":"one"}`))
		b.card("one")
		second := w.ask(t, scale(`{"service":"two"}`))
		b.until(`document.title === "(2) sayso"`)
		offers := must(w.approvals.Get(as(t, w.approver), &saysov1.ApprovalServiceGetRequest{Id: b.front()}))(t).GetApproval().GetOffers()
		pattern := offers[len(offers)-1].GetDescription()
		b.press("g")
		b.click(".option", pattern)
		b.click(".option", "1 hour")
		b.click(".answers button", "Approve and grant")
		first.expect(t, allow, "")
		second.expect(t, allow, "")
		b.until(`document.title === "sayso"`)

		b.visit("grants")
		b.see("td", pattern)
		b.click("button", "Revoke")
		b.see(".badge", "revoked")
		b.visit("inbox")
		third := w.ask(t, scale(`{"service":"three"}`))
		b.card("three")
		b.press("x")
		third.expect(t, deny, "")
	})

	t.Run("quorum", func(t *testing.T) {
		b := &tab{t, shared.ctx}
		call := w.ask(t, shell("helm upgrade shop ./chart"))
		b.card("0 of 2 from release")
		b.press("a")
		b.see(".quorum", "1 of 2")
		b.see(".standing", "It waits for others")
		if b.count(".answers .primary") > 0 {
			t.Error("one person is offered a second vote")
		}
		must(w.resolve(t, w.colleague, b.front(), saysov1.Resolution_RESOLUTION_APPROVE))(t)
		call.expect(t, allow, "")
		b.see(".quorum", "2 of 2")
	})
}
