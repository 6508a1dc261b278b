package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/server/internal/channel/chat"
)

// prompt asks for a reason. A reply quotes it, which tells whose reason it is and for what, even after a restart.
// No card begins like it.
const prompt = "Reply with your reason for rejecting %s (asked of user %d)."

type user struct {
	ID    int64 `json:"id"`
	IsBot bool  `json:"is_bot"`
}

type message struct {
	ID   int64 `json:"message_id"`
	From user  `json:"from"`
	Chat struct {
		ID int64 `json:"id"`
	} `json:"chat"`
	Text    string   `json:"text"`
	ReplyTo *message `json:"reply_to_message"`
}

type press struct {
	ID      string  `json:"id"`
	From    user    `json:"from"`
	Message message `json:"message"`
	Data    string  `json:"data"`
}

// Listen implements [chat.Service].
func (s *Service) Listen(ctx context.Context, b *chat.Board) error {
	const hold = 30 // seconds
	for {
		var updates []struct {
			ID      int64           `json:"update_id"`
			Press   json.RawMessage `json:"callback_query"`
			Message json.RawMessage `json:"message"`
		}
		poll, cancel := context.WithTimeout(ctx, (hold+15)*time.Second)
		err := s.call(poll, "getUpdates", object{"offset": s.offset, "timeout": hold, "allowed_updates": []string{"callback_query", "message"}}, &updates)
		if cancel(); err != nil {
			return err
		}
		for _, u := range updates {
			// One update that cannot be read must not hold up the rest.
			if p := new(press); json.Unmarshal(u.Press, p) == nil {
				s.pressed(ctx, b, p)
			} else if m := new(message); json.Unmarshal(u.Message, m) == nil {
				s.replied(ctx, b, m)
			}
			s.offset = u.ID + 1
		}
	}
}

func (s *Service) pressed(ctx context.Context, b *chat.Board, in *press) {
	p, err := b.Read(strconv.FormatInt(in.From.ID, 10), in.Data)
	if err == nil {
		err = b.Answer(ctx, p)
	}
	notice := object{"callback_query_id": in.ID}
	if err != nil {
		notice["text"], notice["show_alert"] = card.Clip("Not done: "+err.Error(), 190), true
	}
	s.say(ctx, "answerCallbackQuery", notice)
	if err == nil && p.Button == chat.RejectWithReason {
		s.say(ctx, "sendMessage", object{
			"chat_id": in.Message.Chat.ID, "text": fmt.Sprintf(prompt, p.ID, in.From.ID),
			"reply_parameters": object{"message_id": in.Message.ID, "allow_sending_without_reply": true},
			"reply_markup":     object{"force_reply": true, "input_field_placeholder": "What should the agent do instead?"},
		})
	}
}

func (s *Service) replied(ctx context.Context, b *chat.Board, m *message) {
	if m.ReplyTo == nil || !m.ReplyTo.From.IsBot || m.Text == "" {
		return
	}
	var id string
	var asked int64
	if _, err := fmt.Sscanf(m.ReplyTo.Text, prompt, &id, &asked); err != nil || asked != m.From.ID {
		return
	}
	if err := b.Reason(ctx, strconv.FormatInt(asked, 10), id, m.Text); err != nil {
		s.say(ctx, "sendMessage", object{"chat_id": m.Chat.ID, "parse_mode": "HTML", "text": literal("Not done: " + err.Error())})
	}
}

// say sends something that no approval depends on, so it tries only briefly.
func (s *Service) say(ctx context.Context, method string, params object) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := s.call(ctx, method, params, nil); err != nil {
		s.log.Warn("cannot answer a Telegram user", "error", err)
	}
}
