package bridge_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/clients/bridge/onecli"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/oneclitest"
)

const (
	inbox = "https://mail.example/v1/messages"
	ttl   = 180 * time.Second
)

// poller starts a bridge with a trusted token.
func (w *world) poller(tb testing.TB, g *oneclitest.Gateway, cfg onecli.Config) (stop func()) {
	token := w.Mint(&saysov1.CreateRequest{Role: saysov1.Role_ROLE_AGENT, Caller: &saysov1.Caller{Name: "onecli"}, Trusted: true})
	cfg.Gate, cfg.URL, cfg.Key = w.client(tb, token.GetSecret()), g.URL, oneclitest.Key
	return background(tb, func(ctx context.Context, log *slog.Logger) error { cfg.Logger = log; return onecli.Run(ctx, cfg) })
}

// heard returns what an agent's model is told along with the result of a command.
func heard(t *testing.T, agent *sayso.Client, command, output string, failed bool) string {
	t.Helper()
	result := sayso.TextResult(output)
	result.IsError = failed
	call := sayso.Call{SessionID: "chat", Tool: "Bash", Arguments: fmt.Appendf(nil, `{"command":%q}`, command)}
	d := agent.CheckResult(t.Context(), call, result, sayso.Options{Seam: sayso.Seam{ReplaceResult: true, ShowReason: true, AddContext: true}})
	return must(d.Message, d.Err)(t)
}

func testOneCLIRules(t *testing.T, w *world) {
	g, agent := oneclitest.Start(t), w.client(t, w.Agent("mailer"))
	w.poller(t, g, onecli.Config{Agents: map[string]*saysov1.Caller{"id-group-1": {Name: "mailer"}}, OnlyListed: true})
	foreign, _ := g.Hold("group-2", "GET", inbox, ttl, nil)
	_, outcome := g.Hold("group-1", "GET", inbox, ttl, nil)
	want(t, receive(t, outcome), "approve")

	const reason = "Mail is archived"
	id, outcome := g.Hold("group-1", "DELETE", inbox+"/7", ttl, nil)
	want(t, receive(t, outcome), "deny")
	want(t, heard(t, agent, "make", "compile error", true), "!"+reason)
	want(t, heard(t, agent, "node mail.js", `{"error":"manual_approval_denied","approval_id":"`+id+`"}`, false), reason)

	_, outcome = g.Hold("group-1", "DELETE", "https://MAIL.example:443/v1/messages/8", ttl, nil)
	want(t, receive(t, outcome), "deny")
	want(t, heard(t, agent, "curl "+inbox, "[]", false), "!"+reason)
	want(t, heard(t, agent, "curl -f "+inbox, "curl: (22)", true), reason)
	want(t, heard(t, agent, "curl -f "+inbox, "curl: (22)", true), "!"+reason)

	_, outcome = g.Hold("group-1", "GET", inbox, ttl, map[string]any{"headers": 7})
	want(t, receive(t, outcome), "deny")
	if !g.Settle(foreign, "expired") {
		t.Error("another poller's request was decided")
	}
}

func testOneCLIPeople(t *testing.T, w *world) {
	const name = "assistant"
	g, agent := oneclitest.Start(t), w.client(t, w.Agent(name))
	stop := w.poller(t, g, onecli.Config{})

	_, outcome := g.Hold(name, "POST", inbox+"?to=team&access_token=abc&api%5Fkey=abd&x="+leaked, ttl, map[string]any{
		"headers":     map[string]string{"Cookie": "id=abe", "X-Goog-Api-Key": "abf", "Referer": "https://a.example/?sig=abg", "Accept": "text/plain"},
		"summary":     map[string]any{"action": "Send email", "details": []any{}},
		"bodyPreview": "To: team@example.com",
	})
	a := w.pending(t, name)
	want(t, a.String(), "Send email", "sends a POST to mail.example", "To: team@", "to=team", "text/plain", "!=abc", "!=abd", "!=abe", `!"abf`, "!=abg", "!"+leaked)
	stop() // The next start picks the approval up.
	w.approve(t, a)
	w.poller(t, g, onecli.Config{})
	want(t, receive(t, outcome), "approve")

	id, outcome := g.Hold(name, "POST", inbox, ttl, nil)
	w.reject(t, w.pending(t, name), "Ask the team first.")
	want(t, receive(t, outcome), "deny")
	want(t, heard(t, agent, "node mail.js", "403 approval_id "+id, true), "Ask the team first.")

	_, outcome = g.Hold(name, "POST", inbox, ttl, nil)
	a = w.pending(t, name)
	w.reject(t, a, "")
	want(t, receive(t, outcome), "deny")
	w.reject(t, a, "Typed late.")
	next := agent.CheckCall(t.Context(), sayso.Call{SessionID: "chat", Tool: "lookup"}, sayso.Options{Seam: sayso.Seam{AddContext: true}})
	want(t, next.Message, "Typed late.")

	// By the row, a second is left. The gateway waits longer, so that a slow machine cannot miss the deny.
	_, outcome = g.Hold("slow", "POST", inbox, ttl, map[string]any{"expiresAt": time.Now().Format(time.RFC3339)})
	want(t, receive(t, outcome), "deny")
}

