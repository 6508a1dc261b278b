// Package slack shows cards in Slack and takes their answers over Socket Mode, which needs no public address.
package slack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/slack-go/slack"

	"github.com/sayso-gate/sayso/server/internal/channel/chat"
)

// Service implements [chat.Service].
type Service struct {
	api *slack.Client
	log *slog.Logger
}

// New returns the service. An empty apiURL means Slack's own.
func New(appToken, botToken, apiURL string, log *slog.Logger) *Service {
	options := []slack.Option{slack.OptionAppLevelToken(appToken)}
	if apiURL != "" {
		options = append(options, slack.OptionAPIURL(strings.TrimSuffix(apiURL, "/")+"/"))
	}
	return &Service{slack.New(botToken, options...), log}
}

// Name implements [chat.Service].
func (*Service) Name() string { return "slack" }

// Post implements [chat.Service].
func (s *Service) Post(ctx context.Context, to string, c chat.Card) (string, error) {
	channel, ts, err := s.api.PostMessageContext(ctx, to, message(c)...)
	if err != nil {
		return "", classify(err)
	}
	return channel + " " + ts, nil
}

// Update implements [chat.Service].
func (s *Service) Update(ctx context.Context, ref string, c chat.Card) error {
	channel, ts, _ := strings.Cut(ref, " ")
	_, _, _, err := s.api.UpdateMessageContext(ctx, channel, ts, message(c)...)
	return classify(err)
}

// classify tells the errors that concern one message from those that may pass, or that an admin can mend.
func classify(err error) error {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &chat.SlowDownError{After: limited.RetryAfter}
	}
	if refused, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		switch refused.Err {
		case "ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "invalid_auth", "token_revoked":
		default:
			return fmt.Errorf("%w: %w", chat.ErrRefused, err)
		}
	}
	return err
}
