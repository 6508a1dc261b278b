package channel_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
)

type object = map[string]any

type fakeSlack struct {
	w        wall
	url      string
	socket   *websocket.Conn
	acked    map[string]bool
	triggers map[string]bool // those that are unused
	modal    string          // the private metadata of the open one
}

type slackText struct{ Type, Text string }

func newSlack(t *testing.T) service {
	s := &fakeSlack{w: wall{T: t}, acked: map[string]bool{}, triggers: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/socket", s.serveSocket)
	mux.HandleFunc("/{method}", func(rw http.ResponseWriter, r *http.Request) { s.w.locked(func() { s.serveMethod(rw, r) }) })
	srv := httptest.NewServer(mux)
	t.Cleanup(srv.Close)
	s.url = srv.URL
	return s
}

func (s *fakeSlack) wall() *wall { return &s.w }

func (s *fakeSlack) configure(cfg *server.Config, chat server.Chat) {
	chat.APIURL = s.url
	cfg.Slack = server.Slack{AppToken: "xapp-" + serviceToken, BotToken: "xoxb-" + serviceToken, Chat: chat}
}

func (s *fakeSlack) serveMethod(rw http.ResponseWriter, r *http.Request) {
	reply := object{"ok": true}
	rw.Header().Set("Content-Type", "application/json")
	switch method := r.PathValue("method"); method {
	case "apps.connections.open":
		reply["url"] = "ws" + strings.TrimPrefix(s.url, "http") + "/socket"
	case "chat.postEphemeral":
		s.w.notices = append(s.w.notices, r.FormValue("text"))
	case "views.open":
		var in struct {
			Trigger string `json:"trigger_id"`
			View    struct {
				Title    slackText
				Metadata string `json:"private_metadata"`
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil || !s.triggers[in.Trigger] {
			s.w.Errorf("views.open with a used or unknown trigger: %v", err)
		}
		s.w.within("a modal's title", in.View.Title.Text, 24)
		s.triggers[in.Trigger], s.modal = false, in.View.Metadata
	case "chat.postMessage", "chat.update":
		if s.w.fails(rw) {
			return
		}
		p := s.read(r)
		if method == "chat.update" {
			p.id, _ = strconv.Atoi(r.FormValue("ts"))
			s.w.posts[p.id] = p
		} else if p.id = len(s.w.posts); r.FormValue("unfurl_links") == "false" && r.FormValue("unfurl_media") == "false" {
			s.w.posts = append(s.w.posts, p)
		}
		reply["channel"], reply["ts"] = p.to, strconv.Itoa(p.id)
	default:
		s.w.Errorf("unknown method %s", method)
	}
	_ = json.NewEncoder(rw).Encode(reply)
}

func (s *fakeSlack) read(r *http.Request) post {
	var blocks []struct {
		Type     string
		Text     slackText
		Expand   bool
		Elements []struct {
			Text  json.RawMessage
			Value string
		}
	}
	if err := json.Unmarshal([]byte(r.FormValue("blocks")), &blocks); err != nil || len(blocks) > 50 {
		s.w.Errorf("%d blocks: %v", len(blocks), err)
	}
	p := post{to: r.FormValue("channel"), buttons: map[string]string{}}
	for _, b := range blocks {
		if limit := map[string]int{"header": 150, "section": 3000}[b.Type]; limit > 0 {
			s.w.within("a "+b.Type, b.Text.Text, limit)
			if b.Text.Type != "plain_text" || strings.ContainsAny(b.Text.Text+r.FormValue("text"), "<>") || b.Type == "section" && !b.Expand {
				s.w.Errorf("a block could mention, link or fold: %+v", b)
			}
			p.text += html.UnescapeString(b.Text.Text) + "\n"
		}
		for _, e := range b.Elements {
			var label slackText
			if json.Unmarshal(e.Text, &label) != nil {
				p.text += string(e.Text)
				continue
			}
			s.w.within("a button's label", label.Text, 75)
			p.buttons[label.Text] = e.Value
		}
	}
	return p
}

func (s *fakeSlack) serveSocket(rw http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(rw, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	_ = wsjson.Write(r.Context(), socket, object{"type": "hello"})
	_ = socket.Write(r.Context(), websocket.MessageText, []byte(`{"type":"interactive","payload":7}`))
	s.w.locked(func() { s.socket = socket })
	defer s.w.locked(func() {
		if s.socket == socket {
			s.socket = nil
		}
	})
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if wsjson.Read(r.Context(), socket, &ack) != nil {
			return
		}
		s.w.locked(func() { s.acked[ack.ID] = true })
	}
}

func (s *fakeSlack) drop() {
	var socket *websocket.Conn
	s.w.locked(func() { socket, s.socket = s.socket, nil })
	if socket != nil {
		_ = socket.CloseNow()
	}
}

// send delivers an interaction, again on the next connection if this one is closing, and waits for its acknowledgement.
func (s *fakeSlack) send(payload object) {
	s.w.Helper()
	var id string
	var sentOn *websocket.Conn
	s.w.locked(func() { id = fmt.Sprint("e", len(s.triggers)); s.triggers[id] = true })
	payload["trigger_id"] = id
	testenv.Eventually(s.w.T, "an acknowledgement", func() (ok bool) {
		s.w.locked(func() {
			if ok = s.acked[id]; !ok && s.socket != nil && s.socket != sentOn {
				sentOn = s.socket
				_ = wsjson.Write(s.w.Context(), sentOn, object{"type": "interactive", "envelope_id": id, "payload": payload})
			}
		})
		return ok
	})
}

func (s *fakeSlack) press(user string, on post, value string) {
	s.send(object{
		"type": "block_actions", "user": object{"id": user}, "channel": object{"id": on.to},
		"actions": []object{{"type": "button", "block_id": "answers", "action_id": "a", "value": value}},
	})
}

func (s *fakeSlack) giveReason(user, text string) {
	var modal string
	testenv.Eventually(s.w.T, "the modal", func() bool {
		s.w.locked(func() { modal, s.modal = s.modal, "" })
		return modal != ""
	})
	s.send(object{"type": "view_submission", "user": object{"id": user}, "view": object{
		"private_metadata": modal, "state": object{"values": object{"reason": object{"reason": object{"type": "plain_text_input", "value": text}}}},
	}})
}
