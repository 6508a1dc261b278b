package channel_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server"
)

type fakeTelegram struct {
	w       wall
	srv     *httptest.Server
	updates []object
	// confirmed is how many updates a poll has confirmed.
	confirmed int
	prompt    string
}

var (
	telegramTags = regexp.MustCompile(`</?(b|pre)>`)
	telegramCode = regexp.MustCompile(`(?s)<pre>.*?</pre>`)
)

func newTelegram(t *testing.T) service {
	s := &fakeTelegram{w: wall{T: t}}
	s.add("callback_query", "malformed")
	mux := http.NewServeMux()
	mux.HandleFunc("/bot"+serviceToken+"/getUpdates", s.poll)
	mux.HandleFunc("/bot"+serviceToken+"/{method}", func(rw http.ResponseWriter, r *http.Request) { s.w.locked(func() { s.serveMethod(rw, r) }) })
	s.srv = httptest.NewServer(mux)
	t.Cleanup(s.srv.Close)
	return s
}

func (s *fakeTelegram) wall() *wall { return &s.w }
func (s *fakeTelegram) drop()       { s.srv.CloseClientConnections() }

func (s *fakeTelegram) configure(cfg *server.Config, chat server.Chat) {
	chat.APIURL = s.srv.URL
	cfg.Telegram = server.Telegram{Token: serviceToken, Chat: chat}
}

func (s *fakeTelegram) poll(rw http.ResponseWriter, r *http.Request) {
	var in struct{ Offset int }
	_ = json.NewDecoder(r.Body).Decode(&in)
	for tick := time.Tick(5 * time.Millisecond); r.Context().Err() == nil; <-tick {
		var due []object
		s.w.locked(func() { s.confirmed = max(s.confirmed, in.Offset); due = s.updates[s.confirmed:] })
		if len(due) > 0 {
			_ = json.NewEncoder(rw).Encode(object{"ok": true, "result": due})
			return
		}
	}
}

func (s *fakeTelegram) serveMethod(rw http.ResponseWriter, r *http.Request) {
	var in struct {
		Chat   any `json:"chat_id"`
		ID     int `json:"message_id"`
		Text   string
		Markup struct {
			ForceReply bool `json:"force_reply"`
			Keyboard   [][]struct {
				Text string
				Data string `json:"callback_data"`
			} `json:"inline_keyboard"`
		} `json:"reply_markup"`
	}
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		s.w.Error(err)
	}
	bare := telegramTags.ReplaceAllString(in.Text, "")
	if strings.ContainsAny(bare, "<>") || strings.Contains(telegramCode.ReplaceAllString(in.Text, ""), "@") {
		s.w.Errorf("the text could format or mention: %s", in.Text)
	}
	p := post{id: len(s.w.posts), to: fmt.Sprint(in.Chat), text: html.UnescapeString(bare), buttons: map[string]string{}}
	for _, row := range in.Markup.Keyboard {
		for _, b := range row {
			s.w.within("callback_data", b.Data, 64)
			p.buttons[b.Text] = b.Data
		}
	}
	switch method := r.PathValue("method"); {
	case method == "answerCallbackQuery":
		s.w.within("a notice", in.Text+".", 200)
		s.w.notices = append(s.w.notices, in.Text)
	case in.Markup.ForceReply:
		s.prompt = in.Text
	case s.w.fails(rw):
		return
	case method == "editMessageText":
		p.id, s.w.posts[in.ID] = in.ID, post{in.ID, p.to, p.text, p.buttons}
		s.w.within("a message", p.text, 4096)
	default:
		s.w.posts = append(s.w.posts, p)
		s.w.within("a message", p.text, 4096)
	}
	_ = json.NewEncoder(rw).Encode(object{"ok": true, "result": object{"message_id": p.id}})
}

func (s *fakeTelegram) add(kind string, update any) {
	s.w.locked(func() { s.updates = append(s.updates, object{"update_id": len(s.updates), kind: update}) })
}

func telegramID(id string) object {
	n, _ := strconv.Atoi(id)
	return object{"id": n}
}

func (s *fakeTelegram) press(user string, on post, value string) {
	s.add("callback_query", object{"id": "q", "from": telegramID(user), "data": value, "message": object{"message_id": on.id, "chat": telegramID(on.to)}})
}

func (s *fakeTelegram) giveReason(user, text string) {
	var prompt string
	testenv.Eventually(s.w.T, "the forced reply", func() bool {
		s.w.locked(func() { prompt, s.prompt = s.prompt, "" })
		return prompt != ""
	})
	// A reply by somebody who was not asked comes first, and must not count.
	for _, reply := range [][2]string{{finance, "not mine to give"}, {user, text}} {
		s.add("message", object{
			"from": telegramID(reply[0]), "chat": telegramID(reply[0]), "text": reply[1],
			"reply_to_message": object{"from": object{"id": 9, "is_bot": true}, "text": prompt},
		})
	}
}