func testOneCLIFaults(t *testing.T, w *world) {
	g := oneclitest.Start(t)
	answer := func(code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, code) }
	}
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	g.Fail(http.MethodGet, answer(429, ""), answer(200, "<html>"), drop, answer(200, `{"requests":[7,{"id":"gone"}]}`))
	w.poller(t, g, onecli.Config{})
	_, outcome := g.Hold("faulty", "GET", inbox, ttl, nil)
	want(t, receive(t, outcome), "approve")
	g.Fail(http.MethodPost, answer(502, ""), answer(429, ""), drop)
	_, outcome = g.Hold("faulty", "GET", inbox, ttl, nil)
	want(t, receive(t, outcome), "approve")

	// A gateway that restarts has forgotten its requests, so their cards go.
	id, _ := g.Hold("faulty", "POST", inbox, ttl, nil)
	a := w.pending(t, "faulty")
	g.Settle(id, "expired")
	g.Fail(http.MethodGet, answer(503, ""), answer(200, `{"requests":[]}`))
	g.Hold("faulty", "GET", inbox, ttl, nil)
	w.withdrawn(t, a)

	plain := w.client(t, w.Agent("untrusted"))
	want(t, fmt.Sprint(onecli.Run(t.Context(), onecli.Config{Gate: plain, URL: g.URL, Key: "oc_wrong"})), "401", "!oc_wrong")
	want(t, fmt.Sprint(onecli.Run(t.Context(), onecli.Config{Gate: plain, URL: g.URL, Key: "k", Agents: map[string]*saysov1.Caller{"a": {}}})), "--trusted")
}

func testNanoClaw(t *testing.T, w *world) {
	const name = "nano"
	g, l := oneclitest.Start(t), listen(t)
	w.poller(t, g, onecli.Config{NanoClaw: l})
	site := "http://" + l.Addr().String()
	poll := func(key, query string) string {
		return send(t.Context(), http.MethodGet, site+"/v1/approvals/pending"+query, key, "", nil)
	}
	decide := func(key, id, decision string) string {
		return send(t.Context(), http.MethodPost, site+"/api/approvals/"+id+"/decision", key, `{"decision":"`+decision+`"}`, nil)
	}

	// A question that names its approvers stays with them.
	payment, paid := g.Hold(name, "POST", "https://pay.example/charge", ttl, nil)
	a := w.pending(t, name)
	first, approved := g.Hold(name, "POST", inbox, ttl, nil)
	want(t, poll(oneclitest.Key, ""), first, `"timeoutSeconds":180`, "!"+payment)
	second, denied := g.Hold(name, "PUT", inbox, ttl, nil)
	want(t, poll(oneclitest.Key, "?exclude="+first), second, "!"+first)

	want(t, poll("oc_wrong", "")+decide("", first, "approve"), "401", "!200 ")
	want(t, decide(oneclitest.Key, payment, "approve"), "404")
	want(t, decide(oneclitest.Key, first, "always"), "422")
	want(t, decide(oneclitest.Key, first, "approve")+receive(t, approved), `200 {"success":true}approve`)
	want(t, decide(oneclitest.Key, first, "deny"), "404")
	want(t, decide(oneclitest.Key, second, "deny")+receive(t, denied), `200 {"success":true}deny`)
	w.approve(t, a)
	want(t, receive(t, paid), "approve")

	late, _ := g.Hold(name, "POST", inbox, ttl, nil)
	want(t, poll(oneclitest.Key, ""), late)
	g.Settle(late, "expired")
	want(t, decide(oneclitest.Key, late, "approve"), "410")

	var answers []bool
	for entry, err := range w.client(t, w.AdminToken).WatchDecisions(t.Context(), sayso.WatchOptions{FromStart: true}) {
		if e := must(entry, err)(t).Event; e.GetKind() == saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED {
			if answers = append(answers, e.GetAnswer().GetApproved()); len(answers) == 2 {
				break
			}
		}
	}
	want(t, fmt.Sprint(answers), "[true false]")
}

func oneCLIRestart(t *testing.T, w *world) func() {
	g := oneclitest.Start(t)
	w.poller(t, g, onecli.Config{})
	_, outcome := g.Hold("onecli-restart", "POST", inbox, ttl, nil)
	a := w.pending(t, "onecli-restart")
	return func() {
		w.approve(t, a)
		want(t, receive(t, outcome), "approve")
	}
}
