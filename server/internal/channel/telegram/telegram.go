// Package telegram shows cards in Telegram and takes their answers by long polling, which needs no public address.
package telegram

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/sayso-gate/sayso/server/internal/channel/chat"
)

// maxText is Telegram's limit on a message, after its markup is parsed.
const maxText = 4096

// Service implements [chat.Service].
type Service struct {
	base string
	log  *slog.Logger
	// offset is the next update to fetch.
	offset int64
}

// New returns the service. An empty apiURL means Telegram's own.
func New(token, apiURL string, log *slog.Logger) *Service {
	return &Service{base: strings.TrimSuffix(cmp.Or(apiURL, "https://api.telegram.org"), "/") + "/bot" + token + "/", log: log}
}

// Name implements [chat.Service].
func (*Service) Name() string { return "telegram" }

// Fits implements [chat.Service]. It leaves room for any status, so that a card that fits goes on fitting.
func (*Service) Fits(c chat.Card) bool {
	const status, own = 1000, 100
	return len(utf16.Encode([]rune(c.About+c.Call+c.Link)))+status+own <= maxText
}

// Post implements [chat.Service].
func (s *Service) Post(ctx context.Context, to string, c chat.Card) (string, error) {
	var sent message
	if err := s.call(ctx, "sendMessage", render(to, c), &sent); err != nil {
		return "", err
	}
	return fmt.Sprint(to, " ", sent.ID), nil
}

// Update implements [chat.Service].
func (s *Service) Update(ctx context.Context, ref string, c chat.Card) error {
	to, id, _ := strings.Cut(ref, " ")
	params := render(to, c)
	params["message_id"], _ = strconv.ParseInt(id, 10, 64)
	return s.call(ctx, "editMessageText", params, nil)
}

// render puts all of an agent's text in code blocks: anywhere else Telegram turns addresses and @names into links.
func render(to string, c chat.Card) object {
	text := "<b>" + c.Heading + "</b>\n" + literal(c.About) + literal(c.Call)
	if c.TooLong {
		text += chat.TooLongNote + "\n"
	}
	text += literal(c.Status) + html.EscapeString(c.Link)
	rows := [][]object{}
	for pair := range slices.Chunk(c.Buttons, 2) {
		var row []object
		for _, b := range pair {
			row = append(row, object{"text": b.Label(), "callback_data": c.Value(b)})
		}
		rows = append(rows, row)
	}
	return object{
		"chat_id": to, "text": text, "parse_mode": "HTML",
		"link_preview_options": object{"is_disabled": true}, "reply_markup": object{"inline_keyboard": rows},
	}
}

func literal(text string) string {
	if text == "" {
		return ""
	}
	return "<pre>" + html.EscapeString(text) + "</pre>\n"
}
