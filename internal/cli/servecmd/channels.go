package servecmd

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/sayso-gate/sayso/internal/cli/config"
	"github.com/sayso-gate/sayso/server"
)

type slackSettings struct {
	AppToken config.Secret `yaml:"app_token"`
	BotToken config.Secret `yaml:"bot_token"`
	People   []chatPerson  `yaml:"people"`
	Rooms    []chatRoom    `yaml:"rooms"`
	APIURL   string        `yaml:"api_url"`
}

type telegramSettings struct {
	Token  config.Secret `yaml:"token"`
	People []chatPerson  `yaml:"people"`
	Rooms  []chatRoom    `yaml:"rooms"`
	APIURL string        `yaml:"api_url"`
}

type chatPerson struct {
	ID     string   `yaml:"id"`
	User   string   `yaml:"user"`
	Groups []string `yaml:"groups"`
}

type chatRoom struct {
	ID    string `yaml:"id"`
	Group string `yaml:"group"`
}

type webhookSettings struct {
	URL       string        `yaml:"url"`
	Secret    config.Secret `yaml:"secret"`
	Decisions []string      `yaml:"decisions"`
}

// channels adds the channels' settings to cfg, with their secrets read.
func (s *settings) channels(cfg *server.Config) error {
	var problems []error
	read := func(value config.Secret, key string) string {
		text, err := value.Read(key)
		problems, cfg.ProtectedPaths = append(problems, err), append(cfg.ProtectedPaths, value.File)
		return text
	}
	cfg.Slack = server.Slack{
		AppToken: read(s.Slack.AppToken, "slack.app_token"), BotToken: read(s.Slack.BotToken, "slack.bot_token"),
		Chat: chat(s.Slack.People, s.Slack.Rooms, s.Slack.APIURL),
	}
	cfg.Telegram = server.Telegram{Token: read(s.Telegram.Token, "telegram.token"), Chat: chat(s.Telegram.People, s.Telegram.Rooms, s.Telegram.APIURL)}
	cfg.Webhook = server.Webhook{
		URL: s.Webhook.URL, Secret: cmp.Or(read(s.Webhook.Secret, "webhook.secret"), strings.TrimSpace(os.Getenv("SAYSO_WEBHOOK_SECRET"))),
	}
	for _, verdict := range s.Webhook.Decisions {
		cfg.Webhook.Decisions = append(cfg.Webhook.Decisions, strings.ToLower(verdict))
	}
	return errors.Join(problems...)
}

func chat(people []chatPerson, rooms []chatRoom, apiURL string) server.Chat {
	c := server.Chat{APIURL: apiURL}
	for _, p := range people {
		c.People = append(c.People, server.ChatPerson(p))
	}
	for _, room := range rooms {
		c.Rooms = append(c.Rooms, server.ChatRoom(room))
	}
	return c
}
