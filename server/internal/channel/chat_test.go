package channel_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/server"
	"github.com/sayso-gate/sayso/server/servertest"
)

// The chat users and rooms.
const (
	owner, finance, oncall, stranger = "101", "102", "103", "666"
	financeRoom                      = "-500"

	serviceToken = "t0ps3cret"
)

var rules = map[string]string{"team.rego": `package sayso.team

ask contains {"id": "refund", "reason": "Refunds cost money.", "approvers": ["finance"]} if input.action.name == "refund"

ask contains {"id": "page", "reason": "It wakes people.", "approvers": ["oncall"], "stand_in": "finance", "stand_in_after": "1s"} if input.action.name == "page"

ask contains {"id": "brief", "reason": "It cannot wait.", "timeout": "1h"} if input.action.name == "hurry"
`}

type office struct {
	*testing.T
	service
	srv   *servertest.Server
	agent *sayso.Client
}

func onBothServices(t *testing.T, redis bool, test func(o office, opts servertest.Options)) {
	for name, start := range map[string]func(*testing.T) service{"slack": newSlack, "telegram": newTelegram} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := office{T: t, service: start(t)}
			var log bytes.Buffer
			logger := slog.New(slog.NewTextHandler(&log, nil))
			t.Cleanup(func() {
				if t.Failed() || strings.Contains(log.String(), serviceToken) {
					t.Errorf("the log, which must not hold the token:\n%s", &log)
				}
			})
			opts := servertest.Options{Policy: rules, Configure: func(cfg *server.Config) {
				cfg.Logger = logger
				o.configure(cfg, server.Chat{
					People: []server.ChatPerson{{ID: owner, User: "owner"}, {ID: finance, User: "finance-1", Groups: []string{"finance"}}, {ID: oncall, User: "oncall-1", Groups: []string{"oncall"}}},
					Rooms:  []server.ChatRoom{{ID: financeRoom, Group: "finance"}},
				})
			}}
			if redis {
				opts.RedisURL = redistest.Start(t).URL
			}
			o.srv = servertest.Start(t, opts)
			o.agent = dial(t, o.srv)
			test(o, opts)
		})
	}
}

