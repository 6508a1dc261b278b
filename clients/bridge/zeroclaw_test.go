package bridge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/sayso-gate/sayso/clients/bridge/zeroclaw"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// A claw is a stand-in for ZeroClaw's gateway, with a bridge in front. It refuses whom the real one does.
type claw struct {
	tb      testing.TB
	url     string
	gateway *httptest.Server
	sockets chan *websocket.Conn
	stop    func()
}

func (w *world) claw(tb testing.TB, token string) *claw {
	c := &claw{tb: tb, sockets: make(chan *websocket.Conn, 1)}
	c.gateway = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/ws/chat":
			fmt.Fprint(w, "reached ", r.URL.Path)
		case r.Header.Get("Authorization") != "Bearer s3cret" && r.URL.Query().Get("token") != "s3cret" &&
			!strings.Contains(r.Header.Get("Sec-WebSocket-Protocol"), "bearer.s3cret"):
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		case r.URL.Query().Get("agent") != "main":
			http.Error(w, "Unknown agent", http.StatusBadRequest)
		default:
			if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"zeroclaw.v1"}}); err == nil {
				c.sockets <- conn
			}
		}
	}))
	tb.Cleanup(c.gateway.Close)
	l, gate := listen(tb), w.client(tb, token)
	c.url = "http://" + l.Addr().String()
	c.stop = background(tb, func(ctx context.Context, log *slog.Logger) error {
		return zeroclaw.Serve(ctx, l, zeroclaw.Config{Gate: gate, URL: c.gateway.URL, Workspace: "/work/app", Logger: log})
	})
	return c
}

// A socket is one end of a chat.
type socket struct {
	*websocket.Conn
	tb testing.TB
}

func (c *claw) dial(query string, opts *websocket.DialOptions) (*websocket.Conn, error) {
	conn, _, err := websocket.Dial(c.tb.Context(), c.url+"/ws/chat?"+query, opts) //nolint:bodyclose // The library closes it.
	return conn, err
}

func (c *claw) connect(query string, opts *websocket.DialOptions) (client, gateway socket) {
	client = socket{must(c.dial(query, opts))(c.tb), c.tb}
	gateway = socket{receive(c.tb, c.sockets), c.tb}
	c.tb.Cleanup(func() { _, _ = client.CloseNow(), gateway.CloseNow() })
	gateway.send(`{"type":"session_start","session_id":"s1","resumed":false,"message_count":0}`)
	want(c.tb, client.next(), "session_start")
	return client, gateway
}

func (c *claw) chat() (client, gateway socket) { return c.connect("agent=main&token=s3cret", nil) }

func (s socket) send(text string) {
	s.tb.Helper()
	if err := s.Write(s.tb.Context(), websocket.MessageText, []byte(text)); err != nil {
		s.tb.Fatal(err)
	}
}

