package server

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/channel/chat"
	"github.com/sayso-gate/sayso/server/internal/channel/slack"
	"github.com/sayso-gate/sayso/server/internal/channel/telegram"
	"github.com/sayso-gate/sayso/server/internal/channel/webhook"
)

// Slack describes a Slack app in Socket Mode. It is on if it has tokens.
type Slack struct {
	AppToken, BotToken string
	Chat
}

// Telegram describes a Telegram bot. It is on if it has a token.
type Telegram struct {
	Token string
	Chat
}

// Chat says who answers in a chat service, and where their cards go.
type Chat struct {
	// People are the approvers. Anybody else's answer is refused.
	People []ChatPerson
	// Rooms get a group's cards in place of its members.
	Rooms []ChatRoom
	// APIURL replaces the service's own address.
	APIURL string
}

// ChatPerson ties a chat service's user id to a person.
type ChatPerson struct {
	ID, User string
	Groups   []string
}

// ChatRoom ties a channel or group chat to a group. The group "*" stands for questions that any approver may answer.
type ChatRoom struct{ ID, Group string }

// Webhook describes where events are posted. It is on if it has a URL.
type Webhook struct {
	URL string
	// Secret is a Standard Webhooks secret: "whsec_" and 24 to 64 bytes in base64.
	Secret string
	// Decisions are the verdicts whose decisions are sent besides all approval events: allow, rewrite, deny or ask.
	Decisions []string
}

func (s Slack) on() bool    { return s.AppToken != "" || s.BotToken != "" || len(s.People) > 0 }
func (t Telegram) on() bool { return t.Token != "" || len(t.People) > 0 }

// chatPeople returns a token for each person who can answer in a chat, to count them among the approvers.
func (c Config) chatPeople() (tokens []*saysov1.Token) {
	for _, p := range slices.Concat(c.Slack.People, c.Telegram.People) {
		tokens = append(tokens, &saysov1.Token{Role: saysov1.Role_ROLE_APPROVER, Caller: p.caller()})
	}
	return tokens
}

func (p ChatPerson) caller() *saysov1.Caller {
	return &saysov1.Caller{Name: p.User, User: p.User, Groups: p.Groups}
}

// people lists everybody who could answer an approval.
func (s *Server) people(ctx context.Context) ([]*saysov1.Token, bool, error) {
	tokens, open, err := s.tokens.People(ctx)
	return slices.Concat(tokens, s.cfg.chatPeople()), open, err
}

// addChannels adds the loops of the channels that are on.
func (s *Server) addChannels(ctx context.Context, desk *approval.Desk) error {
	cfg := s.cfg
	if cfg.Slack.on() {
		if cfg.Slack.AppToken == "" || cfg.Slack.BotToken == "" {
			return errors.New("slack needs both app_token (xapp-…) and bot_token (xoxb-…)")
		}
		if err := s.addChat(slack.New(cfg.Slack.AppToken, cfg.Slack.BotToken, cfg.Slack.APIURL, cfg.Logger), cfg.Slack.Chat, desk); err != nil {
			return err
		}
	}
	if cfg.Telegram.on() {
		if cfg.Telegram.Token == "" {
			return errors.New("telegram needs the bot's token")
		}
		if err := s.addChat(telegram.New(cfg.Telegram.Token, cfg.Telegram.APIURL, cfg.Logger), cfg.Telegram.Chat, desk); err != nil {
			return err
		}
	}
	if cfg.Webhook.URL == "" {
		return nil
	}
	return s.addWebhook(ctx, cfg.Webhook)
}

func (s *Server) addChat(service chat.Service, c Chat, desk *approval.Desk) error {
	people, rooms := map[string]*saysov1.Caller{}, map[string]string{}
	if len(c.People) == 0 {
		return fmt.Errorf("%s has no people, so nobody could answer there: list them under %[1]s.people", service.Name())
	}
	for i, p := range c.People {
		if p.ID == "" || p.User == "" || people[p.ID] != nil {
			return fmt.Errorf("%s.people: entry %d needs a user, and an id that no other entry has", service.Name(), i+1)
		}
		people[p.ID] = p.caller()
	}
	for i, room := range c.Rooms {
		if room.ID == "" || room.Group == "" || rooms[room.Group] != "" {
			return fmt.Errorf("%s.rooms: entry %d needs an id, and a group that no other entry has", service.Name(), i+1)
		}
		rooms[room.Group] = room.ID
	}
	board := chat.New(chat.Config{Service: service, People: people, Rooms: rooms, URL: s.URL(), Store: s.store, Desk: desk, Log: s.cfg.Logger})
	s.loops = append(s.loops, board.Run)
	return nil
}

func (s *Server) addWebhook(ctx context.Context, w Webhook) error {
	if u, err := url.Parse(w.URL); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("the webhook's address must be an http or https URL")
	}
	for _, verdict := range w.Decisions {
		if !slices.Contains(webhook.Verdicts(), verdict) {
			return fmt.Errorf("webhook.decisions: %q is none of %v", verdict, webhook.Verdicts())
		}
	}
	key, err := webhook.ParseSecret(w.Secret)
	if err != nil {
		return err
	}
	hook, err := webhook.New(ctx, webhook.Config{URL: w.URL, Key: key, Decisions: w.Decisions, Store: s.store, Log: s.cfg.Logger})
	if err == nil {
		s.loops = append(s.loops, hook.Run)
	}
	return err
}