func dial(t *testing.T, srv *servertest.Server) *sayso.Client {
	client, err := sayso.Dial(sayso.Config{Addr: srv.Addr, Token: srv.Token(saysov1.Role_ROLE_AGENT, &saysov1.Caller{Name: "agent", User: "owner"})})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func shell(command string) sayso.Call {
	arguments, _ := json.Marshal(object{"command": command})
	return sayso.Call{SessionID: "s", Tool: "Bash", Arguments: arguments, Cwd: "/home/dev/project"}
}

func tool(name string) sayso.Call { return sayso.Call{SessionID: "s", Server: "ops", Tool: name} }

var seam = sayso.Seam{ShowReason: true, AddContext: true}

// ask starts a call, and returns what waits for its decision and checks it.
func (o office) ask(call sayso.Call) func(allowed bool, text string) {
	decided := make(chan sayso.Decision, 1)
	go func() { decided <- o.agent.CheckCall(o.Context(), call, sayso.Options{Seam: seam, Wait: time.Minute}) }()
	return func(allowed bool, text string) {
		o.Helper()
		if d := <-decided; d.Allowed() != allowed || !strings.Contains(d.Message, text) {
			o.Fatalf("got %+v, want allowed=%t with %q", d, allowed, text)
		}
	}
}

func (o office) leave(call sayso.Call) sayso.Decision {
	return o.agent.CheckCall(o.Context(), call, sayso.Options{Seam: seam, Wait: sayso.NoWait})
}

func (o office) click(user string, on post, label string) { o.press(user, on, on.buttons[label]) }

func TestAnswers(t *testing.T) {
	onBothServices(t, false, func(o office, _ servertest.Options) {
		w := o.wall()
		hostile := "npm install a && echo '<!channel> <b>@everyone</b> ``` \x1b[2J'"
		decided := o.ask(shell(hostile))
		card := w.card(owner, `<!channel> <b>@everyone</b> `+"```"+` \x1b[2J`)
		o.click(stranger, card, "Approve")
		w.notice("not an approver")
		o.click(finance, card, "Approve")
		w.notice("yours to see")
		o.press(owner, card, "approve:nonsense")
		w.notice("not one of")
		o.click(owner, card, "Approve")
		decided(true, "")
		if settled := w.card(owner, "npm install a", "Approved by owner"); len(settled.buttons) > 0 {
			o.Errorf("a settled card has buttons: %v", settled.buttons)
		}
		o.click(owner, card, "Reject")
		w.notice("already approved by owner")

		decided = o.ask(shell("npm install b"))
		o.click(owner, w.card(owner, "npm install b"), "Approve for this session")
		decided(true, "")
		o.ask(shell("npm install b"))(true, "")

		decided = o.ask(shell("npm install c"))
		o.click(owner, w.card(owner, "npm install c"), "Reject")
		decided(false, "Declined by owner.")

		decided = o.ask(shell("npm install d"))
		o.click(owner, w.card(owner, "npm install d"), "Reject with reason")
		w.card(owner, "npm install d", "Being rejected")
		o.giveReason(owner, "We vendor these.")
		decided(false, `Declined by owner: "We vendor these."`)

		// The caller leaves during the hold, and the reason reaches its next call.
		o.leave(shell("npm install e"))
		o.click(owner, w.card(owner, "npm install e"), "Reject with reason")
		w.card(owner, "npm install e", "Being rejected")
		o.leave(shell("npm install e"))
		o.giveReason(owner, "Too late, but no.")
		w.card(owner, "npm install e", "Too late, but no.")
		o.ask(shell("ls"))(true, "Too late, but no.")

		o.leave(shell("npm install f " + strings.Repeat("😀&", 1500)))
		card = w.card(owner, "npm install f", "too long", "/#/inbox?id=")
		if card.buttons["Approve"] != "" {
			o.Error("a cut card can be approved")
		}
		o.press(owner, card, strings.Replace(card.buttons["Reject"], "reject", "approve", 1))
		w.notice("does not offer")

		decided = o.ask(tool("refund"))
		o.click(finance, w.card(financeRoom, "refund"), "Approve")
		decided(true, "")
		o.leave(tool("page"))
		w.card(oncall, "page")
		w.card(financeRoom, "page", "standing in")
		if n := w.count("ops/refund"); n != 1 {
			o.Errorf("the refund has %d cards, want the room's alone", n)
		}
	})
}

func TestCardsOutliveFaultsAndARestart(t *testing.T) {
	onBothServices(t, false, func(o office, _ servertest.Options) {
		w := o.wall()
		w.locked(func() { w.failures = []int{http.StatusBadGateway, http.StatusTooManyRequests} })
		decided := o.ask(shell("npm install a"))
		card := w.card(owner, "npm install a")

		o.leave(tool("hurry"))
		w.card(owner, "hurry")
		o.srv.Restart()
		o.agent.CheckCall(o.Context(), tool("hurry"), sayso.Options{Seam: seam, Wait: time.Millisecond, Final: true})
		w.card(owner, "hurry", "Expired")

		o.drop()
		o.click(owner, card, "Approve")
		decided(true, "")
		w.card(owner, "npm install a", "Approved by owner")
		if n := w.count("npm install a"); n != 1 {
			o.Errorf("%d cards were sent, want 1", n)
		}
	})
}

func TestReplicasSendEachCardOnce(t *testing.T) {
	onBothServices(t, true, func(o office, opts servertest.Options) {
		w, first := o.wall(), o.srv
		o.agent = dial(o.T, servertest.Start(o.T, opts))
		decided := o.ask(shell("npm install a"))
		card := w.card(owner, "npm install a")
		first.Stop()
		o.click(owner, card, "Approve")
		decided(true, "")
		w.card(owner, "npm install a", "Approved by owner")
		if n := w.count("npm install a"); n != 1 {
			o.Errorf("%d cards were sent, want 1", n)
		}
	})
}