// next returns the next frame, or why there is none.
func (s socket) next() string {
	ctx, cancel := context.WithTimeout(s.tb.Context(), testenv.Patience)
	defer cancel()
	_, data, err := s.Read(ctx)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func (s socket) ask(id, tool, summary string, timeout float64) {
	s.send(string(must(json.Marshal(map[string]any{
		"type": "approval_request", "request_id": id, "tool": tool, "arguments_summary": summary, "timeout_secs": timeout,
	}))(s.tb)))
}

func (s socket) wantAnswer(id, decision string) {
	s.tb.Helper()
	want(s.tb, s.next(), fmt.Sprintf(`{"decision":%q,"request_id":%q,"type":"approval_response"}`, decision, id))
}

func (s socket) wantDeny(id string, reason ...string) {
	s.tb.Helper()
	s.wantAnswer(id, "deny")
	want(s.tb, s.next(), append(reason, `"type":"message"`)...)
}

func testZeroClawRules(t *testing.T, w *world) {
	client, gateway := w.claw(t, w.Agent("claw")).chat()
	gateway.ask("r1", "shell", "approved: false, command: ls -la", 120)
	gateway.wantAnswer("r1", "approve")
	gateway.ask("r2", "file_write", "path: notes.md, content: hello, world", 120)
	gateway.wantAnswer("r2", "approve")
	gateway.ask("r3", "shell", "command: git push --force origin main && echo a very long…, approved: false", 120)
	gateway.wantDeny("r3", "git.force_push", "Instead:")
	gateway.send(`{"type":"approval_request","request_id":"r4","tool":7}`)
	gateway.wantDeny("r4", "names no tool")

	// The client saw none of that, and its folder counts.
	gateway.send(`{"type":"done"}`)
	want(t, client.next(), `{"type":"done"}`)
	client, gateway = w.claw(t, w.Agent("claw")).chat()
	client.send(`{"type":"connect","cwd":"/srv/other"}`)
	want(t, gateway.next(), "connect")
	gateway.ask("r5", "file_write", "path: /srv/other/a.txt, content: x", 120)
	gateway.wantAnswer("r5", "approve")

	_, gateway = w.claw(t, "sayso_wrong").chat()
	gateway.ask("r6", "shell", "command: ls", 120)
	gateway.wantDeny("r6", "token")
}

func testZeroClawPeople(t *testing.T, w *world) {
	const agent = "claw-people"
	c := w.claw(t, w.Agent(agent))
	client, gateway := c.chat()

	gateway.ask("r1", "shell", "approved: false, command: ls src…", 120)
	a := w.pending(t, agent)
	want(t, a.GetCall().String(), "COMPLETENESS_PARTIAL", "main/s1")
	client.send(`{"type":"approval_response","request_id":"r1","decision":"always"}`)
	client.send(`{"type":"ping","type":"approval_response","Type":"x","Kind":"sop","request_id":"r1","decision":"approve"}`)
	client.send(`{"type":"approval_response","kind":"sop","run_id":"w1","decision":"deny"}`)
	want(t, gateway.next(), `"run_id":"w1"`)
	w.approve(t, a)
	gateway.wantAnswer("r1", "approve")

	gateway.ask("r2", "deploy", "to: production", 120)
	w.reject(t, w.pending(t, agent), "Use staging.")
	gateway.wantDeny("r2", "Use staging.")

	gateway.ask("r3", "deploy", "to: canary", 120)
	a = w.pending(t, agent)
	w.reject(t, a, "")
	gateway.wantDeny("r3", "Declined")
	w.reject(t, a, "Typed late.")
	client.send(`{"type":"message","content":"go on"}`)
	want(t, gateway.next(), "go on")
	want(t, gateway.next(), "Typed late.")

	_, _ = client.CloseNow(), gateway.CloseNow()
	for _, end := range []func(){
		func() { gateway.send(`{"type":"aborted"}`); client.next() },
		func() { gateway.CloseRead(t.Context()); _ = client.CloseNow() },
		func() { client.CloseRead(t.Context()); _ = gateway.CloseNow() },
		func() { client.CloseRead(t.Context()); gateway.CloseRead(t.Context()); c.stop() },
	} {
		client, gateway = c.chat()
		gateway.ask("r4", "deploy", "to: mars", 120)
		a = w.pending(t, agent)
		end()
		w.withdrawn(t, a)
		_, _ = client.CloseNow(), gateway.CloseNow()
	}

	_, gateway = w.claw(t, w.Agent("claw-timeout")).chat()
	gateway.ask("r5", "deploy", "to: nowhere", 0.5)
	gateway.wantDeny("r5", "Not run")
}

func testZeroClawRelay(t *testing.T, w *world) {
	c := w.claw(t, w.Agent("claw-relay"))
	c.connect("agent=main", &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer s3cret"}}})
	client, gateway := c.connect("agent=main", &websocket.DialOptions{Subprotocols: []string{"zeroclaw.v1", "bearer.s3cret"}})
	want(t, client.Subprotocol(), "zeroclaw.v1")
	client.SetReadLimit(-1)
	gateway.SetReadLimit(-1)
	gateway.send(`{"type":"approval_request"}`) // It cannot be answered.
	for _, text := range []string{`{ "type":"plan", "n":12345678901234567890 }`, "not JSON", "null", "", strings.Repeat("[", 40_000)} {
		gateway.send(text)
		client.send(text)
		if down, up := client.next(), gateway.next(); down != text || up != text {
			t.Errorf("%.50q came as %.50q and %.50q", text, down, up)
		}
	}
	go func() { _ = gateway.Close(4001, "restarting") }()
	want(t, client.next(), "4001", "restarting")

	refusal := func(query string, opts *websocket.DialOptions) string {
		_, err := c.dial(query, opts)
		return fmt.Sprint(err)
	}
	want(t, refusal("agent=main", nil), "401")
	want(t, refusal("token=s3cret", nil), "400")
	want(t, refusal("agent=main&token=s3cret", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"https://other.example"}}}), "403")
	_ = receive(t, c.sockets).CloseNow()
	want(t, send(t.Context(), http.MethodPost, c.url+"/pair", "", "", nil), "200 reached /pair")
	want(t, send(t.Context(), http.MethodGet, c.url+"/acp", "", "", nil), "404")
	c.gateway.Close()
	want(t, refusal("agent=main&token=s3cret", nil), "502")
}

func zeroClawRestart(t *testing.T, w *world) func() {
	_, gateway := w.claw(t, w.Agent("claw-restart")).chat()
	gateway.ask("r1", "deploy", "to: production", 120)
	a := w.pending(t, "claw-restart")
	return func() {
		w.approve(t, a)
		gateway.wantAnswer("r1", "approve")
	}
}
